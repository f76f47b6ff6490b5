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
        self._nodes, self._which, self._order = named, which, order
        self._scale = 0.0
        self._offsets: dict[int, list[tuple[int, int]]] = {}

    def arrange(self, canvas: Canvas, view: GroundView) -> list[tuple[str, Rect]]:
        """As many as fit the view without crowding it."""
        places, unit = view.camera.to_screen(self._points), canvas.unit
        if self._scale != view.camera.scale:  # or else the map was only panned
            self._scale, self._offsets = view.camera.scale, {}
        tried, tiled = np.flatnonzero(view.camera.sees(places, places)), view.ground.tiled
        written: list[tuple[str, Rect]] = []
        clearings: list[Rect] = []
        for index in tried[:_MOST_TRIED].tolist():
            name, (x, y) = self._names[index][:40], places[index].tolist()
            rect = Rect(0, 0, canvas.width_of(name, SIZE), round(SIZE * unit))
            rect.center = round(x), round(y)
            for offset in [(0, 0)] if tiled else self._free_offsets(index, rect, view):
                if (spot := rect.move(offset)).collidelist(clearings) < 0:
                    written.append((name, spot))
                    clearings.append(spot.inflate(14 * unit, (40 if tiled else 16) * unit))
                    break
            if len(written) == _MOST_WRITTEN:
                break
        return written

    def _free_offsets(self, index: int, rect: Rect, view: GroundView) -> list[tuple[int, int]]:
        """Where a name could go from its middle: beside that, or else by its outermost nodes."""
        if index in self._offsets:
            return self._offsets[index]
        radius, anchors = round(view.radius * view.unit), [rect.center]
        if index < _MOST_WRITTEN and len(own := self._nodes[self._which == self._order[index]]) > 1:
            places = view.places[own]
            anchors += places[[*places.argmin(axis=0), *places.argmax(axis=0)]].round().tolist()
        offsets = [
            (spot.x - rect.x, spot.y - rect.y)
            for x, y in anchors
            for spot in _beside(rect.move(x - rect.centerx, y - rect.centery), radius, view.inked)
        ]
        if offsets or Rect((0, 0), view.camera.size).contains(rect.inflate(2 * rect.w, 6 * rect.h)):
            self._offsets[index] = offsets
        return offsets


def _beside(rect: Rect, radius: int, inked: Mask) -> Iterator[Rect]:
    """The spots round a node's disc in which a name would cover no road and no other disc."""
    pane = Rect(0, 0, *inked.shape[::-1])
    for across, down in _SIDES:
        gap = (radius + 3) * (0.8 if across and down else 1)
        spot = rect.move(across * (rect.w / 2 + gap), down * (rect.h / 2 + gap))
        wide = spot.inflate(radius, radius)
        if pane.contains(wide) and not inked[wide.top : wide.bottom, wide.left : wide.right].any():
            yield spot
