from importlib.util import find_spec

import pytest
from typer.testing import CliRunner

from robot_gb.base.errors import InputError
from robot_gb_sim.commands.ros import app


@pytest.mark.skipif(find_spec("rclpy") is not None, reason="ROS is installed")
@pytest.mark.parametrize("command", ["controller", "sim"])
def test_the_commands_say_what_is_missing(command, tmp_path):
    out = tmp_path / "run"
    words = [command, "house", "--ros-args", "-r", "__ns:=/a", "--", "--out", str(out)]
    with pytest.raises(InputError, match=r"lacks rclpy.*source your ROS install"):
        CliRunner().invoke(app, words, catch_exceptions=False)
    assert not out.exists()
