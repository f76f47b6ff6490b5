"""`route.png`: a run over its map."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator

from robot_gb.files.output import new_file
from robot_gb.graph.courses import Courses
from robot_gb.layout import drawing_points
from robot_gb.pictures.ground import draw_world
from robot_gb.pictures.style import BEST, FAINT, ROUTE, STYLE, any_script, save
from robot_gb.pictures.trace import Trace, close_up, controllers_of, draw_curves, headed_figure
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import totals_in_words

_TIME_COLOURS = LinearSegmentedColormap.from_list(
    "time", ["#fee8a8", "#f59b3c", "#b5222b", "#450a38"]
)


def draw_route(run: Run, path: str | Path) -> None:
    """The route over the map and the regret curve, as PNG, SVG or PDF by the path's ending."""
    with new_file(path, force=True) as draft:
        write_picture(run, draft)


def write_picture(run: Run, path: Path) -> None:
    save(route_figure(run), path)


@any_script(STYLE)
def route_figure(run: Run) -> Figure:
    """The picture of `draw_route`, to show or change."""
    points = drawing_points(run.world)
    trace = Trace(run, Courses(run.world, points))
    figure = headed_figure(run, controllers_of(run), totals_in_words(run))
    axes = figure.add_axes((0.06, 0.08, 0.56, 0.79))
    view = close_up(points, trace.passed())
    draw_world(axes, run.world, view, points)
    if view is not None:
        axes.set_title("The part of the map that the route is in", size=9, color=FAINT, loc="left")
    axes.set_autoscale_on(False)
    trace.draw_moves(axes, ROUTE)
    axes.add_line(Line2D([], [], color=ROUTE, alpha=0.6, label="route, wider where driven more"))
    _draw_stays(axes, figure.add_axes((0.70, 0.12, 0.26, 0.022)), trace)
    trace.draw_marks(axes)
    draw_curves(figure.add_axes((0.70, 0.47, 0.26, 0.36)), [trace], [BEST])
    figure.legend(loc="upper left", bbox_to_anchor=(0.69, 0.37), frameon=False, labelspacing=0.9)
    return figure


def _draw_stays(axes: Axes, key: Axes, trace: Trace) -> None:
    dots = trace.draw_stays(axes, cmap=_TIME_COLOURS, norm=LogNorm(1, max(10, trace.rounds.max())))
    key.figure.colorbar(dots, key, orientation="horizontal", format=EngFormatter(sep=""))
    key.xaxis.set_minor_locator(NullLocator())
    key.spines[:].set_visible(False)
    key.set_title("rounds spent at a place", size=9, loc="left")
