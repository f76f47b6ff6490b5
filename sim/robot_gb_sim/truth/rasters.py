"""A user's image or raster as the true mean of each node."""

import logging
import warnings
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray
from PIL.TiffImagePlugin import BITSPERSAMPLE, SAMPLEFORMAT, TiffImageFile

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.base.limits import MAX_PIXELS, check_limit
from robot_gb.base.wording import counted
from robot_gb.files.text import ending, is_file, opened
from robot_gb.graph.crs_names import crs_name
from robot_gb.graph.geography import crs_of, is_on_earth, reprojected, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.floors.images import read_image
from robot_gb_sim.truth.spreading import filled

_TIFF = (".tif", ".tiff")
_DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_MOST_TINT = 24  # of 255, between the channels of a grey
# Of a georeference, and of GDAL's scales and no-data value.
_GIS_TAGS = {33550, 33922, 34264, 34735, 42112, 42113}

# Per node, the pixel's one value or its red, green and blue; and whether there is such a pixel.
_Samples = tuple[NDArray[Any], Mask]


def raster_means(path: Path, world: World, low: float, high: float, band: str | None) -> Floats:
    """The pixel under each node. A picture's black is `low` and its white `high`.

    Values are not checked against that range here.
    """
    if world.points is None:
        raise InputError(f"{path}: the map has no coordinates to lay it over; use node,mean rows")
    from_gis = _is_from_gis(path)
    if band is not None and not from_gis:
        raise InputError(f"{path}: rewards.column does not apply to a picture; remove it")
    pixels, known = _gis_samples(path, world, band) if from_gis else _image_samples(path, world)
    coloured = pixels.ndim == 2
    if coloured:
        pixels = _greys(path, pixels, known)
    values = pixels.astype(np.float64)
    known &= np.isfinite(values)
    if coloured or _is_picture(path, pixels[known], low, high, from_gis):
        return low + (high - low) * known * values / np.iinfo(pixels.dtype).max
    if 2 * np.count_nonzero(known) < world.size:
        raise InputError(
            f"{path}: has a value for only {np.count_nonzero(known):,} of the map's "
            f"{world.size:,} nodes; check that it covers the map, and map.crs"
        )
    if not known.all():
        bare = counted(int((~known).sum()), "node")
        logging.getLogger("robot_gb").info(f"{path}: has no value for {bare}; the nearest is used.")
    if pixels.dtype == np.float32:  # its 0.6 is 0.60000002, which a range up to 0.6 must hold
        for bound in low, high:
            values[pixels == np.float32(bound)] = bound
    return filled(np.where(known, values, np.nan), world)


def _is_picture(path: Path, pixels: NDArray[Any], low: float, high: float, from_gis: bool) -> bool:
    """Whether unsigned numbers are shades from black to white, and not the values themselves."""
    tiff = ending(path) in _TIFF
    if pixels.dtype not in (np.uint8, np.uint16) or (tiff and from_gis):
        return False
    white, lightest = np.iinfo(pixels.dtype).max, pixels.max(initial=0)
    fitting = lightest <= high and low <= pixels.min(initial=lightest)
    if lightest == white:
        return True
    # Sensors' readings leave most of 16 bits unused, and pictures do not.
    if pixels.dtype == np.uint16 and (fitting or lightest <= white / 8):
        return False
    if fitting and (tiff or lightest <= 1):
        return False
    # A TIFF holds values as often as greys, and a dark picture in a range of percent may too.
    if tiff or (fitting and high == 100):
        values = "set rewards.range to hold them" if tiff else "save it as a TIFF"
        greys = "a PNG" if tiff else "an RGB picture"
        raise InputError(
            f"{path}: its pixels, from {pixels.min(initial=lightest)} to {lightest}, may be values "
            f"or greys; if they are values, {values}, and if greys, save it as {greys}"
        )
    return True


def _greys(path: Path, colours: NDArray[Any], known: Mask) -> NDArray[Any]:
    tints = np.ptp(colours[known], axis=1) / np.iinfo(colours.dtype).max * 255
    if (tints > _MOST_TINT).any():
        raise InputError(
            f"{path}: is in colour, and colours do not tell their values; save the values "
            "themselves as a TIFF or a table, or use a grey scale"
        )
    return np.asarray((colours @ [0.299, 0.587, 0.114]).round().astype(colours.dtype))


def _is_from_gis(path: Path) -> bool:
    suffix = path.suffix.lower()
    world_files = f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld"
    if suffix in _DRIVERS and any(is_file(path.with_suffix(name)) for name in world_files):
        return True
    return ending(path) in _TIFF and not _is_plain_tiff(path)


def _is_plain_tiff(path: Path) -> bool:
    """Whether Pillow reads all that a TIFF means: it has no georeference and no unusual numbers."""
    with opened(path) as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tags = TiffImageFile(cast(IO[bytes], stream)).tag_v2
        except (ValueError, SyntaxError, TypeError, OSError):
            return False
        # Pillow takes signed bytes for unsigned ones, and unsigned 32-bit numbers for signed ones.
        numbers = tags.get(SAMPLEFORMAT, (1,))[0], tags.get(BITSPERSAMPLE, (1,))[0]
        return _GIS_TAGS.isdisjoint(tags) and numbers not in ((2, 8), (1, 32))


