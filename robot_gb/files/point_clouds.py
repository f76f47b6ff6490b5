"""The bytes of a `PointCloud2` as arrays."""

from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Records

# In the order of `PointField`'s constants, which count from 1.
FIELD_TYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")


def read_cloud(cloud: Any) -> Records:
    """Raises `ValueError` if its fields and sizes do not agree with its data."""
    order = ">" if cloud.is_bigendian else "<"
    fields = [field for field in cloud.fields if 1 <= field.datatype <= len(FIELD_TYPES)]
    layout = np.dtype(
        {
            "names": [field.name for field in fields],
            "formats": [order + FIELD_TYPES[field.datatype - 1] for field in fields],
            "offsets": [field.offset for field in fields],
            "itemsize": cloud.point_step,
        }
    )
    shape, data = (cloud.height, cloud.width), bytes(cloud.data)
    if cloud.height * cloud.width * max(1, cloud.point_step) > len(data):
        raise ValueError("it holds fewer points than it says")
    strides = max(cloud.row_step, cloud.width * cloud.point_step), cloud.point_step
    return np.ndarray(shape, layout, data, strides=strides).reshape(-1)


def sample_rows(cloud: Any) -> Floats:
    """x, y, z and value of each point. PCL's point types call the value `intensity`."""
    points = read_cloud(cloud)
    names = points.dtype.names or ()
    wanted = "x", "y", "intensity" if "intensity" in names and "value" not in names else "value"
    if not set(wanted) <= set(names):
        raise ValueError(f"it needs the fields x, y and value, and has {', '.join(names):.80}")
    x, y, value = (points[name] for name in wanted)
    z = points["z"] if "z" in names else np.zeros(len(points))
    return np.column_stack((x, y, z, value)).astype(np.float64)
