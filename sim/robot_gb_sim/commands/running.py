"""`robot-gb run` and `robot-gb launch`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from robot_gb_sim.commands import options

Race = Annotated[
    str | None, Option(metavar="A,B", help="Run two to four controllers side by side.")
]


def run(
    map: options.Map,
    assignments: options.Assignments = None,
    controller: options.ControllerName = None,
    horizon: options.Horizon = None,
    seed: options.Seed = None,
    race: Race = None,
    headless: options.Headless = False,
    out: options.Out = None,
) -> None:
    """Run a robot on a map, with defaults that suit the map."""
    given = options.overrides(
        assignments, map=map, controller=controller, horizon=horizon, seed=seed
    )
    _play(None, given, race, headless, out)


def launch(
    file: options.LaunchFile,
    assignments: options.Assignments = None,
    controller: options.ControllerName = None,
    horizon: options.Horizon = None,
    seed: options.Seed = None,
    race: Race = None,
    headless: options.Headless = False,
    out: options.Out = None,
) -> None:
    """Run a launch file."""
    given = options.overrides(assignments, controller=controller, horizon=horizon, seed=seed)
    _play(file, given, race, headless, out)


def _play(
    file: str | None, given: dict[str, Any], race: str | None, headless: bool, out: Path | None
) -> None:
    from robot_gb.exports.race import race_table
    from robot_gb.runs.summary import summarise
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.runner import Interrupted, play

    racers = [name.strip() for name in race.split(",")] if race else []
    status = 0
    try:
        runs = play(load_launch(file, given), out=out, window=not headless, race=racers)
    except Interrupted as interruption:
        runs, status = interruption.runs, 130
    print(race_table(runs) if racers else summarise(runs[0]))
    raise Exit(status)
