"""Files of shapes for tests, each from pairs of a Shapely geometry and its properties."""

import json
import warnings
from zipfile import ZipFile

import numpy as np
import pyproj
import shapely


def save_geojson(path, *shapes, crs=None):
    features = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": properties}
        for shape, properties in shapes
    ]
    declared = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features, **declared}))
    return path


def save_gis(path, *shapes, crs=None, layer=None):
    """In the format of the ending. A second call adds a layer to a GeoPackage."""
    from pyogrio import raw

    if path.suffix == ".geojson":
        return save_geojson(path, *shapes, crs=crs)
    if path.suffix in (".zip", ".kmz"):
        inner = path.with_name("packed.shp" if path.suffix == ".zip" else "packed.kml")
        save_gis(inner, *shapes, crs=crs)
        with ZipFile(path, "w") as archive:
            for file in path.parent.glob("packed.*"):
                archive.write(file, f"data/{file.name}")
                file.unlink()
        return path
    keys = sorted({key for _, properties in shapes for key in properties})
    columns = [np.array([properties.get(key) for _, properties in shapes], object) for key in keys]
    wkb = shapely.to_wkb([shape for shape, _ in shapes])
    driver = "LIBKML" if path.suffix == ".kml" else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        raw.write(
            str(path),
            wkb,
            columns,
            keys,
            geometry_type="Unknown",
            crs=crs,
            layer=layer,
            driver=driver,
        )
    return path


def laid_on_earth(shapes, lon, lat, crs):
    """Shapes in metres east and north of a place, in another coordinate system."""
    local = f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84"
    move = pyproj.Transformer.from_crs(local, crs, always_xy=True).transform
    return [
        (shapely.transform(shape, lambda xy: np.column_stack(move(*xy.T.tolist()))), properties)
        for shape, properties in shapes
    ]
