import networkx as nx
import numpy as np
import pytest
from scipy import stats

from robot_gb import Plan
from robot_gb.base.errors import IllegalMoveError
from robot_gb.rewards.observation import LEG, SIGHTING, joined
from worlds import session_on

STAYS = 3000


def stays(rounds, count, **settings):
    """Sightings of a neighbour, and the rewards, for `count` stays at node 0 of a pair."""
    session = session_on(nx.path_graph(2), controller="ucb-gg", **settings)
    simulator, heard = session.simulator, []
    plan = Plan([0] * count, [rounds] * count)
    while simulator.rounds < plan.duration:
        heard.append(simulator.execute(plan.between(simulator.rounds, plan.duration), 2**62))
    legs = joined((observation.legs for observation in heard), LEG)
    sightings = joined((observation.sightings for observation in heard), SIGHTING)
    leg_of = np.repeat(np.arange(count), legs["sightings"])[sightings["node"] == 1]
    figures = {"reward": legs["reward"]}
    for name in ("count", "total", "squares"):
        figures[name] = np.bincount(leg_of, sightings[name][sightings["node"] == 1], count)
    return figures, session.scenario.means


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli", "none"])
@pytest.mark.parametrize(("rounds", "chance"), [(2, 0.7), (7, 0.2), (60, 0.6)])
def test_a_stay_is_as_many_single_rounds(noise, rounds, chance):
    settings = {"rewards": {"noise": noise}, "sensor": {"p": chance, "own": 0.5}}
    whole, _ = stays(rounds, STAYS, **settings)
    single, _ = stays(1, rounds * STAYS, **settings)
    single = {name: values.reshape(STAYS, rounds).sum(axis=1) for name, values in single.items()}
    for figures in (whole, single):
        figures["spread"] = figures["squares"] - figures["total"] ** 2 / figures["count"].clip(1)
    for name in whole:
        # The first stay of each shares its random state with the other's.
        test = stats.ks_2samp(whole[name][1:].round(8), single[name][1:].round(8), method="asymp")
        assert test.pvalue > 1e-3, name


@pytest.mark.parametrize(("rounds", "chance"), [(30, 0.1), (25, 0.5), (500, 0.97), (10**9, 0.3)])
def test_detections_are_binomial_and_samples_normal(rounds, chance):
    figures, means = stays(rounds, 20_000, sensor={"p": chance}, rewards={"sigma": 0.3})
    count, total, squares = (figures[name] for name in ("count", "total", "squares"))
    law = stats.binom(rounds, chance)
    smoothed = law.cdf(count - 1) + np.random.default_rng(0).random(len(count)) * law.pmf(count)
    assert stats.kstest(smoothed, "uniform").pvalue > 1e-3
    count, total, squares = count[count > 1], total[count > 1], squares[count > 1]
    assert stats.kstest((total - count * means[1]) / (0.3 * count**0.5), "norm").pvalue > 1e-3
    scatter = (squares - total**2 / count) / 0.3**2
    assert stats.kstest(stats.chi2(count - 1).cdf(scatter), "uniform").pvalue > 1e-3


@pytest.mark.parametrize("target", [2, 3, -1])
def test_an_illegal_move_is_refused(target):
    simulator = session_on(nx.path_graph(3), controller="ucb-gg").simulator
    with pytest.raises(IllegalMoveError):
        simulator.execute(Plan([target]), 10)
    assert (simulator.node, simulator.rounds) == (0, 0)
