import networkx as nx
import numpy as np
import pytest

from robot_gb import World
from robot_gb_sim.truth.smooth import Smooth
from worlds import session_on, world_of


def correlation(means, lag):
    return np.corrcoef(means[lag:], means[:-lag])[0, 1]


def test_with_coordinates_it_is_a_matern_field():
    xy = np.c_[np.arange(20_000) * 0.5, np.zeros(20_000)]
    world = World.from_edges([""] * 20_000, range(19_999), range(1, 20_000), xy=xy)
    fields = [Smooth(length=5).means(world, np.random.default_rng(seed)) for seed in range(8)]
    for lag in 3, 10, 20:
        r = 5**0.5 * lag * 0.5 / 5
        measured = np.mean([correlation(means, lag) for means in fields])
        assert measured == pytest.approx((1 + r + r * r / 3) * np.exp(-r), abs=0.05)


def test_without_coordinates_the_length_is_in_moves():
    means = Smooth(length=10).means(world_of(nx.path_graph(20_000)), np.random.default_rng(0))
    for lag in 3, 10, 20:
        assert correlation(means, lag) == pytest.approx(np.exp(-0.5 * (lag / 10) ** 2), abs=0.06)


@pytest.mark.parametrize("length", [None, 1e-99, 1e99])
@pytest.mark.parametrize("graph", [None, nx.path_graph(1), nx.star_graph(5)])
def test_any_length_gives_means_in_range(graph, length):
    settings = {} if graph else {"map": {"file": "grid", "size": 5}}
    session = session_on(graph, rewards={"field": "smooth", "length": length}, **settings)
    assert abs(session.scenario.means - 0.5).max() < 0.4501
