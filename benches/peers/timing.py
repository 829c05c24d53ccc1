"""What every peer process shares: building, checking, timing and answering the runner.

A peer gets ready while the others do, prints `ready`, and waits. When a line arrives on its stdin
it has the machine to itself: it times its variants and prints one line of JSON.
"""

import ctypes
import json
import os
import re
import statistics
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import programs
from programs import BenchError
from records import REPEATS

Floats = NDArray[np.floating[Any]]

# Does the work once and returns the milliseconds that it took.
Run = Callable[[], float]


@dataclass(frozen=True)
class Variant:
    """One way to write or launch a peer. The table shows the fastest."""

    name: str
    # Checks the variant and does whatever compiling is left. Other peers run meanwhile.
    prepare: Callable[[], None]
    # Puts the timed work on the device.
    load: Callable[[], Run]


@dataclass(frozen=True)
class Loaded:
    """A problem on a device. `run` does its work, and `read` fetches the result."""

    run: Run
    read: Callable[[], Floats]


Problem = TypeVar("Problem")


def stepping(
    loaders: Mapping[str, Callable[[Problem], Loaded]],
    small: Problem,
    expected: Floats,
    steps: int,
    timed: Problem,
    *,
    jit: bool,
) -> list[Variant]:
    """Variants that are timed on `timed`, once the `steps` of `small` have given `expected`."""

    def prepare(load: Callable[[Problem], Loaded]) -> None:
        loaded = load(small)
        loaded.run()
        # A stable step does not enlarge earlier errors, and adds about one rounding of its own.
        check(loaded.read(), expected, steps * float(np.finfo(np.float32).eps))
        if jit:
            load(timed).run()

    def start(load: Callable[[Problem], Loaded]) -> Run:
        return load(timed).run

    return [
        Variant(name, partial(prepare, load), partial(start, load))
        for name, load in loaders.items()
    ]


def check(result: Floats, expected: Floats, tolerance: float) -> None:
    """Fails unless every value is within `tolerance`, relative to the largest expected one."""
    if result.shape != expected.shape:
        raise BenchError(f"wrong result: shape {result.shape}, not {expected.shape}")
    error = np.max(np.abs(result - expected)) / np.max(np.abs(expected))
    if not error <= tolerance:  # NaN fails too
        raise BenchError(f"wrong result: off by {error:.1e}, with {tolerance:.1e} allowed")


def serve(variants: list[Variant], work: str, amount: float, versions: Mapping[str, str]) -> None:
    """Answers the runner. One run does `work`, and `amount` over its seconds is the throughput."""
    # Whatever a library prints goes to stderr, and stdout carries the answers alone.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    rows: list[dict[str, object]] = []
    checked = []
    for variant in variants:
        try:
            variant.prepare()
            checked.append(variant)
        except Exception as error:
            rows.append(_failure(variant, error))

    print("ready", file=answers)
    if not sys.stdin.readline():
        return

    for variant in checked:
        try:
            times = _sample(variant.load())
            rate = amount / (statistics.median(times) / 1e3)
            rows.append(
                {"variant": variant.name, "work": work, "times_ms": times, "throughput": rate}
            )
        except Exception as error:
            rows.append(_failure(variant, error))
    print(json.dumps({"rows": rows, "versions": dict(versions)}), file=answers)


def _sample(run: Run) -> list[float]:
    run()  # the warm-up
    return [run() for _ in range(REPEATS)]


def _failure(variant: Variant, error: Exception) -> dict[str, object]:
    traceback.print_exception(error)
    reason = str(error) if isinstance(error, BenchError) else f"{type(error).__name__}: {error}"
    return {"variant": variant.name, "error": reason.strip().partition("\n")[0]}


def build(source: Path, *nvcc_flags: str) -> tuple[ctypes.CDLL, dict[str, str]]:
    """Builds a CUDA or OpenMP source in the current folder; gives it and its compiler's version."""
    library = Path(f"{source.stem}.so").resolve()
    if source.suffix == ".cu":
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", *nvcc_flags]
        programs.run(["nvcc", *flags, source, "-o", library])
        release = re.search(r"V(\d[\d.]*)", programs.run(["nvcc", "--version"]).stdout)
        version = {"nvcc": release[1] if release else "of unknown version"}
    else:
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC", "-fopt-info-vec-optimized"]
        if "loop vectorized" not in programs.run(["gcc", *flags, source, "-o", library]).stderr:
            raise BenchError(f"gcc did not vectorise {source.name}")
        version = {"gcc": programs.run(["gcc", "-dumpfullversion"]).stdout.strip()}
    return ctypes.CDLL(str(library)), version


def native_variants(name_of: Callable[[int], bytes | None]) -> dict[str, int]:
    """The number of each variant of a built library, whose `name_of` gives NULL past the last."""
    numbers: dict[str, int] = {}
    while name := name_of(len(numbers)):
        numbers[name.decode()] = len(numbers)
    return numbers
