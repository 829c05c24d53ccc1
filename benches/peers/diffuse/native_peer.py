"""Diffusion in CUDA C++: builds the source that the first argument names, for the second's case."""

import ctypes
import sys
from ctypes import c_bool, c_float, c_int
from functools import partial
from pathlib import Path

import numpy as np

import timing
from diffuse.problem import Problem, on_gpu, serve
from timing import Floats, Loaded


def declare(library: ctypes.CDLL) -> None:
    """The functions of cuda.cuh."""
    planes = np.ctypeslib.ndpointer(np.float32, ndim=3, flags="C_CONTIGUOUS")
    library.diffuse_variant.restype = ctypes.c_char_p
    library.diffuse_load.argtypes = [planes, c_int, c_int]
    library.diffuse_run.argtypes = [c_int, c_int, c_bool, c_float, c_float]
    library.diffuse_run.restype = c_float
    library.diffuse_read.argtypes = [planes]


def load(library: ctypes.CDLL, variant: int, problem: Problem) -> Loaded:
    library.diffuse_load(problem.initial, problem.width, problem.height)

    def read() -> Floats:
        planes = np.full_like(problem.initial, np.nan)
        library.diffuse_read(planes)
        return planes

    model = (problem.case == "huber", problem.tau, problem.epsilon)
    return Loaded(partial(library.diffuse_run, variant, problem.steps, *model), read)


def main(source: str, case: str) -> None:
    library, versions = timing.build(Path(__file__).with_name(source))
    declare(library)
    numbers = timing.native_variants(library.diffuse_variant)
    loaders = {name: partial(load, library, number) for name, number in numbers.items()}
    serve(loaders, on_gpu(case), versions, jit=False)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
