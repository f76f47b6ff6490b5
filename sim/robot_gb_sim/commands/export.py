"""`robot-gb export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robot_gb_sim.commands import options

_FORMATS = (
    ".csv, .jsonl, .geojson, .gpx, .kml, .plan, .waypoints, .yaml, .mcap, .html, .png, .svg "
    "or .pdf; none for a rosbag2"
)
_FLIGHT = "robot.altitude", "robot.autopilot", "robot.separation"
To = Annotated[str, Option(metavar="FILE", help=f"Its ending gives the format: {_FORMATS}.")]
EveryRound = Annotated[
    bool, Option("--every-round", help="A row for each round, with its leg's average reward.")
]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]


def export(
    run: Annotated[
        Path, Argument(metavar="RUN", help="The folder of a run, or for .html of a comparison.")
    ],
    to: To,
    assignments: Annotated[
        list[str] | None,
        Argument(metavar="KEY:=VALUE", help=f"For flight plans: {', '.join(_FLIGHT)}."),
    ] = None,
    every_round: EveryRound = False,
    belief: Annotated[
        bool, Option("--belief", help="What was learned, as .csv, .geojson or a picture.")
    ] = False,
    force: Force = False,
) -> None:
    """Write a run's route, or what it learned, for other tools."""
    from robot_gb import exports
    from robot_gb.base.errors import InputError

    robot = {}
    for key, value in (options.overrides(assignments) if assignments else {}).items():
        if key.lower() not in _FLIGHT:
            raise InputError(f"{key}: an export can set only {', '.join(_FLIGHT)}")
        robot[key.lower().removeprefix("robot.")] = value
    print(exports.export(run, to, every_round=every_round, belief=belief, force=force, robot=robot))
