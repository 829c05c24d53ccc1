"""NVIDIA's NPP: builds npp.cu and calls it. Mirroring the image's border is not timed."""

import ctypes
import sys
from functools import partial
from pathlib import Path

import numpy as np

import timing
from gaussian.native_peer import FLOATS
from gaussian.problem import Problem, serve
from timing import Floats, Loaded


def load(library: ctypes.CDLL, planar: bool, problem: Problem) -> Loaded:
    side, border = problem.side, (problem.radius, problem.radius)
    padded = np.pad(problem.image, (border, border, (0, 0)), mode="symmetric")
    samples = np.ascontiguousarray(padded.transpose(2, 0, 1) if planar else padded)
    library.gaussian_load(samples, side, problem.weights.astype(np.float32), problem.radius)

    def read() -> Floats:
        result = np.full((3, side, side) if planar else (side, side, 3), np.nan, np.float32)
        library.gaussian_read(result)
        return result.transpose(1, 2, 0) if planar else result

    return Loaded(partial(library.gaussian_run, 1 if planar else 3), read)


def main() -> None:
    library, versions = timing.build(Path(__file__).with_name("npp.cu"), "-lnppif", "-lnppc")
    library.gaussian_load.argtypes = [FLOATS, ctypes.c_int, FLOATS, ctypes.c_int]
    library.gaussian_run.restype = ctypes.c_float
    library.gaussian_read.argtypes = [FLOATS]
    layout = sys.argv[2]
    serve({layout: partial(load, library, layout == "planes")}, versions)


if __name__ == "__main__":
    main()
