"""The cat map in CUDA C++: calls the function of cat_map.cu that the argument names."""

import ctypes
import sys
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import timing
from timing import Run, Variant

Pixels = NDArray[np.uint8]

SIDE, STEPS = 16_384, 100
# No whole number of blocks, and a period that does not divide the steps.
SMALL_SIDE = 333


def noise(side: int) -> Pixels:
    return np.random.default_rng(0).integers(256, size=(side, side), dtype=np.uint8)


def reference(image: Pixels) -> Pixels:
    side = len(image)
    y, x = np.indices(image.shape)
    for _ in range(STEPS):
        moved = np.empty_like(image)
        moved[(x + y) % side, (2 * x + y) % side] = image
        image = moved
    return image


def main() -> None:
    library, versions = timing.build(Path(__file__).with_name("cat_map.cu"))
    pixels = np.ctypeslib.ndpointer(np.uint8, ndim=2, flags="C_CONTIGUOUS")
    library.load_image.argtypes = [pixels, ctypes.c_uint]
    library.read_image.argtypes = [pixels]
    shuffle = getattr(library, sys.argv[1])
    shuffle.restype = ctypes.c_float

    def load(image: Pixels) -> Run:
        library.load_image(image, len(image))
        return partial(shuffle, STEPS)

    def prepare() -> None:
        small = noise(SMALL_SIDE)
        load(small)()
        result = np.zeros_like(small)
        library.read_image(result)
        timing.check(result.astype(np.float64), reference(small).astype(np.float64), 0)

    timing.serve(
        [Variant("32×32 blocks", prepare, partial(load, noise(SIDE)))],
        work=f"8-bit {SIDE}×{SIDE}",
        amount=SIDE * SIDE / 1e9,
        versions=versions,
    )


if __name__ == "__main__":
    main()
