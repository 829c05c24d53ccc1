"""The Gaussian from an array in the host's memory to a new one."""

import json
import time
from collections.abc import Callable
from importlib import import_module

import numpy as np

import programs
from diffuse.photos import opencv
from exercise import Setup
from programs import BenchError
from records import Table
from tables import figure

SHAPE = (4096, 4096, 3)
SIGMA = 5
RADIUS = 3 * SIGMA


def rows(
    setup: Setup, table: Table, median_ms: Callable[[Callable[[], float]], float]
) -> list[list[str]]:
    try:
        cupy, cupyx = import_module("cupy"), import_module("cupyx")
        ndimage = import_module("cupyx.scipy.ndimage")
    except ImportError as error:
        raise BenchError(f"CuPy is missing: {error}") from error
    cv2 = opencv()
    table.versions |= {"CuPy": cupy.__version__, "OpenCV": cv2.__version__}
    image = np.random.default_rng(0).random(SHAPE, dtype=np.float32)
    source, target = setup.scratch / "image.npy", setup.scratch / "blurred.npy"
    np.save(source, image)

    def with_opencv() -> object:
        size = (2 * RADIUS + 1,) * 2
        return cv2.GaussianBlur(image, size, SIGMA, borderType=cv2.BORDER_REFLECT)

    def with_cupy() -> object:
        on_gpu = cupy.asarray(image)
        return ndimage.gaussian_filter(on_gpu, (SIGMA, SIGMA, 0), truncate=RADIUS / SIGMA).get()

    expected = np.asarray(with_opencv())[::97]

    def check(name: str, result: object) -> None:
        if not np.max(np.abs(np.asarray(result)[::97] - expected)) <= 1e-5:  # NaN fails too
            raise BenchError(f"wrong result: {name} and OpenCV differ")

    def ours(device: str) -> str:
        options = ["--sigma", str(SIGMA), "--device", device, "--repeats", "9", "--report", "-"]
        finished = programs.run([setup.warplab, "gaussian", source, "-o", target, *options])
        check(f"warplab on {device}", np.load(target, mmap_mode="r"))
        return figure(json.loads(finished.stdout)["total_ms"])

    def peer(work: Callable[[], object]) -> str:
        def once() -> float:
            start = time.perf_counter()
            work()
            return (time.perf_counter() - start) * 1e3

        once()
        return figure(median_ms(once))

    on_gpu, on_cpu = ours("gpu"), ours("cpu")
    check("CuPy", with_cupy())
    pinned, there = cupyx.zeros_pinned(SHAPE, np.float32), cupy.empty(SHAPE, np.float32)

    def copies() -> None:
        there.set(pinned)
        there.get(out=pinned)

    return [
        [
            f"`gaussian::run`, RGB f32 4096², σ = {SIGMA}, from host memory to host memory",
            on_gpu,
            f"CuPy: {peer(with_cupy)}; pinned copies alone: {peer(copies)}",
        ],
        ["The same on `cpu`", on_cpu, f"OpenCV: {peer(with_opencv)}"],
    ]
