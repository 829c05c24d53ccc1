"""Runs the lessons on the simulator and under NVIDIA's tools, and puts the findings side by side.

On a machine with a GPU:  compare_tools.py --warplab target/release/warplab --save tools.json
Then, anywhere:           compare_tools.py --load tools.json --write
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "peers"))

from programs import BenchError, note, spawn, time_limit
from records import replace_file
from tables import fill, markdown

PAGE = Path(__file__).resolve().parent.parent / "docs" / "debugging.md"
TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck"]
TIMEOUT_S = 20.0

# The name of each count of the simulator, and Nsight Compute's metric for the same thing.
COUNTERS = [
    ("global load requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"),
    ("global load sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"),
    ("global store requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"),
    ("global store sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"),
    ("shared load wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"),
    ("shared load conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"),
    ("shared store wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"),
    ("shared store conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"),
]

# What compute-sanitizer prints, and the table's word for it.
FINDINGS = [
    (r"misaligned", "misaligned"),
    (r"Invalid __\w+__|out of bounds", "out of bounds"),
    (r"Trap", "trap"),
    (r"Uninitialized", "uninitialised"),
    (r"Race reported|hazard detected", "race"),
    (r"Barrier error", "barrier error"),
    (r"CUDA_ERROR_ASSERT|cudaErrorAssert", "assertion"),
    (r"Leaked \d", "leak"),
    (r"Program hit", "failed call"),
]


@dataclass(frozen=True)
class Run:
    command: list[str]
    # None if the program did not run to its end.
    code: int | None
    output: str


Runs = dict[str, Run]


def run(command: list[str], deadline: float) -> Run:
    """Failing is what most of these programs are run for, so it is a result like any other."""
    seconds = min(TIMEOUT_S, deadline - time.monotonic())
    if seconds <= 0:
        return Run(command, None, "not run: out of time")
    output = ""
    try:
        process = spawn(command, {**os.environ, "WARPLAB_LINE_INFO": "1"}, subprocess.STDOUT)
        with process, time_limit(process, seconds):
            output = process.communicate()[0]
    except BenchError as error:
        return Run(command, None, f"{error}\n{output}".rstrip("\n"))
    return Run(command, process.returncode, output)


def find(program: str) -> str:
    toolkit = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda")) / "bin"
    return shutil.which(program) or shutil.which(program, path=toolkit) or program


def lessons(runs: Runs, kind: str) -> list[str]:
    return re.findall(rf"^(\S+) +{kind} ", runs["list"].output, re.MULTILINE)


def measure(warplab: str, seconds: float) -> Runs:
    deadline = time.monotonic() + seconds
    lesson, gpu = [warplab, "lesson", "-q"], ["--device", "gpu"]
    runs = {"list": run(lesson, deadline)}
    faulty, slow = lessons(runs, "fault"), lessons(runs, "slow")
    if not faulty or not slow:
        raise BenchError(f"{warplab} lists no lessons: {runs['list'].output}")
    ncu, sanitizer = find("ncu"), find("compute-sanitizer")

    # Counters are read first, while nothing else uses the GPU.
    metrics = ",".join(metric for _, metric in COUNTERS)
    profiler = [ncu, "--clock-control", "none", "--csv", "--metrics", metrics]
    for suffix, flags in [("", []), (" fixed", ["--fixed"])]:
        runs[f"ncu{suffix}"] = run([*profiler, *lesson, *slow, *gpu, *flags], deadline)
        runs[f"profile{suffix}"] = run([*lesson, *slow, "--profile", *flags], deadline)
    note("counters read")

    commands = {
        "card": ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"],
        "ncu version": [ncu, "--version"],
        "sanitizer version": [sanitizer, "--version"],
    }
    # A fault ends a process, so each gets its own. The twins share one, to save on starting CUDA.
    for name, arguments in [("twins", [*faulty, "--fixed"]), *((name, [name]) for name in faulty)]:
        commands[f"{name} sim"] = [*lesson, *arguments]
        commands[f"{name} gpu"] = plain = [*lesson, *arguments, *gpu]
        for tool in TOOLS:
            commands[f"{name} {tool}"] = [sanitizer, "--tool", tool, "--print-limit", "5", *plain]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda command: run(command, deadline), commands.values())
        runs.update(zip(commands, results, strict=True))
    note("sanitizer done")
    return runs


def first_line(result: Run) -> str:
    return result.output.strip().partition("\n")[0]


def no_result(result: Run) -> str:
    if first_line(result) == "timed out":
        return "timed out"
    errors = (line for line in result.output.splitlines() if "error" in line.lower())
    return f"**no result:** {next(errors, first_line(result))}"


def with_places(finding: str, output: str) -> str:
    places = list(
        dict.fromkeys(re.findall(r"(?:lessons/(?!mod)|\b(?=planted))(\w+\.\w+:\d+)", output))
    )
    places = places or list(dict.fromkeys(re.findall(r" in (\w+\.rs:\d+)", output)))
    return ", ".join([finding, *places[:3]])


def verdict(result: Run) -> str:
    """What warplab itself says."""
    if result.code == 0:
        return "right result"
    if result.code == 3:
        return "wrong result"
    if fault := re.search(r"^error: (.*?) in kernel", result.output, re.MULTILINE):
        return with_places(fault[1], result.output)
    if code := re.search(r"finish a kernel.*\((CUDA error \d+)\)", result.output):
        return code[1]
    return no_result(result)


def finding(result: Run) -> str:
    """What the sanitizer says. Silence counts only if it printed its summary and the kernel ran."""
    if "error: bad launch" in result.output:
        return "not launched"
    report = "\n".join(line for line in result.output.splitlines() if line.startswith("====="))
    for pattern, word in FINDINGS:
        if re.search(pattern, report, re.IGNORECASE):
            return with_places(word, report)
    summary = re.search(r"SUMMARY: (\d+)", report)
    ran = result.code == 0 or re.search(r"wrong result|finish a kernel", result.output)
    if not summary or not ran:
        return no_result(result)
    return "nothing" if summary[1] == "0" else f"{summary[1]} reported"


def setup(runs: Runs, tool: str, key: str) -> str:
    version = re.search(r"Version (\S+)", runs[key].output)
    return f"{first_line(runs['card'])}; {tool} {version[1] if version else 'not found'}."


def sanitizer_table(runs: Runs) -> str:
    cells = [["Lesson", "Simulator", "GPU alone", *TOOLS]]
    for name in [*lessons(runs, "fault"), "twins"]:
        label = "all with `--fixed`" if name == "twins" else f"`{name}`"
        verdicts = [verdict(runs[f"{name} {device}"]) for device in ["sim", "gpu"]]
        cells.append([label, *verdicts, *(finding(runs[f"{name} {tool}"]) for tool in TOOLS)])
    return f"{setup(runs, 'compute-sanitizer', 'sanitizer version')}\n\n{markdown(cells)}"


def simulated_counts(output: str) -> dict[str, Counter[str]]:
    """Each kernel's totals, by the labels of `COUNTERS`."""
    kernels = {}
    for section in output.split("profile of ")[1:]:
        counts = kernels[section.split()[0]] = Counter[str]()
        for access, requests, cost, unit in re.findall(
            r"^total (\w+ \w+): (\d+) requests, (\d+) (\w+)", section, re.MULTILINE
        ):
            counts[f"{access} requests"] = int(requests)
            counts[f"{access} {unit}"] = int(cost)
            # The lessons move 4-byte words, so each wavefront after the first is a conflict.
            counts[f"{access} conflicts"] = int(cost) - int(requests)
    return kernels


