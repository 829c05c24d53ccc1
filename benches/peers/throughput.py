"""Kernel throughput: `warplab bench` and the peers' processes, one at a time."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import machine
import programs
from exercise import Exercise, Peer, Setup
from programs import BenchError, note
from records import NOT_RUN, TUNED, Row, Table

# How the fractals' descriptions of their work end.
ITERATIONS = ", counts sum to "


class PeerProcess:
    """The runner's end of `timing.serve`. The peer builds and caches in a folder of its own."""

    def __init__(self, peer: Peer, setup: Setup) -> None:
        self.peer = peer
        self.started = time.monotonic()
        folder = Path(tempfile.mkdtemp(dir=setup.scratch))
        search_path = [str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH", "")]
        env = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
            "WARPLAB": str(setup.warplab),
            "TMPDIR": str(folder),
            "TORCHINDUCTOR_CACHE_DIR": str(folder / "inductor"),
            "TRITON_CACHE_DIR": str(folder / "triton"),
            # Pools of workers would be busy while another peer is being timed.
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        }
        self.log = folder / "stderr"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", peer.module, *peer.args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=folder,
                env=env,
                process_group=0,
            )

    def wait_until_ready(self) -> None:
        # The limit counts from the start, but leaves time to read an answer that is waiting.
        self._read("ready", max(1, self.started + programs.TIMEOUT_S - time.monotonic()))

    def measure(self) -> tuple[list[Row], dict[str, str]]:
        assert self.process.stdin
        with suppress(BrokenPipeError), self.process.stdin as stdin:
            stdin.write("go\n")
        answer = json.loads(self._read("{", programs.TIMEOUT_S))
        rows = [Row(self.peer.implementation, case=self.peer.case, **row) for row in answer["rows"]]
        if any(row.error for row in rows):
            programs.show_end(self.log.read_text(errors="replace"))
        return rows, answer["versions"]

    def close(self) -> None:
        programs.kill(self.process)
        self.process.wait()

    def _read(self, prefix: str, seconds: float) -> str:
        assert self.process.stdout
        with programs.time_limit(self.process, seconds):
            line = next((line for line in self.process.stdout if line.startswith(prefix)), "")
            if not line:
                self.process.wait()
        if not line:
            raise programs.explain(self.process.returncode, self.log.read_text(errors="replace"))
        return str(line)


def blank_table(exercise: Exercise, kind: str) -> Table:
    """A row for warplab, then one for each peer of the kind."""
    rows = [Row(TUNED, error=NOT_RUN)] + [
        Row(peer.implementation, " ".join(peer.args), peer.case, error=NOT_RUN)
        for peer in exercise.peers_in(kind)
    ]
    hardware, in_ms = (
        (machine.cpu(), False) if kind == "cpu" else (machine.gpu(), exercise.gpu_in_ms)
    )
    return Table(exercise.name, kind, hardware, unit=exercise.unit, in_ms=in_ms, rows=rows)


def measure(
    exercise: Exercise, tables: list[Table], setup: Setup, save: Callable[[], None]
) -> None:
    """Fills in tables from `blank_table`. Nothing is timed until every peer is ready and idle."""
    with ExitStack() as stack:
        processes = [
            (table, row, stack.enter_context(closing(PeerProcess(peer, setup))))
            for table in tables
            for peer, row in zip(exercise.peers_in(table.kind), table.rows[1:], strict=True)
        ]
        note(f"{exercise.name}: building and checking {len(processes)} peers")
        for _, row, process in processes:
            try:
                process.wait_until_ready()
                note(f"{row.label} is ready")
            except BenchError as error:
                fail(row, error)
                process.close()
        save()

        for table in tables:
            note(f"{table.name}: timing warplab")
            try:
                ours = bench_warplab(setup.warplab, table.exercise, table.device, table.unit)
                table.replace(table.rows[0], [replace(row) for row in ours])
            except BenchError as error:
                fail(table.rows[0], error)
            save()

        for table, row, process in processes:
            if row.error != NOT_RUN:
                continue
            note(f"{table.name}: timing {row.label}")
            try:
                rows, versions = process.measure()
                check_same_work(rows, table)
                table.replace(row, rows)
                table.versions |= versions
            except BenchError as error:
                fail(row, error)
            process.close()
            save()

    for table in tables:
        table.error = table.rows[0].error
        for row in table.rows:
            row.work = row.work.partition(ITERATIONS)[0]


def check_same_work(rows: list[Row], table: Table) -> None:
    """A fractal's peer must have counted about as many iterations as warplab, at the timed size."""
    tuned = {row.case: row for row in table.rows if row.implementation == TUNED}
    for row in rows:
        if ITERATIONS in row.work and row.case in tuned:
            theirs, ours = (int(it.work.partition(ITERATIONS)[2]) for it in (row, tuned[row.case]))
            if not math.isclose(theirs, ours, rel_tol=1e-3):
                raise BenchError(f"wrong result: {theirs} iterations, where warplab has {ours}")


def fail(row: Row, error: BenchError) -> None:
    row.error = str(error)
    note(f"{row.label} failed: {error}")


@cache
def bench_warplab(warplab: Path, exercise: str, device: str, unit: str) -> list[Row]:
    output = programs.run([warplab, "bench", exercise, "--device", device, "--json"])
    try:
        report = json.loads(output.stdout)
        if (report["format"], report["device"]) != (1, device):
            raise ValueError(f"format {report['format']} on {report['device']}")
        rows = []
        for result in report["results"]:
            if result["unit"] != unit or not 0 < result["throughput"] < math.inf:
                raise ValueError(f"a throughput of {result['throughput']} {result['unit']}")
            rows.append(
                Row(
                    f"warplab, {result['kernel']}",
                    case=result["case"],
                    work=result["work"],
                    times_ms=[result["kernel_ms"]],
                    throughput=result["throughput"],
                    limit=result["limit"],
                    limit_name=result["limit_name"],
                )
            )
        if not any(row.implementation == TUNED for row in rows):
            raise ValueError("no tuned kernel")
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"unexpected report from warplab bench: {error}") from error
    return rows
