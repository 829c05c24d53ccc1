"""Measurements as Markdown tables, and their places in a page."""

import re
import statistics
from pathlib import Path

from records import BARE_CONTEXT, REPEATS, TUNED, Row, Table, replace_file


def render(table: Table) -> str:
    versions = ", ".join(f"{tool} {version}" for tool, version in table.versions.items())
    setup = "; ".join(filter(None, [table.hardware, versions]))
    if table.cells:
        return "\n\n".join(filter(None, [f"{setup}.", markdown(table.cells), table.note]))
    if not table.rows:
        return f"**no result:** {table.error}"
    measure, cells = (
        ("Wall time", process_cells(table))
        if table.kind == "process"
        else ("Kernel time", throughput_cells(table))
    )
    heading = f"{setup}. {measure}, median of {REPEATS} runs after a warm-up."
    return "\n\n".join(filter(None, [heading, markdown(cells), table.note]))


def throughput_cells(table: Table) -> list[list[str]]:
    """Each row is compared with the tuned kernel on the same case, and with its limit."""
    tuned = {row.case: row for row in table.rows if row.implementation == TUNED}
    unit = "ms" if table.in_ms else table.unit
    cells = [["Implementation", "Work", unit, "Against tuned", "Share of the limit"]]
    for row in best_variants(table.rows):
        if table.kind == "frameworks" and row.implementation.startswith("warplab"):
            continue  # Those figures stand in the table beside our CUDA C++.
        if row.throughput is None:
            cells.append([row.label, failure(row)])
            continue
        ours = tuned.get(row.case)
        ratio = share = ""
        if ours and ours.throughput and ours is not row:
            ratio = comparison(ours.throughput / row.throughput)
        if bound := next((it for it in (ours, row) if it and it.limit), None):
            share = f"{row.throughput / (bound.limit or 1):.1%} of {bound.limit_name}"
        value = statistics.median(row.times_ms) if table.in_ms else row.throughput
        # A case may name a part of its work, as "zoom, f64" does.
        work = ", ".join(dict.fromkeys(f"{row.case}, {row.work}".split(", ")))
        cells.append([row.label, work, figure(value), ratio, share])
    if not any(row.limit for row in table.rows):
        return [line[:-1] if len(line) == len(cells[0]) else line for line in cells]
    return cells


def best_variants(rows: list[Row]) -> list[Row]:
    """Each implementation's fastest variant and every failure: by case, then fastest first."""
    cases = list(dict.fromkeys(row.case for row in rows))
    kept: dict[tuple[str, str, str | None], Row] = {}
    for row in sorted(rows, key=lambda row: (cases.index(row.case), -(row.throughput or 0))):
        kept.setdefault((row.case, row.implementation, row.variant if row.error else None), row)
    return list(kept.values())


def process_cells(table: Table) -> list[list[str]]:
    bare = next(row for row in table.rows if row.implementation == BARE_CONTEXT)

    def seconds_and_excess(row: Row, ms: float) -> list[str]:
        if row is bare or bare.error or not row.uses_gpu:
            return [f"{ms / 1e3:.3f}", ""]
        return [f"{ms / 1e3:.3f}", f"{(ms - statistics.median(bare.times_ms)) / 1e3:+.3f}"]

    cells = [["Process", "JIT cache warm (s)", "Over bare (s)", "Cold, once (s)", "Over bare (s)"]]
    for row in table.rows:
        if row.cold_ms is None:
            cells.append([row.label, failure(row)])
        else:
            warm = seconds_and_excess(row, statistics.median(row.times_ms))
            cells.append([row.label, *warm, *seconds_and_excess(row, row.cold_ms)])
    return cells


def failure(row: Row) -> str:
    return f"**no result:** {row.error}"


def figure(value: float) -> str:
    """Three significant digits, or all of those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def comparison(time_ratio: float) -> str:
    """Words for something that takes `time_ratio` times as long, with a factor of 1 or more."""
    factor, word = (time_ratio, "slower") if time_ratio >= 1 else (1 / time_ratio, "faster")
    return f"{figure(factor)}× {word}"


def markdown(cells: list[list[str]]) -> str:
    header, *body = cells
    lines = [header, ["---"] * len(header)]
    lines += [line + [""] * (len(header) - len(line)) for line in body]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def find(text: str, name: str) -> re.Match[str]:
    """The place of a table in a page. Its group 1 is all that lies between the markers."""
    start, end = f"<!-- table: {name} -->", "<!-- end -->"
    place = re.search(f"{re.escape(start)}(.*?){end}", text, re.DOTALL)
    if not place or "<!-- table:" in place[1]:
        raise ValueError(f"the page needs the lines {start} and {end}")
    return place


def fill(page: Path, tables: dict[str, str]) -> None:
    """Puts each table between its markers in `page`, or changes nothing if one has none."""
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        place = find(text, name)
        text = f"{text[: place.start(1)]}\n\n{table}\n\n{text[place.end(1) :]}"
    replace_file(page, text)
