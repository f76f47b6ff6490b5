"""The real window on a virtual screen of its own, with real keys and mouse."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab

from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import Screen

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
MAIN = """
from robot_gb_sim.cli import main
from robot_gb_sim.viewer import window
window.HOLD_SECONDS = 0.2
main()
"""
NEVER_DECIDES = """
from pathlib import Path
import numpy as np
from scipy.optimize import linprog
from robot_gb import Controller, Plan

class Own(Controller):
    def plans(self, mission, belief):
        yield Plan.stay(belief.node, 3)
        Path(__file__).with_suffix(".thinking").touch()
        while True:  # left running, HiGHS would abort the process as it exits
            linprog([1.0] * 500, -np.tri(500), [-1.0] * 500)
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Desktop:
    def __init__(self, display):
        self.display = display
        self.environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        self.process = None

    def open(self, *words):
        command = [sys.executable, "-c", MAIN, *map(str, words)]
        self.process = subprocess.Popen(command, env=self.environment)
        self.titled("robot-gb")

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def titled(self, words):
        def has_title():
            assert self.process.poll() is None
            return words in self.do("getwindowfocus", "getwindowname")

        eventually(has_title)

    def shows(self, screen, area):
        """Wait until that area of the window is as `screen` draws it."""
        expected = screen.draw().to_rgb()[area.top : area.bottom, area.left : area.right]
        box = (*area.topleft, *area.bottomright)
        eventually(lambda: np.array_equal(ImageGrab.grab(box, xdisplay=self.display), expected))


@pytest.fixture
def desktop():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        desktop = Desktop(f":{server.stdout.readline().strip()}")
        yield desktop
        if desktop.process:
            desktop.process.kill()
            desktop.process.wait()
        server.terminate()


def test_keys_and_mouse_change_the_picture_and_not_the_route(desktop, stored, tmp_path):
    headless = stored(horizon=20_000)
    expected = Screen(Playhead([Playback(headless)]))
    desktop.open("run", "house", "--controller=ucb-ggmax", "--horizon=20000", "--out", tmp_path)
    desktop.do("key", "space", "Home", "Right", "Right", "Right", "Left")
    desktop.titled("(paused, round 2)")
    expected.playhead.time = 2
    desktop.shows(expected, expected.stage)

    y = expected.timeline.track.centery
    desktop.do("mousemove", 900, y, "mousedown", 1, "mousemove", 700, y, "mouseup", 1, "key", 4)
    expected.playhead.time, expected.layer = expected.timeline.round_at(700), expected.layers[3]
    desktop.shows(expected, expected.stage)

    desktop.do("mousemove", *expected.buttons["Truth"].center, "click", 1)
    desktop.do("mousemove", 440, 280, "click", 4)
    expected.layer, expected.pointer = expected.layers[2], (440, 280)
    expected.map.camera = expected.map.camera.zoomed(1.25, expected.pane_at((440, 280))[1])
    assert expected.map.view.node_at(expected.pane_at((440, 280))[1]) is not None
    desktop.shows(expected, expected.stage)

    desktop.do("key", 0, "mousemove", 1279, 719, "getwindowfocus", "windowsize", 801, 601)
    expected.pointer = None
    expected.resize((801, 601))
    expected.map.fit()
    desktop.shows(expected, expected.stage)

    desktop.do("mousemove", 10, 10, "key", *["Up"] * 14, "space")
    desktop.titled("the end")
    desktop.do("key", "q")
    assert desktop.process.wait(60) == 0
    assert (tmp_path / "route.csv").read_text() == (headless.folder / "route.csv").read_text()


def test_a_swap_by_hand_is_stored_and_closing_early_leaves_a_valid_run(desktop, stored, tmp_path):
    desktop.open("run", "house", "--controller=ucb-ggmax", "--out", tmp_path)
    desktop.do("key", "space", "Home", "Right")
    desktop.titled("(paused, round 1)")
    desktop.do("key", "c", "Up", "Return", *["Right"] * 5)
    file = tmp_path / "run.json"
    (swap,) = eventually(lambda: json.loads(file.read_text())["settings"]["swaps"])
    desktop.titled(f"(paused, round {swap['round'] + 4})")
    desktop.do("key", "q")
    assert desktop.process.wait(60) == 0
    summary = json.loads(file.read_text())
    assert (summary["finished"], swap["controller"]["name"]) == (False, "ucb-gg")
    assert summary["rounds"] == swap["round"] + 4
    scheduled = stored(horizon=summary["rounds"], swaps=[swap])
    assert (tmp_path / "route.csv").read_text() == (scheduled.folder / "route.csv").read_text()


def test_an_untouched_race_ends_by_itself(desktop, tmp_path):
    desktop.open("run", "house", "--race=lp-gg,ucb-gg", "--horizon=8", "--out", tmp_path)
    assert desktop.process.wait(60) == 0
    summaries = [json.loads(path.read_text()) for path in tmp_path.glob("*/run.json")]
    assert [summary["finished"] for summary in summaries] == [True, True]


def test_the_window_closes_while_a_controller_thinks(desktop, tmp_path):
    (tmp_path / "own.py").write_text(NEVER_DECIDES)
    own, out = f"--controller={tmp_path}/own.py:Own", tmp_path / "run"
    desktop.open("run", "house", own, "--out", out)
    eventually(lambda: (tmp_path / "own.thinking").exists())
    desktop.do("key", "space")
    desktop.titled("paused")
    desktop.do("key", "q")
    assert desktop.process.wait(60) == 0
    summary = json.loads((out / "run.json").read_text())
    assert (summary["finished"], summary["rounds"]) == (False, 3)
