"""Commands that go from file to file. Each makes its input in a folder, and checks its output."""

import os
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from diffuse.photos import PHOTO, QUALITY, album, check_once, opencv
from programs import BenchError

PHOTOS = 64
COPY = "Only copying the file"


@dataclass(frozen=True)
class Job:
    label: str
    arguments: tuple[str | Path, ...]
    output: Path
    # The size of the input's samples, uncompressed.
    sample_bytes: int
    check: Callable[[], None]
    peer: str
    run_peer: Callable[[], object]

    def clear(self) -> None:
        """Removes the output, since freeing an old file's pages is no part of the job."""
        if self.output.is_dir():
            shutil.rmtree(self.output)
        self.output.unlink(missing_ok=True)

    def time_peer(self) -> float:
        self.clear()
        start = time.perf_counter()
        self.run_peer()
        return (time.perf_counter() - start) * 1e3


def photos(folder: Path) -> Job:
    cv2, source, output = opencv(), folder / "in", folder / "out"
    photo, names = album(folder) / "0.jpg", [f"{number}.jpg" for number in range(PHOTOS)]
    source.mkdir()
    for name in names:
        (source / name).hardlink_to(photo)

    def check() -> None:
        check_once(output / names[0], photo)
        if len({(output / name).read_bytes() for name in names}) != 1:
            raise BenchError("wrong result: copies of one photo came out differently")

    def recode(name: str) -> None:
        image = cv2.imread(str(source / name))
        if not cv2.imwrite(str(output / name), image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY]):
            raise BenchError("OpenCV could not write a photo")

    def recode_all() -> None:
        output.mkdir()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(recode, names))

    return Job(
        f"`diffuse --steps {PHOTO.steps}` on {PHOTOS} JPEGs of 12 megapixels",
        ("diffuse", source, "--steps", str(PHOTO.steps)),
        output,
        PHOTOS * PHOTO.width * PHOTO.height * 3,
        check,
        "OpenCV, only recoding them, on all cores",
        recode_all,
    )


def cat_map(folder: Path) -> Job:
    side, steps, source, output = 16384, 100, folder / "in.pgm", folder / "out.pgm"
    random, header = np.random.default_rng(0), f"P5\n{side} {side}\n255\n".encode()
    pixels = random.bit_generator.random_raw(side * side // 8).view(np.uint8).reshape(side, side)
    with source.open("wb") as file:
        file.writelines([header, pixels.data])

    def check() -> None:
        result = np.memmap(output, np.uint8, "r", len(header), (side, side))
        x, y = start = random.integers(side, size=(2, 1000))
        for _ in range(steps):
            x, y = (2 * x + y) % side, (x + y) % side
        if not np.array_equal(result[y, x], pixels[start[1], start[0]]):
            raise BenchError("wrong result: pixels are not where the cat map takes them")

    label, copy = f"`cat-map {steps}` on a {side}² PGM", partial(shutil.copyfile, source, output)
    return Job(label, ("cat-map", str(steps), source), output, pixels.nbytes, check, COPY, copy)


def heat(folder: Path) -> Job:
    side, steps, c, source, output = 10000, 1000, 0.02, folder / "in.npy", folder / "out.npy"
    # A step multiplies this product of sines by a known factor.
    angle = 300 * np.pi / (side + 1)
    wave = np.sin(angle * np.arange(1, side + 1)).astype(np.float32)
    np.save(source, np.outer(wave, wave))

    def check() -> None:
        expected = (1 - c + c * np.cos(angle)) ** steps * np.outer(wave[::97], wave)
        if not np.max(np.abs(np.load(output, mmap_mode="r")[::97] - expected)) <= 1e-4:
            raise BenchError("wrong result: the wave has not decayed as it should")

    options = (f"-n{steps}", f"-d{c}", "--precision", "f32")
    label = f"`heat {' '.join(options)}` on a {side}² `.npy`, to another"
    copy = partial(shutil.copyfile, source, output)
    return Job(label, ("heat", source, *options), output, 4 * side * side, check, COPY, copy)
