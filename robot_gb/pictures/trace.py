"""What pictures show of a run: where the robots drove and stayed, and how the score grew."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats
from robot_gb.graph.courses import Courses, split_line
from robot_gb.pictures.ground import draw_moves
from robot_gb.pictures.spacing import map_side, spaced
from robot_gb.pictures.style import FAINT, INK, ROBOTS
from robot_gb.pictures.titles import place_label
from robot_gb.pictures.traffic import Moves, Traffic
from robot_gb.rewards.observation import DOCK
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import Curve

_MOST_DOTS = 4000
_ARROWS_ACROSS = 16
_ARROWHEAD = np.array([0.7, -0.7 + 0.55j, -0.35, -0.7 - 0.55j]) / 90  # of the map's side


class Trace:
    """A run's legs, summed up in memory that does not grow with them."""

    def __init__(
        self, run: Run, courses: Courses, robot: int | None = None, latest: int | None = None
    ) -> None:
        """The map can be limited to one `robot` of a team, and to the `latest` moves."""
        self.run, self.courses, self.robot, self.belief = run, courses, robot, run.belief()
        self.best = self.belief.best_place()
        size, totals, fleet = run.world.size, run.totals, run.mission.fleet
        self.starts = np.array(run.starts, np.int64)
        self.rounds = np.zeros(size, np.int64)
        """Spent at each node, other than docked."""
        self.charges, self.states = np.ones(fleet.count), np.zeros(fleet.count, np.int64)
        """Each robot's in the end."""
        self.curve = Curve(np.unique(np.linspace(0, totals.rounds, 600).astype(np.int64)))
        traffic = Traffic(size, self.starts, latest)
        for legs, regrets in run.route():
            self.curve.add(legs, legs["reward"] if math.isnan(totals.regret) else regrets)
            if robot is not None and not len(legs := legs[legs["robot"] == robot]):
                continue
            traffic.add(legs)
            np.add.at(self.rounds, legs["node"], legs["rounds"] * (legs["state"] < DOCK))
            robots, lasts = np.unique(legs["robot"][::-1], return_index=True)
            self.charges[robots], self.states[robots] = (
                legs[name][::-1][lasts] for name in ("charge", "state")
            )
        self.moves, self.all_moves, self.ends = traffic.moves(courses), traffic.count, traffic.nodes

    def passed(self) -> Floats:
        """The points that a picture of the route must hold."""
        moves, marked = self.moves, self.starts if self.best is None else [*self.starts, self.best]
        places = self.courses.points[np.r_[np.flatnonzero(self.rounds), moves.heads, marked]]
        return np.asarray(np.r_[places, self.courses.bends(moves.tails, moves.heads).xy])

    def draw_moves(self, axes: Axes, colour: str) -> None:
        """A lone robot's have this colour."""
        moves, colours = self.moves, self._colours(colour)
        thinnest = 0.7 if len(moves.times) < 3000 else 0.35
        widths = thinnest + 2 * np.log(moves.times) / np.log(max(20, moves.times.max(initial=1)))
        for each in dict.fromkeys(colours):
            own = (colours == each)[moves.robots]
            ends = moves.tails[own], moves.heads[own]
            draw_moves(axes, self.courses, *ends, widths[own], each, zorder=2, alpha=0.6)
        # Only where one way is the rule.
        self._draw_arrows(axes, moves.of(2 * moves.lead >= moves.times), colours)

    def _colours(self, lone: str) -> NDArray[np.str_]:
        return np.resize(ROBOTS if len(self.starts) > 1 else lone, len(self.starts))

    def _draw_arrows(self, axes: Axes, moves: Moves, colours: NDArray[np.str_]) -> None:
        points, side = self.courses.points, map_side(axes)
        middles = (points[moves.tails] + points[moves.heads]) / 2
        moves, heads = moves.of(spaced(middles, side / _ARROWS_ACROSS)), []
        for ends in np.c_[moves.tails, moves.heads]:
            behind, ahead = split_line(self.courses.path(ends)[0], 0.5)
            turn = np.exp(1j * np.angle(complex(*(ahead[:2][-1] - behind[-1]))))
            corners = complex(*ahead[0]) + side * turn * _ARROWHEAD
            heads.append(np.c_[corners.real, corners.imag])
        arrows = PolyCollection(heads, fc=colours[moves.robots], ec="white", lw=0.4, zorder=3.5)
        axes.add_collection(arrows, autolim=False)

    def draw_stays(self, axes: Axes, scale: float = 1, **style: Any) -> PathCollection:
        """A dot for each place, larger for more rounds. Without a `color`, they colour it too."""
        points, visited = self.courses.points, np.flatnonzero(self.rounds)
        visited = visited[np.argsort(self.rounds[visited], kind="stable")][-_MOST_DOTS:]
        rounds = self.rounds[visited]
        sizes = np.clip(3000 / len(points), 0.5, 14) + 220 * (rounds / max(1, rounds.sum())) ** 0.45
        style = style if "color" in style else style | {"c": rounds}
        x, y = points[visited].T
        return axes.scatter(x, y, s=scale * sizes, linewidths=0, zorder=1.8, **style)

    def draw_marks(self, axes: Axes, colour: str) -> None:
        run, best, points = self.run, self.best, self.courses.points
        own = slice(None) if self.robot is None else slice(self.robot, self.robot + 1)
        size = 1.0 if len(self.starts[own]) <= 12 else 0.6
        outline: dict[str, Any] = {"mfc": "white", "mec": INK}
        docks = np.unique(np.array(run.mission.fleet.docks[own], np.int64))
        if len(docks):
            axes.plot(*points[docks].T, "p", ms=14 * size, zorder=4, label="dock", **outline)
        if len(starts := np.setdiff1d(self.starts[own], docks)):
            axes.plot(*points[starts].T, "s", ms=8 * size, zorder=4, label="start", **outline)
        colours, x, y = self._colours(colour)[own], *points[self.ends[own]].T
        axes.scatter(x, y, 34 * size**2, colours, edgecolors=INK, linewidths=0.8, zorder=6)
        axes.plot([], [], "o", mfc=colours[0] if len(x) == 1 else FAINT, mec=INK, label="end")
        if best is not None:
            label = f"{run.mission.model.words.best}: {place_label(run.world, best)}"
            axes.plot(*points[best], "*", ms=17, zorder=5, label=label, **outline)

    def score(self) -> tuple[str, Floats]:
        """Its name, and its value at each of `curve.rounds`. A real robot has only its reward."""
        model = self.run.mission.model
        if math.isnan(self.run.totals.regret):
            return model.words.reward, self.curve.values
        return model.words.score, np.asarray(model.shown(self.curve.values, self.curve.rounds))
