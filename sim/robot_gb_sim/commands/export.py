"""`robot-gb export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_FORMATS = ".csv, .jsonl, .geojson, .gpx, .mcap, .yaml, .png, .svg or .pdf; none for a rosbag2."


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="The folder that a run left.")],
    to: Annotated[str, Option(metavar="FILE", help=f"Its ending gives the format: {_FORMATS}")],
    every_round: Annotated[
        bool, Option("--every-round", help="A row for each round, with its leg's average reward.")
    ] = False,
    belief: Annotated[
        bool, Option("--belief", help="What the robot learned of each node, as .csv or .geojson.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write a run's route, or what it learned, for other tools."""
    from robot_gb import exports

    print(exports.export(run, to, every_round=every_round, belief=belief, force=force))
