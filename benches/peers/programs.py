"""Running other programs under a time limit, and saying why one failed."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 90.0
STARTED = time.monotonic()


class BenchError(Exception):
    """A failure whose message is fit for a line of a table."""


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    wall_ms: float


def note(text: str) -> None:
    print(f"[{time.monotonic() - STARTED:5.1f} s] {text}", file=sys.stderr, flush=True)


def kill(process: subprocess.Popen[str]) -> None:
    """Ends a process that leads its own group, and its children."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def time_limit(process: subprocess.Popen[str], seconds: float) -> Iterator[None]:
    """Kills `process` if the block lasts too long or is interrupted.

    `Popen.wait(timeout)` polls at intervals of up to 50 ms, which would show in wall times.
    """
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        kill(process)

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        yield
    except BaseException:
        kill(process)
        raise
    finally:
        timer.cancel()
    if expired.is_set():
        raise BenchError("timed out")


def show_end(output: str) -> None:
    for line in output.splitlines()[-20:]:
        print(f"  | {line}", file=sys.stderr)


def explain(returncode: int, stderr: str) -> BenchError:
    """Passes on the end of a failed program's output, and picks the line that gives the cause."""
    show_end(stderr)
    if returncode < 0:
        return BenchError(f"ended by signal {-returncode}")
    lines = stderr.strip().splitlines()
    causes = [line for line in lines if "error:" in line.lower()] or lines
    cause = causes[-1].strip() if causes else f"exit code {returncode}"
    return BenchError(cause.rpartition("BenchError: ")[2].removeprefix("error: "))


def spawn(
    command: Sequence[str | Path], env: Mapping[str, str] | None, stderr: int
) -> subprocess.Popen[str]:
    """Starts a program in a group of its own, with its stdout in a pipe."""
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
            env=env,
            process_group=0,
        )
    except OSError as error:
        raise BenchError(f"cannot run {Path(command[0]).name}: {error.strerror}") from error


def run(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Finished:
    start = time.perf_counter()
    process = spawn(command, env, subprocess.PIPE)
    with process, time_limit(process, TIMEOUT_S):
        stdout, stderr = process.communicate()
        wall_ms = (time.perf_counter() - start) * 1e3
    if process.returncode != 0:
        raise explain(process.returncode, stderr)
    return Finished(stdout, stderr, wall_ms)
