"""The files, masks and corners that `map.keepout` names, as polygons."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely

from robot_gb.base.arrays import Mask
from robot_gb.base.errors import InputError
from robot_gb.files.text import ending, read_head
from robot_gb.graph.floor import WALL
from robot_gb.graph.geography import Frame, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.floors.ros_map import read_floor
from robot_gb.maps.settings import MapSettings, is_inline_wkt
from robot_gb.maps.shapes.drawing import Drawing, Shapes
from robot_gb.maps.shapes.files import read_drawing, shape_format
from robot_gb.maps.shapes.storeys import on_storey
from robot_gb.maps.shapes.wkt import wkt_drawing
from robot_gb.maps.shapes.zones import Zones, zone_polygons


def read_zones(settings: MapSettings, frame: World | Frame) -> list[Zones]:
    items = [settings.keepout] if isinstance(settings.keepout, str) else settings.keepout or ()
    zones = []
    for number, item in enumerate(items, 1):
        source = f"map.keepout: item {number}" if len(items) > 1 else "map.keepout"
        if not isinstance(item, str):
            drawing = Drawing.of(source, None, [shapely.Polygon(item)], [{}], [""])
        elif is_inline_wkt(item):
            drawing = wkt_drawing(item, source)
        elif ending(path := Path(item)) in (".yaml", ".yml"):
            zones.append(Zones(_mask_polygons(path, frame), item))
            continue
        elif form := shape_format(path, read_head(path)):
            drawing = on_storey(read_drawing(path, form), settings.storey)
        else:
            raise InputError(
                f"{path}: map.keepout takes polygons in GeoJSON, WKT, KML or a GIS file, "
                "or the YAML file of a Nav2 mask; save it as one of those"
            )
        zones.append(Zones(zone_polygons(drawing, frame), str(drawing.source)))
    return zones


def _mask_polygons(path: Path, frame: World | Frame) -> Shapes:
    """The occupied pixels of a Nav2 mask, as one zone."""
    if frame.projection not in (None, frame.crs):
        raise InputError(f"{path}: a mask needs a map in metres; give the zones as polygons")
    mask = read_floor(path)
    boxes = list(_blocks(mask.pixels == WALL))
    if not boxes:
        raise InputError(f"{path}: holds no keep-out zone; paint the zones black")
    area = shapely.union_all(shapely.box(*np.transpose(boxes))).simplify(0)
    return np.asarray(shapely.transform([area], lambda at: to_xy(frame, mask.to_points(at))))


def _blocks(mask: Mask) -> Iterator[tuple[int, int, int, int]]:
    """Rectangles that tile the mask: the runs of each band of equal rows."""
    bands = np.flatnonzero(np.r_[True, (mask[1:] != mask[:-1]).any(axis=1), True])
    for bottom, top in pairwise(bands.tolist()):
        runs = np.flatnonzero(np.diff(mask[bottom], prepend=False, append=False)).reshape(-1, 2)
        yield from ((left, bottom, right, top) for left, right in runs)
