"""Heat under torch.compile, in the formulation that the argument names."""

import sys
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

from heat.problem import GPU, Loader, Problem, serve
from timing import Loaded

BORDER = (1, 1, 1, 1)


def relax(p: Tensor, c: float) -> Tensor:
    """The next values of a grid, from the grid with a border of zeros."""
    h = p[1:-1, 1:-1]
    return h + c * ((p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1]) * 0.25 - h)


def advance(h: Tensor, c: float, steps: int) -> Tensor:
    for _ in range(steps):
        h = relax(pad(h, BORDER), c)
    return h


def step_into(target: Tensor, source: Tensor, c: float) -> None:
    target[1:-1, 1:-1] = relax(source, c)


def device_ms(enqueue: Callable[[], None]) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    enqueue()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop))


def load_slices(steps_per_call: int, mode: str, problem: Problem) -> Loaded:
    compiled = torch.compile(advance, fullgraph=True, dynamic=False, mode=mode)
    h = torch.from_numpy(problem.initial).cuda()

    def enqueue() -> None:
        nonlocal h
        for _ in range(problem.steps // steps_per_call):
            h = compiled(h, problem.c, steps_per_call)

    return Loaded(partial(device_ms, enqueue), lambda: h.cpu().numpy())


def load_padded(problem: Problem) -> Loaded:
    compiled = torch.compile(step_into, fullgraph=True, dynamic=False)
    source = pad(torch.from_numpy(problem.initial).cuda(), BORDER)
    target = torch.zeros_like(source)

    def enqueue() -> None:
        nonlocal source, target
        for _ in range(problem.steps):
            compiled(target, source, problem.c)
            source, target = target, source

    return Loaded(partial(device_ms, enqueue), lambda: source[1:-1, 1:-1].cpu().numpy())


FORMULATIONS: dict[str, tuple[str, Loader]] = {
    "slices": ("pad and slices", partial(load_slices, 1, "default")),
    "autotuned": (
        "pad and slices, autotuned",
        partial(load_slices, 1, "max-autotune-no-cudagraphs"),
    ),
    "two-steps": ("pad and slices, 2 steps a call", partial(load_slices, 2, "default")),
    "four-steps": ("pad and slices, 4 steps a call", partial(load_slices, 4, "default")),
    "padded": ("padded buffers", load_padded),
}

if __name__ == "__main__":
    name, loader = FORMULATIONS[sys.argv[1]]
    serve({name: loader}, GPU, {"torch": str(torch.__version__)}, jit=True)
