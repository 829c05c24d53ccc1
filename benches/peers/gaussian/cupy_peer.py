"""CuPy's `gaussian_filter`, on interleaved channels and on planes."""

from functools import partial

import cupy
import numpy as np
from cupyx.scipy import ndimage

from gaussian.problem import Problem, serve
from timing import Floats, Loaded


def load(planar: bool, problem: Problem) -> Loaded:
    image = cupy.asarray(problem.planes() if planar else problem.image)
    result = cupy.empty_like(image)
    sigma = problem.sigma
    sigmas = (0, sigma, sigma) if planar else (sigma, sigma, 0)

    def run() -> float:
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        truncate = problem.radius / sigma
        ndimage.gaussian_filter(image, sigmas, output=result, mode="reflect", truncate=truncate)
        stop.record()
        stop.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, stop))

    def read() -> Floats:
        samples = np.asarray(result.get())
        return samples.transpose(1, 2, 0) if planar else samples

    return Loaded(run, read)


if __name__ == "__main__":
    loaders = {"interleaved": partial(load, False), "planes": partial(load, True)}
    serve(loaders, {"CuPy": cupy.__version__})
