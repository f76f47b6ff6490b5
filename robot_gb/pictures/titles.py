"""The words on a picture of a run: its heading, and the names of places and controllers."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from robot_gb.base.time_axis import moment_in_words
from robot_gb.base.wording import counted, time_or_rounds
from robot_gb.graph.world import World
from robot_gb.pictures.notebook import NotebookFigure
from robot_gb.pictures.style import BEST, FAINT, shown
from robot_gb.runs.reader import Run


def place_label(world: World, node: int, longest: int = 24) -> str:
    room = f"{shown(world.rooms[node], longest)}, " if world.rooms and world.rooms[node] else ""
    return f"{room}node {shown(world.ids[node], longest)}"


def headed_figure(run: Run, who: str, figures: Sequence[str]) -> Figure:
    """With a title, a line of figures, and the run's caveat."""
    figure = NotebookFigure((12, 7))
    fleet = run.mission.fleet
    rounds = time_or_rounds(run.totals.rounds, fleet.clock.period)
    if fleet.clock.is_dated:
        rounds += f" from {moment_in_words(fleet.clock, 0)}"
    rounds += "" if run.finished else " (not finished)"
    team = [counted(fleet.count, "robot")] if fleet.count > 1 else []
    figure.text(0.05, 0.945, f"{who} on {shown(run.map_name)}", size=15, weight="bold")
    line = "   ·   ".join([rounds, *team, *figures])
    figure.text(0.05, 0.91, line, size=min(10, 1500 / len(line)), color=FAINT)
    if run.caveat:
        figure.text(0.96, 0.02, shown(run.caveat, 120), size=10, color=BEST, ha="right")
    return figure


def controllers_of(run: Run) -> str:
    names = [shown(name.split(":")[-1]) for name in run.controllers()]
    return " → ".join(names if len(names) <= 3 else [names[0], "…", names[-1]])
