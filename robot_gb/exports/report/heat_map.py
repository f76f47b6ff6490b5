"""The learned map as the ground of a page, with the frame that the page draws in."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from robot_gb.base.arrays import Floats
from robot_gb.exports.report.page import embedded
from robot_gb.graph.world import World
from robot_gb.pictures.ground import draw_world
from robot_gb.pictures.style import STYLE, any_script

WIDTH = 10_000  # of the page's whole coordinates
_INCHES, _PIXELS = 8, 1400
_COLOURS = colormaps["YlOrRd"]
_MOST_DOTS, _MOST_NAMES = 100_000, 30


class HeatMap(NamedTuple):
    picture: str
    corner: Floats
    """The top left, in the frame of `drawing_points`."""
    scale: float
    height: int
    lowest: float
    highest: float

    def on_page(self, points: Floats) -> Floats:
        return np.asarray((points - self.corner) * (self.scale, -self.scale))

    @staticmethod
    def colours() -> list[str]:
        return [to_hex(_COLOURS(share)) for share in np.linspace(0, 1, 9)]


@any_script(STYLE)
def heat_map(world: World, points: Floats, values: Floats, view: Floats | None) -> HeatMap:
    """`values` are NaN where unknown. `view` is a close-up, as for `draw_world`."""
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    draw_world(axes, world, view, points)
    axes.set_axis_off()
    for caption in [*axes.lines, *axes.texts]:  # it lies in the margin, which a page has not
        caption.remove()
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    across, up = right - left, top - bottom
    inches = _INCHES / max(across, up)
    figure.set_size_inches(across * inches, up * inches)
    inside = ((points >= (left, bottom)) & (points <= (right, top))).all(axis=1)
    known = np.flatnonzero(inside & np.isfinite(values))
    known = known[:: 1 + len(known) // _MOST_DOTS]
    known = known[np.argsort(values[known])]  # the highest lie on top
    lowest, highest = (values[known[0]], values[known[-1]]) if len(known) else (0.0, 1.0)
    side = 72 * inches * world.cell if world.cell else np.clip(220 / np.sqrt(inside.sum()), 1.5, 14)
    axes.set_autoscale_on(False)
    x, y = points[known].T
    marker = "s" if world.cell else "o"
    # On a floor the walls stay in sight between the cells.
    size = (0.92 * side) ** 2
    axes.scatter(x, y, size, values[known], marker=marker, cmap=_COLOURS, linewidths=0, zorder=2)
    picture = embedded(figure, _PIXELS / _INCHES)
    height = round(WIDTH * up / across)
    return HeatMap(picture, np.array([left, top]), WIDTH / across, height, lowest, highest)


def names_on(world: World, points: Floats, ground: HeatMap) -> list[tuple[str, float, float]]:
    """The largest rooms or streets whose names do not crowd, and their places in percent."""
    if not world.rooms:
        return []
    shares = 100 * ground.on_page(points) / (WIDTH, ground.height)
    rooms = np.array(world.rooms, object)
    shown = np.flatnonzero((rooms != "") & (np.abs(shares - 50) < 48).all(axis=1))
    names, which, sizes = np.unique(rooms[shown], return_inverse=True, return_counts=True)
    placed: list[tuple[str, float, float]] = []
    for name in np.argsort(-sizes, kind="stable")[: 10 * _MOST_NAMES].tolist():
        own = shares[shown[which == name]]
        left, top = own[np.hypot(*(own - own.mean(axis=0)).T).argmin()].round(1).tolist()
        text = names[name] if len(names[name]) <= 24 else f"{names[name][:23]}…"
        # Sized for a phone, where a letter takes about 1.6% of the width.
        left = min(max(left, 0.8 * len(text)), 100 - 0.8 * len(text))
        crowded = (
            abs(left - x) < 0.8 * (len(text) + len(other)) + 2
            and abs(top - y) * ground.height < 5 * WIDTH
            for other, x, y in placed
        )
        if len(placed) < _MOST_NAMES and not any(crowded):
            placed.append((text, left, top))
    return placed
