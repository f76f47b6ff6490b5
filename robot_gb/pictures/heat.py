"""A value for each node, as colours on the map with their colour bar."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize
from matplotlib.ticker import FuncFormatter, MaxNLocator

from robot_gb.base.arrays import Floats
from robot_gb.graph.world import World
from robot_gb.pictures.ground import draw_world

_MOST_DOTS = 200_000  # more than a picture can tell apart


def draw_heat(
    axes: Axes, world: World, view: Floats | None, points: Floats, values: Floats, scale: Colormap
) -> ScalarMappable:
    """`draw_world`, in colour. NaN has the scale's `bad` colour. Returns the scale as used."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, 1.0)
    shades = ScalarMappable(Normalize(low, high if high > low else low + (abs(low) or 1)), scale)
    colours = shades.to_rgba(np.ma.masked_invalid(values), bytes=True)
    draw_world(axes, world, view, points, colours)
    axes.set_autoscale_on(False)
    if not (world.floor and world.cell):
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        shown = np.flatnonzero(((points >= (left, bottom)) & (points <= (right, top))).all(axis=1))
        shown = shown[np.argsort(np.nan_to_num(values[shown], nan=-np.inf))]  # the highest on top
        shown = shown[:: -1 - len(shown) // _MOST_DOTS][::-1]
        size = np.clip(18_000 / max(1, len(shown)), 1, 160)
        x, y = points[shown].T
        dots = axes.scatter(x, y, size, colours[shown] / 255, linewidths=0, zorder=1.5)
        dots.set_rasterized(len(shown) > 20_000)
    return shades


def draw_key(key: Axes, shades: ScalarMappable, axes: Axes, missing: str) -> None:
    """The colour bar, and in the legend of `axes` what the `bad` colour means, unless empty."""
    figures = FuncFormatter(lambda value, _: f"{value:,.6g}")
    key.figure.colorbar(shades, key, orientation="horizontal", ticks=MaxNLocator(4), format=figures)
    key.spines[:].set_visible(False)
    if missing:
        axes.plot([], [], "s", ms=9, color=shades.cmap.get_bad(), label=missing)
