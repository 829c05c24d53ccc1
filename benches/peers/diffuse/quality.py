"""What the default does to real photos with Gaussian noise, beside scikit-image's default."""

from importlib import import_module

import numpy as np

import machine
import programs
from exercise import Setup
from programs import BenchError
from records import Table
from timing import Floats

PHOTOS = ("camera.png", "chelsea.png", "rocket.jpg")
SIGMAS = (0, 5, 10, 25)


def psnr(image: Floats, clean: Floats) -> str:
    error = np.mean((image - clean) ** 2)
    return f"{10 * np.log10(255**2 / error):.1f}" if error != 0 else "∞"


def measure(setup: Setup, table: Table) -> None:
    try:
        skimage = import_module("skimage")
    except ImportError as error:
        raise BenchError(f"scikit-image is missing: {error}") from error
    table.hardware = machine.cpu()
    table.versions["scikit-image"] = skimage.__version__
    source, target = setup.scratch / "noisy.npy", setup.scratch / "denoised.npy"
    rows = [["Photo", *(f"σ = {sigma}" for sigma in SIGMAS)]]
    for name in PHOTOS:
        clean = skimage.io.imread(setup.inputs("images") / name).astype(np.float64)
        rows.append([f"`{name}`"])
        for sigma in SIGMAS:
            noise = np.random.default_rng(0).normal(0, sigma, clean.shape)
            noisy = (clean + noise).round().clip(0, 255).astype(np.uint8)
            np.save(source, noisy)
            programs.run([setup.warplab, "diffuse", source, "-o", target, "--device", "cpu"])
            axis = -1 if clean.ndim == 3 else None
            peer = 255 * skimage.restoration.denoise_tv_chambolle(noisy, channel_axis=axis)
            before, ours, theirs = (psnr(it, clean) for it in (noisy, np.load(target), peer))
            rows[-1].append(f"{before}, **{ours}**, {theirs}")
    table.cells = rows
    table.note = (
        "Peak signal-to-noise ratios in dB, with σ in levels of 255: of the input, of **warplab's "
        "default**, and of `denoise_tv_chambolle` with its defaults."
    )
