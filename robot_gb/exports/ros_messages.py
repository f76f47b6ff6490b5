"""Standard ROS 2 messages, as objects of the rosbags library.

A function that yields messages refills one object, so serialise each before taking the next.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import repeat
from math import cos, sin
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from robot_gb.base.arrays import Floats, Ints, Records, row_of_entries
from robot_gb.graph.courses import Courses
from robot_gb.graph.floor import FREE, UNKNOWN
from robot_gb.graph.world import World
from robot_gb.rewards.observation import DOCK

STORE = get_typestore(Stores.ROS2_JAZZY)


def ground(world: World, time: int) -> Any:
    """The floor as an `OccupancyGrid`, or else the edges as a `Marker`."""
    if (floor := world.floor) is None:
        return _roads(world, time)
    occupancy = np.full(256, 100, np.int8)
    occupancy[[FREE, UNKNOWN]] = 0, -1
    height, width = floor.pixels.shape
    header, origin = _header(time), _pose(*floor.origin)
    facts = _type("nav_msgs/MapMetaData")(header.stamp, floor.resolution, width, height, origin)
    return _type("nav_msgs/OccupancyGrid")(header, facts, occupancy[floor.pixels].ravel())


def stamped_poses(times: Ints, points: Floats, yaws: Floats) -> list[Any]:
    stamps = map(_type("builtin_interfaces/Time"), *np.array(divmod(times, 10**9)).tolist())
    headers = map(_type("std_msgs/Header"), stamps, repeat("map"))
    poses = map(cache(_pose), *points.T.tolist(), yaws.tolist())
    return list(map(_type("geometry_msgs/PoseStamped"), headers, poses))


def path(poses: list[Any]) -> Any:
    return _type("nav_msgs/Path")(poses[0].header, poses)


def transforms(body: str, poses: list[Any]) -> Iterator[Any]:
    """From `map` to the frame `body`."""
    shift = _type("geometry_msgs/Transform")(offset := _vector(), None)
    link = _type("geometry_msgs/TransformStamped")(None, body, shift)
    message = _type("tf2_msgs/TFMessage")([link])
    for stamped in poses:
        link.header, shift.rotation = stamped.header, stamped.pose.orientation
        offset.x, offset.y = stamped.pose.position.x, stamped.pose.position.y
        yield message


def fixes(body: str, poses: list[Any], lonlat: Floats) -> Iterator[Any]:
    header, status = _header(0, body), _type("sensor_msgs/NavSatStatus")(0, 0)
    message = _type("sensor_msgs/NavSatFix")(header, status, 0, 0, np.nan, np.zeros(9), 0)
    for stamped, place in zip(poses, lonlat.tolist(), strict=True):
        header.stamp, (message.longitude, message.latitude) = stamped.header.stamp, place
        yield message


def battery_states(body: str, times: Iterable[int], legs: Records) -> Iterator[Any]:
    """Only the share and the status are known, and the message has NaN for the rest."""
    kind, cells = _type("sensor_msgs/BatteryState"), np.zeros(0, np.float32)
    statuses = np.select(
        [legs["state"] != DOCK, legs["charge"] < 1],
        [kind.POWER_SUPPLY_STATUS_DISCHARGING, kind.POWER_SUPPLY_STATUS_CHARGING],
        kind.POWER_SUPPLY_STATUS_FULL,
    )
    header = _header(0, body)
    message = kind(header, *[np.nan] * 7, 0, 0, 0, True, cells, cells, "", "")
    for time, charge, status in zip(times, legs["charge"].tolist(), statuses.tolist(), strict=True):
        header.stamp.sec, header.stamp.nanosec = divmod(time, 10**9)
        message.percentage, message.power_supply_status = charge, status
        yield message


def numbers(values: Floats) -> Iterator[Any]:
    return map(_type("std_msgs/Float64"), values.tolist())


def _roads(world: World, time: int) -> Any:
    assert world.points is not None
    tails, heads = row_of_entries(world.moves), world.moves.indices
    courses = Courses(world, world.points)
    size = np.int64(world.size)
    two_way = np.isin(heads * size + tails, tails * size + heads) & courses.retraced(tails, heads)
    once = (tails < heads) | ~two_way
    pieces, point = courses.pieces(tails[once], heads[once]), _type("geometry_msgs/Point")
    places = np.array([point(x, y, 0.0) for x, y in pieces.corners.tolist()], object)
    nothing = np.zeros(0, np.uint8)
    return _type("visualization_msgs/Marker")(
        header=_header(time),
        ns="roads",
        id=0,
        type=5,  # LINE_LIST
        action=0,  # ADD
        pose=_pose(),
        scale=_vector(float(np.median(world.lengths)) / 20 if len(tails) else 1.0),
        color=_type("std_msgs/ColorRGBA")(0.6, 0.6, 0.6, 1.0),
        lifetime=_type("builtin_interfaces/Duration")(0, 0),
        frame_locked=False,
        points=places[np.column_stack([pieces.starts, pieces.ends]).ravel()].tolist(),
        colors=[],
        texture_resource="",
        texture=_type("sensor_msgs/CompressedImage")(_header(), "", nothing),
        uv_coordinates=[],
        text="",
        mesh_resource="",
        mesh_file=_type("visualization_msgs/MeshFile")("", nothing),
        mesh_use_embedded_materials=False,
    )


def _header(time: int = 0, frame: str = "map") -> Any:
    return _type("std_msgs/Header")(_type("builtin_interfaces/Time")(*divmod(time, 10**9)), frame)


def _pose(x: float = 0, y: float = 0, yaw: float = 0) -> Any:
    turn = _type("geometry_msgs/Quaternion")(0, 0, sin(yaw / 2), cos(yaw / 2))
    return _type("geometry_msgs/Pose")(_type("geometry_msgs/Point")(x, y, 0), turn)


def _vector(x: float = 0, y: float = 0) -> Any:
    return _type("geometry_msgs/Vector3")(x, y, 0)


@cache
def _type(name: str) -> Any:
    return STORE.types[name.replace("/", "/msg/")]
