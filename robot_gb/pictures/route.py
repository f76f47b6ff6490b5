"""`route.png`: a run over its map."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.wording import counted
from robot_gb.files.output import new_file
from robot_gb.graph.courses import Courses
from robot_gb.layout import drawing_points
from robot_gb.pictures.ground import corners, draw_moves, draw_world
from robot_gb.pictures.style import BEST, FAINT, INK, ROAD, ROUTE, STYLE, any_script, shown
from robot_gb.rewards.cost import COSTS
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import totals_in_words
from robot_gb.runs.totals import Curve

_TIME_COLOURS = LinearSegmentedColormap.from_list(
    "time", ["#fee8a8", "#f59b3c", "#b5222b", "#450a38"]
)
_MOST_DOTS = 4000


def draw_route(run: Run, path: str | Path) -> None:
    """The route over the map and the regret curve, as PNG, SVG or PDF by the path's ending."""
    with new_file(path, force=True) as draft:
        write_picture(run, draft)


def write_picture(run: Run, path: Path) -> None:
    with any_script(STYLE):
        route_figure(run).savefig(path, dpi=130, facecolor="white")


def route_figure(run: Run) -> Figure:
    points, best = drawing_points(run.world), run.belief().best_place()
    courses = Courses(run.world, points)
    trace = _Trace(run, courses)
    figure = Figure((12, 7))
    figure.text(0.05, 0.945, _title(run), size=15, weight="bold")
    figure.text(0.05, 0.91, _figures(run), size=10, color=FAINT)
    axes = figure.add_axes((0.06, 0.08, 0.56, 0.79))
    marked = [run.start] if best is None else [run.start, best]
    places = points[np.r_[np.flatnonzero(trace.rounds), marked]]
    view = _close_up(points, np.r_[places, courses.bends(trace.tails, trace.heads).xy])
    draw_world(axes, run.world, view, points)
    if view is not None:
        axes.set_title("The part of the map that the route is in", size=9, color=FAINT, loc="left")
    axes.set_autoscale_on(False)
    _draw_trace(axes, figure.add_axes((0.70, 0.12, 0.26, 0.022)), trace, courses)
    _draw_marks(axes, run, points, best)
    _draw_curve(figure.add_axes((0.70, 0.47, 0.26, 0.36)), run, trace.curve)
    figure.legend(loc="upper left", bbox_to_anchor=(0.69, 0.37), frameon=False, labelspacing=0.9)
    return figure


class _Trace:
    """What a picture needs of the legs, in memory that does not grow with them."""

    def __init__(self, run: Run, courses: Courses) -> None:
        size, totals = run.world.size, run.totals
        self.rounds = np.zeros(size, np.int64)
        self.curve = Curve(np.unique(np.linspace(0, totals.rounds, 600).astype(np.int64)))
        moves: Ints = np.empty(0, np.int64)
        times: NDArray[Any] = np.empty(0)
        waiting, here = [], run.start
        for legs, regrets in run.route():
            self.curve.add(legs, legs["reward"] if math.isnan(totals.regret) else regrets)
            nodes = np.r_[here, legs["node"]]
            np.add.at(self.rounds, nodes[1:], legs["rounds"])
            tails, heads, here = nodes[:-1], nodes[1:], nodes[-1]
            back = (tails > heads) & courses.retraced(tails, heads)
            keys = np.where(back, heads * size + tails, tails * size + heads)
            waiting.append(np.unique(keys[tails != heads], return_counts=True))
            last = legs["round"][-1] + legs["rounds"][-1] > totals.rounds
            if last or sum(len(keys) for keys, _ in waiting) > len(moves):
                moves, index = np.unique(
                    np.concatenate([moves, *(keys for keys, _ in waiting)]), return_inverse=True
                )
                times = np.bincount(index, np.concatenate([times, *(n for _, n in waiting)]))
                waiting = []
        self.tails, self.heads = np.array(np.divmod(moves, size), np.int32)
        self.times = times
        """How often each move was driven, either way if both follow one line."""


