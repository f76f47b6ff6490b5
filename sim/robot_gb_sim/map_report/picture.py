"""The picture of `robot-gb map --picture`: G_c, G_r and the rewards over the original."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Indices, Sparse, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.files.output import new_file
from robot_gb.graph.courses import Courses
from robot_gb.graph.world import World
from robot_gb.layout import drawing_points
from robot_gb.pictures.ground import draw_moves, draw_world, write_names
from robot_gb.pictures.style import BEST, FAINT, INK, ROAD, ROUTE, STYLE, any_script, shown

_ENDINGS = (".png", ".svg", ".pdf")
# Written into the file, so that drawing again replaces this picture but never a user's own.
_TITLE = "robot-gb map picture"
_ALL_VIEWS = 30  # up to this many nodes, all of G_r is drawn
_WHOLE_MAP, _CLOSE_UP = 1200, 400  # nodes: the most shown whole, and those of a close-up
_MOST_MARKS = 4000
_MOST_DOTS = 60_000

# The mean of each node, and where those come from.
Rewards = tuple[Floats, str]


def draw_map(
    world: World, detection: Sparse, start: int, path: Path, rewards: Rewards | None = None
) -> None:
    """PNG, SVG or PDF, by the path's ending."""
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(f"{path}: a picture's name should end in {', '.join(_ENDINGS)}")
    if path.is_file() and (old := path.read_bytes()) and _TITLE.encode() not in old:
        raise InputError(f"{path} holds something else and is never replaced; give another name")
    with new_file(path, force=True) as draft, any_script(STYLE):
        figure = map_figure(world, detection, start, rewards)
        figure.savefig(draft, dpi=130, bbox_inches="tight", metadata={"Title": _TITLE})


def map_figure(
    world: World, detection: Sparse, start: int, rewards: Rewards | None = None
) -> Figure:
    given, schematic = world, world.points is None
    points = drawing_points(world)
    world = replace(world, points=points)
    width, height = np.ptp(points, axis=0) + (np.ptp(points, axis=0).max() / 20 or 1)
    wide = width > 2.2 * height
    count = 2 if rewards is None else 3
    size = (
        (11, count * (1.3 + 10 * max(height / width, 0.25)))
        if wide
        else (count * 7, 1.6 + 6 * min(height / width, 1.2))
    )
    figure = Figure(size, layout="compressed")
    panels = figure.subplots(*((count, 1) if wide else (1, count)))
    moves_axes, views_axes = panels[:2]
    _draw_moves(moves_axes, world)
    write_names(moves_axes, given, points)
    _draw_views(views_axes, moves_axes, world, detection, start)
    if rewards is not None:
        _draw_rewards(panels[2], world, *rewards)
    for axes in panels:
        label = "start" if axes is moves_axes else None
        axes.plot(*points[start], "s", ms=7, mfc="white", mec=INK, zorder=6, label=label)
        if schematic:
            axes.set_axis_off()
    note = "Schematic layout: this map has no coordinates" if schematic else None
    figure.legend(loc="outside lower center", ncols=6, frameon=False, title=note)
    return figure


def _draw_moves(axes: Axes, world: World) -> None:
    points = drawing_points(world)
    draw_world(axes, world)
    axes.set_title(f"Moves (G_c): {world.size:,} nodes", loc="left", weight="bold")
    if world.left_out_points is not None and len(left_out := _some(world.left_out_points)):
        label = f"left out: {len(world.left_out):,}"
        axes.plot(*left_out.T, "x", ms=3, mew=0.6, color=FAINT, zorder=2, label=label)
    axes.set_autoscale_on(False)
    width = float(np.clip(30 / np.sqrt(world.size), 0.25, 1.2))
    _draw_lines(axes, world, width, ROUTE)
    if world.size <= _MOST_MARKS:
        axes.plot(*points.T, "o", ms=3 * width, mew=0, color=ROUTE, zorder=3)
    tails, heads = (world.moves > world.moves.T).nonzero()
    if 0 < len(tails) <= _MOST_MARKS:
        # Each arrow lies on the middle piece of its edge.
        corners, _, starts, ends, moves = Courses(world, points).pieces(tails, heads)
        middle = np.searchsorted(moves, np.arange(len(tails))) + np.bincount(moves) // 2
        along = corners[ends[middle]] - corners[starts[middle]]
        middles = corners[starts[middle]] + along / 2
        arrow = {"pivot": "mid", "units": "inches", "width": 0.012, "scale": 12, "headwidth": 6}
        along /= np.hypot(*along.T)[:, None] + 1e-12
        axes.quiver(*middles.T, *along.T, color=BEST, zorder=4, **arrow)  # type: ignore[arg-type]
        axes.plot([], [], ">", color=BEST, label="one-way")


