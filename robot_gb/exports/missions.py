"""Flights as MAVLink missions, in QGroundControl's `.plan` and in `.waypoints`."""

import logging
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from robot_gb.base.errors import InputError
from robot_gb.base.wording import duration
from robot_gb.control.fleet import Fleet
from robot_gb.control.flight_settings import FlightSettings
from robot_gb.exports.flights import Flight, flights_of
from robot_gb.exports.parts import Part
from robot_gb.runs.reader import Run

# MAVLink's numbers.
_WAYPOINT, _RETURN, _LAND, _TAKE_OFF, _CHANGE_SPEED = 16, 20, 21, 22, 178
_ABOVE_SEA, _NO_POSITION, _ABOVE_HOME = 0, 2, 3
_QUADROTOR, _GROUND_SPEED, _SAME_THROTTLE = 2, 1, -1
_LONGEST_HOLD = 2**16 - 1  # seconds; ArduPilot keeps them in 16 bits


class TooManyItemsError(InputError):
    share = 1.0
    """Of the mission's items, that the autopilot holds."""


class _Autopilot(NamedTuple):
    title: str
    firmware: int
    most_items: int


_AUTOPILOTS = {"px4": _Autopilot("PX4", 12, 500), "ardupilot": _Autopilot("ArduPilot", 3, 650)}


class _Item(NamedTuple):
    command: int
    frame: int
    params: tuple[float | None, ...]
    """The fourth of a positioned one is the heading, which None leaves to the autopilot."""


def plan_files(run: Run, settings: FlightSettings) -> Iterator[Part]:
    for flight, items in _missions(run, settings):
        polygons = [
            {"inclusion": inside, "polygon": corners.tolist(), "version": 1}
            for corners, inside in flight.fences
        ]
        mission = {
            "version": 2,
            "firmwareType": _autopilot(settings).firmware,
            "vehicleType": _QUADROTOR,
            "cruiseSpeed": run.mission.fleet.speed,
            "hoverSpeed": run.mission.fleet.speed,
            "plannedHomePosition": [*flight.waypoints[0].tolist(), 0],
            "items": [_simple_item(number, item) for number, item in enumerate(items, 1)],
        }
        plan = {
            "fileType": "Plan",
            "version": 1,
            "groundStation": "robot-gb",
            "mission": mission,
            "geoFence": {"circles": [], "polygons": polygons, "version": 2},
            "rallyPoints": {"points": [], "version": 2},
        }
        yield Part(flight.name, [orjson.dumps(plan, option=orjson.OPT_INDENT_2), b"\n"])


def waypoint_files(run: Run, settings: FlightSettings) -> Iterator[Part]:
    for flight, items in _missions(run, settings):
        home = _Item(_WAYPOINT, _ABOVE_SEA, (0, 0, 0, 0, *flight.waypoints[0].tolist(), 0))
        lines = ["QGC WPL 110"]
        for index, (command, frame, params) in enumerate([home, *items]):
            numbers = "\t".join(f"{param or 0:.8f}" for param in params)
            lines.append(f"{index}\t{index == 0:d}\t{frame}\t{command}\t{numbers}\t1")
        yield Part(flight.name, ["\n".join(lines).encode(), b"\n"])
    if run.world.keepouts:
        notice = "A .waypoints file has no room for a geofence. A .plan holds the keep-out zones."
        logging.getLogger("robot_gb").info(notice)


def _missions(run: Run, settings: FlightSettings) -> Iterator[tuple[Flight, list[_Item]]]:
    speed, altitude = run.mission.fleet.speed, settings.altitude
    lacking = [] if speed else ["a speed, so make the run with robot.speed:=METRES_A_SECOND"]
    if altitude is None:
        lacking.append("a height above take-off that clears everything; add robot.altitude:=METRES")
    if not (speed and altitude):
        raise InputError(f"a flight plan needs {'. It also needs '.join(lacking)}")
    flight = None
    for flight in flights_of(run):
        items = _items(flight, speed, settings.altitude_of(flight.robot))
        _refuse_too_much(flight, len(items), _autopilot(settings))
        _refuse_flat_battery(flight, settings.climbing_seconds(flight.robot), run.mission.fleet)
        yield flight, items
    if flight is None:
        raise InputError("there is no flight to write, as no robot left its dock")
    if (highest := settings.altitude_of(run.mission.fleet.count - 1)) > altitude:
        logging.getLogger("robot_gb").info(
            f"Robot 0 flies at {altitude:g} m, and each next one higher, up to {highest:g} m. They "
            "pass each other's heights over a dock, so take off and land one at a time."
        )
    if run.truth and run.caveat:
        logging.getLogger("robot_gb").info(run.caveat)


def _items(flight: Flight, speed: float, altitude: float) -> list[_Item]:
    home, *_, end = places = [*flight.waypoints.tolist(), flight.waypoints[-1].tolist()]
    stops = list(zip(flight.holds.round(3).tolist(), places, strict=False))
    items = [
        _Item(_TAKE_OFF, _ABOVE_HOME, (0, 0, 0, None, *home, altitude)),
        _Item(_CHANGE_SPEED, _NO_POSITION, (_GROUND_SPEED, speed, _SAME_THROTTLE, 0, 0, 0, 0)),
    ]
    for hold, place in stops if flight.holds[0] else stops[1:]:
        items.append(_Item(_WAYPOINT, _ABOVE_HOME, (hold, 0, 0, None, *place, altitude)))
    # A return flies straight to the place of take-off, so it is safe only from right above that.
    if end == home:
        return [*items, _Item(_RETURN, _NO_POSITION, (0,) * 7)]
    return [*items, _Item(_LAND, _ABOVE_HOME, (0, 0, 0, None, *end, 0))]


def _refuse_too_much(flight: Flight, items: int, autopilot: _Autopilot) -> None:
    cure = "shorten the sorties with robot.battery"
    if items > autopilot.most_items:
        if items <= _AUTOPILOTS["ardupilot"].most_items:
            cure += ", or add robot.autopilot:=ardupilot if that is what flies"
        error = TooManyItemsError(
            f"{flight.name} has {items:,} mission items, and {autopilot.title} holds "
            f"{autopilot.most_items}; {cure}"
        )
        error.share = autopilot.most_items / items
        raise error
    if (hold := flight.holds.max()) > _LONGEST_HOLD:
        raise InputError(f"{flight.name} hovers for {hold / 3600:,.0f} hours on end; {cure}")


def _refuse_flat_battery(flight: Flight, climbing: float, fleet: Fleet) -> None:
    """A simulated run does not climb, so that must come out of its reserve."""
    battery = (fleet.battery or math.inf) * (fleet.clock.period or 1)
    if battery < flight.seconds + climbing - 1e-3:
        raise InputError(
            f"{flight.name} leaves too little charge for {duration(math.ceil(climbing))} of "
            "climbing and landing; raise robot.reserve, or plan it with robot-gb plan"
        )


def _autopilot(settings: FlightSettings) -> _Autopilot:
    return _AUTOPILOTS[settings.autopilot or "px4"]


def _simple_item(number: int, item: _Item) -> dict[str, Any]:
    return {"type": "SimpleItem", "doJumpId": number, "autoContinue": True, **item._asdict()}
