"""`robot-gb plan`."""

from typing import Annotated

from typer import Argument

from robot_gb.base.errors import InputError
from robot_gb_sim.commands import options
from robot_gb_sim.commands.export import EveryRound, Force, To


def plan(
    source: Annotated[
        str, Argument(metavar="MAP", help="A map or launch file, or the name of a bundled one.")
    ],
    to: To,
    assignments: options.Assignments = None,
    every_round: EveryRound = False,
    force: Force = False,
) -> None:
    """Plan each robot's next sortie or shift from the readings in belief:=FILE."""
    from robot_gb_sim import planning

    settings = options.overrides(assignments)
    for key in {"to", "every_round", "force"}.intersection(settings):
        raise InputError(f"{key}: is no setting; use the option --{key.replace('_', '-')}")
    print(planning.plan(source, to=to, every_round=every_round, force=force, **settings))
