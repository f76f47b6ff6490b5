"""Standard ROS messages from our arrays, and back."""

import math
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from robot_gb.base.arrays import Floats, Records
from robot_gb.base.errors import InputError
from robot_gb.files.point_clouds import FIELD_TYPES
from robot_gb.files.tf import Pose, read_pose
from robot_gb.graph.floor import FREE, UNKNOWN, WALL, Floor

_OCCUPIED_FROM, _FREE_UP_TO = 65, 25  # in per cent, as Nav2's map saver has them


def header(frame: str, nanoseconds: int) -> Any:
    seconds, rest = divmod(nanoseconds, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=rest), frame_id=frame)


def write_pose(pose: Pose, into: Any) -> None:
    into.position.x, into.position.y = float(pose.x), float(pose.y)
    into.orientation.z, into.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def transform(head: Any, child: str, pose: Pose) -> Any:
    message = TransformStamped(header=head, child_frame_id=child)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y = float(pose.x), float(pose.y)
    turn.z, turn.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


def goal(head: Any, pose: Pose) -> Any:
    message = PoseStamped(header=head)
    write_pose(pose, message.pose)
    return message


def path(head: Any, positions: Floats, stamps: Iterable[int]) -> Any:
    """`positions` are x, y and z."""
    poses = []
    for position, stamp in zip(positions.tolist(), stamps, strict=True):
        pose = PoseStamped()
        pose.header.frame_id = head.frame_id
        pose.header.stamp.sec, pose.header.stamp.nanosec = divmod(stamp, 10**9)
        point = pose.pose.position
        point.x, point.y, point.z = position
        poses.append(pose)
    return Path(header=head, poses=poses)


def cloud(head: Any, rows: Records) -> Any:
    fields = [
        PointField(name=name, offset=at, datatype=FIELD_TYPES.index(kind.str[1:]) + 1, count=1)
        for name, (kind, at, *_) in (rows.dtype.fields or {}).items()
    ]
    return PointCloud2(
        header=head,
        height=1,
        width=len(rows),
        fields=fields,
        point_step=rows.itemsize,
        row_step=rows.nbytes,
        data=array("B", rows.tobytes()),
        is_dense=True,
    )


def plain_cloud(head: Any, points: Floats, **columns: Any) -> Any:
    """Points on the ground with float32 fields, the only kind that RViz places."""
    columns = {"x": points[:, 0], "y": points[:, 1], "z": 0} | columns
    rows = np.empty(len(points), [(name, "<f4") for name in columns])
    for name, column in columns.items():
        rows[name] = column
    return cloud(head, rows)


def grid(head: Any, floor: Floor) -> Any:
    cells = np.select([floor.pixels == WALL, floor.pixels == UNKNOWN], [100, -1]).astype(np.int8)
    message = OccupancyGrid(header=head, data=array("b", cells.tobytes()))
    message.info.resolution = float(floor.resolution)
    message.info.height, message.info.width = cells.shape
    write_pose(Pose(*floor.origin), message.info.origin)
    return message


def read_grid(message: Any) -> Floor:
    info, cells = message.info, np.frombuffer(message.data, np.int8)
    origin = read_pose(info.origin)
    whole = 0 < len(cells) == info.width * info.height
    if not (whole and 0 < info.resolution < math.inf and np.isfinite(origin).all()):
        raise InputError("the map topic: its size, resolution or origin is wrong; check the server")
    free = (cells >= 0) & (cells <= _FREE_UP_TO)
    pixels = np.select([free, cells >= _OCCUPIED_FROM], [FREE, WALL], UNKNOWN).astype(np.uint8)
    # The message's float32 makes 0.05 into 0.05000000075, which would shift every node.
    resolution = float(str(np.float32(info.resolution)))
    return Floor(pixels.reshape(info.height, info.width), resolution, origin[:])
