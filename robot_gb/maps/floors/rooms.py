"""Which spaces between drawn walls are indoors. The masks are of square blocks of pixels.

A room is a space that a disc fits in but cannot roll into from beyond the image, and whose outline
is mostly wall. Discs of growing size are tried, so cracks and doors of any usual width are shut.
"""

import math

import numpy as np
from scipy import ndimage

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.maps.floors.regions import (
    ALL_ROUND,
    Parts,
    box_round,
    counts_in,
    extents,
    holding,
    joined_to_corner,
    widened,
)

# In metres. Only a bay has a wider opening than the widest door.
NARROWEST_ROOM, THICKEST_WALL, WIDEST_CORRIDOR = 2.5, 0.5, 3.0
_WIDEST_DOOR = 6.0
_MOST_OPEN = 1 / 4  # of the way round a room
_WIDER = 1.25  # each disc than the last, and a room than its door


def find_rooms(walls: Mask, block: float) -> Mask:
    """`block` is in metres. The smallest disc that a room keeps out shuts it nearest its door."""
    largest = min(_WIDEST_DOOR / 2 / block, min(walls.shape) / 2)
    if not _keeps_a_disc_out(walls[box_round(walls)], largest):
        return np.zeros_like(walls)
    margin = math.ceil(largest) + 2
    walls = np.pad(walls, margin)
    clearance = _distances_to(walls)
    rooms, radius = ~walls & ~joined_to_corner(~walls), 1.0
    while radius <= largest:
        # A corridor may be no wider than its front door. It is known by the rooms that open on it.
        corridors = radius * block <= _WIDER * WIDEST_CORRIDOR / 2
        fits = (clearance > radius) & ~rooms
        rolled = joined_to_corner(fits)
        inner = fits & ~rolled & (clearance > _WIDER * radius)
        if corridors:
            inner |= ndimage.binary_dilation(rooms) & ~rooms & ~walls
        if inner.any():
            spaces, openings = _unswept(walls, rooms, rolled, radius)
            shut = openings <= _MOST_OPEN * 2 * extents(spaces).sum(axis=1)
            rooms |= (shut & holding(spaces, inner))[spaces]
        radius *= _WIDER
    return rooms[margin:-margin, margin:-margin]


def with_bays(walls: Mask, rooms: Mask, block: float) -> Mask:
    """Add the halls and garages whose opening is too wide for a room's.

    A recess in a building has their shape too, but rooms lie behind all its walls. A bay has a
    wall that joins the building and would otherwise stand outdoors on both sides.
    """
    pieces, _ = ndimage.label(walls, ALL_ROUND)
    near = widened(rooms, math.ceil(THICKEST_WALL / block) + 1)
    # The hollow of a letter is closed too, but is no part of a building.
    closed, _ = ndimage.label(rooms)
    large = (extents(closed).min(axis=1) * block >= NARROWEST_ROOM / 2)[closed]
    wings = holding(pieces, widened(large, 1))[pieces] & ~near
    if np.count_nonzero(wings) * block < NARROWEST_ROOM:
        return rooms
    # Behind the face of a solid block there is no outdoors.
    thick = math.ceil(THICKEST_WALL / block / 2) + 1
    wings &= ~widened(~widened(~walls, thick), thick)
    largest = min(3 * _distances_to(walls)[box_round(walls)].max(), min(walls.shape))
    margin = math.ceil(largest) + 2
    walls, rooms, wings = (np.pad(mask, margin) for mask in (walls, rooms, wings))
    clearance, radius = _distances_to(walls), _WIDER * NARROWEST_ROOM / 2 / block
    roomy, faces = clearance * block >= NARROWEST_ROOM / 2, ndimage.binary_dilation(wings)
    while radius <= largest:
        rolled = joined_to_corner((clearance > radius) & ~rooms)
        spaces, openings = _unswept(walls, rooms, rolled, radius)
        walled = counts_in(spaces, ndimage.binary_dilation(walls | rooms)) >= 2 * openings
        bays = walled & (2 * counts_in(spaces, faces) > openings) & holding(spaces, roomy)
        rooms |= bays[spaces]
        radius *= _WIDER**2
    return rooms[margin:-margin, margin:-margin]


def with_doorways(walls: Mask, rooms: Mask) -> Mask:
    """A disc bulges in through a door. Give back the floor up to the line between its posts."""
    import shapely

    outside, doorways = ~walls & ~rooms, np.zeros_like(rooms)
    arcs, _ = ndimage.label(outside & ndimage.binary_dilation(rooms), ALL_ROUND)
    for number, box in enumerate(ndimage.find_objects(arcs), 1):
        hull = shapely.MultiPoint(np.argwhere(arcs[box] == number)).convex_hull
        doorways[box] |= shapely.intersects_xy(hull, *np.indices(arcs[box].shape))
    # The line itself stays outdoors.
    return rooms | (doorways & outside & ~ndimage.binary_dilation(outside & ~doorways))


def _keeps_a_disc_out(walls: Mask, largest: float) -> bool:
    """Whether there may be any room. Open ground with pillars or shelves has none."""
    open_ground = np.pad(~walls, 1, constant_values=True)
    if (joined_to_corner(open_ground) != open_ground).any():
        return True
    clearance, radius = _distances_to(walls), 1.0
    roomiest, clearance = clearance.max(), np.pad(clearance, 1, constant_values=np.inf)
    while radius <= largest and _WIDER * radius < roomiest:
        # If the next disc rolls to every place that fits it, neither of the two finds a room.
        fits = clearance > _WIDER * radius
        if (joined_to_corner(fits) == fits).all():
            radius *= _WIDER
        elif (fits & ~joined_to_corner(clearance > radius)).any():
            return True
        radius *= _WIDER
    return False


def _distances_to(mask: Mask) -> Floats:
    return np.asarray(ndimage.distance_transform_edt(~mask))


def _unswept(walls: Mask, rooms: Mask, rolled: Mask, radius: float) -> tuple[Parts, Ints]:
    """The spaces that a disc whose centre `rolled` there did not touch, and how open each is."""
    swept = (_distances_to(rolled) <= radius + 0.5) & ~walls
    spaces, _ = ndimage.label(~walls & ~rooms & ~swept)
    return spaces, counts_in(spaces, ndimage.binary_dilation(swept))
