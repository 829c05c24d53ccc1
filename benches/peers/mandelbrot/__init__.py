"""The Mandelbrot set's peers."""

from exercise import Exercise, Peer

# `warplab bench mandelbrot` has the same names for this work.
CASES = ("whole set", "zoom")

EXERCISE = Exercise(
    name="mandelbrot",
    unit="Gpixel/s",
    peers=tuple(Peer("CUDA C++", "gpu", case, "mandelbrot.native_peer", (case,)) for case in CASES),
    gpu_in_ms=True,
)
