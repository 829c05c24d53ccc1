"""The ray tracer in CUDA C++: renders the scene that the argument names, as warplab does."""

import ctypes
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np

import programs
import timing
from programs import BenchError
from raytrace import scenes
from timing import Floats, Run, Variant

FLOATS = np.ctypeslib.ndpointer(np.float32, flags="C_CONTIGUOUS")

# The small size is no whole number of blocks.
SIZE, SMALL_SIZE = (1920, 1080), (163, 91)
# The arguments of `raytrace_run`: the spread below which a tile stays whole, and the blocks that
# must fit on a multiprocessor.
VARIANTS = {
    f"spread {spread}, {blocks} blocks": (spread, blocks)
    for spread in (0.25, 0.5)
    for blocks in (5, 6, 8)
}


def warplab_picture(file: Path) -> Floats:
    size = "x".join(map(str, SMALL_SIZE))
    flags = ["--size", size, "--device", "cpu", "-o", "expected.npy"]
    programs.run([os.environ["WARPLAB"], "raytrace", file, *flags])
    picture: Floats = np.load("expected.npy")
    return picture


def check(picture: Floats, expected: Floats) -> None:
    """As `--check`: few pixels differ by 1%, which those at silhouettes may, and the rest agree."""
    error, brightness = np.abs(picture - expected).max(axis=-1), expected.max(axis=-1)
    close = error <= 0.01 * brightness
    if not (np.isfinite(picture).all() and close.mean() >= 0.995):
        raise BenchError(f"wrong result: {1 - close.mean():.1%} of the pixels differ")
    if error[close].sum() > 0.001 * brightness[close].sum():
        raise BenchError("wrong result: the picture is too dark or too bright")


def main() -> None:
    library, versions = timing.build(Path(__file__).with_name("raytrace.cu"), "--use_fast_math")
    library.raytrace_load.argtypes = [FLOATS] + [FLOATS, ctypes.c_int] * 5
    library.raytrace_run.argtypes = [ctypes.c_float, ctypes.c_int]
    library.raytrace_run.restype = ctypes.c_float
    library.raytrace_read.argtypes = [FLOATS]

    scene = scenes.load(sys.argv[1])
    tables = scene.lights, scene.materials, scene.planes, scene.spheres, scene.triangles
    library.raytrace_load(scene.view, *(part for table in tables for part in (table, len(table))))
    expected = warplab_picture(scene.file)

    def load(size: tuple[int, int], variant: tuple[float, int]) -> Run:
        library.raytrace_resize(*size)
        return partial(library.raytrace_run, *variant)

    def prepare(variant: tuple[float, int]) -> None:
        load(SMALL_SIZE, variant)()
        picture = np.zeros((SMALL_SIZE[1], SMALL_SIZE[0], 3), np.float32)
        library.raytrace_read(picture)
        check(picture, expected)

    timing.serve(
        [
            Variant(name, partial(prepare, variant), partial(load, SIZE, variant))
            for name, variant in VARIANTS.items()
        ],
        work=f"{scene.shapes}, {SIZE[0]}×{SIZE[1]}",
        amount=SIZE[0] * SIZE[1] / 1e9,
        versions=versions,
    )


if __name__ == "__main__":
    main()
