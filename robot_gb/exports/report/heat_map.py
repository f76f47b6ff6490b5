"""The learned map as the ground of a page, with the frame that the page draws in."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from robot_gb.base.arrays import Floats
from robot_gb.exports.report.page import embedded
from robot_gb.graph.world import World
from robot_gb.pictures.heat import draw_heat
from robot_gb.pictures.style import STYLE, any_script

WIDTH = 10_000  # of the page's whole coordinates
_INCHES, _PIXELS = 8, 1400
_COLOURS = colormaps["YlOrRd"].with_extremes(bad="none")
_MOST_NAMES = 30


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
    figure = Figure((_INCHES, _INCHES))
    axes = figure.add_axes((0, 0, 1, 1))
    shades = draw_heat(axes, world, view, points, values, _COLOURS)
    axes.set_axis_off()
    for caption in [*axes.lines, *axes.texts]:  # the page writes its own
        caption.remove()
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    across, up = right - left, top - bottom
    inches = _INCHES / max(across, up)
    figure.set_size_inches(across * inches, up * inches)
    picture = embedded(figure, _PIXELS / _INCHES)
    height, ends = round(WIDTH * up / across), shades.get_clim()
    return HeatMap(picture, np.array([left, top]), WIDTH / across, height, *ends)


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
