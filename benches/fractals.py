"""The fractals' tables that need no peer: progressive passes, and deep locations.

On a machine with a GPU:  fractals.py --locations DIR --save fractals.json
Then, anywhere:           fractals.py --load fractals.json --write
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "peers"))

import machine
import programs
from records import replace_file
from tables import figure, fill, markdown

ROOT = Path(__file__).resolve().parent.parent
SIZE = "1920x1080"
ZOOM = ["--center", "-0.773,0.1175", "--radius", "0.005", "--iterations", "2000"]
PASSES, DRAWINGS = (1, 4, 16, 64, 256), (1, 4, 16)
# Plain perturbation takes minutes below this power of ten.
PLAIN_DEPTH = 300
# The deepest location is also checked on its way down, at these radii.
RADII = ("1e-20", "1e-100", "1e-400")
RUNS = 3


@dataclass(frozen=True)
class Program:
    path: Path
    device: str
    scratch: Path

    def run(self, *flags: str | Path | int) -> programs.Finished:
        common = ["--device", self.device, "--size", SIZE, "-o", self.scratch / "picture.png"]
        return programs.run([self.path, "mandelbrot", *map(str, [*common, *flags])])

    def kernel_ms(self, runs: int, *flags: str | Path | int) -> float:
        report = self.scratch / "report.json"
        self.run(*flags, "--repeats", runs, "--report", report)
        return float(json.loads(report.read_text())["kernel_ms"])

    def check(self, *flags: str | Path) -> list[str]:
        """The sampled pixels that differ, and by how much. A failed check is an error."""
        said = self.run(*flags, "--check").stderr
        found = re.search(r"(\d+ of \d+) sampled(?:.*median of (\d+) and at most (\d+))?", said)
        if not found:
            raise programs.BenchError(f"no deep check in: {said}")
        return [found[1], f"{found[2]}; {found[3]}" if found[2] else ""]


def progressive(program: Program) -> Iterator[list[str]]:
    yield ["`--pass-iterations`", *(f"`--draw-every {every}`" for every in DRAWINGS)]
    view = [*ZOOM, "--precision", "f32"]
    for each in PASSES:
        flags = [*view, "--progressive", "--pass-iterations", str(each), "--draw-every"]
        yield [str(each), *(figure(program.kernel_ms(RUNS, *flags, every)) for every in DRAWINGS)]
    yield ["Not progressive", figure(program.kernel_ms(RUNS, *view))]


def depth(file: Path) -> int:
    return int(file.stem.partition("e")[2])


def locations(program: Program, files: list[Path]) -> Iterator[list[str]]:
    yield ["Zoom", "Whole process (s)", "Orbit and pixels (ms)", "Plain (ms)", "Faster by"]
    for file in files:
        flags = ["--location", str(file)]
        tuned = program.kernel_ms(RUNS, *flags)
        wall = statistics.median(program.run(*flags).wall_ms for _ in range(RUNS))
        row = [file.stem, f"{wall / 1e3:.2f}", figure(tuned)]
        if depth(file) <= PLAIN_DEPTH:
            plain = program.kernel_ms(1, *flags, "--kernel", "textbook")
            row += [figure(plain), f"{figure(plain / tuned)}×"]
        yield row


def accuracy(program: Program, files: list[Path]) -> Iterator[list[str]]:
    yield ["Location", "Sampled pixels that differ", "By a median of; at most (iterations)"]
    for file in files:
        yield [file.stem, *program.check("--location", file)]
    for radius in RADII:
        label = f"{files[-1].stem}, at a radius of {radius}"
        yield [label, *program.check("--location", files[-1], "--radius", radius)]


def measure(program: Program, folder: Path | None) -> dict[str, str]:
    tables = {"progressive": progressive(program)}
    if folder:
        files = sorted(folder.glob("*e*.kfr"), key=depth)
        tables |= {"locations": locations(program, files), "accuracy": accuracy(program, files)}
    where = machine.cpu() if program.device == "cpu" else f"{machine.gpu()}; {machine.cpu()}"
    rendered = {}
    for name, rows in tables.items():
        programs.note(name)
        rendered[f"fractals-{name}"] = f"{where}.\n\n{markdown(list(rows))}"
    return rendered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--warplab", type=Path, default=ROOT / "target" / "release" / "warplab")
    add("--device", choices=["gpu", "cpu"], default="gpu")
    add("--locations", type=Path, metavar="DIR", help="holds files named by zoom, as 5e227.kfr")
    add("--save", type=Path, metavar="FILE", help="store the tables")
    add("--load", type=Path, metavar="FILE", help="take stored tables and run nothing")
    add("--write", action="store_true", help="put the tables into docs/performance.md")
    args = parser.parse_args()
    try:
        if args.load:
            tables: dict[str, str] = json.loads(args.load.read_text(encoding="utf-8"))
        else:
            with tempfile.TemporaryDirectory() as scratch:
                program = Program(args.warplab.resolve(), args.device, Path(scratch))
                tables = measure(program, args.locations)
        print("\n\n".join(f"## {name}\n\n{table}" for name, table in tables.items()))
        if args.save:
            replace_file(args.save, json.dumps(tables, indent=1, ensure_ascii=False) + "\n")
        if args.write:
            fill(ROOT / "docs" / "performance.md", tables)
    except (OSError, ValueError, programs.BenchError) as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
