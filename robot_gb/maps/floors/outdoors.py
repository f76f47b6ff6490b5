"""Which free ground of a picture or ROS map is no floor: the paper or grey round the building."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Mask
from robot_gb.base.errors import InputError
from robot_gb.graph.floor import FREE, UNKNOWN, WALL, Floor
from robot_gb.maps.floors.page_frame import Framed, framed_building
from robot_gb.maps.settings import MapSettings

WHITE = 250  # and lighter
GRAIN = 4  # the grey levels by which a flat area strays in a JPEG
_LEAST_TINTED = 0.05  # of the picture
_NARROWEST_MARGIN = 0.3  # metres; in a narrower one a robot has no room


def without_outdoors(
    floor: Floor,
    settings: MapSettings,
    start: str | Sequence[float] | None,
    source: object,
    greys: NDArray[np.uint8] | None = None,
) -> Floor:
    """The ground round the building becomes unknown, unless `map.outdoors` or `start` want it.

    `greys` are the image's own, with row 0 at the top, where lighter means freer.
    """
    if settings.outdoors:
        return floor
    place = settings.around if start is None else start
    indoors, what = floor, "the ground round the building is taken to be outdoors"
    if greys is not None and (backdrop := _backdrop(floor, greys[::-1])) is not None:
        indoors, what = _as_unknown(floor, backdrop), "the grey round the floor is taken as unknown"
    elif (framed := _framed(floor)) is not None:
        if not framed.sure and settings.outdoors is None and not _is_free(floor, place):
            raise InputError(
                f"{source}: the line round the building may be the page's frame or a wall; set "
                "map.outdoors to false to leave out the ground between them, or to true to keep it"
            )
        indoors = _as_unknown(floor, framed.outdoors)
    elif _has_margin(floor) or settings.outdoors is False:
        from robot_gb.maps.floors.building import outdoor_pixels

        free, surely = floor.pixels == FREE, settings.outdoors is False
        if (outdoors := outdoor_pixels(free, floor.resolution, surely=surely)) is not None:
            indoors = _as_unknown(floor, outdoors)
        elif surely and _has_margin(floor):
            cure = "draw its outer walls, or remove the setting"
            raise InputError(f"{source}: map.outdoors is false, but no building is closed; {cure}")
    wanted = _is_free(floor, place) and not _is_free(indoors, place)
    if indoors is floor or (wanted and settings.outdoors is None):
        return floor
    if settings.outdoors is None:
        logging.getLogger("robot_gb").info(f"{source}: {what}; map.outdoors:=true keeps it.")
    return indoors


def with_tinted_rooms(
    floor: Floor, settings: MapSettings, start: str | Sequence[float] | None, source: object
) -> Floor:
    """Of a picture: a building that is filled with a middling colour may be floor or a block."""
    tinted, place = floor.pixels == UNKNOWN, settings.around if start is None else start
    wanted = settings.outdoors or (settings.outdoors is None and _is_free(floor, place))
    if wanted or np.count_nonzero(tinted) < _LEAST_TINTED * tinted.size or not _has_margin(floor):
        return floor
    from robot_gb.maps.floors.building import outdoor_pixels

    outdoors = outdoor_pixels(floor.pixels != WALL, floor.resolution)
    if outdoors is None or tinted[~outdoors].mean() < 0.5:
        return floor
    if settings.outdoors is None:
        raise InputError(
            f"{source}: the building is filled with a colour darker than grey 205; set "
            "map.outdoors to false if that is floor, or to true if the robot drives round it"
        )
    return replace(floor, pixels=np.where(tinted & ~outdoors, np.uint8(FREE), floor.pixels))


def _framed(floor: Floor) -> Framed | None:
    # A map that a robot made ends in unknown ground, and has no frame.
    if np.mean(_edge(floor.pixels) == UNKNOWN) > 0.5:
        return None
    return framed_building(floor.pixels == FREE, floor.resolution)


def _has_margin(floor: Floor) -> bool:
    """A map that a robot made ends in unknown ground, and its free ground has all been seen."""
    edge = _edge(floor.pixels)
    if np.count_nonzero(edge == UNKNOWN) >= np.count_nonzero(edge == FREE):
        return False
    deep = int(np.ceil(_NARROWEST_MARGIN / floor.resolution))
    sides = floor.pixels, floor.pixels[::-1], floor.pixels.T, floor.pixels.T[::-1]
    return any((side[:deep] == FREE).all(axis=0).any() for side in sides)


def _backdrop(floor: Floor, greys: NDArray[np.uint8]) -> Mask | None:
    """A flat light grey that lies along the image's edge, round walls that face a white floor."""
    edge = _edge(greys)
    counts = np.bincount(edge[_edge(floor.pixels) == FREE], minlength=256)
    grey = int(counts.argmax())
    along = counts[max(grey - GRAIN, 0) : grey + GRAIN + 1].sum()
    if grey + GRAIN >= WHITE or 4 * along < len(edge):
        return None
    backdrop = (floor.pixels == FREE) & (greys >= grey - GRAIN) & (greys <= grey + GRAIN)
    # The rulings of squared paper are no flat area.
    if 2 * np.count_nonzero(backdrop[3:, 3:] & backdrop[:-3, :-3]) < np.count_nonzero(backdrop):
        return None
    white = greys >= WHITE
    # Tinted paper with a white label is no backdrop. Walls are blurred, so look a little way off.
    walls, faced = floor.pixels == WALL, np.zeros(greys.shape, bool)
    for near, wall in (faced, walls), (faced.T, walls.T):
        near[3:] |= wall[:-3]
        near[:-3] |= wall[3:]
    faces_white = 3 * np.count_nonzero(faced & white) >= np.count_nonzero(faced & backdrop)
    return backdrop if faces_white and white.any() else None


def _edge(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.concatenate((pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))


def _as_unknown(floor: Floor, mask: Mask) -> Floor:
    return replace(floor, pixels=np.where(mask, np.uint8(UNKNOWN), floor.pixels))


def _is_free(floor: Floor, place: str | Sequence[float] | None) -> bool:
    if place is None or isinstance(place, str):
        return False
    column, row = floor.to_pixels(np.asarray(place, np.float64))
    height, width = floor.pixels.shape
    inside = 0 <= column < width and 0 <= row < height
    return bool(inside and floor.pixels[int(row), int(column)] == FREE)
