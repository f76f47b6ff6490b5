"""Pictures of a map, and of a run over it."""

import math
import warnings
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import Affine2D

from robot_gb.arrays import Floats, Indices, Mask, row_of_entries
from robot_gb.floor import FREE, KEEP_OUT, UNKNOWN, WALL, Floor
from robot_gb.layout import drawing_points
from robot_gb.runs.reader import Run
from robot_gb.runs.tally import Curve
from robot_gb.world import World

INK, FAINT, ROAD, ROUTE, BEST = "#26303b", "#6b7683", "#c3cad2", "#2a7ab9", "#d55e00"
# In rising order of what must show when several pixels shrink into one.
_FLOOR_COLOURS = {FREE: "#fbfaf7", UNKNOWN: "#e3e6ea", KEEP_OUT: "#f0d9d5", WALL: "#3a4450"}
_TIME_COLOURS = LinearSegmentedColormap.from_list(
    "time", ["#fee8a8", "#f59b3c", "#b5222b", "#450a38"]
)
_STYLE = {
    "text.parse_math": False,  # names are users' text
    "text.usetex": False,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": FAINT,
    "axes.edgecolor": ROAD,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "svg.hashsalt": "robot-gb",
}
_PIXELS = 1000  # about the width of the map in a picture; finer detail is merged
_MOST_SHAPES = 40_000  # more lines or dots than this are painted, not drawn one by one


def draw_world(axes: Axes, world: World) -> None:
    """The floor, or else the edges, in the coordinates of `drawing_points`. Sets the view."""
    points = drawing_points(world)
    if world.floor is not None:
        corners = _draw_floor(axes, world.floor)
        low, high = corners.min(axis=0), corners.max(axis=0)
    else:
        low, high = points.min(axis=0), points.max(axis=0)
        tails, heads = row_of_entries(world.moves), world.moves.indices
        width = 1.2 if world.size < 2000 else 0.5
        _draw_edges(axes, points, tails, heads, np.full(len(tails), width), ROAD, zorder=1)
    side = float((high - low).max()) or 1.0
    margin = np.maximum(0.03 * side, (0.25 * side - (high - low)) / 2)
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


def draw_route(run: Run, path: str | Path) -> None:
    """The route over the map and the regret curve, as PNG, SVG or PDF by the path's ending."""
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        route_figure(run).savefig(path, dpi=130, facecolor="white")


def route_figure(run: Run) -> Figure:
    trace = _Trace(run)
    figure = Figure((12, 7))
    figure.text(0.05, 0.945, _title(run), size=15, weight="bold")
    figure.text(0.05, 0.91, _figures(run), size=10, color=FAINT)
    axes = figure.add_axes((0.06, 0.08, 0.56, 0.79))
    draw_world(axes, run.world)
    axes.set_autoscale_on(False)
    _draw_trace(axes, figure.add_axes((0.70, 0.12, 0.26, 0.022)), run, trace)
    _draw_curve(figure.add_axes((0.70, 0.47, 0.26, 0.36)), run, trace.curve)
    figure.legend(loc="upper left", bbox_to_anchor=(0.69, 0.37), frameon=False, labelspacing=0.9)
    return figure


class _Trace:
    """What a picture needs of the legs, in memory that does not grow with them."""

    def __init__(self, run: Run) -> None:
        size, totals = run.world.size, run.totals
        self.rounds = np.zeros(size, np.int64)
        self.curve = Curve(np.unique(np.linspace(0, totals.rounds, 600).astype(np.int64)))
        moves, times = np.empty(0, np.int64), np.empty(0)
        waiting, here = [], run.start
        for legs, regrets in run.route():
            self.curve.add(legs, legs["reward"] if math.isnan(totals.regret) else regrets)
            nodes = np.r_[here, legs["node"]]
            np.add.at(self.rounds, nodes[1:], legs["rounds"])
            tails, heads, here = nodes[:-1], nodes[1:], nodes[-1]
            keys = np.minimum(tails, heads) * size + np.maximum(tails, heads)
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
        """How often each move was driven, either way."""


