"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Map = Annotated[str, Argument(metavar="MAP", help="A map file, or a bundled name such as house.")]
LaunchFile = Annotated[str, Argument(metavar="FILE", help="A launch file, or a bundled name.")]
Assignments = Annotated[
    list[str] | None,
    Argument(metavar="KEY:=VALUE", help="Any launch setting, as in sensor.radius:=2."),
]
ControllerName = Annotated[
    str | None, Option(metavar="NAME", help="An installed name, module:Class or file.py:Class.")
]
Horizon = Annotated[str | None, Option(metavar="T", help="How long: rounds, or a time such as 8h.")]
Seed = Annotated[str | None, Option(metavar="N", help="The same seed gives the same route.")]
Headless = Annotated[bool, Option("--headless", help="Open no window.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="A new folder for the results; by default under runs/.")
]


def overrides(assignments: list[str] | None, **options: object) -> dict[str, Any]:
    """The options that were given, then the `key:=value` words, as launch settings."""
    from robot_gb_sim.launch_file import parse_assignments

    given = {key: value for key, value in options.items() if value is not None}
    return given | parse_assignments(assignments or [])
