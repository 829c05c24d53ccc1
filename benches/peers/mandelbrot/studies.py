"""The fractals' tables that need no peer: progressive rendering, and deep locations."""

import json
import re
import resource
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import machine
import programs
from exercise import Setup, Study
from records import Table
from tables import comparison, figure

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
    setup: Setup

    def locations(self) -> list[Path]:
        """Files that are named by their zoom, as 5e227.kfr, from the shallowest."""
        folder = self.setup.inputs("fractals")
        if files := sorted(folder.glob("*e*.kfr"), key=depth):
            return files
        raise programs.BenchError(f"{folder} has no location such as 5e227.kfr")

    def run(
        self, *flags: str | Path | int, device: str = "gpu", size: str = SIZE
    ) -> programs.Finished:
        common = ["--device", device, "--size", size, "-o", self.setup.scratch / "picture.png"]
        return programs.run([self.setup.warplab, "mandelbrot", *map(str, [*common, *flags])])

    def kernel_ms(self, runs: int, *flags: str | Path | int) -> float:
        report = self.setup.scratch / "report.json"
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


def locations(program: Program) -> Iterator[list[str]]:
    files = program.locations()
    yield ["Zoom", "Whole process (s)", "Orbit and pixels (ms)", "Textbook (ms)", "Against tuned"]
    for file in files:
        flags = ["--location", str(file)]
        tuned = program.kernel_ms(RUNS, *flags)
        wall = statistics.median(program.run(*flags).wall_ms for _ in range(RUNS))
        row = [file.stem, f"{wall / 1e3:.2f}", figure(tuned)]
        if depth(file) <= PLAIN_DEPTH:
            plain = program.kernel_ms(1, *flags, "--kernel", "textbook")
            row += [figure(plain), comparison(plain / tuned)]
        yield row


def processor(program: Program) -> Iterator[list[str]]:
    def seconds(file: Path) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        program.run("--location", file, device="cpu", size="640x360")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    yield ["Zoom", "Whole process, summed over its threads (s)"]
    for file in program.locations():
        yield [file.stem, figure(statistics.median(seconds(file) for _ in range(RUNS)))]


def accuracy(program: Program) -> Iterator[list[str]]:
    files = program.locations()
    yield ["Location", "Sampled pixels that differ", "By a median of; at most (iterations)"]
    for file in files:
        yield [file.stem, *program.check("--location", file)]
    for radius in RADII:
        label = f"{files[-1].stem}, at a radius of {radius}"
        yield [label, *program.check("--location", files[-1], "--radius", radius)]


def study(rows: Callable[[Program], Iterator[list[str]]]) -> Study:
    def measure(setup: Setup, table: Table) -> None:
        if rows is processor:
            table.hardware = machine.cpu()
        table.cells = list(rows(Program(setup)))

    return Study(rows.__name__, measure)


STUDIES = (study(progressive), study(locations), study(processor), study(accuracy))