def _draw_trace(axes: Axes, key: Axes, run: Run, trace: _Trace) -> None:
    world, points = run.world, drawing_points(run.world)
    thinnest = 0.7 if len(trace.times) < 3000 else 0.35
    widths = thinnest + 2 * np.log(trace.times) / np.log(max(20, trace.times.max(initial=1)))
    _draw_edges(axes, points, trace.tails, trace.heads, widths, ROUTE, zorder=2, alpha=0.6)
    axes.add_line(Line2D([], [], color=ROUTE, alpha=0.6, label="route, wider where driven more"))

    visited = np.flatnonzero(trace.rounds)
    visited = visited[np.argsort(trace.rounds[visited], kind="stable")][-_MOST_SHAPES // 10 :]
    rounds = trace.rounds[visited]
    top = max(10, int(trace.rounds.max()))
    smallest = np.clip(4000 / world.size, 1, 14)
    dots = axes.scatter(
        *points[visited].T,
        s=smallest + 40 * (np.log(rounds) / np.log(top)) ** 2 + 110 * np.sqrt(rounds / top),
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

    axes.plot(*points[run.start], "s", ms=7, mfc="white", mec=INK, zorder=4, label="start")
    if (best := run.belief().best_place()) is not None:
        room = f"{_shown(world.rooms[best])}, " if world.rooms and world.rooms[best] else ""
        place = "dirtiest place" if run.mission.dynamics == "regrow" else "best place"
        label = f"{place}: {room}node {_shown(world.ids[best])}"
        axes.plot(*points[best], "*", ms=13, mfc="white", mec=INK, zorder=5, label=label)


def _draw_curve(axes: Axes, run: Run, curve: Curve) -> None:
    rounds, values, name = curve.rounds, curve.values, "Regret"
    if math.isnan(run.totals.regret):
        name = "Reward"
    elif run.mission.dynamics == "regrow":
        rounds, values, name = rounds[1:], values[1:] / rounds[1:], "Mean dirt"
    axes.plot(rounds, values, color=BEST, linewidth=2)
    axes.fill_between(rounds, values, color=BEST, alpha=0.08, linewidth=0)
    axes.set_title(f"{name} so far", loc="left", size=11, weight="bold")
    axes.set_xlabel("round")
    axes.set_xlim(0, max(1, run.totals.rounds))
    if values.min(initial=0) >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}"))
    axes.grid(axis="y", color=ROAD, alpha=0.4)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _title(run: Run) -> str:
    settings = run.summary["settings"]
    choices = [settings.get("controller", {})]
    swaps = sorted(settings.get("swaps", []), key=lambda swap: swap["round"])
    choices += [swap["controller"] for swap in swaps if swap["round"] <= run.totals.rounds]
    names = [_shown(str(choice.get("name") or "controller").split(":")[-1]) for choice in choices]
    names = names if len(names) <= 3 else [names[0], "…", names[-1]]
    place = Path(settings.get("map", {}).get("file") or "a graph").name
    return f"{' → '.join(names)} on {_shown(place)}"


def _figures(run: Run) -> str:
    totals = run.totals
    figures = [f"{totals.rounds:,} rounds" + ("" if run.finished else " (not finished)")]
    figures.append(f"reward {_number(totals.reward)}")
    if not math.isnan(totals.regret):
        dirt = f"mean dirt {_number(totals.regret / max(1, totals.rounds))}"
        regrows = run.mission.dynamics == "regrow"
        figures.append(dirt if regrows else f"regret {_number(totals.regret)}")
    figures.append(f"{totals.switches:,} moves")
    if run.world.points is not None:
        figures.append(_metres(totals.distance))
    return "   ·   ".join(figures)


def _draw_floor(axes: Axes, floor: Floor) -> Floats:
    """Returns the corners of the part that is known."""
    step = -(-max(floor.pixels.shape) // (2 * _PIXELS))
    known = _shrunk(floor.pixels != UNKNOWN, step)
    rows, columns = (np.flatnonzero(known.any(axis=axis)) * step for axis in (1, 0))
    bottom, left = (int(rows[0]), int(columns[0])) if len(rows) else (0, 0)
    pixels = floor.pixels
    if len(rows):
        pixels = pixels[bottom : rows[-1] + step, left : columns[-1] + step]
    step = -(-max(pixels.shape) // _PIXELS)
    colours = np.zeros((*pixels[::step, ::step].shape, 4), np.uint8)
    for kind, colour in _FLOOR_COLOURS.items():
        colours[_shrunk(pixels == kind, step)] = np.multiply(to_rgba(colour), 255).round()
    right, top = left + colours.shape[1] * step, bottom + colours.shape[0] * step
    x, y, yaw = floor.origin
    placed = Affine2D().scale(floor.resolution).rotate(yaw).translate(x, y)
    axes.imshow(
        colours,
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


def _draw_edges(
    axes: Axes,
    points: Floats,
    tails: Indices,
    heads: Indices,
    widths: Floats,
    colour: str,
    *,
    zorder: int,
    alpha: float = 1.0,
) -> None:
    if len(tails) > 2 * _MOST_SHAPES:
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
    tails: Indices,
    heads: Indices,
    colour: tuple[float, ...],
    zorder: int,
) -> None:
    low = points.min(axis=0)
    size = float(np.ptp(points, axis=0).max()) / _PIXELS or 1.0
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


def _caption(axes: Axes, world: World, side: float) -> None:
    """A scale bar, or the reason why there is none."""
    text = "Schematic layout: this map has no coordinates"
    left = axes.get_xlim()[0]
    if world.points is not None:
        power = 10 ** math.floor(math.log10(side / 4))
        length = max(digit * power for digit in (1, 2, 5) if digit * power <= side / 4)
        place = axes.get_xaxis_transform()
        axes.plot([left, left + length], [0, 0], color=INK, lw=2, transform=place, clip_on=False)
        text = _metres(length)
    axes.annotate(text, (0, 0), (0, -12), "axes fraction", "offset points", color=FAINT)


def _metres(length: float) -> str:
    return f"{_number(length / 1000)} km" if length >= 1000 else f"{_number(length)} m"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _shown(text: str) -> str:
    """A user's text on one short line, without the characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in text[:100])
    return text if len(text) <= 24 else text[:23] + "…"
