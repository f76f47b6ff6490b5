"""Places that no sortie can reach are left out, and nothing else changes."""

import networkx as nx
import numpy as np
import pytest

from robot_gb import InputError
from robot_gb.control.homing import Ways
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import building, load_map_launch
from timed_runs import roads

RNG = np.random.default_rng(0)


def scenario_of(graph, **settings):
    launch, graph = load_map_launch(graph, {"horizon": 3000, "seed": 2, **settings})
    return build_scenario(launch, building.build_ground(launch, graph))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rewards": {"dynamics": "drift", "field": "wandering"}},
        {"rewards": {"dynamics": "regrow", "changes": [500]}},
        {"rewards": {"means": RNG.random(40), "sigma": RNG.random(40)}},
        {"sensor": RNG.random((40, 40))},
    ],
)
def test_a_battery_changes_neither_the_rewards_nor_the_sensor(settings):
    graph, robot = roads(5, 40), {"speed": 1, "period": 1, "dock": 7}
    whole = scenario_of(graph, robot=robot, **settings)
    part = scenario_of(graph, robot=robot | {"battery": 20}, **settings)
    kept = [whole.mission.world.index[name] for name in part.mission.world.ids]
    assert 1 < len(kept) < 30
    for round in (1, 2500):
        assert (part.schedule.means_at(round) == whole.schedule.means_at(round)[kept]).all()
    chances = whole.mission.detection.toarray()
    assert (part.mission.detection.toarray() == chances[np.ix_(kept, kept)]).all()
    if "sigma" in settings.get("rewards", {}):
        assert (part.model.sigma.value == settings["rewards"]["sigma"][kept]).all()


@pytest.mark.parametrize("seed", range(4))
def test_reach_is_the_way_out_and_back(seed):
    mission = scenario_of(roads(seed, 30, seed % 2 == 1), robot={"speed": 1, "period": 1}).mission
    graph = mission.world.moves.astype(float)
    graph.data = mission.move_rounds * 1.0
    graph = nx.from_scipy_sparse_array(graph, create_using=nx.DiGraph)
    times, ways = nx.floyd_warshall_numpy(graph), Ways(mission.world.moves, mission.move_rounds)
    for longest in range(0, 60, 3):
        assert (ways.in_reach(4, longest) == (times[4] + times[:, 4] <= longest)).all()


def test_every_dock_is_checked_though_the_first_reaches_all():
    robot = {"count": 2, "battery": 23, "docks": ["44", "0"], "starts": ["44", "99"]}
    with pytest.raises(InputError, match="node 99 is out of a sortie's reach"):
        scenario_of("grid", robot=robot)


def test_too_many_docks_for_the_map_are_refused(monkeypatch):
    monkeypatch.setattr(building, "_MOST_WAYS_HOME", 150)
    with pytest.raises(InputError, match="share docks"):
        scenario_of("grid", robot={"count": 2, "docks": ["0", "9"]})
