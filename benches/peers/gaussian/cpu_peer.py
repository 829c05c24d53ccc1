"""The Gaussian in OpenCV or SciPy, as the second argument says.

One call keeps about one core busy, so it is timed on a smaller image.
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
import scipy
from scipy import ndimage

from gaussian.problem import Problem, serve
from timing import Floats, Loaded

# Blurs the first array into the second.
Blur = Callable[[Problem, Floats, Floats], None]


def opencv(problem: Problem, image: Floats, result: Floats) -> None:
    taps = len(problem.weights)
    cv2.GaussianBlur(image, (taps, taps), problem.sigma, result, borderType=cv2.BORDER_REFLECT)


def opencv_bands(problem: Problem, image: Floats, result: Floats) -> None:
    cores = len(os.sched_getaffinity(0))
    rows = -(-problem.side // cores)

    def band(top: int) -> None:
        first = max(top - problem.radius, 0)
        part = image[first : top + rows + problem.radius]
        blurred = np.empty_like(part)
        opencv(problem, part, blurred)
        result[top : top + rows] = blurred[top - first :][:rows]

    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(band, range(0, problem.side, rows)))


def with_scipy(problem: Problem, image: Floats, result: Floats) -> None:
    sigmas = (problem.sigma, problem.sigma, 0)
    ndimage.gaussian_filter(image, sigmas, output=result, mode="reflect", radius=problem.radius)


def load(blur: Blur, problem: Problem) -> Loaded:
    result = np.full_like(problem.image, np.nan)

    def run() -> float:
        start = time.perf_counter()
        blur(problem, problem.image, result)
        return (time.perf_counter() - start) * 1e3

    return Loaded(run, lambda: result)


def main() -> None:
    opencv_version = {"OpenCV": cv2.__version__}
    name, blur, versions, side = {
        "bands": ("GaussianBlur", opencv_bands, opencv_version, 4096),
        "opencv": ("GaussianBlur", opencv, opencv_version, 1024),
        "scipy": ("gaussian_filter", with_scipy, {"SciPy": scipy.__version__}, 512),
    }[sys.argv[2]]
    serve({name: partial(load, blur)}, versions, side)


if __name__ == "__main__":
    main()
