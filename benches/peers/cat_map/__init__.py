"""The cat map's peers."""

from exercise import Exercise, Peer

# `warplab bench cat-map` has the same name for this work.
CASE = "K = 100"

EXERCISE = Exercise(
    name="cat-map",
    unit="Gpixel/s",
    peers=(
        Peer("Our C++, textbook, K launches", "gpu", CASE, "cat_map.native_peer", ("per_step",)),
        Peer("Our C++, textbook, one launch", "gpu", CASE, "cat_map.native_peer", ("one_launch",)),
    ),
    gpu_in_ms=True,
)
