"""The Mandelbrot set in CUDA C++: renders the view that the argument names."""

import ctypes
import sys
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import timing
from timing import Run, Variant

Counts = NDArray[np.uint32]
Floats = NDArray[np.float32]

VIEWS = {"whole set": (-0.5, 0.0, 1.5), "zoom": (-0.773, 0.1175, 0.005)}
SIDE, SMALL_SIDE, LIMIT = 4096, 45, 10_000
BLOCKS = ((32, 8), (16, 16), (8, 8), (8, 16))


def fma(a: Floats, b: Floats, c: Floats) -> Floats:
    """The product of two f32 is exact in f64."""
    return (a.astype(np.float64) * b + c).astype(np.float32)


def reference(re: float, im: float, radius: float) -> Counts:
    down, right = (np.indices((SMALL_SIDE,) * 2) + 0.5 - SMALL_SIDE / 2) * (2 * radius / SMALL_SIDE)
    x, y = a, b = (re + right).astype(np.float32), (im - down).astype(np.float32)
    counts = np.zeros(x.shape, np.uint32)
    for _ in range(LIMIT):
        inside = fma(x, x, y * y) < 4
        counts += inside
        x, y = np.where(inside, (fma(x, x, fma(-y, y, a)), fma(x + x, y, b)), (x, y))
    return counts


def main() -> None:
    library, versions = timing.build(Path(__file__).with_name("mandelbrot.cu"))
    library.read_counts.argtypes = [np.ctypeslib.ndpointer(np.uint32, flags="C_CONTIGUOUS")]
    library.render.argtypes = [ctypes.c_double] * 3 + [ctypes.c_uint] + [ctypes.c_int] * 2
    library.render.restype = ctypes.c_float
    view = VIEWS[sys.argv[1]]
    expected = reference(*view).astype(np.float64)

    def load(side: int, block: tuple[int, int]) -> Run:
        library.allocate(side)
        return partial(library.render, *view, LIMIT, *block)

    def count(side: int, block: tuple[int, int]) -> Counts:
        load(side, block)()
        counts = np.zeros((side, side), np.uint32)
        library.read_counts(counts)
        return counts

    def prepare(block: tuple[int, int]) -> None:
        timing.check(count(SMALL_SIDE, block).astype(np.float64), expected, 0)

    total = count(SIDE, BLOCKS[0]).sum(dtype=np.uint64)
    timing.serve(
        [
            Variant(f"{x}×{y} blocks", partial(prepare, (x, y)), partial(load, SIDE, (x, y)))
            for x, y in BLOCKS
        ],
        work=f"f32, {SIDE}×{SIDE}, N = {LIMIT}, counts sum to {total}",
        amount=SIDE * SIDE / 1e9,
        versions=versions,
    )


if __name__ == "__main__":
    main()
