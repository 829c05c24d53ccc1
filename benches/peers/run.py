"""Measures warplab beside its peers and prints the tables of docs/performance.md."""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path

import cat_map
import diffuse
import gaussian
import headline
import heat
import jobs
import machine
import mandelbrot
import playground
import raytrace
import records
import tables
import throughput
import wall_time
from exercise import Exercise, Setup
from programs import BenchError, note
from records import Table

EXERCISES = [
    jobs.EXERCISE,
    heat.EXERCISE,
    diffuse.EXERCISE,
    gaussian.EXERCISE,
    cat_map.EXERCISE,
    mandelbrot.EXERCISE,
    raytrace.EXERCISE,
    playground.EXERCISE,
]

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"


def words(exercise: str, kind: str) -> set[str]:
    """What chooses a table on the command line."""
    return {exercise, kind, f"{exercise}-{kind}"}


def parse_arguments() -> argparse.Namespace:
    every = [(exercise.name, kind) for exercise in EXERCISES for kind in exercise.kinds()]
    listing = f"The tables: {', '.join(f'{exercise}-{kind}' for exercise, kind in every)}."
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing)
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLES", help="as heat, gpu or heat-gpu (default: all)")
    add("--skip", metavar="TABLES", action="append", default=[], help="leave these out")
    add("--save", type=Path, metavar="FILE", help="store the raw measurements, after each peer")
    add(
        "--load",
        type=Path,
        metavar="FILE",
        action="append",
        help="render stored measurements and run nothing; of two files, the later one wins",
    )
    add("--write", action="store_true", help="put the tables into the manual and the README")
    add(
        "--warplab",
        type=Path,
        metavar="PATH",
        default=ROOT / "target" / "release" / "warplab",
        help="the program (default: target/release/warplab)",
    )
    add(
        "--data",
        type=Path,
        metavar="DIR",
        default=os.environ.get("WARPLAB_TEST_DATA") or None,
        help="holds heat/init_* and fractals/*.kfr (default: $WARPLAB_TEST_DATA)",
    )
    args = parser.parse_args()
    for word in args.tables + args.skip:
        if not any(word in words(*table) for table in every):
            parser.error(f"{word} names no table, exercise or kind of table. {listing}")
    args.chosen = {
        table
        for table in every
        if words(*table) & set(args.tables or table) and not words(*table) & set(args.skip)
    }
    if not args.chosen:
        parser.error("--skip leaves no table")
    return args


def blank_table(exercise: Exercise, kind: str) -> Table:
    if exercise.peers_in(kind):
        return throughput.blank_table(exercise, kind)
    if kind == "process":
        return wall_time.blank_table(exercise)
    return Table(exercise.name, kind, machine.both())


def measure(args: argparse.Namespace) -> list[Table]:
    plan = [
        (it, [blank_table(it, kind) for kind in it.kinds() if (it.name, kind) in args.chosen])
        for it in EXERCISES
    ]
    results = [table for _, chosen in plan for table in chosen]

    def save() -> None:
        if args.save:
            records.save(args.save, results)

    save()
    with tempfile.TemporaryDirectory(prefix="warplab-peers-", ignore_cleanup_errors=True) as folder:
        setup = Setup(args.warplab.resolve(), args.data, Path(folder))
        for exercise, chosen in plan:
            if kernels := [table for table in chosen if exercise.peers_in(table.kind)]:
                throughput.measure(exercise, kernels, setup, save)
                save()
            # The peers are gone by now, so none of them holds the driver open.
            for table in chosen:
                if not exercise.peers_in(table.kind):
                    measure_alone(exercise, table, setup)
                    save()
    return results


def measure_alone(exercise: Exercise, table: Table, setup: Setup) -> None:
    """Fills in a table of whole processes, or a study."""
    note(f"{table.name}: measuring")
    try:
        if table.kind == "process":
            wall_time.measure(exercise, table, setup)
        else:
            next(it for it in exercise.studies if it.kind == table.kind).measure(setup, table)
        table.error = next((row.error for row in table.rows if row.error), None)
    except BenchError as error:
        table.error = str(error)


def load(args: argparse.Namespace) -> list[Table]:
    """Each table comes whole from one file: the last in which it is finished, if it is in any."""
    latest: dict[str, Table] = {}
    for table in (table for path in args.load for table in records.load(path)):
        if (table.exercise, table.kind) in args.chosen and not (
            table.error and table.name in latest
        ):
            latest[table.name] = table
    if not latest:
        raise ValueError("the loaded files hold none of the tables asked for")
    results = list(latest.values())
    if args.save:
        records.save(args.save, results)
    return results


def write(results: list[Table]) -> None:
    """An unfinished table keeps the figures that the page has."""
    tables.fill(PAGE, {table.name: tables.render(table) for table in results if not table.error})
    page = PAGE.read_text(encoding="utf-8")
    whole_jobs = tables.find(page, "jobs-whole")[1].strip()
    tables.fill(README, {"jobs-whole": whole_jobs, "headline": headline.render(page)})


def interrupt(*_: object) -> None:
    """Cleans up as Ctrl-C does. `timeout` sends its signal twice, so the second is ignored."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> int:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, interrupt)
    try:
        results = load(args) if args.load else measure(args)
        print("\n\n".join(f"## {table.name}\n\n{tables.render(table)}" for table in results))
        if args.write:
            write(results)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    for table in results:
        if table.error:
            print(f"error: {table.name} is unfinished: {table.error}", file=sys.stderr)
    return int(any(table.error or any(row.error for row in table.rows) for table in results))


if __name__ == "__main__":
    sys.exit(main())
