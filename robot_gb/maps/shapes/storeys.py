"""One storey of a drawing that has several."""

import re
from collections import defaultdict

import numpy as np
import shapely

from robot_gb.base.errors import InputError
from robot_gb.maps.shapes.drawing import POLYGON, Drawing, Tags, text_of, word

_WORD = "(level|lvl|floor|flr|storey|story|[eé]tage|niveau|stock(werk)?|geschoss|piso|planta|piano)"
_KEY = re.compile(
    rf"(building|indoor|z)?{_WORD}(id|no|nr|num|number|name|index|ref|code)?|ordinal|verdieping"
)
_ORDER = "(ground|first|second|third|fourth|fifth|upper|lower|top|main)"
# Under a key such as `floor`, which may as well hold `carpet`.
_VALUE = re.compile(
    rf".*\d.*|{_ORDER}(floor|level)?|basement|cellar|attic|loft|roof|mezzanine|(up|down)stairs"
    "|[gb]|[lu]g|gf|[eoukd]g|rdc"
)
# Under any key, or as the name of a layer.
_PHRASE = re.compile(
    rf"{_WORD}\d+|({_ORDER}|\d+(st|nd|rd|th)?){_WORD}|basement|attic|mezzanine|(up|down)stairs"
)
_LEAST_HEIGHT = 2.0  # between two storeys

# The shapes of each storey, by its name.
_Storeys = dict[str, list[int]]


def one_storey(drawing: Drawing, chosen: str | None) -> Drawing:
    """Shapes that name no storey belong to all. The storey `all` takes them together."""
    if chosen is not None and chosen.casefold() == "all":
        return drawing
    key, storeys = _find(drawing)
    listed = ", ".join(sorted(storeys)[:20])
    if chosen is None:
        if len(storeys) > 1:
            raise InputError(
                f"{drawing.source}: has {len(storeys)} storeys, going by {key}; "
                f"choose one storey by setting map.storey to one of {listed}"
            )
        return drawing
    if chosen.casefold() not in map(str.casefold, storeys):
        cure = f"choose from {listed}" if storeys else "it names none, so remove the setting"
        raise InputError(f"{drawing.source}: map.storey: has no storey {chosen!r}; {cure}")
    return _only(drawing, storeys, chosen)


def on_storey(drawing: Drawing, chosen: str | None) -> Drawing:
    """Without the shapes that name only other storeys, for a file that need not have this one."""
    storeys = {} if chosen is None else _find(drawing)[1]
    known = chosen is not None and chosen.casefold() in map(str.casefold, storeys)
    return _only(drawing, storeys, str(chosen)) if known else drawing


def _only(drawing: Drawing, storeys: _Storeys, chosen: str) -> Drawing:
    kept = np.ones(len(drawing.shapes), np.bool_)
    kept[np.concatenate(list(storeys.values()))] = False
    for name, shapes in storeys.items():
        if name.casefold() == chosen.casefold():
            kept[shapes] = True
    return drawing.only(kept)


def _find(drawing: Drawing) -> tuple[str, _Storeys]:
    """What tells the storeys apart, and those storeys."""
    tags = drawing.tags
    found: list[tuple[str, _Storeys]] = []
    for key in sorted(set[str]().union(*tags), key=lambda key: (not _KEY.fullmatch(key), key)):
        values = (word(str(each[key])) for each in tags if key in each)
        if _KEY.fullmatch(key):
            storeys = _groups(tags, key)
            if all(map(_VALUE.fullmatch, values)) or _stacked(drawing, storeys):
                found.append((f"'{key}'", storeys))
        elif all(map(_PHRASE.fullmatch, values)):
            storeys = _groups(tags, key)
            if _stacked(drawing, storeys):
                found.append((f"'{key}'", storeys))
    if _stacked(drawing, storeys := _by_height(drawing)):
        found.append(("their heights", storeys))
    return max(found, key=lambda each: len(each[1]) > 1, default=("", {}))


def _groups(tags: list[Tags], key: str) -> _Storeys:
    storeys = defaultdict(list)
    for shape, each in enumerate(tags):
        value = each.get(key, [])
        # Stairs are on several: `0;1` in OpenStreetMap, and a list elsewhere.
        for name in value if isinstance(value, list) else text_of(value).split(";"):
            storeys[text_of(name)].append(shape)
    return storeys


def _by_height(drawing: Drawing) -> _Storeys:
    """Named by the height of their lowest polygon. Sloping ground makes just one."""
    raised = shapely.has_z(drawing.shapes)
    if not (polygons := raised & (drawing.dimensions == POLYGON)).any():
        return {}
    xyz, owners = shapely.get_coordinates(drawing.shapes, include_z=True, return_index=True)
    lowest = np.full(len(raised), np.inf)
    np.fmin.at(lowest, owners, xyz[:, 2])
    heights = np.unique(xyz[polygons[owners], 2].round(2))
    floors = heights[np.r_[True, np.diff(heights) >= _LEAST_HEIGHT]]
    storey = np.maximum(floors.searchsorted(lowest + 0.01, "right") - 1, 0)
    return {
        text_of(floors[each].item()): np.flatnonzero(raised & (storey == each)).tolist()
        for each in np.unique(storey[polygons])
    }


def _stacked(drawing: Drawing, storeys: _Storeys) -> bool:
    """Whether one covers much of another, and more than a rug or a table would."""
    if len(storeys) < 2:
        return False
    areas = np.array(
        [shapely.union_all(shapely.make_valid(drawing.shapes[each])) for each in storeys.values()]
    )
    ones, others = areas[shapely.STRtree(areas).query(areas, "intersects")]
    shared = shapely.area(shapely.intersection(ones, others))
    apart = [one is not other for one, other in zip(ones, others, strict=True)]
    return bool(
        (apart & (shared > 0.25 * np.maximum(shapely.area(ones), shapely.area(others)))).any()
    )
