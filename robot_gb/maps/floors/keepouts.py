"""What keep-out zones close of a floor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from robot_gb.graph.floor import FREE, KEEP_OUT, UNKNOWN, Floor
from robot_gb.graph.geography import Frame, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.floors.raster import touched_pixels
from robot_gb.maps.shapes.measuring import in_metres, sides
from robot_gb.maps.shapes.zones import Zones, report_misses


def closed_floor(floor: Floor, zones: Sequence[Zones], frame: World | Frame) -> Floor:
    """Each free pixel that a zone overlaps is closed."""
    pixels = floor.pixels.copy()
    for group in zones:
        near, closing = np.zeros((2, len(group.shapes)), np.bool_)
        for number, shape in enumerate(in_metres(group.shapes, frame)):
            edges = floor.to_pixels(sides(shape))
            size = pixels.shape[::-1]
            left, bottom = np.floor(edges.min(axis=(0, 1))).clip(0, size).astype(int)
            right, top = np.ceil(edges.max(axis=(0, 1))).clip(0, size).astype(int)
            ground = floor.pixels[bottom:top, left:right]
            touched = touched_pixels(edges - (left, bottom), ground.shape)
            closed = touched & (ground == FREE)
            pixels[bottom:top, left:right][closed] = KEEP_OUT
            near[number], closing[number] = (ground[touched] != UNKNOWN).any(), closed.any()
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * floor.pixels.shape[::-1]
        report_misses(group, near, closing, to_xy(frame, floor.to_points(corners.astype(float))))
    return replace(floor, pixels=pixels)