def _draw_views(axes: Axes, overview: Axes, world: World, detection: Sparse, start: int) -> None:
    points = drawing_points(world)
    title = f"Views (G_r): {detection.nnz / world.size:,.1f} nodes in view on average"
    nodes = np.arange(world.size, dtype=np.int32)
    view = None
    if world.size > _WHOLE_MAP:
        away = np.abs(points - points[start]).max(axis=1)
        reach = max(np.partition(away, _CLOSE_UP)[_CLOSE_UP], 1e-6)
        nodes = nodes[away <= reach]
        low, high = points[nodes].min(axis=0), points[nodes].max(axis=0)
        view = np.array([low, high])
        world = world.part(nodes)
        frame = Rectangle(tuple(low), *(high - low), fill=False, ec=BEST, lw=1.5, zorder=5)
        overview.add_patch(frame).set_label("close-up")
    draw_world(axes, world, view)
    axes.set_autoscale_on(False)
    if world.floor is not None:
        _draw_lines(axes, world, 0.4, ROAD)
    few = len(points) > _ALL_VIEWS
    watchers = _watchers(points, detection, nodes, start) if few else nodes
    views = detection[watchers]
    sources, targets = watchers[row_of_entries(views)], views.indices
    others = _some(np.flatnonzero(sources != targets))
    tails, heads = points[sources[others]], points[targets[others]]
    # Bowed, so that the edges of nodes in a row do not hide each other.
    share = np.linspace(0, 1, 2 if few else 12)[:, None, None]
    bow = (heads - tails)[:, ::-1] * (0.4, -0.4) * share * (1 - share)
    curves = (tails + share * (heads - tails) + bow).transpose(1, 0, 2)
    colours = {"cmap": "plasma_r", "norm": Normalize(-0.15, 1), "array": views.data[others]}
    lines = LineCollection(list(curves), linewidths=0.8, zorder=3, **colours)
    axes.add_collection(lines, autolim=False)
    if few:
        axes.scatter(heads[:, 0], heads[:, 1], s=12, c=lines.to_rgba(views.data[others]), zorder=4)
    axes.plot(*points[watchers].T, "o", ms=5, color=INK, zorder=5, label="seen from here")
    axes.set_title(title, loc="left", weight="bold")
    key = axes.figure.colorbar(lines, ax=axes, label="chance of a detection", aspect=30, pad=0.02)
    key.ax.set_ylim(0, 1)


def _draw_rewards(axes: Axes, world: World, means: Floats, source: str) -> None:
    points = drawing_points(world)
    draw_world(axes, world)
    axes.set_autoscale_on(False)
    axes.set_title(f"Rewards: {shown(source)}", loc="left", weight="bold")
    # A fair sample of a large map, with the high means on top.
    nodes = np.random.default_rng(0).permutation(world.size)[:_MOST_DOTS]
    nodes = nodes[np.argsort(means[nodes], kind="stable")]
    dots = axes.scatter(
        points[nodes, 0],
        points[nodes, 1],
        s=float(np.clip(50_000 / len(nodes), 1.5, 70)),
        c=means[nodes],
        norm=Normalize(means.min(), means.max()),
        linewidths=0,
        zorder=3,
        rasterized=len(nodes) > _MOST_MARKS,
    )
    axes.plot(*points[means.argmax()], "*", ms=13, mfc=BEST, mec="white", zorder=7, label="highest")
    axes.figure.colorbar(dots, ax=axes, label="mean reward", aspect=30, pad=0.02)


def _watchers(points: Floats, detection: Sparse, nodes: Indices, start: int) -> Indices:
    """The start and a few nodes spread among `nodes`, whose views do not overlap."""
    chosen: list[int] = []
    seen = np.zeros(len(points), np.bool_)
    spread = np.ptp(points[nodes], axis=0).max() / 4.5
    for node in start, *np.random.default_rng(0).permutation(nodes)[:300]:
        view = detection.indices[detection.indptr[node] : detection.indptr[node + 1]]
        if not seen[view].any() and (np.hypot(*(points[chosen] - points[node]).T) > spread).all():
            chosen.append(node)
            seen[view] = True
    return np.array(chosen, np.int32)


def _draw_lines(axes: Axes, world: World, width: float, colour: str) -> None:
    tails, heads = row_of_entries(world.moves), world.moves.indices
    widths = np.full(len(tails), width)
    draw_moves(axes, Courses(world, drawing_points(world)), tails, heads, widths, colour, zorder=2)


def _some(items: NDArray[Any]) -> NDArray[Any]:
    return items[:: len(items) // _MOST_MARKS + 1]
