"""Keys and mouse, as events, on a screen that no window shows."""

from threading import Event

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_gb.base.errors import InputError
from robot_gb.runs.reader import Run
from robot_gb_controllers.ucb_gg import UcbGG
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play
from window_user import User, route

KEYS = ["SPACE", "LEFT", "RIGHT", "UP", "DOWN", "a", "HOME", "l", "f"]
ACTIONS = st.one_of(
    st.sampled_from(KEYS), st.sampled_from(["lp-gg", "ucb-gg"]), st.floats(0, 1), st.integers(1, 4)
)


@settings(max_examples=12)
@given(st.lists(ACTIONS, min_size=6, max_size=14))
def test_whatever_is_pressed_the_stored_settings_give_the_same_route(recording, stored, actions):
    session = recording("california", controller="lp-gg", horizon=9000)
    user = User(session)
    track = user.screen.timeline.track
    for action in actions:
        if action in KEYS:
            user.press(action)
        elif isinstance(action, str):
            user.choose(action)
        elif isinstance(action, float):
            user.drag(track.center, (track.left + int(action * track.w), track.centery))
        else:
            user.playhead.tick(action / 4)
    user.press("END")
    session.close()
    watched = Run(session.recorder.writer.folder)
    swaps = watched.summary["settings"]["swaps"]
    again = stored("california", controller="lp-gg", horizon=9000, swaps=swaps)
    assert watched.finished
    assert route(watched.folder) == route(again.folder)


def test_a_swap_cuts_a_stay_at_the_round_shown(recording, stored):
    session = recording("california", controller="lp-gg")
    user = User(session)
    user.playhead.seek(70_000)
    user.press("RIGHT")
    assert session.rounds < 70_000  # the last stay is under way
    user.choose("ucb-gg")
    user.press("END")
    session.close()
    swaps = [{"round": 70_002, "controller": "ucb-gg"}]
    scheduled = stored("california", controller="lp-gg", swaps=swaps)
    assert route(session.recorder.writer.folder) == route(scheduled.folder)
    assert "\n70002," in route(scheduled.folder)


def test_a_refused_swap_is_shown_and_changes_nothing(recording, monkeypatch):
    def refuse(self, mission):
        raise InputError("not on this map")

    monkeypatch.setattr("robot_gb_controllers.lp_gg.LpGG.check", refuse)
    session = recording(controller="random")
    user = User(session)
    user.press("c")
    assert "sweep" not in user.screen.menu.names  # it is for dirt that comes back
    user.press("ESCAPE")
    user.choose("lp-gg")
    session.close()
    assert user.controls.message == "not on this map"
    assert user.playhead.lanes[0].history.controllers == {1: "random"}


def test_steps_speeds_and_legs(recording):
    session = recording("california", controller="lp-gg")
    user = User(session)
    user.press("RIGHT", "RIGHT", "RIGHT", "LEFT")
    user.playhead.tick(1)
    assert user.playhead.time == 2
    user.press("DOWN", "DOWN", "DOWN", "SPACE")
    user.playhead.tick(1)
    assert user.playhead.time == 3
    user.press("RIGHT", "RIGHT", "RIGHT", "LEFT", mod=pygame.KMOD_LSHIFT)
    paused_at = user.playhead.time
    user.press(*["UP"] * 14, "SPACE")
    assert user.playhead.label == "flat out"
    while not user.playhead.over:
        user.playhead.tick(0.02)
    session.close()
    legs = np.concatenate([legs for legs, _ in Run(session.recorder.writer.folder).route()])
    ends = np.cumsum(legs["rounds"])
    assert paused_at == ends[ends > 3][1]


