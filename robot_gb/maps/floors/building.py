"""Finds the buildings drawn on open ground, and so what is outdoors."""

import math

import numpy as np
from scipy import ndimage

from robot_gb.base.arrays import Mask
from robot_gb.maps.floors.regions import (
    ALL_ROUND,
    Parts,
    extents,
    holding,
    joined_to_corner,
    widened,
)
from robot_gb.maps.floors.rooms import (
    NARROWEST_ROOM,
    THICKEST_WALL,
    WIDEST_CORRIDOR,
    find_rooms,
    with_bays,
    with_doorways,
)

# The search runs on about this many blocks of pixels, unless they would be over this many metres.
_BLOCKS, _LARGEST_BLOCK = 40_000, 0.4
_LARGEST_LETTER = 2.0  # metres


def outdoor_pixels(free: Mask, resolution: float, *, surely: bool = False) -> Mask | None:
    """The free pixels outside the buildings, or None where the image shows no whole building.

    If there `surely` is one, whatever walls enclose is taken for it.
    """
    step = math.ceil(math.sqrt(free.size / _BLOCKS))
    step = max(1, min(step, int(_LARGEST_BLOCK / resolution + 1e-9)))
    block = step * resolution
    pieces, walls = _drawn(~free, step)
    if not walls.any() or not (rooms := find_rooms(walls, block)).any():
        return None
    if not surely and _is_cropped(pieces, _outside(walls, rooms), rooms, block):
        return None
    rooms = with_bays(walls, rooms, block)
    if not surely and not _is_mostly_building(walls, rooms, block):
        return None

    # A label before an open door encloses a porch, which goes when the letters are rubbed out.
    if _has_loose_outer_wall(pieces, _outside(walls, rooms), rooms, block):
        _, bare = _drawn(~free & ~_letters(~free, resolution), step)
        if bare.any() and (bare != walls).any():
            kept = with_bays(bare, find_rooms(bare, block), block)
            by_letters = widened(walls & ~bare, math.ceil(WIDEST_CORRIDOR / block))
            if kept.any() and (kept | by_letters)[rooms].all():
                walls, rooms = bare, kept
    rooms = with_doorways(walls, rooms)

    def pixels(blocks: Mask) -> Mask:
        return blocks.repeat(step, axis=0).repeat(step, axis=1)[: len(free), : free.shape[1]]

    # The blocks that a wall runs through are shared out pixel by pixel.
    outside, undecided = pixels(_outside(walls, rooms)), free & ~pixels(rooms)
    outdoors: Mask = ndimage.binary_dilation(outside, iterations=2 * step, mask=undecided)
    return outdoors & free


def _drawn(ink: Mask, step: int) -> tuple[Parts, Mask]:
    """The connected pieces of the blocks that hold ink, and those that are no stray pixels."""
    for _ in range(2):
        blocks = ink[::step].copy()
        for row in range(1, step):
            blocks[: len(ink[row::step])] |= ink[row::step]
        ink = blocks.T
    pieces, _ = ndimage.label(ink, ALL_ROUND)
    return pieces, (extents(pieces).max(axis=1) > 1)[pieces]


def _outside(walls: Mask, rooms: Mask) -> Mask:
    return joined_to_corner(np.pad(~walls & ~rooms, 1, constant_values=True))[1:-1, 1:-1]


def _is_mostly_building(walls: Mask, rooms: Mask, block: float) -> bool:
    """Hollow shelves and pillars are no buildings, and a shed does not make its yard outdoors."""
    things, _ = ndimage.label(~_outside(walls, rooms), ALL_ROUND)
    areas = np.bincount(things.ravel())
    areas[0] = 0
    roomy = np.asarray(ndimage.distance_transform_edt(~walls)) * block >= NARROWEST_ROOM / 2
    buildings = holding(things, rooms & roomy)
    # A model maze has no space as wide as a room, but it is nearly all that its picture shows.
    main = areas.argmax()
    inside, box = np.count_nonzero(rooms & (things == main)), extents(things)[main].prod()
    buildings[main] |= 4 * inside > box and 30 * inside > rooms.size
    return bool(2 * areas[buildings].sum() > areas.sum())


def _is_cropped(pieces: Parts, outside: Mask, rooms: Mask, block: float) -> bool:
    """Whether the floor goes on beyond the image, as it does where a loose wall runs off it."""
    thick = math.ceil(THICKEST_WALL / block)
    # Stairs and porches belong to the building, though their lines leave no room between them.
    bulks, _ = ndimage.label(ndimage.binary_opening(~outside, ALL_ROUND, thick))
    near = widened(rooms | holding(bulks, rooms)[bulks], thick)
    # A label may touch the edge too, but it is short and stands apart.
    counts = holding(pieces, near)[:, None] | (2 * extents(pieces) > pieces.shape)
    counts[0] = False
    loose = pieces * ~near
    for axis in 0, 1:
        # A scanner's shadow along one edge ends in the corners of the next.
        ends = loose.take([0, -1], axis).swapaxes(0, axis)[:, 2 * thick : -2 * thick]
        if counts[ends, axis].any():
            return True
    # A building that is turned and just fits the image touches its edge at four corners at most.
    walls = holding(pieces, near)[pieces]
    edges = walls[0], walls[-1], walls[:, 0], walls[:, -1]
    bounds = np.concatenate([np.flatnonzero(np.diff(np.pad(edge, 1))) for edge in edges])
    return bool(np.count_nonzero(bounds[1::2] - bounds[::2] <= thick) > 4)


def _has_loose_outer_wall(pieces: Parts, outside: Mask, rooms: Mask, block: float) -> bool:
    """Whether a piece that could be a label parts a room from the outside."""
    between = holding(pieces, widened(rooms, 1)) & holding(pieces, widened(outside, 1))
    return bool((between & (extents(pieces).min(axis=1) * block <= _LARGEST_LETTER)).any())


def _letters(ink: Mask, resolution: float) -> Mask:
    """Letters and dots. Of the small marks, only a piece of wall is long and fills its box."""
    marks, _ = ndimage.label(ink, ALL_ROUND)
    sides, areas = extents(marks), np.bincount(marks[ink], minlength=1)
    lengths, hollow = sides.max(axis=1) * resolution, 10 * areas < 9 * sides.prod(axis=1)
    small: Mask = lengths <= np.where(hollow, _LARGEST_LETTER, THICKEST_WALL)
    return ink & small.take(marks)
