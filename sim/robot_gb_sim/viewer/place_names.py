"""The names of rooms and towns: in words, and written on the map."""

import numpy as np
from pygame import Rect

from robot_gb.base.arrays import Floats
from robot_gb.graph.world import World
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.ground import Ground, GroundView

SIZE = 11
_MOST_TRIED, _MOST_WRITTEN, _MOST_IDS = 150, 28, 40


def place_name(world: World, node: int) -> str:
    name, room = world.ids[node], world.rooms[node] if world.rooms else ""
    if room and room.casefold() == name.casefold().replace("-", " ").replace("_", " "):
        return room
    return f"node {name} ({room})" if room else f"node {name}"


class PlaceNames:
    """Each name once, amid its nodes. On a small map without any, the ids."""

    def __init__(self, ground: Ground) -> None:
        world = ground.world
        given = world.rooms or (world.ids if world.size <= _MOST_IDS and not ground.tiled else ())
        named = np.flatnonzero([bool(name) for name in given])
        names, which = np.unique(np.array(given, object)[named], return_inverse=True)
        sizes = np.bincount(which)
        middles = [np.bincount(which, axis) / sizes for axis in ground.points[named].T]
        # Large rooms and busy junctions are named first.
        order = np.argsort(-np.bincount(which, np.diff(world.moves.indptr)[named]), kind="stable")
        self._names: list[str] = names[order].tolist()
        self._points: Floats = np.column_stack(middles)[order]

    def arrange(self, canvas: Canvas, view: GroundView) -> list[tuple[str, Rect]]:
        """As many as fit the view without crowding it."""
        places = view.camera.to_screen(self._points)
        lift = 0 if view.ground.tiled else (view.radius + 9) * canvas.unit
        written: list[tuple[str, Rect]] = []
        for index in np.flatnonzero(view.camera.sees(places, places))[:_MOST_TRIED]:
            name = self._names[index][:40]
            rect = Rect(0, 0, canvas.width_of(name, SIZE), round(SIZE * canvas.unit))
            rect.center = round(places[index, 0]), round(places[index, 1] - lift)
            clearing = rect.inflate(14 * canvas.unit, 40 * canvas.unit)
            if len(written) < _MOST_WRITTEN and clearing.collidelist([r for _, r in written]) < 0:
                written.append((name, rect))
        return written
