"""Whole-process time: warplab's commands beside a program that only creates a CUDA context."""

import math
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import machine
import programs
from exercise import Command, Exercise, Setup
from programs import BenchError
from records import BARE_CONTEXT, NOT_RUN, REPEATS, Row, Table

# Runs a program in an environment and returns its wall time in milliseconds.
Timer = Callable[[Mapping[str, str]], float]


def blank_table(exercise: Exercise) -> Table:
    """A row for the bare context, each process and each command."""
    table = Table(exercise.name, "process", machine.both())
    table.rows.append(Row(BARE_CONTEXT, error=NOT_RUN))
    table.rows += [Row(p.label, uses_gpu=p.uses_gpu, error=NOT_RUN) for p in exercise.processes]
    for command in exercise.commands:
        words = " ".join((exercise.name, command.file, *command.flags))
        table.rows.append(Row(f"`warplab {words}`", error=NOT_RUN))
    return table


def measure(exercise: Exercise, table: Table, setup: Setup) -> None:
    """Fills in a table from `blank_table`. The programs take turns, so that drift hits them all."""
    timers: list[Timer] = [partial(time_bare_context, setup.scratch / "context")]
    timers += [partial(it.time, setup.warplab, setup.scratch) for it in exercise.processes]
    timers += [
        partial(time_command, setup.warplab, exercise.name, setup.inputs(exercise.name), command)
        for command in exercise.commands
    ]

    warm = os.environ | {"CUDA_CACHE_DISABLE": "0", "CUDA_CACHE_PATH": str(setup.scratch / "jit")}
    cold = os.environ | {"CUDA_CACHE_DISABLE": "1"}
    times: list[list[float]] = [[] for _ in timers]
    # The first round fills the JIT cache, and is not counted.
    for env in [warm] * (1 + REPEATS) + [cold]:
        for row, timer, samples in zip(table.rows, timers, times, strict=True):
            if row.error == NOT_RUN:
                try:
                    samples.append(timer(env))
                except BenchError as error:
                    row.error = str(error)

    for row, samples in zip(table.rows, times, strict=True):
        if row.error == NOT_RUN:
            row.times_ms, row.cold_ms, row.error = samples[1:-1], samples[-1], None


def time_bare_context(program: Path, env: Mapping[str, str]) -> float:
    if not program.exists():
        programs.run(["gcc", "-O2", Path(__file__).with_name("context.c"), "-o", program, "-ldl"])
    return programs.run([program], env).wall_ms


def time_command(
    warplab: Path, exercise: str, folder: Path, command: Command, env: Mapping[str, str]
) -> float:
    file = folder / command.file
    finished = programs.run([warplab, exercise, file, *command.flags, "--device", "gpu", "-q"], env)
    if not is_expected(finished.stdout, command):
        raise BenchError(f"wrong result: {finished.stdout!r}, not {command.expected}")
    return finished.wall_ms


def is_expected(stdout: str, command: Command) -> bool:
    try:
        return all(
            math.isclose(float(line.rpartition(" ")[2]), value, rel_tol=command.tolerance)
            for line, value in zip(stdout.splitlines(), command.expected, strict=True)
        )
    except ValueError:
        return False
