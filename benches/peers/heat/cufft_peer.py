"""Any number of steps by a whole sine transform (DST-I) in f32, through CuPy and cuFFT.

`python -m heat.cufft_peer FILE C STEPS…` prints JSON: for each number of steps, the milliseconds
that they take from the grid in the .npy FILE, and the result's mean.
"""

import json
import statistics
import sys

import cupy
import numpy as np

import timing
from heat.problem import SMALL
from records import REPEATS

# The factor on an amplitude, from its two modes' sin²(θ/2).
DECAY = cupy.ElementwiseKernel(
    "float32 amplitude, float64 across, float64 down, float64 c, float64 steps, float64 scale",
    "float32 decayed",
    "decayed = amplitude * scale * pow(1 - c * (across + down), steps)",
)


def transform(grid: cupy.ndarray) -> cupy.ndarray:
    """A row's sine transform is the Fourier transform of its odd extension."""
    for _ in range(2):
        side = grid.shape[1]
        odd = cupy.zeros((grid.shape[0], 2 * side + 2), cupy.float32)
        odd[:, 1 : side + 1] = grid
        cupy.negative(odd[:, side:0:-1], out=odd[:, side + 2 :])
        grid = cupy.fft.rfft(odd).imag[:, 1 : side + 1].T
    return grid


def advance(grid: cupy.ndarray, c: float, steps: int) -> cupy.ndarray:
    down, across = (cupy.sin(cupy.arange(1, n + 1) * np.pi / (2 * n + 2)) ** 2 for n in grid.shape)
    scale = 1 / (4 * (grid.shape[0] + 1) * (grid.shape[1] + 1))
    return transform(DECAY(transform(grid), across, down[:, None], c, float(steps), scale))


def main() -> None:
    small = advance(cupy.asarray(SMALL.initial), SMALL.c, SMALL.steps).get()
    timing.check(small, SMALL.reference, 2e-5)
    grid, c = cupy.asarray(np.load(sys.argv[1])), float(sys.argv[2])

    def run(steps: int) -> tuple[float, float]:
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        result = advance(grid, c, steps)
        stop.record()
        mean = float(result.mean(dtype=cupy.float64))
        return cupy.cuda.get_elapsed_time(start, stop), mean

    rows = []
    for steps in map(int, sys.argv[3:]):
        _, mean = run(steps)
        rows.append((statistics.median(run(steps)[0] for _ in range(REPEATS)), mean))
    print(json.dumps({"rows": rows, "versions": {"CuPy": cupy.__version__}}))


if __name__ == "__main__":
    main()
