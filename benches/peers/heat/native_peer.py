"""Heat in CUDA C++ or C: builds the source that the argument names and calls it (see native.h)."""

import ctypes
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np

import timing
from heat.problem import CPU, GPU, Problem, serve
from timing import Floats, Loaded


def declare(library: ctypes.CDLL) -> None:
    cells = np.ctypeslib.ndpointer(np.float32, ndim=2, flags="C_CONTIGUOUS")
    library.heat_variant.restype = ctypes.c_char_p
    library.heat_load.argtypes = [cells, ctypes.c_int, ctypes.c_int]
    library.heat_run.argtypes = [ctypes.c_int, ctypes.c_int, ctypes.c_float]
    library.heat_run.restype = ctypes.c_float
    library.heat_read.argtypes = [cells]


def load(library: ctypes.CDLL, variant: int, problem: Problem) -> Loaded:
    library.heat_load(problem.initial, problem.width, problem.height)

    def read() -> Floats:
        cells = np.full_like(problem.initial, np.nan)
        library.heat_read(cells)
        return cells

    return Loaded(partial(library.heat_run, variant, problem.steps, problem.c), read)


def main() -> None:
    source = Path(__file__).with_name(sys.argv[1])
    on_gpu = source.suffix == ".cu"
    if not on_gpu:
        # A thread stays beside the memory that it touched first.
        os.environ.setdefault("OMP_PROC_BIND", "true")
    library, versions = timing.build(source)
    declare(library)
    numbers = timing.native_variants(library.heat_variant)
    loaders = {name: partial(load, library, number) for name, number in numbers.items()}
    serve(loaders, GPU if on_gpu else CPU, versions, jit=False)


if __name__ == "__main__":
    main()
