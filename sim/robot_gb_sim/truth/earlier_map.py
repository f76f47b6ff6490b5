"""`rewards.drawn_on`: keeps a made-up field where it lay before the map was edited.

A field's draws depend on the number and order of the nodes, so any edit would move all of it.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError
from robot_gb.graph.geography import crs_of, is_on_earth, reprojected, to_points
from robot_gb.graph.world import World
from robot_gb.runs.reader import Run


class EarlierMap(NamedTuple):
    world: World
    """Where the field is drawn."""
    sources: Ints | slice
    """For each node of the run's own map, the one there whose mean it takes."""


def earlier_map(folder: str | None, world: World) -> EarlierMap:
    """The map of the run in `folder`, or the one that its field was drawn on; else `world`."""
    if folder is None:
        return EarlierMap(world, slice(None))
    seen: set[Path] = set()
    try:
        run = Run(folder)
        while before := run.summary["settings"].get("rewards", {}).get("drawn_on"):
            seen.add(run.folder.resolve())
            if (path := (run.folder / before).resolve()) in seen:
                break
            run = Run(path)
    except InputError as error:
        raise InputError(f"rewards.drawn_on: {error}") from None
    sources, alike = _counterparts(run.world, world)
    if 2 * alike <= min(world.size, run.world.size):
        raise InputError(f"rewards.drawn_on: {folder} ran on another map; give a run on this one")
    return EarlierMap(run.world, sources)


def _counterparts(old: World, new: World) -> tuple[Ints, int]:
    """The nearest old node to each new one, and how many are much the same place."""
    from scipy.sparse.csgraph import dijkstra
    from scipy.spatial import KDTree

    if old.xy is None or new.points is None:
        sources = np.array([old.index.get(name, -1) for name in new.ids])
        if not len(known := np.flatnonzero(sources >= 0)):
            return sources, 0
        nearest = dijkstra(new.moves, False, known, True, min_only=True)[2]
        return sources[nearest], len(known)
    if is_on_earth(crs_of(old)) != is_on_earth(crs_of(new)):
        return np.zeros(0, np.int64), 0
    points = to_points(new, reprojected(old.xy, crs_of(old), crs_of(new)))
    distances, sources = map(
        np.asarray, KDTree(np.nan_to_num(points, posinf=1e18)).query(new.points)
    )
    return sources, int(
        (distances <= new.lengths.mean() if len(new.lengths) else distances == 0).sum()
    )
