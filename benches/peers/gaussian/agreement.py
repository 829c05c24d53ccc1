"""`warplab gaussian` beside `scipy.ndimage.gaussian_filter`, from file to file."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import programs
from exercise import Setup
from programs import BenchError
from records import Table

TOLERANCE = 1e-5

# The array's shape, and σ. In the last two the radius exceeds the image.
CASES = (
    ((203, 331), 0.7),
    ((240, 320, 3), 5.0),
    ((240, 320, 3), 20.0),
    ((480, 640, 3), 100.0),
    ((480, 640), 400.0),
    ((9, 14, 5), 12.5),
)


def measure(setup: Setup, table: Table) -> None:
    table.note = (
        f'SciPy ran in f64, with `radius=ceil(3σ), mode="reflect"`. The limit is {TOLERANCE}.'
    )
    try:
        import scipy.ndimage
    except ImportError as error:
        raise BenchError(f"SciPy is missing: {error}") from error
    table.versions["SciPy"] = scipy.__version__

    def compare(device: str, shape: tuple[int, ...], sigma: float) -> list[str]:
        radius = math.ceil(3 * sigma)
        image = np.random.default_rng(0).random(shape, dtype=np.float32)
        source, target = (setup.scratch / f"{name}-{device}-{sigma}.npy" for name in "xy")
        np.save(source, image)
        sigmas = (sigma, sigma, 0)[: len(shape)]
        expected = scipy.ndimage.gaussian_filter(
            image.astype(np.float64), sigmas, mode="reflect", radius=radius
        )
        options = ["--sigma", str(sigma), "--device", device]
        programs.run([setup.warplab, "gaussian", source, "-o", target, *options])
        result, work = np.load(target), f"shape {shape}, σ = {sigma:g}, radius {radius}"
        if result.shape != shape:
            raise BenchError(f"wrong result for {work} on {device}: shape {result.shape}")
        difference = float(np.max(np.abs(result - expected)))
        if not difference <= TOLERANCE:  # NaN fails too
            raise BenchError(f"wrong result for {work} on {device}: off by {difference:.1e}")
        return [f"warplab, {device}", work, f"{difference:.1e}"]

    with ThreadPoolExecutor() as pool:
        rows = [pool.submit(compare, device, *case) for device in ("gpu", "cpu") for case in CASES]
    header = ["Implementation", "Work", "Largest difference"]
    table.cells = [header, *(row.result() for row in rows)]
