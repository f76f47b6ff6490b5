"""Time and peak memory of every export, at a usual size and at ten times that.

Run `python benchmarks/exporting.py [WORD]` for the rows whose name has that word. A command's time
and memory include Python's start and the imports, and the times through Python do not.
"""

import sys
from collections.abc import Iterator
from functools import partial
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure import apart, command, print_table, seconds

EXPORTS = {
    "100,000 legs": (
        *(".csv", ".csv --every-round", ".jsonl", ".geojson", ".gpx", ".kml", ".yaml", ".mcap"),
        *(".png", ".svg", ".pdf", ".html"),
    ),
    "10 robots": (".csv --every-round", ".geojson", ".gpx", ".kml", ".mcap", ".png", ".html"),
    "100 sorties": (".plan", ".waypoints"),
    "10,000 nodes": (".csv --belief", ".geojson --belief", ".png --belief", ".html"),
}


def settings(name: str, scale: int, folder: Path) -> dict[str, Any]:
    """Of a run that has `scale` times what its name says."""
    if name == "100,000 legs":
        return {"map": "california", "controller": "random", "horizon": 100_000 * scale}
    if name == "10,000 nodes":
        side, grid = isqrt(10_000 * scale), folder / f"grid{scale}.map"
        header = f"type octile\nheight {side}\nwidth {side}\nmap\n"
        grid.write_text(header + ("." * side + "\n") * side)
        return {"map": grid, "horizon": side**2}
    drone = {"speed": 12, "battery": "25min", "dock": "base", "altitude": 60}
    town = {"map": "town", "begin": "2027-03-01 08:00"}
    if name == "10 robots":
        team = drone | {"count": 10 * scale}
        return town | {"robot": team, "controller": "random", "horizon": "3h"}
    return town | {"robot": drone, "horizon": f"{100 * 22.5 * scale:g}min"}


def store_run(name: str, scale: int, folder: Path) -> None:
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.runner import play

    launch = load_launch(None, settings(name, scale, folder) | {"seed": 31})
    play(launch, out=folder / str(scale), picture=False)


def through_python(folder: Path, exports: list[str]) -> list[tuple[float, float]]:
    from robot_gb import export

    times = []
    for ending, *options in map(str.split, exports):
        flags = {option[2:].replace("-", "_"): True for option in options}
        write = partial(export, to=folder / f"export{ending}", force=True, **flags)
        # The first of the two small ones imports the libraries.
        times.append(
            (seconds(partial(write, folder / "1"), 2), seconds(partial(write, folder / "10")))
        )
    return times


def rows(word: str = "") -> Iterator[tuple[object, ...]]:
    for name, all_exports in EXPORTS.items():
        if not (exports := [each for each in all_exports if word in f"{each} {name}"]):
            continue
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for scale in 1, 10:
                apart(store_run, name, scale, folder)
            calls = apart(through_python, folder, exports)[0]
            for export, times in zip(exports, calls, strict=True):
                ending, *options = export.split()
                small, large = (
                    command("export", folder / scale, "--to", f"export{ending}", *options)
                    for scale in ("1", "10")
                )
                yield f"`{export}`", name, *times, small[0], large[0], small[1], large[1]


if __name__ == "__main__":
    header = "export", "of", "Python s", "10x", "command s", "10x", "peak MB", "10x"
    print_table(header, rows(*sys.argv[1:]))
