"""Diffusion under torch.compile, for the case and in the formulation that the arguments name."""

import sys
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

from diffuse.problem import Problem, on_gpu, serve
from heat.torch_peer import device_ms
from timing import Loaded

Step = Callable[[Tensor, float, float], Tensor]


def huber(ux: Tensor, uy: Tensor, epsilon: float) -> Tensor:
    squares = ux * ux + uy * uy
    return (squares[0] + squares[1] + squares[2]).clamp_min(epsilon * epsilon).rsqrt()


def huber_with_border(u: Tensor, tau: float, epsilon: float) -> Tensor:
    p = pad(u, (1, 1, 1, 1), mode="replicate")
    ux, uy = p[:, :-1, 1:] - p[:, :-1, :-1], p[:, 1:, :-1] - p[:, :-1, :-1]
    g = huber(ux, uy, epsilon)
    fx, fy = g * ux, g * uy
    return u + tau * (fx[:, 1:, 1:] - fx[:, 1:, :-1] + fy[:, 1:, 1:] - fy[:, :-1, 1:])


def huber_by_differences(u: Tensor, tau: float, epsilon: float) -> Tensor:
    ux = pad(u[:, :, 1:] - u[:, :, :-1], (0, 1))
    uy = pad(u[:, 1:] - u[:, :-1], (0, 0, 0, 1))
    g = huber(ux, uy, epsilon)
    fx, fy = g * ux, g * uy
    return u + tau * (fx - pad(fx[:, :, :-1], (1, 0)) + fy - pad(fy[:, :-1], (0, 0, 1, 0)))


def linear_with_border(u: Tensor, tau: float, _epsilon: float) -> Tensor:
    p = pad(u, (1, 1, 1, 1), mode="replicate")
    return u + tau * (p[:, 1:-1, :-2] + p[:, 1:-1, 2:] + p[:, :-2, 1:-1] + p[:, 2:, 1:-1] - 4 * u)


def load(step: Step, problem: Problem) -> Loaded:
    compiled = torch.compile(step, fullgraph=True, dynamic=False)
    u = torch.from_numpy(problem.initial).cuda()

    def enqueue() -> None:
        nonlocal u
        for _ in range(problem.steps):
            u = compiled(u, problem.tau, problem.epsilon)

    return Loaded(partial(device_ms, enqueue), lambda: u.cpu().numpy())


FORMULATIONS: dict[tuple[str, str], tuple[str, Step]] = {
    ("huber", "border"): ("replicated border", huber_with_border),
    ("huber", "differences"): ("padded differences", huber_by_differences),
    ("linear", "border"): ("replicated border", linear_with_border),
}

if __name__ == "__main__":
    name, step = FORMULATIONS[sys.argv[1], sys.argv[2]]
    versions = {"torch": str(torch.__version__)}
    serve({name: partial(load, step)}, on_gpu(sys.argv[1]), versions, jit=True)
