"""The work that every heat peer does, and the reference that it must match."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import timing
from timing import Floats, Loaded


@dataclass(frozen=True)
class Problem:
    width: int
    height: int
    steps: int
    c: float

    @cached_property
    def initial(self) -> Floats:
        return np.random.default_rng(0).random((self.height, self.width), dtype=np.float32)

    @cached_property
    def reference(self) -> Floats:
        h = self.initial.astype(np.float64)
        for _ in range(self.steps):
            p = np.pad(h, 1)
            h = h + self.c * ((p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1]) / 4 - h)
        return h


# Several tiles each way and a whole number of none. A large c carries a wrong halo far enough to
# be seen. Every peer's steps per launch divide 48.
SMALL = Problem(width=332, height=203, steps=48, c=0.9)

# A peer's rate does not depend on the number of steps, so it runs fewer than warplab does.
GPU = Problem(width=10_000, height=10_000, steps=48, c=0.02)
CPU = Problem(width=4096, height=4096, steps=96, c=0.02)


Loader = Callable[[Problem], Loaded]


def serve(
    loaders: Mapping[str, Loader], timed: Problem, versions: Mapping[str, str], *, jit: bool
) -> None:
    """Checks each variant on `SMALL` and times it on `timed`. `jit`: each size compiles anew."""
    variants = timing.stepping(loaders, SMALL, SMALL.reference, SMALL.steps, timed, jit=jit)
    _ = timed.initial  # drawn now, while the other peers compile
    timing.serve(
        variants,
        work=f"{timed.width}×{timed.height}, {timed.steps} steps",
        amount=timed.width * timed.height * timed.steps / 1e9,
        versions=versions,
    )
