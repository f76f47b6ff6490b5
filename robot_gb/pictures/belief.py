"""The learned map as a heat map, with values in the user's units."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from robot_gb.base.arrays import Floats
from robot_gb.base.wording import counted, figure
from robot_gb.layout import drawing_points
from robot_gb.pictures.ground import close_up
from robot_gb.pictures.heat import draw_heat, draw_key
from robot_gb.pictures.spacing import map_side, spaced
from robot_gb.pictures.style import FAINT, INK, STYLE, any_script, save
from robot_gb.pictures.titles import headed_figure, place_label
from robot_gb.runs.rate_unit import per_unit
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import evidence_in_words

_SCALE = ListedColormap(colormaps["YlOrRd"](np.linspace(0.1, 1, 256))).with_extremes(bad="#c9ced6")
_LISTED, _WRITTEN = 8, 24
_LABELS_ACROSS = 13


def write_belief_picture(run: Run, path: Path) -> None:
    """As PNG, SVG or PDF, by the path's ending."""
    save(belief_figure(run), path)


@any_script(STYLE)
def belief_figure(run: Run) -> Figure:
    world, mission, belief = run.world, run.mission, run.belief()
    points, values = drawing_points(world), belief.estimates() * mission.per
    seen, words = np.flatnonzero(np.isfinite(values)), mission.model.words
    facts = f"{len(seen):,} of {counted(world.size, 'place')} seen"
    picture = headed_figure(run, "What was learned", [facts])
    axes, key = (
        picture.add_axes((0.06, 0.08, 0.6, 0.79)),
        picture.add_axes((0.72, 0.8, 0.24, 0.022)),
    )
    view = close_up(points, points[seen]) if len(seen) else None
    shades = draw_heat(axes, world, view, points, values, _SCALE)
    draw_key(key, shades, axes, "not seen" * (len(seen) < world.size))
    if view is not None:
        axes.set_title("The part of the map that was seen", size=9, color=FAINT, loc="left")
    title = f"Estimated {words.quantity} {per_unit(mission)}"
    key.set_title(title.strip(), size=11, weight="bold", loc="left")
    if (best := belief.best_place()) is not None:
        # The surest first, since the highest estimate may be one lucky sample.
        order = np.r_[best, seen[np.argsort(-values[seen], kind="stable")]]
        labelled = order[spaced(points[order], map_side(axes) / _LABELS_ACROSS)[:_WRITTEN]]
        _write_values(axes, points[labelled], values[labelled])
        axes.plot(*points[best], "*", ms=13, mfc="white", mec=INK, zorder=5, label=words.best)
        picture.text(0.72, 0.6, "The highest places, well apart", size=11, weight="bold")
        for row, node in enumerate(labelled[:_LISTED]):
            y = 0.555 - 0.055 * row
            picture.text(0.72, y, place_label(world, node, 18))
            picture.text(0.96, y, figure(values[node]), ha="right", weight="bold")
            evidence = evidence_in_words(run, belief.count[node])
            picture.text(0.72, y - 0.022, f"over {evidence}", size=8, color=FAINT)
    picture.legend(loc="upper left", bbox_to_anchor=(0.71, 0.76), frameon=False)
    return picture


def _write_values(axes: Axes, points: Floats, values: Floats) -> None:
    axes.plot(*points.T, "o", ms=2.5, mfc=INK, mec="white", mew=0.5, zorder=4)
    halo = [withStroke(linewidth=2.2, foreground="white")]
    for index, ((x, y), value) in enumerate(zip(points, values, strict=True)):
        above = 0, 7 if index else 10  # the first has the star
        label = axes.annotate(figure(value), (x, y), above, textcoords="offset points", size=8)
        label.set(ha="center", path_effects=halo, zorder=6)
