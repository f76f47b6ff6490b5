"""What OpenStreetMap's tags say of where a robot may go, for each choice of `map.ways`."""

from collections.abc import Mapping

_NOT_BUILT = {"proposed", "planned", "construction", "abandoned", "razed", "no"}
_GONE = {"disused", "dismantled", "demolished", "removed"}
_CLIMBS = {"steps", "elevator", "escalator", "ladder", "via_ferrata"}
_PLACES = {"platform", "bus_stop", "rest_area", "services"}
_FOR_CARS = {
    *("motorway", "trunk", "primary", "secondary", "tertiary"),
    *("unclassified", "residential", "living_street", "service", "road"),
}
_NOT_FOR_WALKERS = {"motorway", "cycleway", "busway", "bus_guideway", "raceway", "escape"}
_STOP_WHEELS = {"stile", "turnstile", "full-height_turnstile", "kissing_gate", "wall", "fence"}
_STOP_CARS = {"bollard", "block", "cycle_barrier", "jersey_barrier", "bus_trap"}
# The tags that open or close a way to each kind of traffic, the most specific first.
_WALK = ("foot", "access")
_DRIVE = ("motorcar", "motor_vehicle", "vehicle", "access")
_CYCLE = ("bicycle", "vehicle", "access")
_TRAFFIC = {"walk": (_WALK,), "drive": (_DRIVE,), None: (_WALK, _DRIVE, _CYCLE)}
_WELCOME = ("yes", "designated", "permissive")
_ONE_WAY = {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}

Tags = Mapping[str, str]


def is_built(tags: Tags) -> bool:
    return tags.get("highway", "no") not in _NOT_BUILT


def is_usable(tags: Tags, ways: str | None) -> bool:
    """Of a way that is built."""
    if ways == "all":
        return True
    kind = tags["highway"].removesuffix("_link")
    if (
        kind in _GONE
        or kind in _CLIMBS
        or kind in _PLACES
        or "yes" in (tags.get("area"), tags.get("disused"), tags.get("abandoned"))
        or "platform" in (tags.get("public_transport"), tags.get("railway"))
        or tags.get("conveying", "no") != "no"
        or _is_closed(tags, ways)
    ):
        return False
    if ways == "drive":
        return kind in _FOR_CARS or any(tags.get(key) in _WELCOME for key in _DRIVE[:2])
    if ways == "walk" and (kind in _NOT_FOR_WALKERS or tags.get("motorroad") == "yes"):
        return tags.get("foot") in _WELCOME
    return True


def blocks(tags: Tags, ways: str | None) -> bool:
    """Of a node on a way, such as a lift or a stile."""
    if ways == "all":
        return False
    barrier = tags.get("barrier")
    return (
        tags.get("highway") in _CLIMBS
        or barrier in _STOP_WHEELS
        or (ways == "drive" and barrier in _STOP_CARS)
        or (barrier is not None and _is_closed(tags, ways))
    )


def direction(tags: Tags, on_foot: bool = False) -> int:
    """1 along the way, -1 against it, 0 for both."""
    if on_foot:
        return _ONE_WAY.get(tags.get("oneway:foot", "no"), 0)
    implied = (
        tags.get("junction") in ("roundabout", "circular") or tags.get("highway") == "motorway"
    )
    return _ONE_WAY.get(tags.get("oneway", "yes" if implied else "no"), 0)


def _is_closed(tags: Tags, ways: str | None) -> bool:
    return "no" in tags.values() and all(
        next((tags[key] for key in keys if key in tags), None) == "no" for keys in _TRAFFIC[ways]
    )
