"""Which reader a map file needs, by its ending and content. Each is imported when it is used."""

import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from robot_gb.base.errors import InputError
from robot_gb.files.text import HEAD_BYTES, ending, read_head
from robot_gb.graph.world import World
from robot_gb.maps.settings import GRID_KEYS, MapSettings
from robot_gb.maps.shapes.files import ShapeFormat, read_drawing, shape_format
from robot_gb.maps.unread import refuse_unread_format

PICTURE_ENDINGS = (
    *(".png", ".bmp", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp"),
    *(".pgm", ".ppm", ".pbm", ".pnm"),
)
# Its keys are saved in alphabetical order, so a long list of `doors` may hide `levels`.
_RMF_KEY = r"""(?m)^[{\s]*["']?(levels|building_name)["']?\s*:"""
_GRAPH = ("directed", "floor", "crs")


class Format(NamedTuple):
    name: str
    reader: str
    """`module:function` under `robot_gb.maps`. It takes the path and the settings."""
    keys: tuple[str, ...]
    """The settings that apply. With `outdoors` among them, the reader takes `start` too."""


ROS_MAP = Format(
    "a ROS occupancy map", "floors.occupancy:read_occupancy_map", (*GRID_KEYS, "outdoors")
)
PICTURE = Format("a picture", "floors.picture:read_picture", (*GRID_KEYS, "resolution", "outdoors"))
TEXT_GRID = Format("a text grid", "floors.text_grid:read_text_grid", (*GRID_KEYS, "resolution"))
EDGE_TABLE = Format("a table of edges", "networks.edge_tables:read_edge_table", (*_GRAPH, "nodes"))
EDGE_LIST = Format("a list of edges", "networks.edge_lists:read_edge_list", (*_GRAPH, "nodes"))
CNODE = Format("a road network", "networks.road_network:read_road_network", ("directed", "crs"))
OSM = Format("an OpenStreetMap file", "networks.osm:read_osm", ("directed", "ways"))
GRAPHML = Format("a GraphML file", "networks.networkx_graphs:read_graphml", _GRAPH)
RMF = Format("an Open-RMF graph", "networks.rmf:read_rmf_graph", (*_GRAPH, "storey"))
GMNS = Format("a GMNS network", "networks.gmns:read_gmns", (*_GRAPH, "nodes"))
PATROL = Format(
    "a patrolling_sim graph", "networks.patrol_graph:read_patrol_graph", ("directed", "floor")
)


def read_map_file(
    path: Path, settings: MapSettings, start: str | Sequence[float] | None = None
) -> World:
    """All that the file holds, connected or not."""
    form = format_of(path)
    if not isinstance(form, Format):
        return _read_shapes(path, form, settings)
    settings.refuse_all_but(form.keys, form.name)
    module, function = form.reader.split(":")
    read = getattr(import_module(f"robot_gb.maps.{module}"), function)
    world: World = read(path, settings, start) if "outdoors" in form.keys else read(path, settings)
    return world


def format_of(path: Path) -> Format | ShapeFormat:
    kind = ending(path)
    if path.is_dir():
        refuse_unread_format(path, "")
    head = read_head(path)
    if not head.strip() and len(head) < HEAD_BYTES:
        raise InputError(f"{path}: the file is empty; get a whole copy")
    opening = head.lstrip().lower()
    if kind in PICTURE_ENDINGS:
        return PICTURE
    if kind in (".cnode", ".cedge"):
        return CNODE
    if kind in (".osm", ".pbf") or (opening.startswith("<") and "<osm" in opening):
        return OSM
    if kind == ".graphml" or (opening.startswith("<") and "<graphml" in opening):
        return GRAPHML
    refuse_unread_format(path, head)
    if kind in (".yaml", ".yml"):
        return RMF if re.search(_RMF_KEY, head) else ROS_MAP
    return shape_format(path, head) or _format_of_lines(path, head)


def _format_of_lines(path: Path, head: str) -> Format:
    """The formats that share the ending `.txt`."""
    from robot_gb.files.table_text import find_header
    from robot_gb.maps.networks.edge_tables import EDGE_COLUMNS
    from robot_gb.maps.networks.gmns import is_gmns
    from robot_gb.maps.networks.patrol_graph import is_patrol_graph

    if is_patrol_graph(path, head):
        return PATROL
    if is_gmns(head):
        return GMNS
    # SNAP names its columns in a comment, which is no header.
    uncommented = re.sub(r"(?m)^#.*|\0", "", head)
    if ending(path) in (".csv", ".tsv") or find_header(uncommented, EDGE_COLUMNS):
        return EDGE_TABLE
    from robot_gb.maps.floors.text_grid import looks_like_grid

    return TEXT_GRID if ending(path) == ".map" or looks_like_grid(head) else EDGE_LIST


def _read_shapes(path: Path, form: ShapeFormat, settings: MapSettings) -> World:
    if form != "gis" and settings.layer is not None:
        raise InputError(f"{path}: map.layer does not apply to a file without layers; remove it")
    if form == "geojson":
        from robot_gb.files.geojson import read_geojson
        from robot_gb.maps.networks.route_graph import is_route_graph, read_route_graph
        from robot_gb.maps.shapes.geojson import geojson_drawing

        document = read_geojson(path)
        if is_route_graph(document):
            settings.refuse_all_but(("directed", "floor"), "a route graph")
            return read_route_graph(path, document, settings)
        drawing = geojson_drawing(path, document)
    else:
        drawing = read_drawing(path, form, settings.layer)
    from robot_gb.maps.plan_or_roads import drawing_world

    return drawing_world(drawing, settings)
