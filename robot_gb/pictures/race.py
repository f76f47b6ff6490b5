"""A race in one picture: each controller's route, and all their scores in one chart."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from robot_gb.base.errors import InputError
from robot_gb.files.output import new_file
from robot_gb.graph.courses import Courses
from robot_gb.layout import drawing_points
from robot_gb.pictures.curves import draw_curves
from robot_gb.pictures.ground import close_up, draw_world
from robot_gb.pictures.style import FAINT, INK, ROBOTS, STYLE, any_script, save
from robot_gb.pictures.titles import controllers_of, headed_figure
from robot_gb.pictures.trace import Trace
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import totals_in_words

_COLOURS = ROBOTS[:4]


def draw_race(runs: Sequence[Run], path: str | Path) -> None:
    """Two to four runs on one map, as PNG, SVG or PDF by the path's ending."""
    with new_file(path, force=True) as draft:
        save(race_figure(runs), draft)


@any_script(STYLE)
def race_figure(runs: Sequence[Run]) -> Figure:
    """The picture of `draw_race`, to show or change."""
    if not 2 <= len(runs) <= len(_COLOURS) or any(r.world.ids != runs[0].world.ids for r in runs):
        raise InputError("a race's picture needs two to four runs on one map")
    world = runs[0].world
    courses = Courses(world, drawing_points(world))
    traces = [Trace(run, courses) for run in runs]
    view = close_up(courses.points, np.concatenate([trace.passed() for trace in traces]))
    remark = [] if view is None else ["the part of the map that the routes are in"]
    figure = headed_figure(runs[0], "A race", remark)
    grid = figure.add_gridspec(
        (len(runs) + 1) // 2, 2, left=0.06, right=0.62, bottom=0.08, top=0.85, hspace=0.35
    )
    keys = []
    for lane, (trace, colour) in enumerate(zip(traces, _COLOURS, strict=False)):
        axes, name = figure.add_subplot(grid[divmod(lane, 2)]), controllers_of(trace.run)
        draw_world(axes, world, view, courses.points)
        axes.set_autoscale_on(False)
        axes.set_title(name, loc="left", size=11, weight="bold", color=colour)
        trace.draw_moves(axes, colour)
        trace.draw_stays(axes, 0.5, color=colour if len(trace.starts) == 1 else FAINT)
        trace.draw_marks(axes, colour)
        label = f"{name}\n{', '.join(totals_in_words(trace.run)[:2])}"
        keys.append(Line2D([], [], color=colour, lw=2, label=label))
    fleet = runs[0].mission.fleet
    marks = [("p", 11, "dock")] if fleet.docks else []
    marks += [("s", 7, "start")] if {*traces[0].starts} - {*fleet.docks} else []
    for mark, size, label in *marks, ("o", 6, "end"), ("*", 13, runs[0].mission.model.words.best):
        fill = FAINT if label == "end" else "white"
        keys.append(Line2D([], [], marker=mark, ms=size, ls="", mfc=fill, mec=INK, label=label))
    draw_curves(figure.add_axes((0.70, 0.49, 0.26, 0.36)), traces, _COLOURS)
    figure.legend(handles=keys, loc="upper left", bbox_to_anchor=(0.69, 0.40), frameon=False)
    return figure
