"""Measures the errors of the kernels' maths, and times the examples beside their CUDA C++ twins."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "peers"))

from programs import BenchError, run
from tables import fill, markdown

ROOT = Path(__file__).resolve().parent.parent


def errors(tests: str, test: str, samples: int) -> dict[tuple[str, str], tuple[str, str]]:
    """The largest error and its bound, by type and function."""
    command = [tests, "--include-ignored", "--nocapture", f"maths::{test}"]
    output = run(command, {**os.environ, "WARPLAB_TEST_SAMPLES": str(samples)}).stdout
    found = re.findall(r"(f32|f64) (\w+): (\S+) of (\S+)", output)
    if not found:
        raise BenchError(f"{tests} has no test {test}")
    return {(kind, name): (error, bound) for kind, name, error, bound in found}


def maths_tables(tests: str, card: str, samples: int) -> dict[str, str]:
    def on_both(test: str) -> list[dict[tuple[str, str], tuple[str, str]]]:
        stem = f"{test}_keep_their_stated_errors"
        return [errors(tests, f"{stem}::{side}", samples) for side in ("gpu", "cpu")]

    sides = on_both("float_methods")
    accurate = [["Method", "Bound", "f32, GPU", "f32, host", "f64, GPU", "f64, host"]]
    for (kind, name), (_, bound) in sides[0].items():
        if kind == "f32" and float(bound) > 0:
            found = (side[each, name][0] for each in ("f32", "f64") for side in sides)
            accurate.append([f"`{name}`", bound, *found])
    sides = on_both("fast_forms")
    fast = [["", *(f"`{name}`" for _, name in sides[0])]]
    for label, side in zip(("GPU", "Host"), sides, strict=True):
        fast.append([label, *(error for error, _ in side.values())])
    heading = f"{card}; {samples:,} random arguments."
    return {"accurate": f"{heading}\n\n{markdown(accurate)}", "fast": markdown(fast)}


def examples_table(examples: str, card: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        twins = Path(folder) / "twins"
        run(["nvcc", "-O3", "-arch=native", ROOT / "benches/peers/examples.cu", "-o", twins])
        theirs = dict(re.findall(r"(\w+): right, in (\S+) ms", run([twins]).stdout))
    ours = re.findall(
        r"(\w+) of size (\d+): .* (\S+) ms", run([examples, *theirs, "--time"]).stdout
    )
    cells = [["Example", "Size", "Rust", "CUDA C++", "Rust ÷ C++"]]
    for name, size, time in ours:
        ratio = f"{float(time) / float(theirs[name]):.2f}"
        cells.append([f"`{name}`", f"{int(size):,}", f"{time} ms", f"{theirs[name]} ms", ratio])
    version = run(["nvcc", "--version"]).stdout.partition(", V")[2].partition("\n")[0]
    return f"{card}; nvcc {version}.\n\n{markdown(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", metavar="PATH", help="the test binary, for the maths")
    parser.add_argument("--examples", metavar="PATH", help="the examples' program, launch")
    parser.add_argument("--samples", type=int, default=1_000_000, help="random arguments to try")
    parser.add_argument("--write", action="store_true", help="put the tables in their pages")
    arguments = parser.parse_args()
    if not (arguments.tests or arguments.examples):
        parser.error("give --tests, --examples or both")

    card = run(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]).stdout.splitlines()[0]
    pages = {}
    if arguments.examples:
        pages["examples/README.md"] = {"examples": examples_table(arguments.examples, card)}
    if arguments.tests:
        pages["docs/maths.md"] = maths_tables(arguments.tests, card, arguments.samples)
    for page, tables in pages.items():
        print(*tables.values(), "", sep="\n\n")
        if arguments.write:
            fill(ROOT / page, tables)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, ValueError) as failure:
        sys.exit(f"error: {failure}")
