"""What pictures show of a run: where the robot drove and stayed, and how its score grew."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.wording import counted
from robot_gb.graph.courses import Courses
from robot_gb.pictures.ground import corners, draw_moves
from robot_gb.pictures.notebook import NotebookFigure
from robot_gb.pictures.style import BEST, FAINT, INK, ROAD, shown
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import Curve

_MOST_DOTS = 4000


class Trace:
    """A run's legs, summed up in memory that does not grow with them."""

    def __init__(self, run: Run, courses: Courses) -> None:
        self.run, self.courses, self.best = run, courses, run.belief().best_place()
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

    def passed(self) -> Floats:
        """The points that a picture of the route must hold."""
        marked = [self.run.start] if self.best is None else [self.run.start, self.best]
        places = self.courses.points[np.r_[np.flatnonzero(self.rounds), marked]]
        return np.asarray(np.r_[places, self.courses.bends(self.tails, self.heads).xy])

    def draw_moves(self, axes: Axes, colour: str) -> None:
        thinnest = 0.7 if len(self.times) < 3000 else 0.35
        widths = thinnest + 2 * np.log(self.times) / np.log(max(20, self.times.max(initial=1)))
        draw_moves(axes, self.courses, self.tails, self.heads, widths, colour, zorder=2, alpha=0.6)

    def draw_stays(self, axes: Axes, scale: float = 1, **style: Any) -> PathCollection:
        """A dot for each place, larger for more rounds. Without a `color`, they colour it too."""
        points, visited = self.courses.points, np.flatnonzero(self.rounds)
        visited = visited[np.argsort(self.rounds[visited], kind="stable")][-_MOST_DOTS:]
        rounds = self.rounds[visited]
        sizes = np.clip(3000 / len(points), 0.5, 14) + 220 * (rounds / rounds.sum()) ** 0.45
        style = style if "color" in style else style | {"c": rounds}
        x, y = points[visited].T
        return axes.scatter(x, y, s=scale * sizes, linewidths=0, zorder=3, **style)

    def draw_marks(self, axes: Axes) -> None:
        run, best, points = self.run, self.best, self.courses.points
        axes.plot(*points[run.start], "s", ms=7, mfc="white", mec=INK, zorder=4, label="start")
        if best is not None:
            world = run.world
            room = f"{shown(world.rooms[best])}, " if world.rooms and world.rooms[best] else ""
            label = f"{run.mission.model.words.best}: {room}node {shown(world.ids[best])}"
            axes.plot(*points[best], "*", ms=13, mfc="white", mec=INK, zorder=5, label=label)

    def score(self) -> tuple[str, Floats]:
        """Its name, and its value at each of `curve.rounds`. A real robot has only its reward."""
        model = self.run.mission.model
        if math.isnan(self.run.totals.regret):
            return model.words.reward, self.curve.values
        return model.words.score, np.asarray(model.shown(self.curve.values, self.curve.rounds))


def headed_figure(run: Run, who: str, figures: Sequence[str]) -> Figure:
    """With a title, a line of figures, and the run's caveat."""
    figure = NotebookFigure((12, 7))
    place = Path(run.summary["settings"].get("map", {}).get("file") or "a graph").name
    rounds = counted(run.totals.rounds, "round") + ("" if run.finished else " (not finished)")
    figure.text(0.05, 0.945, f"{who} on {shown(place)}", size=15, weight="bold")
    figure.text(0.05, 0.91, "   ·   ".join([rounds, *figures]), size=10, color=FAINT)
    if run.caveat:
        figure.text(0.96, 0.02, shown(run.caveat, 120), size=10, color=BEST, ha="right")
    return figure


def controllers_of(run: Run) -> str:
    names = [shown(name.split(":")[-1]) for name in run.controllers()]
    return " → ".join(names if len(names) <= 3 else [names[0], "…", names[-1]])


def close_up(points: Floats, route: Floats) -> Floats | None:
    """A square round a route that would be lost on the whole of a large map."""
    box, whole = corners(route), np.ptp(corners(points), axis=0).max()
    side = max(np.ptp(box, axis=0).max(), 30 * whole / np.sqrt(len(points)))
    if side >= whole / 3:
        return None
    return np.asarray(box.mean(axis=0) + np.array([[-0.6], [0.6]]) * side)


def draw_curves(axes: Axes, traces: Sequence[Trace], colours: Sequence[str]) -> None:
    lowest = 0.0
    for trace, colour in zip(traces, colours, strict=False):
        (name, values), rounds = trace.score(), trace.curve.rounds
        axes.plot(rounds, values, color=colour, linewidth=2)
        if len(traces) == 1:
            axes.fill_between(rounds, values, color=colour, alpha=0.08, linewidth=0)
        lowest = values.min(initial=lowest)
    axes.set_title(f"{name.capitalize()} so far", loc="left", size=11, weight="bold")
    axes.set_xlabel("round")
    axes.set_xlim(0, max(1, *(trace.run.totals.rounds for trace in traces)))
    if lowest >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.grid(axis="y", color=ROAD, alpha=0.4)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
