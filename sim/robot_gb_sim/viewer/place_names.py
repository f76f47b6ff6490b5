"""The names of rooms and towns: in words, and written on the map."""

from collections.abc import Iterator

import numpy as np
from pygame import Rect

from robot_gb.base.arrays import Floats, Mask
from robot_gb.graph.world import World
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.ground import Ground, GroundView

SIZE = 11
_SIDES = ((0, -1), (1, 0), (-1, 0), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1))
_MOST_TRIED, _MOST_WRITTEN, _MOST_IDS = 150, 28, 40


def place_name(world: World, node: int) -> str:
    name, room = world.ids[node], world.rooms[node] if world.rooms else ""
    if room and room.casefold() == name.casefold().replace("-", " ").replace("_", " "):
        return room
    return f"node {name} ({room})" if room else f"node {name}"


class PlaceNames:
    """Each name once, amid its floor, or beside its nodes and off the roads.

    A small map without names has its ids.
    """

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
        places, unit = view.camera.to_screen(self._points), canvas.unit
        tried = np.flatnonzero(view.camera.sees(places, places))[:_MOST_TRIED]
        inked = None if view.ground.tiled or not len(tried) else view.inked()
        written: list[tuple[str, Rect]] = []
        clearings: list[Rect] = []
        for index in tried:
            name = self._names[index][:40]
            rect = Rect(0, 0, canvas.width_of(name, SIZE), round(SIZE * unit))
            rect.center = round(places[index, 0]), round(places[index, 1])
            spots = [rect] if inked is None else _beside(rect, round(view.radius * unit), inked)
            if spot := next((spot for spot in spots if spot.collidelist(clearings) < 0), None):
                written.append((name, spot))
                clearings.append(spot.inflate(14 * unit, (40 if inked is None else 16) * unit))
            if len(written) == _MOST_WRITTEN:
                break
        return written


def _beside(rect: Rect, radius: int, inked: Mask) -> Iterator[Rect]:
    """The spots round a node's disc in which a name would cover no road and no other disc."""
    pane = Rect(0, 0, *inked.shape[::-1])
    for across, down in _SIDES:
        gap = (radius + 3) * (0.8 if across and down else 1)
        spot = rect.move(across * (rect.w / 2 + gap), down * (rect.h / 2 + gap))
        wide = spot.inflate(radius, radius)
        if pane.contains(wide) and not inked[wide.top : wide.bottom, wide.left : wide.right].any():
            yield spot
