"""The Gaussian's peers, and its comparison with SciPy."""

from exercise import Exercise, Peer, Study
from gaussian import agreement
from records import PeerKind

SIGMAS = ("5", "20")
# Only NPP runs at these too. Our C++ is compiled for the two radii above.
WIDE_SIGMAS = ("100", "400")

# The implementation, its kind of table, its module, and the arguments after σ.
PROGRAMS: tuple[tuple[str, PeerKind, str, tuple[str, ...]], ...] = (
    ("Our C++, shared-memory tiles", "gpu", "native_peer", ()),
    ("NPP, row and column filters", "gpu", "npp_peer", ("interleaved",)),
    ("NPP, row and column filters", "gpu", "npp_peer", ("planes",)),
    ("CuPy", "frameworks", "cupy_peer", ()),
    ("PyTorch", "frameworks", "torch_peer", ("convolution",)),
    ("PyTorch", "frameworks", "torch_peer", ("compiled",)),
    ("JAX", "frameworks", "jax_peer", ()),
    ("OpenCV, a band a core", "cpu", "cpu_peer", ("bands",)),
    ("OpenCV", "cpu", "cpu_peer", ("opencv",)),
    ("SciPy", "cpu", "cpu_peer", ("scipy",)),
)

# PyTorch needs longer than a peer's time limit to compile a sum of 121 slices.
TOO_SLOW_TO_COMPILE = ("20", "compiled")

EXERCISE = Exercise(
    name="gaussian",
    unit="Gpixel/s",
    peers=tuple(
        Peer(implementation, kind, f"sigma {sigma}", f"gaussian.{module}", (sigma, *args))
        for sigma in SIGMAS + WIDE_SIGMAS
        for implementation, kind, module, args in PROGRAMS
        if (sigma, *args) != TOO_SLOW_TO_COMPILE and (sigma in SIGMAS or module == "npp_peer")
    ),
    gpu_in_ms=True,
    studies=(Study("scipy", agreement.measure),),
)