def test_zoom_keeps_the_pointed_node_and_a_drag_carries_it(recording):
    session = recording()
    user = User(session)
    session.close()
    view, top = user.screen.map, user.screen.stage.top
    x, y = view.view.places[200].round().astype(int).tolist()
    scale = view.camera.scale
    user.send(pygame.MOUSEMOTION, pos=(x, y + top))
    user.send(pygame.MOUSEWHEEL, y=5)
    assert view.camera.scale > 3 * scale
    assert view.view.node_at((x, y)) == 200
    user.drag((x, y + top), (x + 60, y + top + 40))
    assert view.view.node_at((x + 60, y + 40)) == 200
    user.press("0")
    assert view.view.places[200] == pytest.approx((x, y), abs=0.5)


def test_a_race_swaps_the_chosen_robot_only(recording, stored):
    names = ["ucb-ggmax", "lp-gg", "ucb-gg"]
    sessions = [recording("california", controller=name, horizon=3000) for name in names]
    user = User(*sessions)
    user.playhead.tick(1)
    user.press("TAB", "TAB")
    user.choose("random")
    user.press("END")
    for session in sessions:
        session.close()
    same = [
        route(session.recorder.writer.folder)
        == route(stored("california", controller=name, horizon=3000).folder)
        for session, name in zip(sessions, names, strict=True)
    ]
    assert same == [True, True, False]


def test_a_key_repeats_only_while_it_is_held(recording, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("robot_gb_sim.viewer.controls.monotonic", lambda: now[0])
    user = User(session := recording())
    user.send(pygame.KEYDOWN, key=pygame.K_RIGHT, mod=0, unicode="")
    assert not user.controls.repeat_held_key()
    now[0] = 5.0
    assert user.controls.repeat_held_key()
    now[0] = 10.0
    user.send(pygame.KEYUP)
    assert not user.controls.repeat_held_key()
    assert user.playhead.time == 2
    session.close()


def test_keys_work_while_a_controller_thinks_and_the_route_is_the_same(
    recording, stored, monkeypatch
):
    headless = stored("california", controller="ucb-gg", horizon=3000)
    asked, answer = Event(), Event()

    def choose(self, mission, belief, wanted):
        asked.set()
        answer.wait()
        return wanted

    monkeypatch.setattr(UcbGG, "choose", choose)
    session = recording("california", controller="ucb-gg", horizon=3000)
    user = User(session, patience=0.001)
    while not asked.is_set():
        user.playhead.tick(0.25)
    user.playhead.tick(0.25)
    user.press("l", "c")
    assert (user.screen.layer.name, user.screen.menu) == ("Uncertainty", None)
    assert "making a plan" in user.controls.message
    answer.set()
    while not user.playhead.over:
        user.playhead.tick(0.25)
    session.close()
    assert route(session.recorder.writer.folder) == route(headless.folder)


def test_a_file_s_controller_is_offered_for_a_swap_and_stored_by_a_relative_path(
    recording, tmp_path
):
    (tmp_path / "own.py").write_text(
        "from robot_gb_controllers.ucb_gg import UcbGG\nclass Own(UcbGG): pass"
    )
    own = f"{tmp_path}/own.py:Own"
    session = recording("line", horizon=900, swaps=[{"round": 800, "controller": own}])
    user = User(session)
    user.press("RIGHT")
    user.choose(own)
    user.press("END")
    session.close()
    watched = Run(session.recorder.writer.folder)
    names = [swap["controller"]["name"] for swap in watched.summary["settings"]["swaps"]]
    assert names == [f"../{tmp_path.name}/own.py:Own"] * 2
    (again,) = play(load_launch(watched.folder / "run.json"), out=tmp_path / "again", picture=False)
    assert route(again.folder) == route(watched.folder)


def test_the_brackets_move_the_forecast_and_its_legend(recording):
    session = recording("california", rewards={"dynamics": "drift"}, horizon=240)
    user = User(session)
    user.press("END")
    session.close()
    screen, pictures = user.screen, []
    for letter in "[][":
        user.send(pygame.KEYDOWN, key=ord(letter), mod=0, unicode=letter)
        pictures.append(screen.draw().to_rgb()[:, screen.stage.right :].tobytes())
    assert pictures[0] == pictures[2] != pictures[1]