def _close_up(points: Floats, route: Floats) -> Floats | None:
    """A square round a route that would be lost on the whole of a large map."""
    box, whole = corners(route), np.ptp(corners(points), axis=0).max()
    side = max(np.ptp(box, axis=0).max(), 30 * whole / np.sqrt(len(points)))
    if side >= whole / 3:
        return None
    return np.asarray(box.mean(axis=0) + np.array([[-0.6], [0.6]]) * side)


def _draw_trace(axes: Axes, key: Axes, trace: _Trace, courses: Courses) -> None:
    points = courses.points
    thinnest = 0.7 if len(trace.times) < 3000 else 0.35
    widths = thinnest + 2 * np.log(trace.times) / np.log(max(20, trace.times.max(initial=1)))
    draw_moves(axes, courses, trace.tails, trace.heads, widths, ROUTE, zorder=2, alpha=0.6)
    axes.add_line(Line2D([], [], color=ROUTE, alpha=0.6, label="route, wider where driven more"))

    visited = np.flatnonzero(trace.rounds)
    visited = visited[np.argsort(trace.rounds[visited], kind="stable")][-_MOST_DOTS:]
    rounds = trace.rounds[visited]
    top = max(10, int(trace.rounds.max()))
    smallest = np.clip(3000 / len(points), 0.5, 14)
    dots = axes.scatter(
        points[visited, 0],
        points[visited, 1],
        s=smallest + 220 * (rounds / rounds.sum()) ** 0.45,
        c=rounds,
        cmap=_TIME_COLOURS,
        norm=LogNorm(1, top),
        linewidths=0,
        zorder=3,
    )
    key.figure.colorbar(dots, key, orientation="horizontal", format=EngFormatter(sep=""))
    key.xaxis.set_minor_locator(NullLocator())
    key.spines[:].set_visible(False)
    key.set_title("rounds spent at a place", size=9, loc="left")


def _draw_marks(axes: Axes, run: Run, points: Floats, best: int | None) -> None:
    world = run.world
    axes.plot(*points[run.start], "s", ms=7, mfc="white", mec=INK, zorder=4, label="start")
    if best is not None:
        room = f"{shown(world.rooms[best])}, " if world.rooms and world.rooms[best] else ""
        place = "dirtiest place" if run.mission.dynamics == "regrow" else "best place"
        label = f"{place}: {room}node {shown(world.ids[best])}"
        axes.plot(*points[best], "*", ms=13, mfc="white", mec=INK, zorder=5, label=label)


def _draw_curve(axes: Axes, run: Run, curve: Curve) -> None:
    rounds, values, name = curve.rounds, curve.values, "Reward"
    if not math.isnan(run.totals.regret):
        cost = COSTS[run.mission.dynamics]
        values, name = cost.shown(values, rounds), cost.name.capitalize()
    axes.plot(rounds, values, color=BEST, linewidth=2)
    axes.fill_between(rounds, values, color=BEST, alpha=0.08, linewidth=0)
    axes.set_title(f"{name} so far", loc="left", size=11, weight="bold")
    axes.set_xlabel("round")
    axes.set_xlim(0, max(1, run.totals.rounds))
    if values.min(initial=0) >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.grid(axis="y", color=ROAD, alpha=0.4)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _title(run: Run) -> str:
    settings = run.summary["settings"]
    names = [shown(name.split(":")[-1]) for name in run.controllers()]
    names = names if len(names) <= 3 else [names[0], "…", names[-1]]
    place = Path(settings.get("map", {}).get("file") or "a graph").name
    return f"{' → '.join(names)} on {shown(place)}"


def _figures(run: Run) -> str:
    rounds = counted(run.totals.rounds, "round") + ("" if run.finished else " (not finished)")
    return "   ·   ".join([rounds, *totals_in_words(run)])
