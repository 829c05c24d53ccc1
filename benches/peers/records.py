"""Raw measurements, and the JSON file that keeps them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

FORMAT = 2

# Timed runs after the warm-up. Tables show their median.
REPEATS = 5

# Rows start out with this error, so a file saved by an interrupted run shows what it lacks.
NOT_RUN = "the run ended before this was measured"

# The implementations that the other rows of a table are compared with.
TUNED = "warplab, tuned"
BARE_CONTEXT = "Bare context creation"

# Our own CUDA C++; PyTorch, JAX and CuPy on the GPU; and all that runs on the CPU.
PeerKind = Literal["gpu", "frameworks", "cpu"]


@dataclass
class Row:
    """One variant of one implementation: its figures, or the reason why it has none."""

    implementation: str
    variant: str = ""
    case: str = ""
    work: str = ""
    times_ms: list[float] = field(default_factory=list)
    cold_ms: float | None = None
    throughput: float | None = None
    limit: float | None = None
    limit_name: str | None = None
    uses_gpu: bool = True
    error: str | None = None

    @property
    def label(self) -> str:
        return f"{self.implementation} ({self.variant})" if self.variant else self.implementation


@dataclass
class Table:
    """What was measured in one run on one machine. Tables are replaced whole, never merged."""

    exercise: str
    kind: str
    hardware: str
    versions: dict[str, str] = field(default_factory=dict)
    unit: str = ""
    in_ms: bool = False
    note: str = ""
    rows: list[Row] = field(default_factory=list)
    # A study has finished text in place of rows, with the header first.
    cells: list[list[str]] = field(default_factory=list)
    # Why the table is not fit for the manual. One peer's failure is only its row's.
    error: str | None = NOT_RUN

    @property
    def name(self) -> str:
        return f"{self.exercise}-{self.kind}"

    @property
    def device(self) -> str:
        return "cpu" if self.kind == "cpu" else "gpu"

    def replace(self, placeholder: Row, rows: list[Row]) -> None:
        place = next(index for index, row in enumerate(self.rows) if row is placeholder)
        self.rows[place : place + 1] = rows


def replace_file(path: Path, text: str) -> None:
    """Writes `path` in one step, so that an interruption leaves the old text."""
    draft = path.with_name(f"{path.name}.tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def save(path: Path, tables: list[Table]) -> None:
    document = {"format": FORMAT, "tables": [asdict(table) for table in tables]}
    replace_file(path, json.dumps(document, indent=1, ensure_ascii=False) + "\n")


def load(path: Path) -> list[Table]:
    try:
        document = json.loads(path.read_text(encoding="utf-8"))
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']}, not {FORMAT}")
        return [
            Table(**table | {"rows": [Row(**row) for row in table["rows"]]})
            for table in document["tables"]
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a file from --save: {error}") from error
