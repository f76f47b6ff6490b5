"""Formats that people bring but that are not read, each with a way to convert it."""

import re
from pathlib import Path

from robot_gb.base.errors import InputError
from robot_gb.files.text import ending

_TABLES = "a CSV table of edges headed source,target"
_PICTURE = "and give the picture's metres per pixel as map.resolution"
# Its name, its endings, what its start looks like in lower case, and the cure.
_FORMATS = (
    (
        "a DXF drawing",
        ".dxf",
        r"\A(999\n.*\n\s*)?0\nsection\n|\Aautocad binary dxf",
        "convert it with `ogr2ogr plan.geojson FILE`, make its rooms polygons, and give its unit "
        "as map.crs, or export it as a PNG",
    ),
    ("a DWG drawing", ".dwg", "", f"export it from your CAD program as a PNG, {_PICTURE}"),
    (
        "an SVG drawing",
        ".svg .svgz",
        r"\A<(?s:.*)<svg|\A<svg",
        f"convert it with `inkscape FILE -b white -o plan.png`, {_PICTURE}",
    ),
    ("a PDF", ".pdf", r"\A%pdf-", f"convert it with `pdftoppm -png FILE plan`, {_PICTURE}"),
    (
        "an IFC building model",
        ".ifc",
        "",
        f"export one storey from your BIM program as a PNG, {_PICTURE}",
    ),
    (
        "a SUMO network",
        "",
        r"(?s)\A(<.*)?<net[\s>]",
        "convert it with SUMO's `tools/net/net2geojson.py -n FILE -o roads.geojson`, and set "
        "map.directed to true",
    ),
    (
        "an OpenDRIVE network",
        ".xodr",
        r"(?s)\A(<.*)?<opendrive",
        "convert it with SUMO's `netconvert --opendrive-files FILE` and then `net2geojson.py`",
    ),
    (
        "a TNTP network",
        ".tntp",
        r"<number of (zones|nodes|links)>",
        f"save its init_node and term_node columns as {_TABLES}, and set map.directed to true",
    ),
    (
        "a Valetudo map",
        "",
        r'"__class"\s*:\s*"valetudomap"',
        "draw it as a PNG, as with I Can't Believe It's Not Valetudo, and give its pixelSize, "
        "which is in centimetres, in metres as map.resolution",
    ),
    (
        "an Open-RMF building",
        "",
        r"(?ms)\A(?=.*^levels:)(?=.*^\s+(drawing|walls|measurements):)",
        "make its navigation graphs with `building_map_generator nav FILE FOLDER`",
    ),
    (
        "a TopoJSON or Esri JSON file",
        ".topojson",
        r'\A\{(?s:.*)"(type"\s*:\s*"topology"|geometrytype"\s*:\s*"esri)',
        "convert it with `ogr2ogr map.geojson FILE`",
    ),
    (
        "a GIS format",
        ".gml .gdb .tab .mif .gpx .sqlite .geojsonl .geojsons",
        "",
        "convert it with `ogr2ogr map.gpkg FILE`",
    ),
    ("a spreadsheet", ".xlsx .xls .ods", "", f"save it as {_TABLES}"),
    (
        "a SLAM session or recording",
        ".pbstream .posegraph .bag .mcap .db3",
        "",
        "publish its map, and save that with `ros2 run nav2_map_server map_saver_cli -f map`",
    ),
    ("a 3D map", ".pcd .ply .las .laz .bt .ot", "", "project it to a ROS occupancy map"),
)


def refuse_unread_format(path: Path, head: str) -> None:
    opening = head.lstrip().lower()
    for name, endings, start, cure in _FORMATS:
        if ending(path) in endings.split() or (start and re.search(start, opening)):
            cure = cure.replace("FILE", path.name)
            raise InputError(f"{path}: this is {name}, which robot-gb does not read; {cure}")
