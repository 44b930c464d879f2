"""Times whole processes, and prints Markdown tables."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

MOST_RUNS = 15


@dataclass
class Figure:
    seconds: float
    megabytes: float
    status: int

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def median_seconds(work: Callable[[], object], patience: float = 1.0) -> float:
    """Repeats the work for `patience` seconds."""
    times: list[float] = []
    while sum(times) < patience and len(times) < MOST_RUNS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(command: Sequence[object]) -> int:
    return subprocess.call(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def measure(*command: object, patience: float = 1.0) -> Figure:
    """One run under GNU time for the peak memory; then, if it was quick, more runs for the time."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        status = run(["time", "--quiet", "--format=%M", f"--output={peak.name}", *command])
        seconds = time.perf_counter() - start
        return Figure(
            seconds if seconds > 2 else median_seconds(lambda: run(command), patience), int(peak.read()) / 1024, status
        )


def result_of(*arguments: object) -> Any:
    command = ["trtmend", str(arguments[0]), "--format=json", *map(str, arguments[1:])]
    return json.loads(subprocess.run(command, capture_output=True).stdout or "null")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
