import re
import subprocess
import sys
from importlib.metadata import requires
from importlib.util import find_spec

import pytest
from packaging.requirements import Requirement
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


@pytest.mark.parametrize("command", ["controller", "sim"])
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["robot.count:=2", "--lock-step"], "robot.count: lock step is for one robot"),
        (["robot.battery:=100"], "robot.dock: a real robot must be told"),
    ],
)
def test_what_cannot_be_driven_is_refused(command, words, cause):
    with pytest.raises(InputError, match=cause):
        CliRunner().invoke(app, [command, "house", *words], catch_exceptions=False)


def test_the_install_replaces_a_coverage_that_numba_cannot_import():
    needs = {each.name: each for each in map(Requirement, requires("robot-gb")) if not each.marker}
    assert "7.4.4" not in needs["coverage"].specifier  # Ubuntu 24.04's


def test_a_real_robot_s_run_imports_no_simulator_and_no_window(tmp_path):
    script = """
import sys
import robot_gb_sim.cli
from robot_gb.runs.summary import summarise
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.ros.opening import new_run
from robot_gb_sim.ros.process import drawn
from robot_gb_sim.ros.running import run_controller

run = new_run(load_launch("house"), None)
run.begin(0)
run.node.next_plan()
summarise(drawn(run.close()))
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "robot_gb_sim.ros.controlling" in modules
    assert re.findall(r"robot_gb_sim\.(?:viewer|truth|engine)\S*|pygame", modules) == []
