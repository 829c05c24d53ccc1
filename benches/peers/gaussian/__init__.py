"""The Gaussian's peers, and its comparison with SciPy."""

from exercise import Exercise, Peer
from gaussian import agreement
from records import Device

SIGMAS = ("5", "20")

# The implementation, its device, its module, and the arguments after σ.
PROGRAMS: tuple[tuple[str, Device, str, tuple[str, ...]], ...] = (
    ("CUDA C++, shared memory", "gpu", "native_peer", ()),
    ("CuPy", "gpu", "cupy_peer", ()),
    ("PyTorch", "gpu", "torch_peer", ("convolution",)),
    ("PyTorch", "gpu", "torch_peer", ("compiled",)),
    ("JAX", "gpu", "jax_peer", ()),
    ("OpenCV, a band a core", "cpu", "cpu_peer", ("bands",)),
    ("OpenCV", "cpu", "cpu_peer", ("opencv",)),
    ("SciPy", "cpu", "cpu_peer", ("scipy",)),
)

EXERCISE = Exercise(
    name="gaussian",
    unit="Gpixel/s",
    peers=tuple(
        Peer(implementation, device, f"sigma {sigma}", f"gaussian.{module}", (sigma, *args))
        for sigma in SIGMAS
        for implementation, device, module, args in PROGRAMS
    ),
    gpu_in_ms=True,
    agreement=agreement.measure,
)
