"""A map as the ground of a picture."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Mask, row_of_entries
from robot_gb.base.wording import metres
from robot_gb.graph.courses import Courses, Nodes
from robot_gb.graph.floor import FREE, KEEP_OUT, UNKNOWN, WALL, Floor
from robot_gb.graph.floor_shares import FIRST_NODE, share_floor
from robot_gb.graph.geography import to_points
from robot_gb.graph.world import World
from robot_gb.layout import drawing_points
from robot_gb.pictures.style import FAINT, INK, ROAD, shown

# In rising order of what must show when several pixels shrink into one.
_FLOOR_COLOURS = {FREE: "#fbfaf7", UNKNOWN: "#e3e6ea", KEEP_OUT: "#f0d9d5", WALL: "#3a4450"}
_KEEP_OUT_EDGE = "#c4776b"
_PIXELS = 1000  # about the width of the map in a picture; finer detail is merged
_MOST_NAMED = 40
_MOST_LINES = 80_000  # more than this are painted, not drawn one by one


class _Cells(NamedTuple):
    points: Floats
    side: float
    colours: NDArray[np.uint8]


def draw_world(
    axes: Axes,
    world: World,
    view: Floats | None = None,
    points: Floats | None = None,
    colours: NDArray[np.uint8] | None = None,
) -> None:
    """The floor, or else the edges, in the coordinates of `drawing_points`. Sets the axes' limits.

    `view` is the lowest and the highest corner of a close-up. `points` saves a second layout.
    `colours` has each node's RGBA, in which a floor that is cut into cells is painted.
    """
    points = drawing_points(world) if points is None else points
    if world.floor is not None:
        cells = None if colours is None or not world.cell else _Cells(points, world.cell, colours)
        extent = _draw_floor(axes, world.floor, view, cells)
    else:
        extent, _, tails, heads, _ = Courses(world, points).pieces(
            row_of_entries(world.moves), world.moves.indices
        )
        if view is not None:
            inside = (np.abs(extent - view.mean(axis=0)) <= 0.55 * (view[1] - view[0])).all(axis=1)
            wanted = inside[tails] | inside[heads]
            tails, heads = tails[wanted], heads[wanted]
        widths = np.broadcast_to(1.2 if len(tails) < 6000 else 0.5, len(tails))
        _draw_edges(axes, extent, tails, heads, widths, ROAD, zorder=1)
        write_names(axes, world, points)
    if world.cell is None:  # on a grid they are in the floor's pixels
        _draw_keepouts(axes, world)
    low, high = corners(extent) if view is None else view
    side = float((high - low).max()) or 1.0
    margin = np.maximum((0.08 if axes.texts else 0.03) * side, (0.25 * side - (high - low)) / 2)
    axes.set_xlim(low[0] - margin[0], high[0] + margin[0])
    axes.set_ylim(low[1] - margin[1], high[1] + margin[1])
    axes.set_aspect("equal")
    if world.points is None or world.projection:
        axes.set_axis_off()
        _caption(axes, world, side)
    else:
        axes.set_xlabel("x (m)")
        axes.set_ylabel("y (m)")
        axes.ticklabel_format(style="plain", useOffset=False)
        axes.locator_params(nbins=6)
        axes.spines[:].set_visible(False)


def corners(points: Floats) -> Floats:
    """The lowest and the highest corner of the box round them."""
    return np.array([[axis.min(), axis.max()] for axis in points.T]).T


def close_up(points: Floats, route: Floats) -> Floats | None:
    """A square round a route that would be lost on the whole of a large map."""
    box, whole = corners(route), np.ptp(corners(points), axis=0).max()
    side = max(np.ptp(box, axis=0).max(), 30 * whole / np.sqrt(len(points)))
    if side >= whole / 3:
        return None
    return np.asarray(box.mean(axis=0) + np.array([[-0.6], [0.6]]) * side)


def draw_moves(
    axes: Axes,
    courses: Courses,
    tails: Nodes,
    heads: Nodes,
    widths: Floats,
    colour: str,
    *,
    zorder: int,
    alpha: float = 1.0,
) -> None:
    """Each along its edge's own line."""
    points, _, starts, ends, moves = courses.pieces(tails, heads)
    _draw_edges(axes, points, starts, ends, widths[moves], colour, zorder=zorder, alpha=alpha)


