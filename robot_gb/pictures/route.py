"""`route.png`: a run over its map."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted, duration, metres
from robot_gb.files.output import new_file
from robot_gb.graph.courses import Courses
from robot_gb.layout import drawing_points
from robot_gb.pictures.curves import draw_curves
from robot_gb.pictures.ground import close_up, draw_world
from robot_gb.pictures.heat import draw_heat, draw_key
from robot_gb.pictures.style import BEST, FAINT, ROBOTS, ROUTE, STYLE, any_script, save
from robot_gb.pictures.titles import controllers_of, headed_figure
from robot_gb.pictures.trace import Trace
from robot_gb.rewards.observation import LOST
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import totals_in_words

_TIME_COLOURS = LinearSegmentedColormap.from_list(
    "time", ["#fee8a8", "#f59b3c", "#b5222b", "#450a38"]
)
_DIRT_COLOURS = LinearSegmentedColormap.from_list(
    "dirt", ["#f4fbf8", "#e3cf9f", "#a87b45", "#4d3319"]
).with_extremes(bad="#e58fb8")
_TIME_MARKS = (1, 10, 60, 600, 3600, 21_600, 86_400, 864_000, 8_640_000)
_MOST_LISTED = 6


def draw_route(run: Run, path: str | Path, robot: int | None = None) -> None:
    """The route over the map and the score's curve, as PNG, SVG or PDF by the path's ending.

    Given a `robot`'s number, the map leaves out the rest of its team.
    """
    with new_file(path, force=True) as draft:
        write_picture(run, draft, robot)


def write_picture(run: Run, path: Path, robot: int | None = None) -> None:
    save(route_figure(run, robot), path)


@any_script(STYLE)
def route_figure(run: Run, robot: int | None = None) -> Figure:
    """The picture of `draw_route`, to show or change."""
    world, count, stock = run.world, run.mission.fleet.count, run.mission.model.words.stock
    if robot not in (None, *range(count)):
        raise InputError(f"this run has no robot {robot}; give 0 to {count - 1}")
    points = drawing_points(world)
    # A cleaner's whole route would be a mesh over all the floor.
    trace = Trace(run, Courses(world, points), robot, world.size if stock else None)
    figure = headed_figure(run, controllers_of(run), totals_in_words(run))
    axes, key = figure.add_axes((0.06, 0.08, 0.56, 0.79)), figure.add_axes((0.7, 0.11, 0.26, 0.022))
    view = close_up(points, trace.passed())
    if stock:
        shades = draw_heat(axes, world, view, points, _lying(trace), _DIRT_COLOURS)
        draw_key(key, shades, axes, "" if trace.belief.visits.all() else "never cleaned")
        guessed = "" if run.truth else ", as estimated"
        key.set_title(f"{stock} lying at a place in the end{guessed}", size=9, loc="left")
    else:
        draw_world(axes, world, view, points)
        axes.set_autoscale_on(False)
    if view is not None:
        axes.set_title("The part of the map that the route is in", size=9, color=FAINT, loc="left")
    trace.draw_moves(axes, ROUTE)
    _label_routes(axes, trace)
    if not stock:
        _draw_stays(axes, key, trace)
    trace.draw_marks(axes, ROUTE)
    rows = len(axes.get_legend_handles_labels()[1])
    bottom = 0.47 + 0.022 * max(0, rows - 5)
    if not math.isnan(run.totals.reward):  # as it is for a planned survey
        draw_curves(figure.add_axes((0.70, bottom, 0.26, 0.83 - bottom)), [trace], [BEST])
    spacing = 0.9 if rows < 6 else 0.45
    figure.legend(
        loc="upper left", bbox_to_anchor=(0.69, bottom - 0.08), frameon=False, labelspacing=spacing
    )
    return figure


def _lying(trace: Trace) -> Floats:
    """NaN where no robot has been."""
    run, belief, rounds = trace.run, trace.belief, trace.run.totals.rounds
    lying = None
    if run.truth:
        rates, first = Schedule.of(run.truth), run.truth.get("stock")
        lying = run.mission.model.true_stock(rates, belief.last_visit, rounds, first)
    if lying is None:
        lying = belief.knowledge.stock(np.arange(run.world.size), rounds)
    return np.where(belief.visits > 0, np.nan_to_num(lying), np.nan)


def _label_routes(axes: Axes, trace: Trace) -> None:
    run, drawn, count = trace.run, int(trace.moves.times.sum()), trace.run.mission.fleet.count
    label = "route, wider where driven more"
    if drawn < trace.all_moves:
        label = f"the last {counted(drawn, 'move')}"
    axes.plot([], [], ">-", ms=5, color=ROUTE if count == 1 else FAINT, label=label)
    listed = range(min(count, _MOST_LISTED)) if trace.robot is None else [trace.robot]
    totals = run.summary.get("robots", [])
    for robot in listed if count > 1 else ():
        facts = []
        if totals and run.world.points is not None:
            facts.append(metres(totals[robot]["distance"]))
        if trace.states[robot] == LOST:
            facts.append("lost")
        elif run.mission.fleet.battery:
            facts.append(f"{trace.charges[robot]:.0%} charge left")
        label = f"robot {robot}" + f": {', '.join(facts)}" * bool(facts)
        axes.plot([], [], lw=2.5, color=ROBOTS[robot % len(ROBOTS)], label=label)
    if trace.robot is None and count > _MOST_LISTED:
        axes.plot([], [], " ", label=f"and {count - _MOST_LISTED:,} more")


def _draw_stays(axes: Axes, key: Axes, trace: Trace) -> None:
    most, period = max(10, trace.rounds.max()), trace.run.mission.fleet.clock.period
    dots = trace.draw_stays(axes, cmap=_TIME_COLOURS, norm=LogNorm(1, most))
    key.figure.colorbar(dots, key, orientation="horizontal", format=EngFormatter(sep=""))
    if period:
        marks = [float(mark) for mark in _TIME_MARKS if 1 <= mark / period <= most]
        marks = marks if len(marks) > 1 else [period, most * period]
        key.set_xticks([mark / period for mark in marks], [duration(mark) for mark in marks])
    key.xaxis.set_minor_locator(NullLocator())
    key.spines[:].set_visible(False)
    key.set_title(f"{'time' if period else 'rounds'} spent at a place", size=9, loc="left")
