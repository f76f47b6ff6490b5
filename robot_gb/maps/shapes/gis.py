"""Shapefiles, GeoPackages, KML and their like, through pyogrio."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
import shapely
from shapely.errors import ShapelyError

from robot_gb.base import limits
from robot_gb.base.errors import InputError, suggest
from robot_gb.base.extras import require
from robot_gb.files.text import ending, is_file, opened, read_bytes, read_text
from robot_gb.graph.crs_names import crs_name
from robot_gb.graph.geography import converted
from robot_gb.maps.shapes.drawing import Drawing, Tags, tags_of

_SHAPEFILE = (".shp", ".shx", ".dbf", ".prj")
_LAYERS_A_QUERY = 500


class _Layer(NamedTuple):
    dataset: str | bytes
    place: int
    """Among the layers of the dataset."""
    name: str


def gis_drawing(path: Path, layer: str | None = None) -> Drawing:
    """All layers, or just `layer`, in the first system that one of them declares."""
    require("pyogrio", "gis", f"Reading {path}")
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about open rings and measures, which do no harm
            return _read(path, layer)
    except (DataSourceError, DataLayerError, BadZipFile, ShapelyError, UnicodeError) as error:
        cause = str(error).partition("; It might help")[0]
        raise InputError(f"{path}: damaged or cut off ({cause:.200}); get a whole copy") from None


def _read(path: Path, chosen: str | None) -> Drawing:
    import pyogrio

    layers = [
        _Layer(dataset, index, name)
        for dataset in _datasets(path)
        for index, (name, geometry) in enumerate(pyogrio.list_layers(dataset))
        if geometry is not None
    ]
    several = len(layers) > 1
    if chosen is not None:
        names = [layer.name for layer in layers]
        layers = [layer for layer in layers if layer.name.casefold() == chosen.casefold()]
        if not layers:
            raise InputError(f"{path}: map.layer: no layer {chosen!r}; {suggest(chosen, names)}")
    crs, figures, tags, labels = None, list[Any](), list[Tags](), list[str]()
    for name, facts, wkb, columns in _contents(path, layers):
        where = f"{path}: layer '{name}'"
        shapes = shapely.from_wkb(wkb, on_invalid="fix")
        if len(lost := np.flatnonzero(shapely.is_missing(shapes) & wkb.astype(bool))):
            raise InputError(f"{where}, feature {lost[0] + 1}: not a whole shape; redraw it")
        # A GeoPackage has a system of this name for layers that have none.
        declared = None if "Undefined" in (facts["crs"] or "Undefined")[:30] else facts["crs"]
        crs = crs or declared
        if declared and crs and declared != crs:
            systems = {"crs": crs_name(declared, where), "target": crs_name(crs, path)}
            shapes = shapely.transform(shapes, partial(converted, **systems, source=where))
        figures += shapes.tolist()
        # Among several, a layer's name such as `walls` says what its shapes are.
        common = {"layer": name} if several else {}
        tags += _tags(facts["fields"].tolist(), columns, len(shapes), common)
        prefix = f"layer '{name}', " * several
        labels += [f"{prefix}feature {number + 1}" for number in range(len(shapes))]
    # GDAL passes over a `.prj` file that it cannot read, which would make degrees metres.
    if crs is None and ending(path) in _SHAPEFILE and is_file(prj := path.with_suffix(".prj")):
        crs = read_text(prj).strip() or None
    return Drawing.of(path, crs, figures, tags, labels)


def _contents(path: Path, layers: list[_Layer]) -> Iterator[tuple[str, dict[str, Any], Any, Any]]:
    """Each layer's name, what pyogrio says of it, its shapes as WKB, and its columns."""
    import pyogrio

    names, total = [layer.name for layer in layers], 0
    one_file = len({layer.dataset for layer in layers}) == 1 and len(set(names)) == len(names)
    if ending(path) not in (".kml", ".kmz") or not one_file:
        for dataset, place, name in layers:
            total += pyogrio.read_info(dataset, layer=place)["features"]
            limits.check_limit(total, limits.MAX_FEATURES, "features", path, limits.SMALLER)
            facts, _, wkb, columns = pyogrio.raw.read(dataset, layer=place, datetime_as_string=True)
            yield name, facts, wkb, columns
        return
    # GDAL parses a whole KML file each time it is asked, so one query takes in many folders.
    for first in range(0, len(names), _LAYERS_A_QUERY):
        some = names[first : first + _LAYERS_A_QUERY]
        quoted = (name.replace("\\", "\\\\").replace('"', '\\"') for name in some)
        selects = (
            f'SELECT {n} AS robot_gb_layer, * FROM "{name}"' for n, name in enumerate(quoted)
        )
        facts, _, wkb, (owners, *columns) = pyogrio.raw.read(
            layers[0].dataset, sql=" UNION ALL ".join(selects), datetime_as_string=True
        )
        total, facts["fields"] = total + len(wkb), facts["fields"][1:]
        limits.check_limit(total, limits.MAX_FEATURES, "features", path, limits.SMALLER)
        bounds = pairwise(owners.searchsorted(np.arange(len(some) + 1)))
        for name, (start, end) in zip(some, bounds, strict=True):
            yield name, facts, wkb[start:end], [column[start:end] for column in columns]


def _tags(keys: list[str], columns: list[Any], count: int, common: Tags) -> list[Tags]:
    filled = {}
    for key, column in zip(keys, columns, strict=True):
        kinds = set(map(type, values := column.tolist()))
        if np.ndarray in kinds:  # a field of lists
            filled[key] = [None if value is None else value.tolist() for value in values]
        elif kinds != {type(None)}:
            filled[key] = values
    rows = zip(*filled.values(), strict=True) if filled else [()] * count
    return [{**common, **tags_of(dict(zip(filled, row, strict=True)))} for row in rows]


def _datasets(path: Path) -> list[str | bytes]:
    """What GDAL is to open."""
    kind = ending(path)
    if kind in (".zip", ".kmz"):
        with ZipFile(path) as archive:
            members = archive.infolist()
        size = sum(member.file_size for member in members)
        limits.check_limit(size, limits.MAX_FILE_BYTES, "bytes", path, limits.SMALLER)
        names = [
            member.filename
            for member in members
            if ending(Path(member.filename)) in (".shp", ".gpkg", ".kml", ".fgb")
            and not Path(member.filename).name.startswith(".")  # macOS adds such
        ]
        if not names:
            raise InputError(f"{path}: holds no Shapefile, GeoPackage or KML; unpack it")
        return [f"/vsizip/{{{path.absolute()}}}/{name}" for name in sorted(names)]
    if kind not in _SHAPEFILE:
        return [read_bytes(path)] if kind != path.suffix.lower() else [str(path.absolute())]
    beside = {file.suffix.lower(): file for file in path.parent.iterdir() if file.stem == path.stem}
    # Without the table of attributes, one-way tags and types would be lost unnoticed.
    for part in ".shp", ".shx", ".dbf":
        if part not in beside:
            raise InputError(f"{path}: needs {path.stem}{part} beside it; put it there")
    # GDAL reads the shapes that were cut off as empty. The header has the length, in 16-bit words.
    with opened(beside[".shp"]) as stream:
        if 2 * int.from_bytes(stream.read(28)[24:], "big") > beside[".shp"].stat().st_size:
            raise InputError(f"{beside['.shp']}: damaged or cut off; get a whole copy")
    return [str(beside[".shp"].absolute())]
