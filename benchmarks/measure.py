"""Timing and peak memory, each job in a process of its own (Linux only)."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

ROBOT_GB = Path(sys.executable).with_name("robot-gb")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """By the wall clock; the best of some tries, since other work only ever adds time."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def apart(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """What `job` returns in a new process, and that process's peak megabytes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(job, *arguments).result(), process.submit(megabytes).result()


def megabytes(field: str = "VmHWM") -> float:
    """This process's peak resident set, or with `VmRSS` its present one."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def command(*words: object, program: Path = ROBOT_GB, **environment: str) -> Cost:
    """A whole command, start-up included, run in an empty folder."""
    with TemporaryDirectory() as folder, Path(folder, "said").open("w+") as said:
        began = time.perf_counter()
        process = subprocess.Popen(
            [program, *map(str, words)],
            cwd=folder,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment,  # as when installed
            stdout=said,
            stderr=said,
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - began
        if process.returncode:
            said.seek(0)
            raise RuntimeError(f"{words} failed: {said.read()}")
    return Cost(elapsed, usage.ru_maxrss / 1024)


def public_map(name: str) -> str | None:
    folder = os.environ.get("ROBOT_GB_TEST_MAPS")
    return str(Path(folder, name).resolve()) if folder else None


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, a row as soon as it is measured."""
    names = list(header)
    print("\n| " + " | ".join(names) + " |\n|" + " --- |" * len(names))
    for row in rows:
        cells = (_figure(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
