"""Time and peak memory of every export, at a usual size and at ten times that.

Run `python benchmarks/exporting.py [--legs N] [EXPORT ...]`. Routes are random walks on the bundled
California map, and learned maps are of square grids. Each export is a `robot-gb export` process of
its own: its wall time and peak resident set include Python's start and the imports (Linux only).
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from measure import command, print_table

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
                seconds, megabytes = command("export", run, "--to", target, *options)
                yield Row(export, count, seconds, megabytes, target.stat().st_size / 2**20)
                target.unlink()


def _store_run(folder: Path, count: int, learned: bool) -> None:
    words = ["california", "--controller=random", f"--horizon={count}"]
    if learned:
        side, grid = isqrt(count), folder.with_suffix(".map")
        header = f"type octile\nheight {side}\nwidth {side}\nmap\n"
        grid.write_text(header + ("." * side + "\n") * side)
        words = [str(grid), f"--horizon={count}"]
    command("run", *words, "--seed=31", "--headless", "--out", folder)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--legs", type=int, default=100_000)
    parser.add_argument("exports", nargs="*", default=ROUTES + PICTURES + LEARNED)
    given = parser.parse_args()
    header = "export", "legs or nodes", "seconds", "peak MB", "file MB"
    measured = rows(given.legs, given.exports)
    print_table(header, ((f"`{name}`", f"{size:,}", *rest) for name, size, *rest in measured))
