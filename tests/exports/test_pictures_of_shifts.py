"""Pictures of cleaning, of teams and of what was learned, held against `route.csv`."""

import csv
from collections import Counter

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array

from robot_gb.base.errors import InputError
from robot_gb.graph.courses import Courses
from robot_gb.pictures.belief import belief_figure, write_belief_picture
from robot_gb.pictures.route import route_figure
from robot_gb.pictures.style import ROBOTS
from robot_gb.pictures.trace import Trace
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.runner import play


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    robot = {"count": 3, "speed": 0.4, "battery": "5min", "recharge": "1min"}
    settings = {"controller": "random", "rewards": {"dynamics": "regrow", "per": "1h"}}
    robot["losses"] = [{"robot": 2, "at": "3min"}]
    launch, _ = load_map_launch("house", settings | {"robot": robot, "horizon": "20min"})
    return play(launch, out=tmp_path_factory.mktemp("team"), picture=False)[0]


def rows_of(run):
    with (run.folder / "route.csv").open() as file:
        return list(csv.DictReader(file))


def texts(figure):
    return {item.get_text() for item in figure.findobj(lambda item: hasattr(item, "get_text"))}


def colours_at_nodes(figure, world):
    axes = figure.axes[0]
    for artist in (*axes.collections, *axes.lines, *axes.texts):
        artist.set_visible(False)
    (canvas := FigureCanvasAgg(figure)).draw()
    columns, rows = axes.transData.transform(world.points).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][rows, columns, :3].astype(int)


def test_each_robots_moves_and_their_direction_are_counted(team):
    here, driven = dict(enumerate(team.mission.fleet.starts)), Counter()
    for row in rows_of(team):
        robot, node = int(row["robot"]), team.world.index[row["node"]]
        driven[robot, here[robot], node] += node != here[robot]
        here[robot] = node
    trace = Trace(team, Courses(team.world, team.world.points))
    assert trace.moves.times.sum() == driven.total() == team.totals.switches
    for robot, tail, head, times, lead in zip(*trace.moves, strict=True):
        there, back = driven[robot, tail, head], driven[robot, head, tail]
        assert (times, lead) == (there + back, there - back)
    assert trace.ends.tolist() == list(here.values())


def test_the_floor_shows_the_dirt_left_and_what_was_never_cleaned(team):
    figure, last = route_figure(team), np.zeros(team.world.size)
    for row in rows_of(team):
        if row["state"] in ("work", "return"):
            last[team.world.index[row["node"]]] = int(row["round"]) + int(row["rounds"]) - 1
    lying, colours = team.truth["means"] * (1200 - last), colours_at_nodes(figure, team.world)
    pink = np.abs(colours - (0xE5, 0x8F, 0xB8)).sum(axis=1) < 10
    assert (pink == (last == 0)).mean() > 0.98
    assert np.corrcoef(lying[last > 0], colours[last > 0].sum(axis=1))[0, 1] < -0.9
    assert {"never cleaned", "dock", "10 min", team.caveat} <= texts(figure)
    assert not any("best" in text for text in texts(figure))


def test_each_robot_has_its_colour_and_any_one_can_be_drawn_alone(team):
    def drawn(figure):
        lines = [each for each in figure.axes[0].collections if hasattr(each, "get_segments")]
        return [each.get_colors()[0][:3].tolist() for each in lines if len(each.get_paths())]

    colours = to_rgba_array(ROBOTS)[:, :3].tolist()
    whole = route_figure(team)
    assert drawn(whole) == colours[:2]  # the third was lost long before
    assert drawn(route_figure(team, 2)) == [colours[2]]
    charge = float([row for row in rows_of(team) if row["robot"] == "0"][-1]["charge"])
    endings = {text.split(", ")[-1] for text in texts(whole) if text.startswith("robot ")}
    assert {"lost", f"{charge:.0%} charge left"} <= endings
    with pytest.raises(InputError, match="no robot 3"):
        route_figure(team, 3)


def test_the_learned_map_is_in_the_users_units(team):
    figure, belief = belief_figure(team), team.belief()
    rates = belief.estimates() * 3600
    assert figure.axes[1].get_xlim() == pytest.approx((np.nanmin(rates), np.nanmax(rates)))
    best = f"{rates[belief.best_place()]:.3g}"
    assert {"Estimated dirt rate per h", best, "not seen", team.caveat} <= texts(figure)
    seen, colours = np.isfinite(rates), colours_at_nodes(figure, team.world)
    assert np.corrcoef(rates[seen], colours[seen].sum(axis=1))[0, 1] < -0.9


@pytest.mark.parametrize(("ending", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_the_learned_map_in_each_format_also_if_nothing_was_seen(stored, tmp_path, ending, mark):
    run = stored("roads") if ending != "png" else stored(legs=[])
    write_belief_picture(run, path := tmp_path / f"belief.{ending}")
    assert mark in path.read_bytes()[:400]
