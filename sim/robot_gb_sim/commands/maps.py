"""`robot-gb map`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from robot_gb.base.wording import figure
from robot_gb_sim.commands import options

_LABELS = {"in_view": "nodes in view", "p_star": "least chance (p*)"}


def describe(
    map: Annotated[
        str, Argument(metavar="MAP", help="A map or launch file, or the name of a bundled one.")
    ],
    assignments: options.Assignments = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    picture: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the moves, the sensor's views and the rewards."),
    ] = None,
    theory: Annotated[bool, Option("--theory", help="Add the theorems' quantities.")] = False,
) -> None:
    """Show how a map and its rewards are read: its nodes, moves, size and sensor."""
    from robot_gb_sim.map_report import describe_map, rewards_source

    settings = options.overrides(assignments)
    report = describe_map(map, picture=picture, theory=theory, **settings)
    if as_json:
        print(json.dumps(report))
        return
    rewards = report["rewards"]
    span = f"from {figure(rewards['lowest'])} to {figure(rewards['highest'])}"
    report["rewards"] = f"{rewards_source(rewards)}, {span}, highest at node {rewards['best']}"
    report |= report.pop("theory", {})
    for name, value in report.items():
        if value is not None:
            label = _LABELS.get(name) or name.replace("_star", "*").replace("_", " ")
            print(f"{label:<24}{figure(value) if name == 'in_view' else _shown(value)}")


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_shown(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return f"{value:.7g}" if isinstance(value, float) else str(value)
