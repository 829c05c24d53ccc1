"""The Gaussian in CUDA C++: builds separable.cu and calls it."""

import ctypes
from functools import partial
from pathlib import Path

import numpy as np

import timing
from gaussian.problem import Problem, serve
from timing import Floats, Loaded

FLOATS = np.ctypeslib.ndpointer(np.float32, flags="C_CONTIGUOUS")


def load(library: ctypes.CDLL, run: int, problem: Problem) -> Loaded:
    weights = problem.weights.astype(np.float32)
    library.gaussian_load(problem.planes(), problem.side, weights, problem.radius)

    def read() -> Floats:
        planes = np.full((3, problem.side, problem.side), np.nan, np.float32)
        library.gaussian_read(planes)
        return planes.transpose(1, 2, 0)

    return Loaded(partial(library.gaussian_run, run), read)


def main() -> None:
    library, versions = timing.build(Path(__file__).with_name("separable.cu"))
    library.gaussian_load.argtypes = [FLOATS, ctypes.c_int, FLOATS, ctypes.c_int]
    library.gaussian_run.restype = ctypes.c_float
    library.gaussian_read.argtypes = [FLOATS]
    serve({f"{run} sums a thread": partial(load, library, run) for run in (5, 11, 17)}, versions)


if __name__ == "__main__":
    main()
