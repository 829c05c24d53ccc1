"""`warplab gaussian` beside `scipy.ndimage.gaussian_filter`, from file to file."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import machine
import programs
from programs import BenchError
from records import Device, Row, Table

TOLERANCE = 1e-5

# The array's shape, and σ. In the last the radius exceeds the image.
CASES = (((203, 331), 0.7), ((240, 320, 3), 5.0), ((240, 320, 3), 20.0), ((9, 14, 5), 12.5))


def measure(warplab: Path, devices: Sequence[Device], scratch: Path) -> Table:
    table = Table("gaussian", "scipy", "; ".join(machine.describe(device) for device in devices))
    table.note = (
        f'SciPy ran in f64, with `radius=ceil(3σ), mode="reflect"`. The limit is {TOLERANCE}.'
    )
    try:
        import scipy.ndimage
    except ImportError as error:
        table.rows.append(Row("SciPy", error=str(error)))
        return table
    table.versions["SciPy"] = scipy.__version__

    def compare(device: Device, shape: tuple[int, ...], sigma: float) -> Row:
        radius = math.ceil(3 * sigma)
        row = Row(f"warplab, {device}", work=f"shape {shape}, σ = {sigma:g}, radius {radius}")
        image = np.random.default_rng(0).random(shape, dtype=np.float32)
        source, target = (scratch / f"{name}-{device}-{sigma}.npy" for name in "xy")
        np.save(source, image)
        sigmas = (sigma, sigma, 0)[: len(shape)]
        expected = scipy.ndimage.gaussian_filter(
            image.astype(np.float64), sigmas, mode="reflect", radius=radius
        )
        try:
            options = ["--sigma", str(sigma), "--device", device]
            programs.run([warplab, "gaussian", source, "-o", target, *options])
            result = np.load(target)
            if result.shape != shape:
                raise BenchError(f"wrong result: shape {result.shape}")
            difference = float(np.max(np.abs(result - expected)))
            if not difference <= TOLERANCE:  # NaN fails too
                raise BenchError(f"wrong result: off by {difference:.1e}")
            row.difference = difference
        except BenchError as error:
            row.error = str(error)
        return row

    with ThreadPoolExecutor() as pool:
        rows = [pool.submit(compare, device, *case) for device in devices for case in CASES]
    table.rows += [row.result() for row in rows]
    return table
