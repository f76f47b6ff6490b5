"""`robot-gb list`."""

from typing import Annotated

from typer import Argument


def show(
    plugin: Annotated[
        str | None, Argument(help="Only this one, which may be module:Class or file.py:Class.")
    ] = None,
) -> None:
    """List controllers and the other plug-ins with their settings, maps and launch files."""
    from robot_gb_sim.installed import catalogue, describe_plugin

    print("\n".join(describe_plugin(plugin)) if plugin else catalogue())
