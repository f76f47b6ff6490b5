"""Which files hold shapes, and the reader of each. Shapely is imported when one is read."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from robot_gb.files.text import ending, read_text

if TYPE_CHECKING:
    from robot_gb.maps.shapes.drawing import Drawing

ShapeFormat = Literal["geojson", "wkt", "gis"]

_GIS_ENDINGS = (".shp", ".shx", ".dbf", ".prj", ".gpkg", ".kml", ".kmz", ".fgb", ".zip")
_WKT = re.compile(
    r"(#.*\n\s*)*\"?(srid *= *-?\d+ *;\s*)?"
    r"((multi)?(polygon|linestring)|geometrycollection)[\szm]*\("
)


def shape_format(path: Path, head: str) -> ShapeFormat | None:
    kind, opening = ending(path), head.lstrip().lower()
    if kind in _GIS_ENDINGS or (opening.startswith("<") and "<kml" in opening):
        return "gis"
    if kind in (".geojson", ".json") or opening.startswith("{"):
        return "geojson"
    return "wkt" if kind == ".wkt" or _WKT.match(opening) else None


def read_drawing(path: Path, form: ShapeFormat, layer: str | None = None) -> "Drawing":
    if form == "gis":
        from robot_gb.maps.shapes.gis import gis_drawing

        return gis_drawing(path, layer)
    if form == "wkt":
        from robot_gb.maps.shapes.wkt import wkt_drawing

        return wkt_drawing(read_text(path), path)
    from robot_gb.files.geojson import read_geojson
    from robot_gb.maps.shapes.geojson import geojson_drawing

    return geojson_drawing(path, read_geojson(path))
