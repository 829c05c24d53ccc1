"""How the time and the memory of a whole run grow with the pages of a TIFF stack."""

import re
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np

import programs
from exercise import Setup
from records import Table

SIDE = 1024
PAGES = (40, 400)
RUNS = 3


def make_stack(setup: Setup, pages: int) -> Path:
    """A camera's noise on a slope, with 12 bits in 16."""
    array, stack = setup.scratch / "stack.npy", setup.scratch / "stack.tif"
    page = np.random.default_rng(0).poisson(200 + np.arange(SIDE), (SIDE, SIDE)).astype(np.uint16)
    np.save(array, np.broadcast_to(page, (pages, SIDE, SIDE)).copy())
    flags = ["--sigma", "0", "--axes", "zyx", "--device", "cpu"]
    programs.run([setup.warplab, "gaussian", array, "-o", stack, *flags])
    array.unlink()
    return stack


def seconds_and_megabytes(command: list[str | Path]) -> tuple[float, float]:
    """The peak is read from /proc, as `wait4` would count this script's memory too."""
    start, peak = time.perf_counter(), 0
    process = programs.spawn(command, None, subprocess.PIPE)
    with process, programs.time_limit(process, programs.TIMEOUT_S):
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
            if found := re.search(r"Vm(?:HWM|RSS):\s*(\d+)", status):
                peak = max(peak, int(found[1]))
            time.sleep(0.002)
        if process.returncode != 0:
            raise programs.explain(process.returncode, process.communicate()[1])
    return time.perf_counter() - start, peak * 1024 / 1e6


def measure(setup: Setup, table: Table) -> None:
    rows = [["Pages", "File (MB)", "`cpu` (s)", "Memory (MB)", "`gpu` (s)", "Memory (MB)"]]
    for pages in PAGES:
        stack, result = make_stack(setup, pages), setup.scratch / "result.tif"
        rows.append([str(pages), f"{stack.stat().st_size / 1e6:.0f}"])
        for device in ("cpu", "gpu"):
            command: list[str | Path] = [setup.warplab, "diffuse", stack, "-o", result, "-q"]
            runs = [seconds_and_megabytes([*command, "--device", device]) for _ in range(RUNS)]
            seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
            rows[-1] += [f"{seconds:.2f}", f"{megabytes:.0f}"]
        stack.unlink()
        result.unlink()
    table.cells = rows
    table.note = (
        f"`warplab diffuse` with its defaults on uncompressed 16-bit pages of {SIDE}×{SIDE}. "
        f"Wall time and the host's peak memory, median of {RUNS} runs."
    )
