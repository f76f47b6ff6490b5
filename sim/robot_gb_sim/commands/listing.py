"""`robot-gb list`."""

from typing import Annotated

from typer import Argument


def show(
    controller: Annotated[
        str | None, Argument(help="Only this one, which may be module:Class or file.py:Class.")
    ] = None,
) -> None:
    """List controllers with their settings, maps and launch files."""
    from robot_gb_sim.installed import catalogue, describe_controller

    print("\n".join(describe_controller(controller)) if controller else catalogue())
