"""Times the course: the first verdict, a save's verdict in each task, and the marking of a class.

python3 benches/course.py target/release/warplab
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STUDENTS = 30


def course(program: Path, folder: Path, *words: str) -> str:
    done = subprocess.run(
        [program, "course", *words], cwd=folder, stdout=subprocess.PIPE, text=True, check=False
    )
    if done.returncode not in (0, 3):
        sys.exit(f"warplab course {' '.join(words)} failed")
    return done.stdout


def clocks() -> tuple[float, float]:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), used.ru_utime + used.ru_stime


def report(what: str, start: tuple[float, float]) -> None:
    wall, processor = (now - then for now, then in zip(clocks(), start, strict=True))
    print(f"{what}: {wall:.1f} s, with {processor:.1f} s of processor time")


def time_saves(program: Path, folder: Path, solutions: dict[str, str]) -> None:
    """Saves each solution in turn under a watching program, until that asks for the next."""
    times: dict[str, float] = {}
    with subprocess.Popen(
        [program, "course"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as watch:
        lines = watch.stdout
        assert lines
        for file, solution in solutions.items():
            next(line for line in lines if f"Edit {file}" in line)
            start = time.perf_counter()
            (folder / file).write_text(solution)
            next(line for line in lines if line.startswith("✓"))
            times[file] = time.perf_counter() - start
    slowest = max(times, key=times.__getitem__)
    median = statistics.median(times.values())
    print(f"save to verdict: median {median:.2f} s, most {times[slowest]:.2f} s ({slowest})")


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.environ.update(WARPLAB_CACHE=str(work / "cache"), WARPLAB_DEVICE="ptx")
        start = clocks()
        course(program, work, "new", "mine")
        course(program, work / "mine", "check", "1")
        report("new, and the first verdict", start)

        tasks = json.loads(course(program, work, "list", "--json"))["tasks"]
        solutions = {
            task["file"]: course(program, work, "solution", task["name"]) for task in tasks
        }
        time_saves(program, work / "mine", solutions)

        # Passing work goes through every stage, and no two files are the same.
        for student in range(STUDENTS):
            (work / f"class/{student}/src").mkdir(parents=True)
            for file, solution in solutions.items():
                (work / f"class/{student}" / file).write_text(f"{solution}// {student}\n")
        start = clocks()
        course(program, work, "mark", "class")
        report(f"marking {STUDENTS} students on {len(tasks)} tasks", start)
        marks = json.loads((work / "marks.json").read_text())
        if any(student["total"] != marks["out_of"] for student in marks["students"]):
            sys.exit("a solution has failed")


if __name__ == "__main__":
    main()
