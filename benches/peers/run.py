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
import heat
import mandelbrot
import raytrace
import records
import tables
import throughput
import wall_time
from records import Device, Table

EXERCISES = [
    heat.EXERCISE,
    diffuse.EXERCISE,
    gaussian.EXERCISE,
    cat_map.EXERCISE,
    mandelbrot.EXERCISE,
    raytrace.EXERCISE,
]

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "performance.md"


def parse_arguments() -> argparse.Namespace:
    names = [exercise.name for exercise in EXERCISES]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("exercises", nargs="*", metavar="EXERCISE", help=f"{', '.join(names)} (default: all)")
    add("--only", choices=["gpu", "cpu"], help="leave out the other device")
    add("--save", type=Path, metavar="FILE", help="store the raw measurements, after each peer")
    add(
        "--load",
        type=Path,
        metavar="FILE",
        action="append",
        help="render stored measurements and run nothing; repeat it to combine files",
    )
    add("--write", action="store_true", help="put the tables into docs/performance.md")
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
        help="holds the whole-process runs' inputs (default: $WARPLAB_TEST_DATA)",
    )
    args = parser.parse_args()
    for name in args.exercises:
        if name not in names:
            parser.error(f"no exercise is named {name}; choose from {', '.join(names)}")
    args.exercises = args.exercises or names
    args.devices = [args.only] if args.only else ["gpu", "cpu"]
    return args


def measure(args: argparse.Namespace) -> list[Table]:
    devices: list[Device] = args.devices
    warplab = args.warplab.resolve()
    plan = []
    results: list[Table] = []
    for exercise in EXERCISES:
        if exercise.name in args.exercises:
            kernels = [throughput.blank_table(exercise, d) for d in devices if exercise.peers_on(d)]
            has_commands = (exercise.commands or exercise.processes) and "gpu" in devices
            processes = [wall_time.blank_table(exercise, args.data)] if has_commands else []
            plan.append((exercise, kernels, processes))
            results += kernels + processes

    def save() -> None:
        if args.save:
            records.save(args.save, results)

    save()
    with tempfile.TemporaryDirectory(prefix="warplab-peers-", ignore_cleanup_errors=True) as folder:
        for exercise, kernels, processes in plan:
            throughput.measure(exercise, kernels, warplab, Path(folder), save)
            # The peers are gone by now, so none of them holds the driver open.
            for table in processes:
                wall_time.measure(exercise, table, warplab, args.data, Path(folder))
                save()
            if exercise.agreement:
                results.append(exercise.agreement(warplab, devices, Path(folder)))
                save()
    return results


def load(args: argparse.Namespace) -> list[Table]:
    latest = {table.name: table for path in args.load for table in records.load(path)}
    results = [
        table
        for table in latest.values()
        if table.exercise in args.exercises and table.device in args.devices
    ]
    if not results:
        raise ValueError("the loaded files hold none of the tables asked for")
    if args.save:
        records.save(args.save, results)
    return results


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
            tables.write(PAGE, results)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 1 if any(row.error for table in results for row in table.rows) else 0


if __name__ == "__main__":
    sys.exit(main())
