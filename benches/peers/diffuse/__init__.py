"""The diffusion exercise's peers, and the runs that are timed as whole processes."""

from diffuse import photos
from exercise import Exercise, Peer

EXERCISE = Exercise(
    name="diffuse",
    unit="Gpixel/s",
    peers=(
        Peer("CUDA C++, textbook", "gpu", "huber", "diffuse.native_peer", ("textbook.cu", "huber")),
        Peer("CUDA C++, fused", "gpu", "huber", "diffuse.native_peer", ("fused.cu", "huber")),
        # Each formulation gets a process of its own, so that they compile side by side.
        Peer("torch.compile", "gpu", "huber", "diffuse.torch_peer", ("huber", "border")),
        Peer("torch.compile", "gpu", "huber", "diffuse.torch_peer", ("huber", "differences")),
        Peer("JAX", "gpu", "huber", "diffuse.jax_peer", ("huber",)),
        Peer("CuPy", "gpu", "huber", "diffuse.cupy_peer", ("huber",)),
        Peer("CUDA C++, fused", "gpu", "linear", "diffuse.native_peer", ("fused.cu", "linear")),
        Peer("torch.compile", "gpu", "linear", "diffuse.torch_peer", ("linear", "border")),
        Peer("JAX", "gpu", "linear", "diffuse.jax_peer", ("linear",)),
        Peer("CuPy", "gpu", "linear", "diffuse.cupy_peer", ("linear",)),
        Peer("NumPy and OpenCV", "cpu", "huber", "diffuse.opencv_peer", ("huber",)),
        Peer("OpenCV filter2D", "cpu", "linear", "diffuse.opencv_peer", ("linear",)),
    ),
    processes=photos.PROCESSES,
)
