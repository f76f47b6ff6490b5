"""`robot-gb check`."""

from typing import Annotated

from typer import Argument, Exit

from robot_gb_sim.commands import options


def check(
    plugin: Annotated[
        str, Argument(metavar="PLUGIN", help="A name, module:Class or file.py:Class.")
    ],
    assignments: Annotated[
        list[str] | None,
        Argument(metavar="KEY:=VALUE", help="Its settings, as in controller.scale:=0.3."),
    ] = None,
) -> None:
    """Try a controller, reward model, sensor or field on awkward worlds.

    It looks for illegal moves, stalls and unrepeatable runs.
    """
    from robot_gb_sim.experiments.checker import check_plugin

    given = options.overrides(assignments)
    settings = {key.rpartition(".")[2]: value for key, value in given.items()}
    verdicts = check_plugin(plugin, **settings)
    for world, outcome, detail in verdicts:
        print(f"{outcome:<10}{world}{': ' if detail else ''}{detail}")
    outcomes = [verdict.outcome for verdict in verdicts]
    print(f"{plugin} passed on {outcomes.count('passed')} of {len(outcomes)} worlds.")
    raise Exit(1 if "failed" in outcomes or "passed" not in outcomes else 0)
