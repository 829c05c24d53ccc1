"""`warplab heat` with no `--kernel`, from few steps to very many, beside a sine transform."""

import json
import math
import os
import sys
from pathlib import Path

import numpy as np

import programs
from exercise import Setup
from heat.problem import GPU
from programs import BenchError
from records import REPEATS, Table
from tables import comparison, figure

C = "0.6"
STEPS = (100, 500, 600, 1000, 100_000, 100_000_000)


def measure(setup: Setup, table: Table) -> None:
    grid, report = setup.scratch / "grid.npy", setup.scratch / "report.json"
    np.save(grid, GPU.initial)
    env = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
    command = [sys.executable, "-m", "heat.cufft_peer", str(grid), C, *map(str, STEPS)]
    peer = json.loads(programs.run(command, env).stdout)
    table.versions |= peer["versions"]
    table.note = (
        f"f32, {GPU.width}×{GPU.height}, c = {C}. Kernel time, median of {REPEATS} runs after a "
        "warm-up; warplab's includes its two averages."
    )

    cells = [["Steps", "The rule picks", "warplab (ms)", "Sine transform by cuFFT (ms)", "That is"]]
    for steps, (theirs, mean) in zip(STEPS, peer["rows"], strict=True):
        options = ["--precision", "f32", "--device", "gpu", "--repeats", str(REPEATS)]
        flags = [f"-n{steps}", f"-d{C}", *options, "--report", str(report)]
        average = float(programs.run([setup.warplab, "heat", grid, *flags]).stdout.split()[1])
        if not math.isclose(average, mean, rel_tol=2e-5):
            raise BenchError(f"wrong result: after {steps} steps, a mean of {average} or {mean}")
        timed = json.loads(report.read_text())
        ours = timed["kernel_ms"]
        cells.append(
            [f"{steps:,}", timed["kernel"], figure(ours), figure(theirs), comparison(theirs / ours)]
        )
    table.cells = cells
    grid.unlink()
