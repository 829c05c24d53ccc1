"""What an exercise's folder declares to the runner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from programs import BenchError
from records import PeerKind, Table


@dataclass(frozen=True)
class Setup:
    """The program to measure, the folder of real inputs if there is one, and a scratch folder."""

    warplab: Path
    data: Path | None
    scratch: Path

    def inputs(self, folder: str) -> Path:
        if self.data is None:
            raise BenchError("it needs --data DIR or WARPLAB_TEST_DATA")
        return self.data / folder


@dataclass(frozen=True)
class Peer:
    """One process: `python -m MODULE ARGS…`, which calls `timing.serve`.

    Peers with the same `implementation` and `case` compete for one line of the table.
    """

    implementation: str
    kind: PeerKind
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
class Study:
    """A table with a layout of its own. `measure` fills in its cells, or raises `BenchError`."""

    kind: str
    measure: Callable[[Setup, Table], None]


@dataclass(frozen=True)
class Exercise:
    name: str
    unit: str = ""
    peers: tuple[Peer, ...] = ()
    commands: tuple[Command, ...] = ()
    processes: tuple[Process, ...] = ()
    studies: tuple[Study, ...] = ()
    # Whether the GPU's tables give times. All rows of a case must then do the same work.
    gpu_in_ms: bool = False

    def kinds(self) -> list[str]:
        """Its tables are named `NAME-KIND`."""
        kinds: list[str] = list(dict.fromkeys(peer.kind for peer in self.peers))
        kinds += ["process"] if self.commands or self.processes else []
        return kinds + [study.kind for study in self.studies]

    def peers_in(self, kind: str) -> list[Peer]:
        return [peer for peer in self.peers if peer.kind == kind]
