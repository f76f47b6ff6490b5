"""Moves that take time, docks and teams in the window, held against `route.csv`."""

import csv

import numpy as np
import pygame
import pytest

from robot_gb.base.errors import InputError
from robot_gb.rewards.observation import DOCK, STATE_NAMES
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play
from robot_gb_sim.viewer import captions
from robot_gb_sim.viewer.cleaning import cleaning_figures
from robot_gb_sim.viewer.cleaning_tables import cleaning_tables
from robot_gb_sim.viewer.legend import Legend
from robot_gb_sim.viewer.picture import MapPicture
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.replaying import replay
from robot_gb_sim.viewer.screen import Screen
from robot_gb_sim.viewer.style import NEVER_CLEANED, ROBOTS, rgb
from robot_gb_sim.viewer.symbols import symbols_for
from window_user import User, route

DRONES = {"speed": 30, "period": 200, "battery": "8h", "recharge": "3h", "shift": "06:00-20:00"}
STARTS = ["10", "300", "600"]
LOSS = {"losses": [{"robot": 1, "at": "9h"}]}
NIGHTS = {
    "controller": "sweep",
    "rewards": {"dynamics": "regrow", "per": "1h"},
    "robot": {"speed": 0.4, "battery": "4min", "recharge": "3h", "shift": "22:00-23:00"},
    "begin": "2027-03-01 22:00",
    "horizon": "3d",
}


