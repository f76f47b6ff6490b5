"""Time and peak memory of every export, at a usual size and at ten times that.

Run `python benchmarks/exporting.py [--legs N] [EXPORT ...]`. Routes are random walks on the bundled
California map, and learned maps are of square grids. Each export is a `robot-gb export` process of
its own: its CPU time and peak resident set include Python's start and the imports (Linux only).
"""

import os
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROUTES = (".csv", ".csv --every-round", ".jsonl", ".geojson", ".gpx", ".yaml", ".mcap")
PICTURES = (".png", ".svg", ".pdf")
LEARNED = (".csv --belief", ".geojson --belief")


class Row(NamedTuple):
    export: str
    size: int
    """Legs, or for a learned map nodes."""
    seconds: float
    megabytes: float
    file_megabytes: float


def rows(
    legs: int = 100_000, exports: Sequence[str] = ROUTES + PICTURES + LEARNED
) -> Iterator[Row]:
    for size in legs, 10 * legs:
        with TemporaryDirectory() as scratch:
            for export in exports:
                learned = export in LEARNED
                run = Path(scratch, "grid" if learned else "walk")
                count = isqrt(size // 10) ** 2 if learned else size
                if not run.exists():
                    _store_run(run, count, learned)
                ending, *options = export.split()
                target = Path(scratch, f"export{ending}")
                seconds, megabytes = _robot_gb("export", run, "--to", target, *options)
                yield Row(export, count, seconds, megabytes, target.stat().st_size / 1e6)
                target.unlink()


def _store_run(folder: Path, count: int, learned: bool) -> None:
    words = ["california", "--controller=random", f"--horizon={count}"]
    if learned:
        side, grid = isqrt(count), folder.with_suffix(".map")
        header = f"type octile\nheight {side}\nwidth {side}\nmap\n"
        grid.write_text(header + ("." * side + "\n") * side)
        words = [str(grid), f"--horizon={count}"]
    _robot_gb("run", *words, "--seed=31", "--headless", "--out", folder)


def _robot_gb(*words: object) -> tuple[float, float]:
    command = [sys.executable, "-c", "from robot_gb_sim.cli import main; main()", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"robot-gb {' '.join(command[3:])} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--legs", type=int, default=100_000)
    parser.add_argument("exports", nargs="*", default=ROUTES + PICTURES + LEARNED)
    given = parser.parse_args()
    print("| export | legs or nodes | seconds | peak MB | file MB |\n" + "| --- " * 5 + "|")
    for row in rows(given.legs, given.exports):
        print("| `{}` | {:,} | {:.2f} | {:.0f} | {:.1f} |".format(*row), flush=True)