def _draw_edges(
    axes: Axes,
    points: Floats,
    tails: Nodes,
    heads: Nodes,
    widths: Floats,
    colour: str,
    *,
    zorder: int,
    alpha: float = 1.0,
) -> None:
    if len(tails) > _MOST_LINES:
        _paint_edges(axes, points, tails, heads, to_rgba(colour, alpha), zorder)
        return
    # One broken line for each width is far quicker than a line for each edge.
    classes, which = np.unique(np.round(widths * 4) / 4, return_inverse=True)
    ends = np.stack([points[tails], points[heads], np.full((len(tails), 2), np.nan)], axis=1)
    lines = [ends[which == index].reshape(-1, 2) for index in range(len(classes))]
    style = {"colors": colour, "alpha": alpha, "zorder": zorder, "capstyle": "round"}
    axes.add_collection(LineCollection(lines, linewidths=classes, **style), autolim=False)  # type: ignore[arg-type]


def _paint_edges(
    axes: Axes,
    points: Floats,
    tails: Nodes,
    heads: Nodes,
    colour: tuple[float, ...],
    zorder: int,
) -> None:
    used = np.zeros(len(points), bool)
    used[tails] = used[heads] = True
    low, high = corners(points[used])
    points = points.clip(low, high)
    size = float((high - low).max()) / _PIXELS or 1.0
    x, y = ((points - low) / size).T.astype(np.float32)
    painted = np.zeros((int(y.max()) + 2, int(x.max()) + 2), bool)
    painted[y.astype(int)[tails], x.astype(int)[tails]] = True
    across, up = x[heads] - x[tails], y[heads] - y[tails]
    steps = np.maximum(np.abs(across), np.abs(up)).astype(np.int32)
    long = np.flatnonzero(steps > 1)
    long = long[:: int(steps[long].sum()) // (4 * _PIXELS**2) + 1]  # a tangle is full by then
    edge = np.repeat(long, steps[long])
    share = np.arange(len(edge)) + 1 - np.repeat(steps[long].cumsum() - steps[long], steps[long])
    share = share / steps[edge]
    rows, columns = y[tails[edge]] + share * up[edge], x[tails[edge]] + share * across[edge]
    painted[rows.astype(int), columns.astype(int)] = True
    image = np.empty((*painted.shape, 4), np.uint8)
    image[:] = np.multiply(colour, 255)
    image[..., 3] *= painted
    right, top = low + np.array(painted.shape[::-1]) * size
    axes.imshow(image, origin="lower", extent=(low[0], right, low[1], top), zorder=zorder)


def write_names(axes: Axes, world: World, points: Floats) -> None:
    """Without coordinates, nothing else tells one node from another."""
    if world.points is not None or world.size > _MOST_NAMED:
        return
    halo = [withStroke(linewidth=2.2, foreground="white")]
    for name, point in zip(world.ids, points.tolist(), strict=True):
        label = axes.annotate(shown(name, 16), point, (0, -11), textcoords="offset points", size=8)
        label.set(ha="center", va="top", path_effects=halo, zorder=7)


def _draw_keepouts(axes: Axes, world: World) -> None:
    outlines = []
    for polygon in world.keepouts:
        for index, ring in enumerate(to_points(world, ring) for ring in polygon):
            # Matplotlib leaves a hole where a ring turns against the outline.
            (x, y), hole = (ring - ring[0]).T, index > 0
            clockwise = x[:-1] @ y[1:] < x[1:] @ y[:-1]
            outlines.append(Path(ring if clockwise == hole else ring[::-1], closed=True))
    if outlines:
        style = {"fc": _FLOOR_COLOURS[KEEP_OUT], "ec": _KEEP_OUT_EDGE, "lw": 0.8, "zorder": 0.5}
        label = "keep-out" if axes is axes.figure.axes[0] else None  # once in a figure's legend
        axes.add_artist(PathPatch(Path.make_compound_path(*outlines), label=label, **style))


def _draw_floor(axes: Axes, floor: Floor, view: Floats | None, cells: _Cells | None) -> Floats:
    """Draws the part that is in view, or else known, and returns that part's corners."""
    if view is None:
        step = -(-max(floor.pixels.shape) // (2 * _PIXELS))
        known = _shrunk(floor.pixels != UNKNOWN, step)
        ends = [np.flatnonzero(known.any(axis=axis) | ~known.any())[[0, -1]] for axis in (0, 1)]
        window = np.transpose(ends) * step + [[0], [step]]
    else:
        window = corners(floor.to_pixels(np.array(list(product(*view.T)))))
        window += np.outer([-0.05, 0.05], window[1] - window[0]) + np.c_[[-1, 2]]
    (left, bottom), (right, top) = window.clip(0).astype(int).tolist()
    pixels = floor.pixels[bottom:top, left:right]
    step = -(-max(pixels.shape) // _PIXELS)
    kinds = np.zeros(pixels[::step, ::step].shape, np.uint8)
    palette = np.zeros((FIRST_NODE, 4), np.uint8)
    for kind, colour in _FLOOR_COLOURS.items():
        kinds[_shrunk(pixels == kind, step)] = kind
        palette[kind] = np.multiply(to_rgba(colour), 255).round()
    colours = palette[kinds]
    if cells:
        places = (floor.to_pixels(cells.points) - (left, bottom)) / step
        inside = ((places >= 0) & (places < kinds.shape[::-1])).all(axis=1)
        reach = math.ceil(1.5 * cells.side / floor.resolution / step)
        shares = share_floor(kinds, places[inside], reach)[1:-1, 1:-1]
        colours = np.r_[palette, cells.colours[inside]][np.where(kinds == FREE, shares, kinds)]
    if (kinds == KEEP_OUT).any() and axes is axes.figure.axes[0]:
        axes.plot([], [], "s", ms=9, color=_FLOOR_COLOURS[KEEP_OUT], label="keep-out")
    right, top = left + colours.shape[1] * step, bottom + colours.shape[0] * step
    x, y, yaw = floor.origin
    placed = Affine2D().scale(floor.resolution).rotate(yaw).translate(x, y)
    # Smoothing keeps thin walls in a floor that shrinks. One that is enlarged it only blurs.
    is_enlarged = (1.5 * np.array(kinds.shape[::-1]) <= axes.bbox.size).all()
    axes.imshow(
        colours,
        interpolation="nearest" if is_enlarged else None,
        origin="lower",
        extent=(left, right, bottom, top),
        transform=placed + axes.transData,
        zorder=0,
    )
    return floor.to_points(np.array([[left, bottom], [left, top], [right, bottom], [right, top]]))


def _shrunk(mask: Mask, step: int) -> Mask:
    """True for each block of `step` by `step` that has any, so that thin walls still show."""
    for _ in range(2):
        merged = mask[::step].copy()
        for offset in range(1, step):
            rows = mask[offset::step]
            merged[: len(rows)] |= rows
        mask = merged.T
    return mask


def _caption(axes: Axes, world: World, side: float) -> None:
    """A scale bar, or the reason why there is none."""
    text = "Schematic layout: this map has no coordinates"
    left = axes.get_xlim()[0]
    if world.points is not None:
        power = 10 ** math.floor(math.log10(side / 4))
        length = max(digit * power for digit in (1, 2, 5) if digit * power <= side / 4)
        place = axes.get_xaxis_transform()
        axes.plot([left, left + length], [0, 0], color=INK, lw=2, transform=place, clip_on=False)
        text = metres(length)
    axes.annotate(text, (0, 0), (0, -12), "axes fraction", "offset points", color=FAINT)
