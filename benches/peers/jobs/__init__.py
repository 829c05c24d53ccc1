"""Whole jobs: what a user waits for, from memory to memory or from file to file."""

import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import programs
import wall_time
from exercise import Exercise, Setup, Study
from jobs import blur, files
from records import Table
from tables import figure

RUNS = 3
# The folder whose files are in memory, so that no disk is timed.
IN_MEMORY = "/dev/shm"


@dataclass(frozen=True)
class Usage:
    wall_ms: float
    peak_bytes: float


def usage(command: list[str | Path]) -> Usage:
    launcher = Path(__file__).with_name("launcher.py")
    return Usage(**json.loads(programs.run([sys.executable, "-S", launcher, *command]).stdout))


def median_ms(run: Callable[[], float]) -> float:
    return statistics.median(run() for _ in range(RUNS))


def file_row(job: files.Job, setup: Setup) -> tuple[list[str], list[float]]:
    """Also gives the times of the bare contexts, which take turns with the command."""
    command: list[str | Path] = [setup.warplab, *job.arguments, "-o", job.output]
    runs, starts = [], []
    for _ in range(1 + RUNS):
        job.clear()
        starts.append(wall_time.time_bare_context(setup.scratch / "context", os.environ))
        runs.append(usage([*command, "--device", "gpu", "-q"]))
    job.check()
    wall_ms = statistics.median(it.wall_ms for it in runs[1:])
    row = [
        job.label,
        f"{wall_ms - statistics.median(starts[1:]):,.0f} ({wall_ms:,.0f})",
        f"{job.peer}: {figure(median_ms(job.time_peer))}",
        f"{max(it.peak_bytes for it in runs[1:]) / job.sample_bytes:.2f}×",
    ]
    return row, starts[1:]


def measure(setup: Setup, table: Table) -> None:
    table.cells = [["Job", "warplab (ms)", "Beside it (ms)", "Peak memory, of the input's samples"]]
    starts: list[float] = []
    for make in (files.photos, files.cat_map, files.heat):
        with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder:
            row, more = file_row(make(Path(folder)), setup)
        table.cells.append(row)
        starts += more
    # These peers keep the driver open, which would make a later process start sooner.
    table.cells[1:1] = blur.rows(setup, table, median_ms)
    table.note = (
        f"A command's time is less the {figure(statistics.median(starts))} ms or so that any "
        "program takes to open and close the GPU; the whole is in brackets. Files are in memory."
    )


EXERCISE = Exercise(name="jobs", studies=(Study("whole", measure),))
