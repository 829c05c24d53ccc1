"""The README's table, made from those in docs/performance.md.

It reads the page and not a run, so it is right whichever tables were measured last. Each ratio
comes from within one table, and so from one run.
"""

import re
from dataclasses import dataclass

from records import TUNED
from tables import comparison, find, markdown

OUR_CPP = "Our C++, "

# A line of a table, by the names of its columns.
Line = dict[str, str]


@dataclass(frozen=True)
class Entry:
    label: str
    exercise: str
    # How the column "Work" starts.
    case: str
    kernel: str = TUNED
    # Whether it gets its result with less work than the peers do.
    is_shortcut: bool = False


ENTRIES = (
    Entry("Heat, 10000², f64 (the default)", "heat", "f64"),
    Entry("Heat, 10000², f32", "heat", "f32"),
    Entry("Huber diffusion, RGB 4096²", "diffuse", "huber"),
    Entry("Gaussian, RGB 4096², σ = 5", "gaussian", "sigma 5"),
    Entry("The Gaussian at σ = 20, by moments", "gaussian", "sigma 20", is_shortcut=True),
    Entry("Cat map, 8-bit 16384², 100 steps, textbook", "cat-map", "K = 100", "warplab, textbook"),
    Entry("The cat map's 100 steps as one", "cat-map", "K = 100", is_shortcut=True),
    Entry("The Mandelbrot set, skipping its interior", "mandelbrot", "whole set", is_shortcut=True),
    Entry(
        "Mandelbrot set, 4096², every iteration",
        "mandelbrot",
        "whole set",
        "warplab, tuned-without-shortcuts",
    ),
    Entry("Ray tracer, 1920×1080, spheres", "raytrace", "spheres"),
    Entry("The same, a mesh", "raytrace", "mesh"),
)


def read(page: str, name: str, case: str) -> list[Line]:
    """A table's lines for one case, fastest first. There are none if the page has no such table."""
    if f"<!-- table: {name} -->" not in page:
        return []
    text = find(page, name)[1].splitlines()
    header, _, *body = (line[2:-2].split(" | ") for line in text if line.startswith("|"))
    lines = (dict(zip(header, cells, strict=True)) for cells in body)
    return [line for line in lines if line["Work"].startswith(f"{case}, ")]


def time_ratio(line: Line) -> float:
    """Its time over the tuned kernel's."""
    factor, _, word = line["Against tuned"].replace(",", "").partition("× ")
    return 1 / float(factor) if word == "faster" else float(factor or 1)


def row(page: str, entry: Entry) -> list[str]:
    lines = read(page, f"{entry.exercise}-gpu", entry.case)
    ours = next((line for line in lines if line["Implementation"] == entry.kernel), None)
    if ours is None:
        raise ValueError(f"{entry.exercise}-gpu has no line for {entry.kernel}, {entry.case}")

    def fastest(peers: list[Line]) -> str:
        if not peers:
            return ""
        name = peers[0]["Implementation"].removeprefix(OUR_CPP).partition(" (")[0]
        ratio = time_ratio(peers[0]) / time_ratio(ours)
        verdict = comparison(ratio)
        return f"{verdict if ratio >= 1 else f'**{verdict}**'} ({name})"

    unit = list(ours)[2]
    return [
        entry.label,
        f"{ours[unit]} {unit}",
        fastest([line for line in lines if line["Implementation"].startswith(OUR_CPP)]),
        fastest(read(page, f"{entry.exercise}-frameworks", entry.case)),
    ]


def render(page: str) -> str:
    tables = (find(page, f"{entry.exercise}-gpu")[1] for entry in ENTRIES)
    cards = dict.fromkeys(re.split(r", driver|[;\n]", table.strip())[0] for table in tables)
    header = ["Work", "warplab", "Our own CUDA C++ is", "The fastest framework is"]
    raw = markdown([header, *(row(page, it) for it in ENTRIES if not it.is_shortcut)])
    shortcuts = markdown([header[:3], *(row(page, it)[:3] for it in ENTRIES if it.is_shortcut)])
    return (
        f"The kernels alone, on an {' or an '.join(cards)}:\n\n{raw}\n\n"
        f"Shortcuts, which reach the same result with less work:\n\n{shortcuts}"
    )
