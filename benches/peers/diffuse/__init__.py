"""The diffusion exercise's peers, and the runs that are timed as whole processes."""

from diffuse import photos, quality, stacks
from exercise import Exercise, Peer, Study

EXERCISE = Exercise(
    name="diffuse",
    unit="Gpixel/s",
    peers=(
        Peer("Our C++, textbook", "gpu", "huber", "diffuse.native_peer", ("textbook.cu", "huber")),
        Peer(
            "Our C++, kernel fusion", "gpu", "huber", "diffuse.native_peer", ("fused.cu", "huber")
        ),
        # Each formulation gets a process of its own, so that they compile side by side.
        Peer("torch.compile", "frameworks", "huber", "diffuse.torch_peer", ("huber", "border")),
        Peer(
            "torch.compile", "frameworks", "huber", "diffuse.torch_peer", ("huber", "differences")
        ),
        Peer("JAX", "frameworks", "huber", "diffuse.jax_peer", ("huber",)),
        Peer("CuPy", "frameworks", "huber", "diffuse.cupy_peer", ("huber",)),
        Peer(
            "Our C++, kernel fusion", "gpu", "linear", "diffuse.native_peer", ("fused.cu", "linear")
        ),
        Peer("torch.compile", "frameworks", "linear", "diffuse.torch_peer", ("linear", "border")),
        Peer("JAX", "frameworks", "linear", "diffuse.jax_peer", ("linear",)),
        Peer("CuPy", "frameworks", "linear", "diffuse.cupy_peer", ("linear",)),
        Peer("NumPy and OpenCV", "cpu", "huber", "diffuse.opencv_peer", ("huber",)),
        Peer("OpenCV filter2D", "cpu", "linear", "diffuse.opencv_peer", ("linear",)),
    ),
    processes=photos.PROCESSES,
    studies=(Study("quality", quality.measure), Study("stacks", stacks.measure)),
)
