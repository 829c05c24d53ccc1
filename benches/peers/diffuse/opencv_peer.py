"""Diffusion on the CPU with OpenCV, for the case that the argument names.

Neither `filter2D` nor NumPy uses more than one core, so threads take a band of rows each. A band
carries a halo of one row a step, and stays in its core's cache for all of the steps.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from diffuse.problem import Problem, serve
from timing import Floats, Loaded


def linear_step(u: Floats, problem: Problem) -> Floats:
    stepped: Floats = cv2.filter2D(u, -1, problem.stencil, borderType=cv2.BORDER_REPLICATE)
    return stepped


def huber_step(u: Floats, problem: Problem) -> Floats:
    fx, fy = np.zeros_like(u), np.zeros_like(u)
    np.subtract(u[:, 1:], u[:, :-1], out=fx[:, :-1])
    np.subtract(u[1:], u[:-1], out=fy[:-1])
    squares = cv2.transform(fx * fx + fy * fy, np.ones((1, 3), np.float32))
    g = cv2.merge([problem.tau / np.maximum(cv2.sqrt(squares), problem.epsilon)] * 3)
    fx *= g
    fy *= g
    stepped = u + fx + fy
    stepped[:, 1:] -= fx[:, :-1]
    stepped[1:] -= fy[:-1]
    return stepped


def load(pool: ThreadPoolExecutor, rows: int, problem: Problem) -> Loaded:
    step = huber_step if problem.case == "huber" else linear_step
    source = cv2.merge(list(problem.initial))
    target = np.empty_like(source)

    def advance_band(top: int) -> None:
        start = max(0, top - problem.steps)
        band = source[start : top + rows + problem.steps]
        for _ in range(problem.steps):
            band = step(band, problem)
        target[top : top + rows] = band[top - start :][:rows]

    def run() -> float:
        nonlocal source, target
        start = time.perf_counter()
        list(pool.map(advance_band, range(0, problem.height, rows)))
        source, target = target, source
        return (time.perf_counter() - start) * 1e3

    return Loaded(run, lambda: source.transpose(2, 0, 1))


def main(case: str) -> None:
    # A Huber step is a dozen array passes, so it gets a smaller image. The table gives the size.
    side = 1024 if case == "huber" else 4096
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        loaders = {f"threads, bands of {rows} rows": partial(load, pool, rows) for rows in (32, 64)}
        serve(loaders, Problem(case, side, side, steps=8), {"OpenCV": cv2.__version__}, jit=False)


if __name__ == "__main__":
    main(sys.argv[1])
