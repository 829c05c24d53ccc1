"""Diffusion in JAX, for the case that the argument names: a jitted `fori_loop`.

The loop's body has two steps, so that the image ends up in the buffer where it began. A barrier
keeps XLA from fusing them, which would compute the first many times over.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from diffuse.problem import Problem, on_gpu, serve
from timing import Loaded

Step = Callable[[Array, Problem], Array]


def weigh(ux: Array, uy: Array, problem: Problem, *, store: bool) -> tuple[Array, Array]:
    """The flux. With `store`, the diffusivity is written to memory by a kernel of its own."""
    if problem.case == "linear":
        return ux, uy
    squares = ux * ux + uy * uy
    g = lax.rsqrt(jnp.maximum(squares[0] + squares[1] + squares[2], problem.epsilon**2))
    if store:
        g = lax.optimization_barrier(g)
    return g * ux, g * uy


def with_border(u: Array, problem: Problem) -> Array:
    p = jnp.pad(u, ((0, 0), (1, 1), (1, 1)), mode="edge")
    ux, uy = p[:, :-1, 1:] - p[:, :-1, :-1], p[:, 1:, :-1] - p[:, :-1, :-1]
    fx, fy = weigh(ux, uy, problem, store=False)
    return u + problem.tau * (fx[:, 1:, 1:] - fx[:, 1:, :-1] + fy[:, 1:, 1:] - fy[:, :-1, 1:])


def by_differences(u: Array, problem: Problem, *, store: bool = False) -> Array:
    ux = jnp.pad(u[:, :, 1:] - u[:, :, :-1], ((0, 0), (0, 0), (0, 1)))
    uy = jnp.pad(u[:, 1:] - u[:, :-1], ((0, 0), (0, 1), (0, 0)))
    fx, fy = weigh(ux, uy, problem, store=store)
    left = jnp.pad(fx[:, :, :-1], ((0, 0), (0, 0), (1, 0)))
    up = jnp.pad(fy[:, :-1], ((0, 0), (1, 0), (0, 0)))
    return u + problem.tau * (fx - left + fy - up)


def advance(u: Array, step: Step, problem: Problem) -> Array:
    def body(_: Array, u: Array) -> Array:
        return step(lax.optimization_barrier(step(u, problem)), problem)

    return lax.fori_loop(0, problem.steps // 2, body, u)


compiled = jax.jit(advance, static_argnums=(1, 2), donate_argnums=0)


def load(device: jax.Device, step: Step, problem: Problem) -> Loaded:
    u = jax.device_put(problem.initial, device).block_until_ready()

    def run() -> float:
        nonlocal u
        start = time.perf_counter()
        u = compiled(u, step, problem).block_until_ready()
        return (time.perf_counter() - start) * 1e3

    return Loaded(run, lambda: np.asarray(u))


def main(case: str) -> None:
    gpu = jax.devices("gpu")[0]  # raises where JAX would fall back to the CPU
    steps: dict[str, Step] = {
        "replicated border": with_border,
        "padded differences": by_differences,
    }
    if case == "huber":
        steps["padded differences, g stored"] = partial(by_differences, store=True)
    loaders = {name: partial(load, gpu, step) for name, step in steps.items()}
    serve(loaders, on_gpu(case), {"JAX": jax.__version__}, jit=True)


if __name__ == "__main__":
    main(sys.argv[1])
