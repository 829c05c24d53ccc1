"""The Gaussian in PyTorch, in the formulation that the second argument names."""

import sys
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import conv2d

from gaussian.problem import Loader, Problem, serve
from heat.torch_peer import device_ms
from timing import Loaded

Blur = Callable[[Tensor], Tensor]


def mirror(planes: Tensor, axis: int, radius: int) -> Tensor:
    """PyTorch's own `reflect` padding does not repeat the edge."""
    before = planes.narrow(axis, 0, radius)
    after = planes.narrow(axis, planes.shape[axis] - radius, radius)
    return torch.cat([before.flip(axis), planes, after.flip(axis)], axis)


def convolution(problem: Problem) -> Blur:
    torch.backends.cudnn.allow_tf32 = False
    across = torch.from_numpy(problem.weights).float().repeat(3, 1, 1, 1).cuda()
    down = across.reshape(3, 1, -1, 1)

    def blur(planes: Tensor) -> Tensor:
        between = conv2d(mirror(planes[None], 3, problem.radius), across, groups=3)
        return conv2d(mirror(between, 2, problem.radius), down, groups=3)[0]

    return blur


def compiled(problem: Problem) -> Blur:
    weights, radius, side = tuple(problem.weights.tolist()), problem.radius, problem.side

    def one_pass(planes: Tensor, axis: int) -> Tensor:
        padded = mirror(planes, axis, radius)
        total = weights[0] * padded.narrow(axis, 0, side)
        for tap in range(1, len(weights)):
            total = total + weights[tap] * padded.narrow(axis, tap, side)
        return total

    def blur(planes: Tensor) -> Tensor:
        return one_pass(one_pass(planes, 2), 1)

    fused: Blur = torch.compile(blur, fullgraph=True, dynamic=False)
    return fused


def load(formulation: Callable[[Problem], Blur], problem: Problem) -> Loaded:
    blur, planes = formulation(problem), torch.from_numpy(problem.planes()).cuda()
    result = planes

    def enqueue() -> None:
        nonlocal result
        result = blur(planes)

    return Loaded(partial(device_ms, enqueue), lambda: result.cpu().numpy().transpose(1, 2, 0))


FORMULATIONS: dict[str, tuple[str, Loader]] = {
    "convolution": ("depthwise conv2d", partial(load, convolution)),
    "compiled": ("compiled sum of slices", partial(load, compiled)),
}

if __name__ == "__main__":
    name, loader = FORMULATIONS[sys.argv[2]]
    serve({name: loader}, {"torch": str(torch.__version__)})
