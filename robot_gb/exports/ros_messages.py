"""Standard ROS 2 messages, as objects of the rosbags library."""

from functools import cache
from math import cos, sin
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from robot_gb.base.arrays import Floats, Ints, row_of_entries
from robot_gb.graph.courses import Courses
from robot_gb.graph.floor import FREE, UNKNOWN
from robot_gb.graph.world import World
from robot_gb.rewards.observation import DOCK

STORE = get_typestore(Stores.ROS2_JAZZY)
_UNSURE = np.zeros(9)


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
    stamped, pose = _type("geometry_msgs/PoseStamped"), cache(_pose)
    poses = map(pose, *points.T.tolist(), yaws.tolist())
    return list(map(stamped, map(_header, times.tolist()), poses))


def path(stamped: list[Any]) -> Any:
    return _type("nav_msgs/Path")(stamped[0].header, stamped)


def transform(body: str, stamped: Any) -> Any:
    """From `map` to the frame `body`."""
    at, turn = stamped.pose.position, stamped.pose.orientation
    shift = _type("geometry_msgs/Transform")(_vector(at.x, at.y), turn)
    link = _type("geometry_msgs/TransformStamped")(stamped.header, body, shift)
    return _type("tf2_msgs/TFMessage")([link])


def fix(body: str, stamped: Any, longitude: float, latitude: float) -> Any:
    header = _type("std_msgs/Header")(stamped.header.stamp, body)
    status = _type("sensor_msgs/NavSatStatus")(0, 0)
    return _type("sensor_msgs/NavSatFix")(header, status, latitude, longitude, np.nan, _UNSURE, 0)


def battery(body: str, time: int, charge: float, state: int) -> Any:
    """Only the share and the status are known, and the message has NaN for the rest."""
    kind, cells = _type("sensor_msgs/BatteryState"), np.zeros(0, np.float32)
    status = kind.POWER_SUPPLY_STATUS_DISCHARGING
    if state == DOCK:
        status = kind.POWER_SUPPLY_STATUS_CHARGING if charge < 1 else kind.POWER_SUPPLY_STATUS_FULL
    unknown = [np.nan] * 6
    return kind(_header(time, body), *unknown, charge, status, 0, 0, True, cells, cells, "", "")


def number(value: float) -> Any:
    return _type("std_msgs/Float64")(value)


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
