"""Finds the buildings drawn on open ground, and so what is outdoors.

A room is a space that a disc fits in but cannot roll into from beyond the image, and whose outline
is mostly wall. Discs of growing size are tried, so cracks and doors of any usual width are shut.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from robot_gb.base.arrays import Floats, Mask

# In metres. Two walls that are further apart than the widest door enclose nothing.
_WIDEST_DOOR, _NARROWEST_ROOM, _THICKEST_WALL = 6.0, 2.5, 0.5
_WIDEST_CORRIDOR = 3.0
_MOST_OPEN = 1 / 4  # of the way round a room
_WIDER = 1.25  # each disc than the last, and a room than its door
# The search runs on about this many blocks of pixels, unless they would be over this many metres.
_BLOCKS, _LARGEST_BLOCK = 40_000, 0.4
_ALL_ROUND = np.ones((3, 3), bool)

_Numbers = NDArray[np.integer]


def outdoor_pixels(free: Mask, resolution: float, *, surely: bool = False) -> Mask | None:
    """The free pixels outside the buildings, or None where the image shows no whole building.

    If there `surely` is one, whatever walls enclose is taken for it.
    """
    step = math.ceil(math.sqrt(free.size / _BLOCKS))
    step = max(1, min(step, int(_LARGEST_BLOCK / resolution + 1e-9)))
    block = step * resolution
    pieces, _ = ndimage.label(_blocks_with_any(~free, step), _ALL_ROUND)
    walls = (_extents(pieces).max(axis=1) > 1)[pieces]  # without stray pixels
    largest = min(_WIDEST_DOOR / 2 / block, min(walls.shape) / 2)
    margin = math.ceil(largest) + 2
    inner = (slice(margin, -margin),) * 2
    padded = np.pad(walls, margin)
    clearance = np.asarray(ndimage.distance_transform_edt(~padded))
    rooms = _rooms(padded, clearance, largest, block) if walls.any() else padded
    if not rooms.any():
        return None
    outside = _joined_to_corner(~padded & ~rooms)[inner]
    rooms, roomy = rooms[inner], clearance[inner] * block >= _NARROWEST_ROOM / 2
    if not surely and (
        not _is_mostly_building(outside, rooms, roomy) or _is_cropped(pieces, outside, rooms, block)
    ):
        return None

    def pixels(blocks: Mask) -> Mask:
        return blocks.repeat(step, axis=0).repeat(step, axis=1)[: len(free), : free.shape[1]]

    # The blocks that a wall runs through are shared out pixel by pixel.
    undecided = free & ~pixels(rooms)
    outdoors: Mask = ndimage.binary_dilation(pixels(outside), iterations=2 * step, mask=undecided)
    return outdoors & free


def _blocks_with_any(mask: Mask, step: int) -> Mask:
    for _ in range(2):
        blocks = mask[::step].copy()
        for row in range(1, step):
            blocks[: len(mask[row::step])] |= mask[row::step]
        mask = blocks.T
    return mask


def _rooms(walls: Mask, clearance: Floats, largest: float, block: float) -> Mask:
    """The smallest disc that a room keeps out shuts it closest to its door."""
    outside = _joined_to_corner(~walls)
    rooms, radius = ~walls & ~outside, 1.0
    while radius <= largest:
        fits = (clearance > radius) & ~rooms
        rolled = _joined_to_corner(fits)
        inner = fits & ~rolled & (clearance > _WIDER * radius)
        # A corridor may be no wider than its front door. It is known by the rooms that open on it.
        if radius * block <= _WIDER * _WIDEST_CORRIDOR / 2 and rooms.any():
            inner |= ndimage.binary_dilation(rooms) & ~rooms & ~walls
        if inner.any():
            swept = (ndimage.distance_transform_edt(~rolled) <= radius + 0.5) & ~walls
            spaces, count = ndimage.label(~walls & ~rooms & ~swept)
            openings = np.bincount(spaces[ndimage.binary_dilation(swept)], minlength=count + 1)
            sides = _extents(spaces)
            shut = (openings <= _MOST_OPEN * 2 * sides.sum(axis=1)) & _holding(spaces, inner)
            rooms |= shut[spaces]
        radius *= _WIDER
    return rooms


def _is_mostly_building(outside: Mask, rooms: Mask, roomy: Mask) -> bool:
    """Hollow shelves and pillars are no buildings, and a shed does not make its yard outdoors."""
    things, _ = ndimage.label(~outside, _ALL_ROUND)
    areas = np.bincount(things.ravel())
    areas[0] = 0
    buildings = _holding(things, rooms & roomy)
    # A model maze has no space as wide as a room, but it is nearly all that its picture shows.
    main = areas.argmax()
    inside, box = np.count_nonzero(rooms & (things == main)), _extents(things)[main].prod()
    buildings[main] |= 4 * inside > box and 30 * inside > rooms.size
    return bool(2 * areas[buildings].sum() > areas.sum())


def _is_cropped(pieces: _Numbers, outside: Mask, rooms: Mask, block: float) -> bool:
    """Whether a wall that bounds no room runs off the image: then the floor goes on beyond it."""
    thick = math.ceil(_THICKEST_WALL / block)
    # Stairs and porches belong to the building, though their lines leave no room between them.
    bulks, _ = ndimage.label(ndimage.binary_opening(~outside, _ALL_ROUND, thick))
    near = ndimage.maximum_filter(rooms | _holding(bulks, rooms)[bulks], 2 * thick + 1)
    # A label may touch the edge too, but it is short and stands apart.
    counts = _holding(pieces, near)[:, None] | (2 * _extents(pieces) > pieces.shape)
    counts[0] = False
    loose = pieces * ~near
    for axis in 0, 1:
        # A scanner's shadow along one edge ends in the corners of the next.
        ends = loose.take([0, -1], axis).swapaxes(0, axis)[:, 2 * thick : -2 * thick]
        if counts[ends, axis].any():
            return True
    return False


def _joined_to_corner(mask: Mask) -> Mask:
    parts, _ = ndimage.label(mask)
    return np.asarray(parts == parts[0, 0])


def _holding(parts: _Numbers, mask: Mask) -> Mask:
    """Which of the numbered parts the mask reaches into. Part 0 is the background."""
    holding = np.bincount(parts[mask], minlength=parts.max() + 1) > 0
    holding[0] = False
    return holding


def _extents(parts: _Numbers) -> _Numbers:
    """The height and width of each numbered part."""
    boxes = ndimage.find_objects(parts)
    return np.array([(0, 0), *([side.stop - side.start for side in box] for box in boxes)])
