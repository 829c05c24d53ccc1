"""The Mandelbrot set's peers, and its tables that need none."""

from exercise import Exercise, Peer
from mandelbrot.studies import STUDIES

# `warplab bench mandelbrot` has the same names for this work.
CASES = ("whole set", "zoom")

EXERCISE = Exercise(
    name="mandelbrot",
    unit="Gpixel/s",
    peers=tuple(
        Peer("Our C++, textbook", "gpu", case, "mandelbrot.native_peer", (case,)) for case in CASES
    ),
    studies=STUDIES,
    gpu_in_ms=True,
)
