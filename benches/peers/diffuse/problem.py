"""The work that every diffusion peer does, and the reference that it must match."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import timing
from timing import Floats, Loaded

CHANNELS = 3


@dataclass(frozen=True)
class Problem:
    """An RGB image as planes, shaped (3, height, width). `case` is `huber` or `linear`."""

    case: str
    width: int
    height: int
    steps: int
    epsilon: float = 0.01

    @property
    def tau(self) -> float:
        return 0.2 * self.epsilon if self.case == "huber" else 0.2

    @cached_property
    def stencil(self) -> Floats:
        """The weights of a linear step."""
        tau = self.tau
        return np.array([[0, tau, 0], [tau, 1 - 4 * tau, tau], [0, tau, 0]], np.float32)

    @cached_property
    def initial(self) -> Floats:
        shape = (CHANNELS, self.height, self.width)
        return np.random.default_rng(0).random(shape, dtype=np.float32)

    def reference(self, image: Floats) -> Floats:
        u = image.astype(np.float64)
        for _ in range(self.steps):
            ux, uy = np.diff(u, axis=2, append=u[:, :, -1:]), np.diff(u, axis=1, append=u[:, -1:])
            if self.case == "huber":
                g = 1 / np.maximum(self.epsilon, np.sqrt((ux**2 + uy**2).sum(axis=0)))
                ux, uy = g * ux, g * uy
            u = u + self.tau * (np.diff(ux, axis=2, prepend=0) + np.diff(uy, axis=1, prepend=0))
        return u


def on_gpu(case: str) -> Problem:
    """A peer's rate does not depend on the number of steps, so it runs fewer than warplab does."""
    return Problem(case, width=4096, height=4096, steps=20)


Loader = Callable[[Problem], Loaded]


def serve(
    loaders: Mapping[str, Loader], timed: Problem, versions: Mapping[str, str], *, jit: bool
) -> None:
    """Checks each variant on a small image and times it on `timed`. `jit`: sizes compile anew."""
    # A whole number of no block, and an ε that has gradients on both sides of it.
    small = Problem(timed.case, width=332, height=203, steps=8, epsilon=0.3)
    expected = small.reference(small.initial)
    variants = timing.stepping(loaders, small, expected, small.steps, timed, jit=jit)
    _ = timed.initial  # drawn now, while the other peers compile
    timing.serve(
        variants,
        work=f"RGB {timed.width}×{timed.height}, {timed.steps} steps",
        amount=timed.width * timed.height * timed.steps / 1e9,
        versions=versions,
    )
