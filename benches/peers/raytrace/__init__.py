"""The ray tracer's peers."""

from exercise import Exercise, Peer

# `warplab bench raytrace` has the same names for this work.
CASES = ("spheres", "mesh")

EXERCISE = Exercise(
    name="raytrace",
    unit="Gpixel/s",
    peers=tuple(
        Peer("Our C++, the tuned algorithm", "gpu", case, "raytrace.native_peer", (case,))
        for case in CASES
    ),
    gpu_in_ms=True,
)
