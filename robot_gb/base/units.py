"""Units of length and angle as people write them in files."""

import re
from functools import cache

from robot_gb.base.errors import InputError

_DEGREES = re.compile(r"(decimal|dec)?(°|deg|degree|degrees|dd)[ewns]?|wgs84")


def is_degrees(unit: str) -> bool:
    return bool(_DEGREES.fullmatch(_plain(unit)))


def is_unit(unit: str) -> bool:
    return is_degrees(unit) or _plain(unit) in _lengths()


def metres_per(unit: str, source: object) -> float:
    """`unit` is such as `km`, `Feet` or `US survey foot`. `source` starts the message."""
    if _plain(unit) in ("m", "metre"):  # without loading pyproj
        return 1.0
    if _plain(unit) not in _lengths():
        raise InputError(f"{source}: {unit!r:.40} is no unit of length; write m, km, ft or mi")
    return _lengths()[_plain(unit)]


def _plain(unit: str) -> str:
    unit = re.sub(r"^in\s+(?=\w)|[\s._-]", "", unit.strip().lower())
    unit = unit.replace("meter", "metre").replace("feet", "foot").replace("inches", "inch")
    return re.sub(r"(metre|mile|yard)s$", r"\1", unit)


@cache
def _lengths() -> dict[str, float]:
    from pyproj.database import get_units_map

    units = get_units_map(category="linear").values()
    known = {
        _plain(name): unit.conv_factor
        for unit in units
        for name in (unit.name, unit.proj_short_name)
        if name
    }
    # PROJ's names for these are not the usual ones.
    usual = {"mile": "mi", "inch": "in", "ftus": "usft", "nmi": "kmi"}
    known |= {name: known[short] for name, short in usual.items()}
    return known | {"dm": 0.1, "decimetre": 0.1}  # some releases of PROJ give it 0.01
