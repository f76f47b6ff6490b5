"""Which reader a map file needs, by its ending and content. Each is imported when it is used."""

import re
from pathlib import Path

from robot_gb.base.errors import InputError
from robot_gb.files.text import ending, opened, read_text
from robot_gb.graph.world import World
from robot_gb.maps.settings import GRID_KEYS, MapSettings

PICTURE_ENDINGS = (
    *(".png", ".bmp", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp"),
    *(".pgm", ".ppm", ".pbm", ".pnm"),
)
_GRAPH = ("directed", "floor", "crs")
_HEAD_BYTES = 2**16


def read_map_file(path: Path, settings: MapSettings) -> World:
    """All that the file holds, connected or not."""
    with opened(path) as stream:
        head = stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
    if not head.strip() and len(head) < _HEAD_BYTES:
        raise InputError(f"{path}: the file is empty; get a whole copy")
    head = head.replace("\r\n", "\n").replace("\r", "\n")
    kind, opening = ending(path), head.lstrip().lower()

    if kind in (".yaml", ".yml"):
        from robot_gb.maps.floors.occupancy import read_occupancy_map

        settings.refuse_all_but((*GRID_KEYS, "outdoors"), "a ROS occupancy map")
        return read_occupancy_map(path, settings)
    if kind in PICTURE_ENDINGS:
        from robot_gb.maps.floors.picture import read_picture

        settings.refuse_all_but((*GRID_KEYS, "resolution", "outdoors"), "a picture")
        return read_picture(path, settings)
    if kind in (".cnode", ".cedge"):
        from robot_gb.maps.networks.road_network import read_road_network

        settings.refuse_all_but(("directed", "crs"), "a road network")
        return read_road_network(path, settings)
    if kind in (".osm", ".pbf") or (opening.startswith("<") and "<osm" in opening):
        from robot_gb.maps.networks.osm import read_osm

        settings.refuse_all_but(("directed", "ways"), "an OpenStreetMap file")
        return read_osm(path, settings)
    if kind == ".graphml" or (opening.startswith("<") and "<graphml" in opening):
        from robot_gb.maps.networks.networkx_graphs import read_graphml

        settings.refuse_all_but(_GRAPH, "a GraphML file")
        return read_graphml(path, settings)
    if kind in (".geojson", ".json") or opening.startswith("{"):
        return _read_geojson(path, settings)
    if kind == ".wkt" or re.match(
        r"(srid=\d+;)?(multipolygon|polygon|geometrycollection)[\szm]*\(", opening
    ):
        from robot_gb.maps.plans.polygons import read_wkt

        settings.refuse_all_but((*GRID_KEYS, "resolution"), "a floor plan")
        return read_wkt(path, settings)
    return _read_lines(path, head, settings)


def _read_geojson(path: Path, settings: MapSettings) -> World:
    import orjson

    from robot_gb.maps.networks.route_graph import is_route_graph, read_route_graph

    try:
        document = orjson.loads(read_text(path))
    except orjson.JSONDecodeError as error:
        cause = f"not JSON ({error.msg}); mend it, or get a whole copy"
        raise InputError(f"{path}: line {error.lineno}: {cause}") from None
    if not isinstance(document, dict) or document.keys().isdisjoint(("type", "features")):
        raise InputError(f"{path}: not GeoJSON; save a FeatureCollection")
    if is_route_graph(document):
        settings.refuse_all_but(("directed", "floor"), "a route graph")
        return read_route_graph(path, document, settings)
    from robot_gb.maps.plans.polygons import read_polygon_plan

    settings.refuse_all_but((*GRID_KEYS, "resolution"), "a floor plan")
    return read_polygon_plan(path, document, settings)


def _read_lines(path: Path, head: str, settings: MapSettings) -> World:
    """The formats that share the ending `.txt`."""
    from robot_gb.files.table_text import find_header
    from robot_gb.maps.networks.edge_lists import read_edge_list
    from robot_gb.maps.networks.edge_tables import EDGE_COLUMNS, read_edge_table

    # SNAP names its columns in a comment, which is no header.
    uncommented = re.sub(r"(?m)^#.*|\0", "", head)
    if ending(path) in (".csv", ".tsv") or find_header(uncommented, EDGE_COLUMNS):
        settings.refuse_all_but((*_GRAPH, "nodes"), "a table of edges")
        return read_edge_table(path, settings)
    from robot_gb.maps.floors.text_grid import looks_like_grid, read_text_grid

    if ending(path) == ".map" or looks_like_grid(head):
        settings.refuse_all_but((*GRID_KEYS, "resolution"), "a text grid")
        return read_text_grid(path, settings)
    settings.refuse_all_but((*_GRAPH, "nodes"), "a list of edges")
    return read_edge_list(path, settings)
