"""Scout, when the belief or the range that it is given is wrong."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from robot_gb.rewards.schedule import Schedule
from robot_gb_sim.engine.session import Session
from worlds import session_on

GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
HOPS = {"model": "hops", "hops": 1, "p": 0.7}


def peak(row, column, height=0.8):
    x, y = np.mgrid[:12, :12]
    return 0.05 + height * np.exp(-((x - row) ** 2 + (y - column) ** 2) / 3).ravel()


def play(means, seed, earlier=None, **rewards):
    """The regret and the belief. The means may lie outside the range, as a real sensor's do."""
    scenario = session_on(
        GRID, controller="scout", sensor=HOPS, seed=seed, rewards=rewards
    ).scenario
    session = Session(replace(scenario, schedule=Schedule.of({"means": means})))
    belief = session.node.belief
    if earlier:
        belief.restore({**earlier, "place": belief.snapshot()["place"]})
    before = belief.visits.copy()
    session.advance()
    return (belief.visits - before) @ (means.max() - means), belief.snapshot()


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli", "none"])
def test_a_belief_keeps_its_gain_until_it_is_contradicted(noise):
    # The old peak is only a little lower, and the new one stands on ground known to be poor.
    same, moved = peak(9, 9, 0.85), np.maximum(peak(9, 9, 0.75), peak(2, 8, 0.9))
    firsts, beliefs = zip(*(play(same, seed, noise=noise) for seed in range(3)), strict=True)

    def given_beliefs(means):
        return sum(play(means, 10 + n, each, noise=noise)[0] for n, each in enumerate(beliefs))

    assert given_beliefs(same) < sum(firsts) / 2
    assert given_beliefs(moved) < 3 * sum(play(moved, seed, noise=noise)[0] for seed in range(3))


@pytest.mark.parametrize("seed", range(2))
def test_it_finds_a_much_better_place_though_the_old_best_is_as_it_was(seed):
    learned = play(peak(1, 1, 0.5), seed)[1]
    changed = np.maximum(peak(1, 1, 0.5), peak(10, 10))
    assert play(changed, seed + 10, learned)[0] < 500


@pytest.mark.parametrize("stated", [[0, 1e4], [-1e6, 1e6], [0, 0.65], [0.2, 0.3], [2, 3]])
def test_a_wrong_range_costs_little(stated):
    means = np.maximum(peak(2, 2, 0.6), peak(9, 9))
    right, wrong = (
        sum(play(means, seed, range=given, sigma=0.1)[0] for seed in range(3))
        for given in ([0, 1], stated)
    )
    assert wrong < 2 * right


def test_a_first_hill_that_fills_the_stated_range_does_not_end_the_search():
    means = np.maximum(peak(2, 2, 0.6), peak(9, 9))
    regrets = [play(means, seed, range=[0, 0.65], sigma=0.1)[0] for seed in range(20)]
    assert max(regrets) < 2000  # to stay on the first hill costs 20,000
