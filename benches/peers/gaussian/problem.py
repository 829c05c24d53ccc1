"""The work that every Gaussian peer does, and the reference that it must match.

A peer's first argument is σ. It may keep the image in planes; the conversion is not timed.
"""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import timing
from timing import Floats, Loaded, Variant


@dataclass(frozen=True)
class Problem:
    sigma: float
    side: int

    @property
    def radius(self) -> int:
        return math.ceil(3 * self.sigma)

    @cached_property
    def weights(self) -> Floats:
        bell = np.exp(-0.5 * (np.arange(-self.radius, self.radius + 1) / self.sigma) ** 2)
        return np.asarray(bell / bell.sum())

    @cached_property
    def image(self) -> Floats:
        """Rows, columns, channels."""
        return np.random.default_rng(0).random((self.side, self.side, 3), dtype=np.float32)

    def planes(self) -> Floats:
        """Channels, rows, columns."""
        return np.ascontiguousarray(self.image.transpose(2, 0, 1))

    @property
    def checked_rows(self) -> list[int]:
        """The top, the bottom, and both sides of the middle, where tiles and bands meet."""
        middle = self.side // 2
        return [*range(4), *range(middle - 18, middle + 18), *range(self.side - 4, self.side)]

    @cached_property
    def reference(self) -> Floats:
        """The checked rows, in f64."""
        mirrored = np.pad(np.arange(self.side), self.radius, mode="symmetric")
        taps = len(self.weights)
        by_row = [
            np.bincount(mirrored[y : y + taps], self.weights, self.side) for y in self.checked_rows
        ]
        down = np.tensordot(by_row, self.image, 1)[:, mirrored]
        return np.asarray(sum(w * down[:, x : x + self.side] for x, w in enumerate(self.weights)))


Loader = Callable[[Problem], Loaded]


def serve(loaders: Mapping[str, Loader], versions: Mapping[str, str], side: int = 4096) -> None:
    """Checks each variant on the image that it is timed on, so that a JIT compiles only once."""
    problem = Problem(float(sys.argv[1]), side)

    def variant(name: str, load: Loader) -> Variant:
        checked: list[Loaded] = []

        def prepare() -> None:
            loaded = load(problem)
            loaded.run()
            # Each tap of each pass rounds by at most ε/2.
            tolerance = len(problem.weights) * float(np.finfo(np.float32).eps)
            timing.check(loaded.read()[problem.checked_rows], problem.reference, tolerance)
            checked.append(loaded)

        return Variant(name, prepare, lambda: checked.pop().run)

    timing.serve(
        [variant(name, load) for name, load in loaders.items()],
        work=f"RGB {side}×{side}",
        amount=side * side / 1e9,
        versions=versions,
    )
