"""The `robot-gb` command. Each of its commands is a thin layer over a Python function."""

import atexit
import gc
import logging
import sys
from threading import Timer
from typing import Annotated

import typer

from robot_gb.base.errors import RobotGbError
from robot_gb_sim.commands import (
    check,
    compare,
    export,
    fetch,
    listing,
    maps,
    plan,
    replay,
    ros,
    running,
)
from robot_gb_sim.terminal import controls_spelled_out

_SHORT_RUN_SECONDS = 3.0

app = typer.Typer(
    help="Simulate a robot that learns the most rewarding place on a map.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"robot-gb {version('robot-gb')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command("run")(running.run)
app.command("launch")(running.launch)
app.command("map")(maps.describe)
app.command("compare")(compare.compare)
app.command("replay")(replay.replay)
app.command("export")(export.export)
app.command("plan")(plan.plan)
app.command("list")(listing.show)
app.command("check")(check.check)
app.command("fetch")(fetch.fetch)
app.add_typer(ros.app, name="ros")


def _put_off_garbage_collection() -> None:
    """Searching the libraries' objects for cycles would take a fifth of a short run."""
    gc.disable()
    later = Timer(_SHORT_RUN_SECONDS, _collect_from_now_on)
    later.daemon = True
    later.start()
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


def _collect_from_now_on() -> None:
    gc.freeze()  # nearly all that exists so far belongs to the libraries, and stays
    gc.enable()


@controls_spelled_out()
def main() -> None:
    _put_off_garbage_collection()
    notices = logging.getLogger("robot_gb")
    notices.setLevel(logging.INFO)
    notices.addHandler(to_stderr := logging.StreamHandler())
    try:
        app()
    except RobotGbError as error:
        print(f"robot-gb: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    finally:
        notices.removeHandler(to_stderr)
        notices.setLevel(logging.NOTSET)
