"""Image files, and their grey levels."""

import re
import warnings
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_PIXELS
from robot_gb.files.text import opened

_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "GIF", "TIFF", "WEBP")


def read_greys(path: Path, *, upright: bool = False) -> tuple[Image.Image, Image.Image | None]:
    """Rec. 601 luma from 0 to 255, and a mask of the opaque pixels if there can be others."""
    return _split(read_image(path, upright=upright))


def read_image(path: Path, *, upright: bool = False) -> Image.Image:
    """`upright` turns the image as a camera's note in it says, which Nav2 does not do."""
    too_large = InputError(
        f"{path}: over the limit of {MAX_PIXELS:,} pixels; crop it, or save it at a coarser "
        "resolution"
    )
    with opened(path) as stream, warnings.catch_warnings():
        # Pillow warns of sizes that are within our limit.
        warnings.simplefilter("ignore")
        try:
            image: Image.Image = Image.open(cast(IO[bytes], stream), formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image = _decoded(image, stream)
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            return image
        except Image.DecompressionBombError:
            raise too_large from None
        except UnidentifiedImageError:
            raise InputError(f"{path}: damaged, or not an image; save it as PNG or PGM") from None
        except (ValueError, SyntaxError, TypeError) as error:
            raise OSError(error) from None


def _decoded(image: Any, stream: BufferedIOBase) -> Image.Image:
    """Pillow reads a PGM or PPM in ASCII, or with an unusual maximum, pixel by pixel in Python."""
    if image.format != "PPM" or image.mode == "1" or image.tile[0][0] == "raw":
        image.load()
        return cast(Image.Image, image)
    decoder, _, start, (_, brightest) = image.tile[0]
    bands = len(image.getbands())
    count, plain = image.height * image.width * bands, decoder == "ppm_plain"
    stream.seek(start)
    if plain:
        text = re.sub(rb"#[^\r\n]*", b"", stream.read(16 * count + 2**20))
        numbers = re.match(rb"\s*\d[\d\s]*", text)
        levels = np.fromstring(numbers[0] if numbers else b"", np.uint32, sep=" ")[:count]
    else:
        kind = np.dtype(">u2" if brightest > 255 else "u1")
        levels = np.frombuffer(stream.read(count * kind.itemsize), kind)
    if len(levels) < count or (plain and levels.max() > brightest):
        raise ValueError(f"it should hold {count:,} values from 0 to {brightest}")
    greys = (np.arange(2**16) / brightest * 255).round().clip(0, 255).astype(np.uint8)
    pixels = greys[levels].reshape(image.height, image.width, bands)
    return Image.fromarray(pixels if bands > 1 else pixels[:, :, 0])


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    if image.mode.startswith("I"):
        deep = np.asarray(image).clip(0, 65535)
        grey = Image.fromarray((np.arange(65536) / 257).round().astype(np.uint8)[deep])
        hidden = image.info.get("transparency")
        return grey, None if hidden is None else Image.fromarray(deep != hidden)
    if not image.has_transparency_data:
        return image if image.mode == "L" else image.convert("L"), None
    if image.mode not in ("LA", "RGBA"):
        image = image.convert("RGBA")
    return image.convert("L"), image.getchannel("A").point([0] * 255 + [255], "1")
