import itertools

import numpy as np
import pytest
from scipy.sparse import eye_array

import robot_gb_sim
from robot_gb.base.clock import Clock
from robot_gb.control.fleet import Fleet
from robot_gb.control.mission import Mission
from robot_gb.graph.world import World
from robot_gb.runs.informed import best_earnings, informed_best
from robot_gb.runs.sorties import SORTIE


def random_mission(rng, size, count=1, tolls=0.3):
    ring = np.arange(size)
    tails = np.r_[ring, rng.integers(size, size=size)]
    heads = np.r_[np.roll(ring, 1), rng.integers(size, size=size)]
    lengths = rng.integers(1, 4, 2 * size)
    world = World.from_edges(list(map(str, ring)), tails, heads, two_way=False, lengths=lengths)
    fleet = Fleet(count, Clock(1.0), 1.0, docks=(0,) * count, starts=(0,) * count)
    costs = tolls * rng.random(world.moves.nnz) * rng.integers(2)
    return Mission(world, eye_array(size).tocsr(), 10, costs / 4, (-1.0, 3.0), fleet=fleet)


def moves_from(mission, node):
    """Each as its head, rounds and toll; staying is one of them."""
    yield node, 1, 0.0
    for edge in range(*mission.world.moves.indptr[node : node + 2]):
        head = mission.world.moves.indices[edge]
        yield head, int(mission.world.lengths[edge]), 4 * mission.switch_costs[edge]


def round_by_round(mission, means, start, rounds):
    table = np.full((rounds + 4, mission.size), -np.inf)
    table[0, start] = 0
    for round, node in itertools.product(range(rounds), range(mission.size)):
        for head, takes, toll in moves_from(mission, node):
            value = table[round, node] + means[head] - (takes - 1) - toll
            table[round + takes, head] = max(table[round + takes, head], value)
    return table[: rounds + 1]


@pytest.mark.parametrize("seed", range(40))
def test_it_equals_a_search_of_every_round(seed):
    rng = np.random.default_rng(seed)
    mission = random_mission(rng, size := int(rng.integers(2, 14)))
    means = rng.uniform(-1, 3, size).round(rng.integers(3))
    start = int(rng.integers(size))
    table = round_by_round(mission, means, start, 90)
    lengths = [n for n in rng.integers(1, 90, 8) if np.isfinite(table[n, 0])]
    home = np.array([(0, 1, n, start, 0) for n in lengths], SORTIE)
    assert best_earnings(mission, means, home) == pytest.approx(table[lengths, 0].sum())
    cut_short = np.array([(0, 1, 17, start, 1)], SORTIE)
    assert best_earnings(mission, means, cut_short) == pytest.approx(table[17].max())


def test_a_sortie_of_any_length_takes_few_steps():
    mission = random_mission(rng := np.random.default_rng(1), 50)
    means, sortie = rng.uniform(-1, 3, 50), np.array([(0, 1, 10**11, 0, 0)], SORTIE)
    best = best_earnings(mission, means, sortie, most_steps=5000)
    assert means.max() * 10**11 - 500 < best < means.max() * 10**11
    assert np.isnan(best_earnings(mission, means, sortie, most_steps=5))


@pytest.mark.parametrize("seed", range(6))
def test_no_pair_of_robots_beats_the_teams_figure(seed):
    mission = random_mission(rng := np.random.default_rng(seed), 4, count=2, tolls=0)
    means = rng.uniform(-1, 3, 4)

    def walks(node, left):
        if not left and node == 0:
            yield ()
        for head, takes, _ in moves_from(mission, node):
            if takes <= left:
                yield from ((None,) * (takes - 1) + (head, *x) for x in walks(head, left - takes))

    def earned(pair):
        return sum(means[n] + 1 for at in zip(*pair, strict=True) for n in set(at) - {None}) - 14

    best = max(map(earned, itertools.combinations_with_replacement(set(walks(0, 7)), 2)))
    sorties = np.array([(0, 1, 7, 0, 0), (1, 1, 7, 0, 0)], SORTIE)
    alone = round_by_round(mission, means, 0, 7)[7, 0]
    assert best - 1e-9 <= best_earnings(mission, means, sorties) <= 2 * alone + 1e-9


def test_a_run_is_held_to_its_own_sorties(tmp_path):
    robot = {"speed": 1, "battery": 20, "recharge": 7}
    settings = {"rewards": {"means": [0, 0, 0.5, 0, 0, 0, 0, 0, 1], "noise": "none"}, "start": "0"}
    grid = {"file": "grid", "size": 3}
    run = robot_gb_sim.run(grid, robot=robot, horizon=100, out=tmp_path / "run", **settings)
    route = run.to_pandas()
    out = route[route.state != "dock"].groupby((route.state == "dock").cumsum()).rounds.sum()
    assert out.min() > 10
    # To the far corner and back by way of the near one.
    assert informed_best(run) == pytest.approx((out - 7 + 1).sum())
