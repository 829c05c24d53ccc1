"""The hardware's name, for the line above a table."""

import os
import platform
import re
from pathlib import Path

import programs


def both() -> str:
    return f"{gpu()}; {cpu()}"


def gpu() -> str:
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        cards = programs.run(query).stdout.strip().splitlines()
    except programs.BenchError as error:
        return f"Unknown GPU ({error})"
    return " or ".join(dict.fromkeys(card.replace(", ", ", driver ") for card in cards))


def cpu() -> str:
    model = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} threads"