def _image_samples(path: Path, world: World) -> _Samples:
    image = read_image(path, upright=True)
    under = _stretched(world, image.height, image.width)
    if image.mode == "F" or image.mode.startswith("I"):
        pixels = np.asarray(image)[under]
        # Pillow widens a 16-bit PGM, and keeps a TIFF's byte order.
        if image.mode.startswith("I;16") or ending(path) not in (*_TIFF, ".pfm"):
            pixels = pixels.astype(np.uint16)
        return pixels, pixels != image.info.get("transparency", np.nan)
    if image.mode == "L" and not image.has_transparency_data:
        return np.asarray(image)[under], np.ones(world.size, bool)
    colours = np.asarray(image.convert("RGBA"))[under]
    return colours[:, :3], colours[:, 3] == 255


def _gis_samples(path: Path, world: World, band: str | None) -> _Samples:
    require("rasterio", "gis", f"{path}: this raster")
    import rasterio
    from rasterio.errors import NotGeoreferencedWarning
    from rasterio.windows import Window

    # `opened` words the errors of a missing or damaged file.
    with opened(path), warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        with rasterio.open(path.absolute(), driver=_DRIVERS[ending(path)]) as raster:
            bands = _bands(path, raster, band)
            rows, columns = _placed(path, raster, world)
            on = (rows >= 0) & (rows < raster.height) & (columns >= 0) & (columns < raster.width)
            if not on.any():
                raise InputError(
                    f"{path}: covers {list(raster.bounds)}, where the map has no node; check "
                    "map.crs and the raster's georeference"
                )
            rows, columns = (axis.clip(axis[on].min(), axis[on].max()) for axis in (rows, columns))
            size = int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1
            check_limit(size[0] * size[1], MAX_PIXELS, "pixels", path, "save it coarser")
            window = Window(columns.min(), rows.min(), *size)
            under = rows - rows.min(), columns - columns.min()
            known = on & (raster.read_masks(bands[0], window=window)[under] > 0)
            layers = [raster.read(number, window=window)[under] for number in bands]
            scale, offset = raster.scales[bands[0] - 1], raster.offsets[bands[0] - 1]
    if len(layers) > 1:
        return np.column_stack(layers), known
    return layers[0] if (scale, offset) == (1, 0) else layers[0] * scale + offset, known


def _bands(path: Path, raster: Any, band: str | None) -> list[int]:
    """The band of values, or those of red, green and blue."""
    roles = [role.name for role in raster.colorinterp]
    names = [name or str(number) for number, name in enumerate(raster.descriptions, 1)]
    if band is None and roles[:3] == ["red", "green", "blue"] and raster.dtypes[0][0] == "u":
        return [1, 2, 3]
    if band is None and len(roles) - roles.count("alpha") == 1:
        return [1]
    for number, name in enumerate(names, 1):
        if band is not None and band.casefold() in (name.casefold(), str(number)):
            return [number]
    raise InputError(f"{path}: set rewards.column to one of its bands: {', '.join(names):.200}")


def _placed(path: Path, raster: Any, world: World) -> tuple[Ints, Ints]:
    """The row and column of each node, by the raster's georeference if it has one."""
    if raster.transform.is_identity or raster.transform.is_degenerate:
        if raster.gcps[0]:
            raise InputError(f"{path}: is placed by control points; warp it first, with gdalwarp")
        return _stretched(world, raster.height, raster.width)
    assert world.xy is not None
    xy, ours = world.xy, crs_of(world)
    if raster.crs:
        theirs = crs_name(raster.crs.to_wkt(), path)
        if is_on_earth(theirs) == is_on_earth(ours):
            xy = reprojected(xy, ours, theirs)
        elif not raster.crs.is_projected:
            raise InputError(
                f"{path}: only one of it and the map has a place on earth; see map.crs"
            )
    spots = np.reshape(~raster.transform, (3, 3))[:2] @ np.c_[xy, np.ones(len(xy))].T
    # A node on the raster's very edge is on it.
    size = np.array([[raster.width], [raster.height]])
    spots = np.where(np.abs(spots - size / 2) <= size / 2 + 1e-6, spots.clip(0, size - 1), -1)
    columns, rows = spots.astype(np.int64)
    return rows, columns


def _stretched(world: World, height: int, width: int) -> tuple[Ints, Ints]:
    """The same for an image that covers the floor, or else the bounds of the file's nodes."""
    assert world.points is not None
    assert world.xy is not None
    if world.floor is not None:
        shares = world.floor.to_pixels(world.points) / world.floor.pixels.shape[::-1]
    else:
        whole = np.r_[world.xy, to_xy(world, world.all_points[world.size :])]
        low, span = np.array([(axis.min(), np.ptp(axis) or 1) for axis in whole.T]).T
        shares = (world.xy - low) / span
    size = np.array([width, height])
    columns, rows = np.clip(shares * size, 0, size - 1).astype(np.int64).T
    return height - 1 - rows, columns
