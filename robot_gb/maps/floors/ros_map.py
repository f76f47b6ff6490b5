"""The files of a ROS occupancy map or keep-out mask: a YAML file and its image."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.limits import MAX_METRES
from robot_gb.base.settings import ANY_CASE, Number, Probability, checked
from robot_gb.files.text import composed, is_file
from robot_gb.files.yaml import read_yaml
from robot_gb.graph.floor import FREE, UNKNOWN, WALL, Floor
from robot_gb.maps.floors.images import read_greys
from robot_gb.maps.floors.outdoors import GRAIN, WHITE
from robot_gb.maps.settings import Side

_SAVED_UNKNOWN = 205


def _pose(value: object) -> object:
    if not isinstance(value, list) or len(value) != 3:
        raise ValueError("should be [x, y, yaw]")
    # Some map savers write a yaw of -nan.
    return [*value[:2], 0] if str(value[2]).lower().lstrip("+-.") == "nan" else value


_Metres = Annotated[Number, Field(ge=-MAX_METRES, le=MAX_METRES)]


class Occupancy(BaseModel):
    """The keys of the YAML file, which mean what they do in Nav2."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    image: str
    resolution: Side
    origin: Annotated[tuple[_Metres, _Metres, Number], BeforeValidator(_pose)]
    negate: bool
    occupied_thresh: Probability
    free_thresh: Probability
    mode: Annotated[Literal["trinary", "scale", "raw"], ANY_CASE] = "trinary"
    robot_gb_rooms: dict[str, tuple[Number, Number, Number, Number]] = {}
    """Our own addition: x and y of two opposite corners of each room."""

    @model_validator(mode="after")
    def _refuse_crossed_thresholds(self) -> "Occupancy":
        if self.free_thresh > self.occupied_thresh:
            raise ValueError("free_thresh is above occupied_thresh; swap them")
        return self

    @property
    def is_plain(self) -> bool:
        """Whether the image is as map savers draw it: white floor, black walls, grey unknown."""
        return self.mode == "trinary" and not self.negate

    def floor(self, grey: Image.Image, opaque: Image.Image | None) -> Floor:
        levels = np.arange(256)
        if self.mode == "raw":
            p = np.where(levels <= 100, levels / 100, np.nan)
        else:
            p = (levels if self.negate else 255 - levels) / 255
        kinds = np.select([p >= self.occupied_thresh, p <= self.free_thresh], [WALL, FREE], UNKNOWN)
        # Some map savers write unknown as a grey that their own free_thresh calls free.
        if self.is_plain and kinds[_SAVED_UNKNOWN] == FREE:
            counts = np.array(grey.histogram(opaque)) * (kinds == FREE)
            saved = slice(_SAVED_UNKNOWN - GRAIN, _SAVED_UNKNOWN + GRAIN + 1)
            if 2 * counts[saved].sum() > counts[:WHITE].sum():
                kinds[saved] = np.where(kinds[saved] == FREE, UNKNOWN, kinds[saved])
        pixels = np.asarray(grey.point(kinds.tolist()))
        if opaque is not None:
            pixels = np.where(np.asarray(opaque), pixels, np.uint8(UNKNOWN))
        return Floor(np.ascontiguousarray(pixels[::-1]), self.resolution, self.origin)


def read_floor(path: Path) -> Floor:
    keys = read_keys(path)
    return keys.floor(*read_greys(find_image(path, keys)))


def read_keys(path: Path) -> Occupancy:
    document = read_yaml(path, Occupancy.model_fields)
    if not isinstance(document, dict):
        raise InputError(f"{path}: not a ROS map; it should hold keys such as 'image: map.pgm'")
    keys = {key.lower(): value for key, value in document.items()}
    if "map" in keys and "image" not in keys:
        raise InputError(f"{path}: this is a launch file, not a map; use `robot-gb launch {path}`")
    for key, field in Occupancy.model_fields.items():
        if field.is_required() and keys.get(key) is None:
            raise InputError(f"{path}: '{key}' is missing; add it, or get a whole copy of the file")
    return checked(Occupancy, keys, str(path))


def find_image(path: Path, keys: Occupancy) -> Path:
    """Where the YAML file says, or else beside it: map savers write the path of their own day."""
    image = path.parent / keys.image.replace("\\", "/")
    if is_file(image):
        return image
    beside = [file.name for file in path.parent.glob("*.*") if file.suffix != path.suffix]
    alike = [name for name in beside if composed(name).lower() == composed(image.name).lower()]
    if image.name in alike or len(alike) == 1:
        name = image.name if image.name in alike else alike[0]
        notice = f"{path}: there is no {keys.image!r:.200}, so {name} beside it is read."
        logging.getLogger("robot_gb").info(notice)
        return path.parent / name
    cure = suggest(image.name, beside)
    if not cure.startswith("did you mean"):
        cure = "its path is relative to this file"
    raise InputError(f"{path}: image: cannot find {keys.image!r:.200}; {cure}")
