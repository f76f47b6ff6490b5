"""Standard ROS 2 messages as CDR bytes.

Those that come with every leg have a fixed size. So rosbags serialises one, and NumPy copies it
and fills in the numbers, a batch at a time.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.typesys import Stores, get_typestore

from robot_gb.base.arrays import Floats, Ints, Records, row_of_entries
from robot_gb.exports.rosbag import Topic
from robot_gb.graph.floor import FREE, UNKNOWN
from robot_gb.graph.world import World

_STORE = get_typestore(Stores.ROS2_JAZZY)
_TYPES = {
    "/map": "nav_msgs/msg/OccupancyGrid",
    "/roads": "visualization_msgs/msg/Marker",
    "/path": "nav_msgs/msg/Path",
    "/pose": "geometry_msgs/msg/PoseStamped",
    "/tf": "tf2_msgs/msg/TFMessage",
    "/fix": "sensor_msgs/msg/NavSatFix",
    "/reward": "std_msgs/msg/Float64",
    "/total_regret": "std_msgs/msg/Float64",
}
_LATCHED = ("/map", "/roads", "/path")
_PREFIX = 4  # bytes before a message's first field
_POSE_BYTES = 7 * 8


def topics() -> dict[str, Topic]:
    """All that a bag may have."""
    return {
        name: Topic(
            kind,
            _STORE.generate_msgdef(kind, ros_version=2)[0],
            _STORE.hash_rihs01(kind),
            name in _LATCHED,
        )
        for name, kind in _TYPES.items()
    }


def ground(world: World, time: int) -> bytes:
    """The floor as an `OccupancyGrid`, or else the edges as a `Marker`."""
    if (floor := world.floor) is None:
        return _serialised(_roads(world, time))
    occupancy = np.full(256, 100, np.int8)
    occupancy[[FREE, UNKNOWN]] = 0, -1
    height, width = floor.pixels.shape
    header, origin = _header(time), _pose(*floor.origin)
    facts = _new("nav_msgs/MapMetaData", header.stamp, floor.resolution, width, height, origin)
    return _serialised(
        _new("nav_msgs/OccupancyGrid", header, facts, occupancy[floor.pixels].ravel())
    )


def poses(points: Floats, yaws: Floats) -> Floats:
    """Rows of position and quaternion."""
    zeros = np.zeros((len(yaws), 3))
    return np.column_stack([points, zeros, np.sin(yaws / 2), np.cos(yaws / 2)])


def stamped_poses(times: Ints, rows: Floats) -> Records:
    model = _new("geometry_msgs/PoseStamped", _header(), _pose())
    return _copies(model, {_PREFIX: _stamps(times), -_POSE_BYTES: rows})


def transforms(times: Ints, rows: Floats) -> Records:
    shift = _new("geometry_msgs/Transform", _vector(), _pose().orientation)
    transform = _new("geometry_msgs/TransformStamped", _header(), "base_link", shift)
    model = _new("tf2_msgs/TFMessage", [transform])
    return _copies(model, {_PREFIX + 4: _stamps(times), -_POSE_BYTES: rows})


def fixes(times: Ints, lon_lat: Floats) -> Records:
    status, header = _new("sensor_msgs/NavSatStatus", 0, 0), _header(frame="base_link")
    model = _new("sensor_msgs/NavSatFix", header, status, 0, 0, np.nan, np.zeros(9), 0)
    # The latitude is followed by 11 more doubles and a byte.
    return _copies(model, {_PREFIX: _stamps(times), -12 * 8 - 1: lon_lat[:, ::-1]})


def numbers(values: Floats) -> Records:
    return _copies(_new("std_msgs/Float64", 0), {_PREFIX: values[:, None]})


def path(stamped: Records) -> bytes:
    """A `Path` of `stamped_poses`. After the first, they need no padding between them."""
    first = _STORE.deserialize_cdr(stamped[0].tobytes(), _TYPES["/pose"])
    header = first.header  # type: ignore[attr-defined]
    opening = bytearray(_serialised(_new("nav_msgs/Path", header, [first])))
    count_at = len(_serialised(header))
    opening[count_at : count_at + 4] = len(stamped).to_bytes(4, "little")
    return bytes(opening) + stamped.view(np.uint8).reshape(len(stamped), -1)[1:, _PREFIX:].tobytes()


def _roads(world: World, time: int) -> Any:
    assert world.points is not None
    tails, heads = row_of_entries(world.moves), world.moves.indices
    pairs = np.unique(np.minimum(tails, heads) * np.int64(world.size) + np.maximum(tails, heads))
    point = _STORE.types["geometry_msgs/msg/Point"]
    places = np.array([point(x, y, 0.0) for x, y in world.points.tolist()], object)
    nothing = np.zeros(0, np.uint8)
    return _new(
        "visualization_msgs/Marker",
        header=_header(time),
        ns="roads",
        id=0,
        type=5,  # LINE_LIST
        action=0,  # ADD
        pose=_pose(),
        scale=_vector(float(np.median(world.lengths)) / 20 if len(pairs) else 1.0),
        color=_new("std_msgs/ColorRGBA", 0.6, 0.6, 0.6, 1.0),
        lifetime=_new("builtin_interfaces/Duration", 0, 0),
        frame_locked=False,
        points=places[np.column_stack(np.divmod(pairs, world.size)).ravel()].tolist(),
        colors=[],
        texture_resource="",
        texture=_new("sensor_msgs/CompressedImage", _header(), "", nothing),
        uv_coordinates=[],
        text="",
        mesh_resource="",
        mesh_file=_new("visualization_msgs/MeshFile", "", nothing),
        mesh_use_embedded_materials=False,
    )


def _copies(model: Any, fields: dict[int, NDArray[Any]]) -> Records:
    """The model's bytes for each row of the arrays, which are laid in at their byte offsets."""
    template = np.frombuffer(_serialised(model), np.uint8)
    copies = np.tile(template, (len(fields[next(iter(fields))]), 1))
    for offset, values in fields.items():
        data = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).view(np.uint8)
        copies[:, offset:][:, : data.shape[1]] = data
    return copies.view(f"V{len(template)}").ravel()


def _stamps(times: Ints) -> NDArray[np.int32]:
    return np.column_stack(np.divmod(times, 10**9)).astype(np.int32)


def _header(time: int = 0, frame: str = "map") -> Any:
    return _new("std_msgs/Header", _new("builtin_interfaces/Time", *divmod(time, 10**9)), frame)


def _pose(x: float = 0, y: float = 0, yaw: float = 0) -> Any:
    turn = _new("geometry_msgs/Quaternion", 0, 0, np.sin(yaw / 2), np.cos(yaw / 2))
    return _new("geometry_msgs/Pose", _new("geometry_msgs/Point", x, y, 0), turn)


def _vector(x: float = 0) -> Any:
    return _new("geometry_msgs/Vector3", x, 0, 0)


def _new(kind: str, /, *fields: Any, **named: Any) -> Any:
    return _STORE.types[kind.replace("/", "/msg/")](*fields, **named)


def _serialised(message: Any) -> bytes:
    return bytes(_STORE.serialize_cdr(message, message.__msgtype__, little_endian=True))
