"""What an exercise's folder declares to the runner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from records import Device, Table


@dataclass(frozen=True)
class Peer:
    """One process: `python -m MODULE ARGS…`, which calls `timing.serve`.

    Peers with the same `implementation` and `case` compete for one line of the table.
    """

    implementation: str
    device: Device
    case: str
    module: str
    args: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command:
    """`warplab EXERCISE DATA/EXERCISE/FILE FLAGS…`, to be timed as a whole process.

    The last word on each line of its stdout must be within `tolerance` of `expected`, relatively.
    """

    file: str
    flags: tuple[str, ...]
    expected: tuple[float, ...]
    tolerance: float


@dataclass(frozen=True)
class Process:
    """A whole run that makes its own input and checks its own output.

    `time` takes the program, a scratch folder and an environment, and returns milliseconds.
    """

    label: str
    time: Callable[[Path, Path, Mapping[str, str]], float]
    uses_gpu: bool = True


@dataclass(frozen=True)
class Exercise:
    name: str
    unit: str
    peers: tuple[Peer, ...]
    commands: tuple[Command, ...] = ()
    processes: tuple[Process, ...] = ()
    # Whether the GPU's table gives times. All of its rows must then do the same work.
    gpu_in_ms: bool = False
    # Compares warplab's output with a library's, given the program, the devices and a folder.
    agreement: Callable[[Path, Sequence[Device], Path], Table] | None = None

    def peers_on(self, device: Device) -> list[Peer]:
        return [peer for peer in self.peers if peer.device == device]
