"""Measures the interpreter of PTX, and fills the tables of docs/interpreter.md.

Its speed, anywhere:                      interpreter.py speed --write
Its findings beside compute-sanitizer's:  interpreter.py planted --save planted.json
Then, anywhere:                           interpreter.py planted --load planted.json --write
"""

import argparse
import json
import os
import re
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent / "peers"))

from compare_tools import TOOLS, Run, Runs, find, finding, run, setup, verdict
from programs import BenchError
from records import replace_file
from tables import fill, markdown

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "interpreter.md"
PLANTED = ROOT / "tests" / "interpreter" / "cuda" / "planted.cu"
BLOCKS, THREADS, LOOP_INSTRUCTIONS = 64, 256, 10
LOOPS = [
    ("arithmetic", 5000, "Arithmetic alone"),
    ("exchange", 1000, "Four accesses and two barriers in ten instructions"),
]


def cpu_seconds(command: list[str]) -> float:
    """The median of three runs."""

    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        result = run(command, float("inf"))
        if result.code != 0:
            raise BenchError(result.output)
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    return sorted(once() for _ in range(3))[1]


def speed_table(warplab: str, folder: Path) -> str:
    cells = [["Work", "CPU seconds", "Million thread-instructions a second"]]
    module = [warplab, "run", str(ROOT / "benches" / "interpreter.ptx"), "--device", "ptx"]
    shape = ["--grid", str(BLOCKS), "--block", str(THREADS)]
    for kernel, iterations, label in LOOPS:
        words = [kernel, f"out={folder / 'out.npy'}:f32:{BLOCKS * THREADS}", f"u32={iterations}"]
        seconds = cpu_seconds([*module, *shape, *words])
        rate = BLOCKS * THREADS * LOOP_INSTRUCTIONS * iterations / seconds
        cells.append([label, f"{seconds:.2f}", f"{rate / 1e6:.0f}"])
    for device in ["ptx", "sim"]:
        words = ["heat", "--example", "--device", device]
        cells.append([f"`{' '.join(words)}`", f"{cpu_seconds([warplab, *words]):.2f}"])
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    return f"{cpu[1] if cpu else 'An unknown CPU'}.\n\n{markdown(cells)}"


def run_planted(warplab: str, folder: Path, seconds: float) -> Runs:
    deadline, sanitizer = time.monotonic() + seconds, find("compute-sanitizer")
    ptx, numbers = folder / "planted.ptx", folder / "in.npy"
    source = str(shutil.copy(PLANTED, folder))
    nvcc = run([find("nvcc"), "-ptx", "-arch=sm_75", "-lineinfo", source, "-o", str(ptx)], deadline)
    if nvcc.code != 0:
        raise BenchError(nvcc.output)
    np.save(numbers, 1 + (np.arange(1024, dtype=np.uint32) * np.uint32(2_654_435_761) >> 20))

    commands = {
        "card": ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"],
        "sanitizer version": [sanitizer, "--version"],
    }
    options: dict[str, list[str]] = {"memcheck": ["--leak-check", "full"]}
    if "--initcheck-address-space" in run([sanitizer, "--help"], deadline).output:
        options["initcheck"] = ["--initcheck-address-space", "all"]
    for name in re.findall(r"^KERNEL\((\w+)\)", PLANTED.read_text(encoding="utf-8"), re.MULTILINE):
        launch = [warplab, "run", str(ptx), name, "--grid", "4", "--block", "256", "-q"]
        for column in ["ptx", "gpu", *TOOLS]:
            words = [f"in={numbers}", f"inout={numbers}:{folder / f'{name}-{column}.npy'}"]
            tool = [sanitizer, "--tool", column, "--print-limit", "5", *options.get(column, [])]
            plain = [*launch, *words, "--device", "ptx" if column == "ptx" else "gpu"]
            commands[f"{name} {column}"] = [*tool, *plain] if column in TOOLS else plain
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda command: run(command, deadline), commands.values())
        return dict(zip(commands, results, strict=True))


def planted_table(runs: Runs) -> str:
    cells = [["Kernel", "`ptx`", "GPU alone", *TOOLS]]
    for name in (key.split()[0] for key in runs if key.endswith(" ptx")):
        ours = (runs[f"{name} {device}"] for device in ["ptx", "gpu"])
        row = ["nothing" if result.code == 0 else verdict(result) for result in ours]
        row += [finding(runs[f"{name} {tool}"]) for tool in TOOLS]
        cells.append([f"`{name}`", *(cell.replace("planted.cu:", "line ") for cell in row)])
    return f"{setup(runs, 'compute-sanitizer', 'sanitizer version')}\n\n{markdown(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=["speed", "planted"])
    parser.add_argument("--warplab", default="target/release/warplab", metavar="PATH")
    parser.add_argument("--seconds", type=float, default=120, help="stop measuring after this long")
    parser.add_argument("--save", type=Path, metavar="FILE.json", help="keep every raw output")
    parser.add_argument("--load", type=Path, metavar="FILE.json", help="use saved outputs")
    parser.add_argument("--write", action="store_true", help=f"put the table in {PAGE.name}")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        if arguments.table == "speed":
            table = speed_table(arguments.warplab, Path(folder))
        elif arguments.load:
            saved = json.loads(arguments.load.read_text(encoding="utf-8"))
            table = planted_table({key: Run(**fields) for key, fields in saved.items()})
        else:
            runs = run_planted(arguments.warplab, Path(folder), arguments.seconds)
            if arguments.save:
                raw = {key: asdict(result) for key, result in runs.items()}
                replace_file(arguments.save, json.dumps(raw, indent=1))
            table = planted_table(runs)
    print(table)
    if arguments.write:
        fill(PAGE, {arguments.table: table})


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, ValueError) as failure:
        sys.exit(f"error: {failure}")
