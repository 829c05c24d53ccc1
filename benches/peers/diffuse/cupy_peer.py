"""Diffusion in CuPy, for the case that the argument names.

Elementwise kernels over shifted views do in one or two passes what array expressions do in twenty.
"""

import sys
from collections.abc import Callable
from functools import partial

import cupy
import numpy as np
from cupyx.scipy import ndimage

from diffuse.problem import Loader, Problem, on_gpu, serve
from timing import Loaded


def elementwise(name: str, inputs: str, formula: str) -> cupy.ElementwiseKernel:
    declared = ", ".join(f"float32 {word}" for word in inputs.split())
    return cupy.ElementwiseKernel(declared, "float32 result", f"result = {formula}", name)


diffusivity = elementwise(
    "huber_diffusivity",
    "r0 g0 b0 rx gx bx ry gy by least",
    "rsqrtf(fmaxf(least, (rx - r0) * (rx - r0) + (gx - g0) * (gx - g0) + (bx - b0) * (bx - b0)"
    " + (ry - r0) * (ry - r0) + (gy - g0) * (gy - g0) + (by - b0) * (by - b0)))",
)
huber_step = elementwise(
    "huber_step",
    "u left right up down g g_left g_up tau",
    "u + tau * (g * ((right - u) + (down - u)) + g_left * (left - u) + g_up * (up - u))",
)
linear_step = elementwise(
    "linear_step", "u left right up down tau", "u + tau * (left + right + up + down - 4 * u)"
)


def device_ms(enqueue: Callable[[], None]) -> float:
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    enqueue()
    stop.record()
    stop.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, stop))


def step_into(target: cupy.ndarray, p: cupy.ndarray, problem: Problem) -> None:
    """Both images have a border that repeats their edge."""
    stencil = (p[:, 1:-1, 1:-1], p[:, 1:-1, :-2], p[:, 1:-1, 2:], p[:, :-2, 1:-1], p[:, 2:, 1:-1])
    tau, inside = np.float32(problem.tau), target[:, 1:-1, 1:-1]
    if problem.case == "huber":
        views = (p[:, :-1, :-1], p[:, :-1, 1:], p[:, 1:, :-1])
        planes = [view[channel] for view in views for channel in range(3)]
        g = diffusivity(*planes, np.float32(problem.epsilon**2))
        huber_step(*stencil, g[1:, 1:], g[1:, :-1], g[:-1, 1:], tau, inside)
    else:
        linear_step(*stencil, tau, inside)
    target[:, 0], target[:, -1] = target[:, 1], target[:, -2]
    target[:, :, 0], target[:, :, -1] = target[:, :, 1], target[:, :, -2]


def load_views(problem: Problem) -> Loaded:
    source = cupy.asarray(np.pad(problem.initial, ((0, 0), (1, 1), (1, 1)), mode="edge"))
    target = cupy.zeros_like(source)

    def enqueue() -> None:
        nonlocal source, target
        for _ in range(problem.steps):
            step_into(target, source, problem)
            source, target = target, source

    return Loaded(partial(device_ms, enqueue), lambda: cupy.asnumpy(source)[:, 1:-1, 1:-1])


def load_correlate(problem: Problem) -> Loaded:
    source = cupy.asarray(problem.initial)
    target, weights = cupy.zeros_like(source), cupy.asarray(problem.stencil[np.newaxis])

    def enqueue() -> None:
        nonlocal source, target
        for _ in range(problem.steps):
            ndimage.correlate(source, weights, output=target, mode="nearest")
            source, target = target, source

    return Loaded(partial(device_ms, enqueue), lambda: cupy.asnumpy(source))


if __name__ == "__main__":
    loaders: dict[str, Loader] = {"elementwise kernels": load_views}
    if sys.argv[1] == "linear":
        loaders["ndimage.correlate"] = load_correlate
    serve(loaders, on_gpu(sys.argv[1]), {"CuPy": cupy.__version__}, jit=False)
