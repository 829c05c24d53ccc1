"""Whole processes on a made-up photo of 12 megapixels: JPEG in, 100 Huber steps, JPEG out."""

import shutil
import time
from collections.abc import Mapping
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

import programs
from diffuse.problem import Problem
from exercise import Process
from programs import BenchError
from timing import Floats

PHOTO = Problem("huber", width=4000, height=3000, steps=100)
QUALITY = 92
BATCH = 8

# The side of the top left corner that is checked. A step reaches one pixel further.
CORNER = 64


def opencv() -> ModuleType:
    """Imported late, so that the other exercises run without it."""
    try:
        return import_module("cv2")
    except ImportError as error:
        raise BenchError(f"OpenCV is missing: {error}") from error


@cache
def album(scratch: Path) -> Path:
    """A folder with copies of the photo: shaded patches with sharp edges, and a sensor's noise."""
    cv2, random, size = opencv(), np.random.default_rng(0), (PHOTO.width, PHOTO.height)

    def layer(columns: int, rows: int, amplitude: int, interpolation: int) -> object:
        coarse = random.integers(amplitude, size=(rows, columns, 3), dtype=np.uint8)
        return cv2.resize(coarse, size, interpolation=interpolation)

    scene = cv2.add(layer(12, 9, 130, cv2.INTER_CUBIC), layer(90, 70, 70, cv2.INTER_NEAREST))
    noise = random.integers(24, size=(PHOTO.height, PHOTO.width), dtype=np.uint8)
    photo = cv2.add(scene, cv2.merge([noise] * 3))
    folder = scratch / "photos"
    folder.mkdir()
    cv2.imwrite(str(folder / "0.jpg"), photo, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
    for copy in range(1, BATCH):
        shutil.copy(folder / "0.jpg", folder / f"{copy}.jpg")
    return folder


def corner(path: Path, side: int) -> Floats:
    image = opencv().imread(str(path))
    if image is None or image.shape != (PHOTO.height, PHOTO.width, 3):
        raise BenchError(f"wrong result: {path.name} is not a picture of the photo's size")
    return np.asarray(image[:side, :side].transpose(2, 0, 1) / 255)


@cache
def corner_before_and_after(photo: Path) -> tuple[Floats, Floats]:
    before = corner(photo, CORNER + PHOTO.steps)
    return before[:, :CORNER, :CORNER], PHOTO.reference(before)[:, :CORNER, :CORNER]


@cache
def check_once(result: Path, photo: Path) -> None:
    """JPEG loses about a level, so the diffusion need only explain most of the change."""
    before, expected = corner_before_and_after(photo)
    error = np.linalg.norm(corner(result, CORNER) - expected) / np.linalg.norm(before - expected)
    if not error <= 1 / 3:
        raise BenchError(f"wrong result: off by {error:.0%} of the change")


def time_warplab(
    device: str, batch: bool, warplab: Path, scratch: Path, env: Mapping[str, str]
) -> float:
    photo = album(scratch) / "0.jpg"
    source, target = (
        (photo.parent, scratch / "out") if batch else (photo, scratch / f"{device}.jpg")
    )
    command: list[str | Path] = [warplab, "diffuse", source, "-o", target, "--device", device, "-q"]
    finished = programs.run([*command, "--steps", str(PHOTO.steps)], env)
    for result in [target / f"{copy}.jpg" for copy in range(BATCH)] if batch else [target]:
        check_once(result, photo)
    return finished.wall_ms


def time_codec(_warplab: Path, scratch: Path, _env: Mapping[str, str]) -> float:
    cv2, photo = opencv(), album(scratch) / "0.jpg"
    start = time.perf_counter()
    image = cv2.imread(str(photo))
    if not cv2.imwrite(str(scratch / "copy.jpg"), image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY]):
        raise BenchError("OpenCV could not write the photo")
    return (time.perf_counter() - start) * 1e3


PROCESSES = (
    Process("`warplab diffuse`, a 12-megapixel JPEG, `gpu`", partial(time_warplab, "gpu", False)),
    Process(f"The same on {BATCH} such files, in all", partial(time_warplab, "gpu", True)),
    Process("One file, `cpu`", partial(time_warplab, "cpu", False), uses_gpu=False),
    Process("OpenCV, only decoding and encoding it; Python is running", time_codec, uses_gpu=False),
)