def rows_of(run):
    with (run.folder / "route.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row |= {key: int(row.get(key, 0)) for key in ("robot", "round", "rounds", "travel")}
        row["node"] = run.world.index[row["node"]]
        row["began"] = row["round"] - 1 - row["travel"]
        row["end"] = row["round"] + row["rounds"] - 1
    return rows


@pytest.fixture(scope="module")
def nights(stored):
    return stored(**NIGHTS)


@pytest.mark.parametrize("team", [{}, {"count": 3, **LOSS}], ids=["alone", "three"])
def test_any_instant_shows_what_the_route_log_says(recording, monkeypatch, team):
    monkeypatch.setattr("robot_gb.runs.writer.CHECKPOINT_SIGHTINGS", 0)
    session = recording("california", robot=DRONES | team, horizon="4d")
    for until in range(0, 1740, 12):
        session.advance(until)
        session.recorder.flush()
    session.close()
    run = Run(session.recorder.writer.folder)
    rows, points, fleet = rows_of(run), run.world.points, run.mission.fleet
    screen = Screen(Playhead([Playback(run)]), (400, 300))
    (lane,), gliding = screen.lanes, 0
    times = [*np.random.default_rng(2).uniform(0, 1728, 25), *np.arange(100.5, 260, 7), 1728]
    for turn, time in enumerate(times):
        robot = turn % fleet.count
        scene, own = lane.scene(time, robot), [row for row in rows if row["robot"] == robot]
        index = next(i for i, row in enumerate(own) if row["end"] >= time)
        leg, tail = own[index], own[index - 1]["node"] if index else fleet.starts[robot]
        share = min(1, (time - leg["began"]) / (leg["travel"] + 1))
        gliding += share < 1 and leg["travel"] > 1
        expected = points[tail] + share * (points[leg["node"]] - points[tail])
        assert screen.map.robot_point(scene) == pytest.approx(expected, abs=1e-3)
        assert STATE_NAMES[scene.state] == leg["state"]
        if scene.state < DOCK:
            charge = float(leg["charge"]) + (leg["end"] - time) / fleet.battery
            assert scene.robots.charges[robot] == pytest.approx(charge, abs=1e-4)
        elif scene.state == DOCK and index:
            gained = (time - leg["began"]) / fleet.recharge
            charge = min(1, float(own[index - 1]["charge"]) + gained)
            assert scene.robots.charges[robot] == pytest.approx(charge, abs=1e-4)
        over = [np.clip((time - r["began"]) / (r["end"] - r["began"]), 0, 1) for r in rows]
        assert scene.regret == pytest.approx(np.dot(over, [float(r["regret"]) for r in rows]))
        belief = run.belief(int(time))
        assert np.array_equal(scene.belief.count, belief.count)
        assert scene.belief.mean == pytest.approx(belief.mean)
    assert gliding > 3
    assert scene.distance == pytest.approx(run.totals.distance)
    assert lane.curve(scene)[1][-2] == pytest.approx(run.totals.regret)
    assert lane.history.controllers == {1: "ucb-ggmax"}


def test_the_way_home_ends_at_the_dock(stored):
    run = stored("california", robot=DRONES | {"count": 2}, horizon="2d")
    lane, homeward = Playback(run), [row for row in rows_of(run) if row["state"] == "return"]
    scenes = [lane.scene(row["round"] - 0.5, row["robot"]) for row in homeward]
    assert len(scenes) > 10
    assert {[scene.node, *scene.route][-1] for scene in scenes} == {run.mission.fleet.docks[0]}


def test_fresh_floor_and_floor_that_was_never_cleaned_differ_at_a_glance(nights):
    screen = Screen(Playhead([Playback(nights)]))
    screen.playhead.time = time = 86_400 + 1800
    last = np.zeros(nights.world.size)
    for row in rows_of(nights):
        if row["end"] <= time and row["state"] != "dock":
            last[row["node"]] = row["end"]
    columns, rows = (screen.map.view.places + screen.stage.topleft).astype(int).T
    colours = screen.draw().to_rgb()[rows, columns].astype(int)
    never, tonight = last == 0, last > 86_400
    assert (colours[never] == rgb(NEVER_CLEANED)).all(axis=1).mean() > 0.9
    assert np.median(colours[tonight, 1]) > np.median(colours[~never & ~tonight, 1]) + 50
    figures = dict(cleaning_figures(nights.mission, screen.lanes[0].scene(time)))
    assert figures["never cleaned"] == f"{never.mean():.0%}, {never.sum() * 0.16:.3g} m²"
    assert figures["cleaned this shift"].startswith(f"{tonight.mean():.0%}")
    assert figures["longest wait now"] == "1 d"
    later = dict(cleaning_figures(nights.mission, screen.lanes[0].scene(time + 9000)))
    assert later["cleaned last shift"] == figures["cleaned this shift"]


def test_a_node_speaks_of_dates_and_of_rates_in_the_users_unit(nights):
    scene, node = Playback(nights).scene(600), rows_of(nights)[100]["node"]
    figures = dict(captions.node_figures(nights.mission, scene, node))
    assert figures["truth"] == f"{nights.truth['means'][node] * 3600:.3g} per h"
    assert figures["last visit"] == "Mon 1 Mar 2027, 22:01"


@pytest.mark.parametrize("speed", [None, 100.0])
def test_idle_hours_pass_quickly(nights, speed):
    playhead, resting = Playhead([Playback(nights)]), []
    playhead.speed = speed
    while not playhead.over:
        playhead.tick(0.1)
        resting.append(playhead.lanes[0].scene(playhead.time).state == DOCK)
    assert 0 < sum(resting) <= 3 * 11  # a second for each day
    assert len(resting) > 2 * sum(resting)


def test_a_race_of_teams_takes_swaps_by_hand_and_the_settings_repeat_it(recording, tmp_path):
    team = {"robot": DRONES | {"count": 3}, "horizon": "3d", "begin": "06:00"}
    sessions = [recording("california", controller=name, **team) for name in ("ucb-gg", "random")]
    user = User(*sessions)
    for name in ("lp-gg", "ucb-ggmax"):
        user.playhead.tick(3)
        user.choose(name)
        assert "takes over from day" in user.controls.message
    user.press("END")
    for session in sessions:
        session.close()
    folder = sessions[0].recorder.writer.folder
    assert Run(folder).controllers() == ["ucb-gg", "lp-gg", "ucb-ggmax"]
    again = play(load_launch(folder / "run.json"), out=tmp_path, picture=False)[0]
    assert route(again.folder) == route(folder)


def test_any_robot_is_chosen_and_followed(recording):
    session = recording(controller="random", robot={"count": 3, "starts": STARTS}, horizon=50)
    user = User(session)
    screen = user.screen
    user.press("END", "r", "r")
    session.close()
    assert screen.robot == 2
    user.press("r", mod=pygame.KMOD_SHIFT)
    ends = {row["robot"]: row["node"] for row in rows_of(screen.lanes[0].run)}
    assert screen.robot == 1
    pixel = tuple((screen.map.view.places[ends[0]] + screen.stage.topleft).astype(int))
    user.drag(pixel, pixel)
    assert screen.robot == 0
    user.press("r", "r", "f")
    assert screen.map.camera.centre == pytest.approx(screen.map.ground.points[ends[2]])
    with pytest.raises(InputError, match="no robot 3; give 0 to 2"):
        replay(screen.lanes[0].run, follow=3)


def test_a_picture_from_plain_state_gives_each_robot_its_colour(stored):
    run = stored(robot={"count": 3, "starts": STARTS}, horizon=1)
    pixels = MapPicture(run.mission).draw(run.belief(0))
    shown = [(pixels == rgb(colour)).all(axis=2).sum() > 20 for colour in ROBOTS[:4]]
    assert shown == [True, True, True, False]


def test_no_mark_has_a_robots_colour():
    marks = symbols_for(["wanted", "chosen", "cover", "candidates", "a", "b", "c"])
    assert not {symbol.colour for symbol in marks.values()} & {*ROBOTS}


def test_no_name_covers_a_road(stored):
    run = stored("california", horizon=1)
    view = Screen(Playhead([Playback(run)])).map
    tails, heads = view.view.places[np.array(run.world.moves.nonzero())].tolist()
    assert len(view._written) > 15
    for _, rect in view._written:
        assert not any(
            rect.inflate(-2, -2).clipline(*road) for road in zip(tails, heads, strict=True)
        )


def test_the_legend_names_docks_only_where_there_are_any(nights, stored):
    assert {"dock", "dirtiest place"} <= {*Legend(nights.mission).names}
    assert not {"dock", "keep-out"} & {*Legend(stored(horizon=1).mission).names}


def test_the_tables_give_each_shift_and_room_up_to_the_instant_shown(nights):
    world, rows = nights.world, [row for row in rows_of(nights) if row["state"] != "dock"]
    (_, rooms), (_, shifts) = cleaning_tables(nights, 100_000)
    first, second = ({r["node"] for r in rows if r["round"] // 86_400 == day} for day in (0, 1))
    assert [row[:2] for row in shifts[1:]] == [
        ("Mon 1 Mar 2027, 22:00", f"{len(first) / world.size:.0%}"),
        ("Tue 2 Mar 2027, 22:00", f"{len(second) / world.size:.0%}"),
    ]
    kitchen = {node for node, room in enumerate(world.rooms) if room == "kitchen"}
    share = len(kitchen & (first | second)) / len(kitchen)
    assert ("kitchen", f"{len(kitchen) * 0.16:.3g} m²", f"{share:.0%}") in [r[:3] for r in rooms]
