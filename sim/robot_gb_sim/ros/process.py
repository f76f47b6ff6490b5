"""How both ROS commands begin and end."""

from importlib.util import find_spec
from pathlib import Path

from robot_gb.base.errors import InputError
from robot_gb.files.run_names import PICTURE
from robot_gb.runs.reader import Run

_PACKAGES = (
    "rclpy",
    "action_msgs",
    "geometry_msgs",
    "nav_msgs",
    "sensor_msgs",
    "std_msgs",
    "std_srvs",
    "visualization_msgs",
)


def require_ros() -> None:
    if missing := [package for package in _PACKAGES if find_spec(package) is None]:
        raise InputError(
            f"the ros commands need ROS 2, and this Python lacks {', '.join(missing)}; source your "
            "ROS install (source /opt/ros/jazzy/setup.bash), and install robot-gb in an "
            "environment made by that install's Python with python3 -m venv --system-site-packages"
        )
    try:
        import rclpy.node  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"rclpy does not load ({str(error).splitlines()[0]}); install robot-gb in an "
            "environment made by the Python that your ROS 2 was built for"
        ) from None


def drawn(folder: Path) -> Run:
    from robot_gb.pictures import draw_route

    run = Run(folder)
    draw_route(run, folder / PICTURE)
    return run