def measured_counts(output: str) -> dict[tuple[str, str], str]:
    """Nsight Compute's values, by kernel and metric."""
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return {
        (row["Kernel Name"].partition("(")[0], row["Metric Name"]): row["Metric Value"]
        for row in rows
    }


def counters_table(runs: Runs) -> str:
    simulated = simulated_counts(runs["profile"].output + runs["profile fixed"].output)
    measured = measured_counts(runs["ncu"].output) | measured_counts(runs["ncu fixed"].output)
    cells = [["Kernel", *(label.capitalize() for label, _ in COUNTERS)]]
    for kernel, counts in sorted(simulated.items()):
        pairs = (
            f"{counts[label]} / {measured.get((kernel, metric), 'none').replace(',', '')}"
            for label, metric in COUNTERS
        )
        cells.append([f"`{kernel}`", *pairs])
    heading = f"{setup(runs, 'Nsight Compute', 'ncu version')} Each cell is simulator / GPU."
    failure = "" if measured else f" {no_result(runs['ncu'])}"
    return f"{heading}{failure}\n\n{markdown(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--warplab", default="target/release/warplab", metavar="PATH")
    parser.add_argument("--seconds", type=float, default=55, help="stop measuring after this long")
    parser.add_argument("--save", type=Path, metavar="FILE.json", help="keep every raw output")
    parser.add_argument("--load", type=Path, metavar="FILE.json", help="use saved outputs")
    parser.add_argument("--write", action="store_true", help=f"put the tables in {PAGE.name}")
    arguments = parser.parse_args()

    if arguments.load:
        saved = json.loads(arguments.load.read_text(encoding="utf-8"))
        runs = {key: Run(**fields) for key, fields in saved.items()}
    else:
        runs = measure(arguments.warplab, arguments.seconds)
    if arguments.save:
        raw = {key: asdict(result) for key, result in runs.items()}
        replace_file(arguments.save, json.dumps(raw, indent=1))
    tables = {"sanitizer": sanitizer_table(runs), "counters": counters_table(runs)}
    print("\n\n".join(tables.values()))
    if arguments.write:
        fill(PAGE, tables)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, ValueError) as failure:
        sys.exit(f"error: {failure}")
