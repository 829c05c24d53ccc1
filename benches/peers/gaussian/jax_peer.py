"""The Gaussian in JAX, as sums of slices that XLA fuses into one kernel a pass."""

import time
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from gaussian.problem import Problem, serve
from timing import Loaded


def blur(planes: Array, problem: Problem, fused_padding: bool) -> Array:
    for axis in (2, 1):
        widths = [(problem.radius if padded == axis else 0,) * 2 for padded in range(3)]
        mirrored = jnp.pad(planes, widths, mode="symmetric")
        if not fused_padding:
            mirrored = lax.optimization_barrier(mirrored)
        terms = (
            weight * lax.slice_in_dim(mirrored, tap, tap + problem.side, axis=axis)
            for tap, weight in enumerate(problem.weights.tolist())
        )
        # Fusing the passes would repeat the first for every tap of the second.
        planes = lax.optimization_barrier(sum(terms))
    return planes


def load(device: jax.Device, fused_padding: bool, problem: Problem) -> Loaded:
    compiled = jax.jit(partial(blur, problem=problem, fused_padding=fused_padding))
    planes = result = jax.device_put(problem.planes(), device).block_until_ready()

    def run() -> float:
        nonlocal result
        start = time.perf_counter()
        result = compiled(planes).block_until_ready()
        return (time.perf_counter() - start) * 1e3

    return Loaded(run, lambda: np.asarray(result).transpose(1, 2, 0))


if __name__ == "__main__":
    gpu = jax.devices("gpu")[0]  # raises where JAX would fall back to the CPU
    loaders = {
        "sum of slices": partial(load, gpu, True),
        "sum of slices, padded first": partial(load, gpu, False),
    }
    serve(loaders, {"JAX": jax.__version__})
