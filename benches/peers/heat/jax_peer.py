"""Heat in JAX: a jitted `fori_loop`, in several formulations.

A stencil cannot update the loop's buffer in place, so a body of one step costs a copy. With two,
the grid ends up where it began. XLA may fuse them into one kernel unless a barrier parts them.
"""

import time
from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from heat.problem import GPU, Problem, serve
from timing import Floats, Loaded


@dataclass(frozen=True)
class Formulation:
    steps_per_pass: int
    barrier: bool = False
    # Whether the loop carries the border of zeros, or each step adds it.
    padded: bool = False


FORMULATIONS = {
    "pad and slices": Formulation(1),
    "pad and slices, 2 steps an iteration": Formulation(2),
    "pad and slices, 4 steps an iteration": Formulation(4),
    "pad and slices, 2 unfused steps an iteration": Formulation(2, barrier=True),
    "padded buffer, 2 steps an iteration": Formulation(2, padded=True),
    "padded buffer, 2 unfused steps an iteration": Formulation(2, barrier=True, padded=True),
}


def relax(p: Array, c: float) -> Array:
    """The next values of a grid, from the grid with a border of zeros."""
    h = p[1:-1, 1:-1]
    return h + c * ((p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1]) * 0.25 - h)


def advance(h: Array, form: Formulation, steps: int, c: float) -> Array:
    def body(_: Array, h: Array) -> Array:
        for _step in range(form.steps_per_pass):
            h = jnp.pad(relax(h, c), 1) if form.padded else relax(jnp.pad(h, 1), c)
            if form.barrier:
                h = lax.optimization_barrier(h)
        return h

    return lax.fori_loop(0, steps // form.steps_per_pass, body, h)


# Donating the grid saves a copy on the way into the loop.
compiled = jax.jit(advance, static_argnums=(1, 2, 3), donate_argnums=0)


def load(device: jax.Device, form: Formulation, problem: Problem) -> Loaded:
    h = jax.device_put(problem.initial, device)
    if form.padded:
        h = jnp.pad(h, 1)
    h.block_until_ready()

    def run() -> float:
        nonlocal h
        start = time.perf_counter()
        h = compiled(h, form, problem.steps, problem.c).block_until_ready()
        return (time.perf_counter() - start) * 1e3

    def read() -> Floats:
        cells = np.asarray(h)
        return cells[1:-1, 1:-1] if form.padded else cells

    return Loaded(run, read)


if __name__ == "__main__":
    gpu = jax.devices("gpu")[0]  # raises where JAX would fall back to the CPU
    loaders = {name: partial(load, gpu, form) for name, form in FORMULATIONS.items()}
    serve(loaders, GPU, {"JAX": jax.__version__}, jit=True)
