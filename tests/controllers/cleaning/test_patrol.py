import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from controllers.cleaning.floors_to_clean import (
    cleaning,
    dirt_by_round,
    grid,
    longest_wait,
    share_of_turns,
    table,
)
from robot_gb.rewards.observation import Observation
from robot_gb_controllers.lap import shortest_lap
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from worlds import legs_of, random_graph, session_on, world_of

FLOOR, LAP = grid(20, 20), 400


def dirt_by_lap(session):
    return dirt_by_round(session.scenario, legs_of(session)["node"]).reshape(-1, LAP).mean(axis=1)


def against_sweep(laps, rewards, graph=FLOOR, **settings):
    sweep, patrol = (
        dirt_by_lap(cleaning(graph, name, laps * LAP, rewards, **settings))
        for name in ("sweep", "patrol")
    )
    return patrol.mean() / sweep.mean()


@pytest.mark.parametrize(("most", "sensor"), [(1, "hops"), (0.02, "hops"), (1, "none")])
def test_patches_leave_half_of_a_sweeps_dirt(most, sensor):
    assert against_sweep(60, {"range": [0, most]}, sensor={"model": sensor}) < 0.5


@pytest.mark.parametrize("graph", [FLOOR, nx.balanced_tree(2, 6)], ids=["grid", "tree"])
@pytest.mark.parametrize("most", [1, 0.005])
def test_even_dirt_costs_no_more_than_a_sweep(graph, most):
    assert against_sweep(25, {"field": "even", "range": [0, most]}, graph) < 1.02


def test_it_gains_on_hotspots():
    assert against_sweep(40, {"field": "hotspots"}) < 0.94


def test_on_a_star_it_reaches_the_square_root_rule():
    sweep, patrol = (
        cleaning(nx.star_graph(100), name, 40 * LAP, {"field": "uniform"})
        for name in ("sweep", "patrol")
    )
    leaves = sweep.scenario.means[1:]
    best = np.sqrt(leaves).mean() ** 2 / leaves.mean()
    assert dirt_by_lap(patrol).mean() / dirt_by_lap(sweep).mean() < best + 0.015 < 0.95


@pytest.mark.parametrize("spot", [45, 210, 333])
def test_a_spill_in_view_is_cleaned_at_once_and_then_left_alone(tmp_path, spot):
    rates = np.full(400, 0.1)
    usual = table(tmp_path / "usual.csv", rates)
    rates[spot] = 5000
    spill = {"round": 5 * LAP, "file": table(tmp_path / "spill.csv", rates)}
    changes = [spill, {"round": 5 * LAP + 1, "file": usual}]
    rewards = {"file": usual, "range": [0, 5000], "changes": changes}
    session = cleaning(FLOOR, "patrol", 12 * LAP, rewards, sensor={"model": "complete"})
    visits = np.flatnonzero(legs_of(session)["node"][5 * LAP :] == spot)
    assert visits[0] < 70  # a plan, and the way across the floor
    assert (visits > 2 * LAP).sum() <= 7


@pytest.mark.parametrize(("controller", "most"), [("sweep", 0.3), ("patrol", 0.35)])
def test_a_furnished_flat_is_cleaned_in_lanes(controller, most):
    session = Session(build_scenario(load_launch("cleaning", {"controller": controller})))
    nodes = []
    session.listen = lambda observation: nodes.extend(observation.legs["node"])
    session.advance(10_000)
    assert share_of_turns(session.scenario.mission.world, nodes) < most


def test_it_goes_back_to_the_lap_where_roaming_does_not_pay(tmp_path):
    ends = {"file": table(tmp_path / "ends.csv", [1] * 2 + [0.01] * 96 + [1] * 2)}
    assert against_sweep(40, ends, nx.path_graph(100)) < 1.1


def test_it_follows_patches_that_move():
    session = cleaning(FLOOR, "patrol", 45 * LAP, {"changes": 25 * LAP})
    dirt, (later,) = dirt_by_lap(session), session.scenario.changes.values()
    assert dirt[40:].mean() < 1.1 * dirt[15:24].mean()
    visits = np.bincount(legs_of(session)["node"][30 * LAP :])
    earlier = session.scenario.means
    assert visits[later > earlier].mean() > 3 * visits[later < earlier].mean()


def test_it_takes_over_with_what_another_controller_learned():
    swaps = [{"round": 10 * LAP + 1, "controller": "patrol"}]
    dirt = dirt_by_lap(cleaning(FLOOR, "sweep", 14 * LAP, swaps=swaps))
    assert dirt[11:].mean() < 0.5 * dirt[9]


def test_it_catches_up_after_a_controller_that_neglected_the_floor():
    swaps = [{"round": 3001, "controller": {"name": "patrol", "max_wait": 600}}]
    nodes = legs_of(cleaning(nx.path_graph(100), "random", 6000, swaps=swaps))["node"]
    assert len(set(nodes[:3000])) < 100
    assert len(set(nodes[3000:3198])) == 100
    assert longest_wait(nodes[3000:], 100) <= 600


@given(st.integers(0, 10**6), st.integers(3, 60), st.booleans(), st.sampled_from([1, 2, 2.5, 3, 5]))
def test_no_node_waits_longer_than_max_wait(seed, size, one_way, laps):
    graph = random_graph(seed, size, one_way)
    lap = len(shortest_lap(world_of(graph)))
    patrol = {"name": "patrol", "max_wait": int(laps * lap)}
    swaps = [{"round": 13 * lap + seed % lap, "controller": patrol}]
    session = cleaning(graph, patrol, 30 * lap, {"changes": 9 * lap}, seed=seed, swaps=swaps)
    assert longest_wait(legs_of(session)["node"], size) <= patrol["max_wait"]


@pytest.mark.parametrize("dirty", [0, 1, 12])
def test_a_node_without_dirt_is_still_visited_every_ten_laps(tmp_path, dirty):
    rewards = {"file": table(tmp_path / "rates.csv", [1] * dirty + [0] * (100 - dirty))}
    nodes = legs_of(cleaning(grid(10, 10), "patrol", 8000, rewards))["node"]
    assert (400 if dirty else 0) < longest_wait(nodes, 100) <= 1000


def test_a_robot_may_weigh_dirt_in_small_units():
    session = cleaning(FLOOR, "patrol", 20 * LAP)
    observe = session.node.observe

    def in_kilograms(observation):
        legs, sightings = observation.legs.copy(), observation.sightings.copy()
        legs["reward"] *= 1e-5
        sightings["total"] *= 1e-5
        observe(Observation(legs, sightings))

    session.node.observe = in_kilograms
    assert dirt_by_lap(session)[5:].mean() < 0.5 * session.scenario.means.sum() * LAP / 2


def test_patrol_is_the_default_and_the_bundled_launch_file_moves_its_patches():
    assert session_on(FLOOR, rewards={"dynamics": "regrow"}).node.choice.name == "patrol"
    scenario = build_scenario(load_launch("cleaning"))
    (later,) = scenario.changes.values()
    assert not np.array_equal(later, scenario.means)


def test_busy_hours_are_not_taken_for_spills():
    assert against_sweep(30, {"field": "daily", "cycle": 3 * LAP}) < 1.05
