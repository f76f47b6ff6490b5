import networkx as nx
import numba
import numpy as np
import pytest
from scipy import stats

from controllers.cleaning.floors_to_clean import cleaning, dirt_by_round, grid, table
from robot_gb import Belief
from robot_gb.base.clock import Clock, Shift
from robot_gb.base.errors import IllegalMoveError, InputError
from robot_gb.control.plan import Plan
from robot_gb.rewards.dirt_bound import lower_bound
from robot_gb.rewards.dirt_knowledge import DirtKnowledge
from robot_gb.rewards.observation import SIGHTING, Observation, new_legs
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import summarise
from robot_gb_sim.truth.draws import poisson, state_at
from worlds import legs_of, sightings_of


@numba.njit
def poisson_draws(mean, count):
    return [poisson(state_at(7, round), mean)[1] for round in range(count)]


@pytest.mark.parametrize("mean", [0.02, 1.5, 9.9, 10.0, 47.0, 1e6])
def test_draws_follow_the_poisson_law(mean):
    draws, law = np.array(poisson_draws(mean, 40_000)), stats.poisson(mean)
    cuts = np.unique(law.ppf(np.linspace(0.001, 0.999, 30)))
    found = np.bincount(np.searchsorted(cuts, draws), minlength=len(cuts) + 1)
    expected = np.diff(np.r_[0, law.cdf(cuts), 1]) * len(draws)
    assert stats.chisquare(found, expected).pvalue > 1e-3


def test_a_stored_run_keeps_the_dirt_of_every_round(tmp_path):
    session = cleaning(grid(5, 6), "random", 900, {"changes": [600, 250, 251]})
    session.record(tmp_path)
    session.advance()
    session.close()
    run = Run(tmp_path)
    legs, costs = map(np.concatenate, zip(*run.route(), strict=True))
    expected = dirt_by_round(session.scenario, legs["node"])
    assert costs == pytest.approx(expected)
    fall = Schedule.of(run.truth)
    for round in (1, 249, 250, 251, 400, 900):
        lying = fall.sums_since(run.belief(round).last_visit, round)
        assert lying.sum() == pytest.approx(expected[round - 1])
    assert (fall.means_at(249) == session.scenario.means).all()
    assert (fall.means_at(250) == session.scenario.changes[250]).all()
    assert (fall.means_at(250) != fall.means_at(249)).any()
    floor = np.mean([np.sqrt(fall.means_at(round)).sum() ** 2 / 2 for round in range(1, 901)])
    assert f"mean dirt {expected.mean():,.0f} (lower bound {floor:,.1f})" in summarise(run)
    assert (run.belief().mean == session.node.belief.mean).all()


@pytest.mark.parametrize("rounds", [3, 10, 30, 60])
def test_the_lower_bound_counts_the_dirt_that_falls_between_shifts(rounds):
    truth = {"means": [1.0, 4.0], "change_rounds": [15], "changed_means": [[9.0, 0.0]], "robots": 3}
    truth["shifts"] = np.array(Clock(3600, "20:00").shifts_until(Shift.parse("22:00-06:00"), 60))
    total = lying = 0
    for round in range(1, rounds + 1):
        fall, is_at_work = 5 if round < 15 else 9, 2 <= (round - 1) % 24 < 10
        total += 3**2 / 2 / 3 if is_at_work else lying + fall / 2
        lying = 0 if is_at_work else lying + fall
    assert lower_bound(truth, rounds) == pytest.approx(total / rounds)


def test_a_visit_collects_poisson_dirt_however_often_it_was_seen(tmp_path):
    rewards = {"file": table(tmp_path / "a.csv", [0.3] * 8)}
    rewards["changes"] = {"round": 16_001, "file": table(tmp_path / "b.csv", [2.0] * 8)}
    sensor = {"model": "complete", "p": 0.5, "own": 0.5}
    session = cleaning(
        nx.cycle_graph(8), "sweep", 32_000, rewards | {"range": [0, 2]}, sensor=sensor
    )
    collected = legs_of(session)["reward"]
    for part, mean in ((collected[8:16_000], 2.4), (collected[16_008:], 16)):
        assert part.mean() == pytest.approx(mean, rel=0.02)
        assert part.var() == pytest.approx(mean, rel=0.05)
    assert len(sightings_of(session)) == pytest.approx(32_000 * 8 * 0.5, rel=0.01)


def test_seen_dirt_stays_until_it_is_collected():
    session = cleaning(grid(4, 4), "random", 2000, {"field": "uniform"})
    legs, sightings = legs_of(session), sightings_of(session)
    lying = np.zeros(16)
    for leg, seen in zip(legs, np.split(sightings, legs["sightings"].cumsum()), strict=False):
        assert (seen["total"] >= lying[seen["node"]]).all()
        lying[seen["node"]] = seen["total"]
        assert leg["reward"] == lying[leg["node"]]
        lying[leg["node"]] = 0


def test_a_stay_is_a_leg_a_round_and_moves_are_checked():
    simulator = cleaning(nx.path_graph(4), "sweep", 100).simulator
    assert simulator.preview(Plan.stay(1, 5)) is None
    assert simulator.execute(Plan.stay(1, 5), 3).legs["round"].tolist() == [1, 2, 3]
    with pytest.raises(IllegalMoveError):
        simulator.execute(Plan.stay(3, 50), 10)


@pytest.mark.parametrize("controller", ["sweep", "patrol"])
def test_pacing_changes_nothing(controller):
    whole, paced = (cleaning(grid(7, 7), controller, 1500) for _ in range(2))
    for until in range(1, 1500, 7):
        paced.advance(until)
    assert legs_of(paced).tobytes() == legs_of(whole).tobytes()


def test_the_belief_learns_rates_and_their_noise():
    rewards = {"field": "uniform", "range": [1, 5]}
    session = cleaning(grid(4, 5), "sweep", 20_000, rewards, sensor={"own": 0.2})
    session.advance()
    belief, rates = session.node.belief, session.scenario.means
    assert belief.estimates() == pytest.approx(rates, rel=0.04)
    assert (belief.count > 20_000 - 21).all()
    assert belief.noise() * belief.span == pytest.approx(np.sqrt(rates.mean()), rel=0.02)


def test_a_belief_worked_by_hand_and_a_warm_start():
    belief = Belief(DirtKnowledge(3), 0)
    legs = new_legs(round=[1, 5], node=[0, 1], rounds=[4, 1], sightings=[1, 0], reward=[2, 7])
    belief.update(Observation(legs, np.array([(1, 1, 6.0, 36.0)], SIGHTING)))
    assert belief.count.tolist() == [4, 5, 0]
    assert belief.mean == pytest.approx([2 / 4, 7 / 5, 0])
    learned = {name: belief.snapshot()[name] for name in ("counts", "moments")}
    belief = Belief(DirtKnowledge(3), 0)
    belief.restore({**belief.snapshot(), **learned})
    belief.update(Observation(new_legs(round=1, node=1, reward=5), np.empty(0, SIGHTING)))
    assert belief.mean[1] == pytest.approx(12 / 6)


@pytest.mark.parametrize("seed", range(3))
def test_a_tenth_of_the_floor_gets_nine_tenths_of_the_dirt(seed):
    graph = grid(20, 20)
    rates = cleaning(graph, "random", 1, seed=seed).scenario.means
    dirty = np.flatnonzero(rates > rates.mean())
    assert len(dirty) == 40
    assert rates[dirty].sum() / rates.sum() == pytest.approx(0.9)
    assert nx.number_connected_components(graph.subgraph(dirty)) <= 5


@pytest.mark.parametrize(
    ("controller", "rewards", "settings", "words"),
    [
        ("ucb-gg", {}, {}, "makes no sense"),
        ("patrol", {"dynamics": "fixed"}, {}, "makes no sense"),
        ("sweep", {"dynamics": "fixed"}, {}, "makes no sense"),
        ("sweep", {"sigma": 0.1}, {}, "`sigma` does not apply"),
        ("sweep", {"noise": "none"}, {}, "`noise` does not apply"),
        ("sweep", {"range": [-1, 1]}, {}, "rates of dirt"),
        ("sweep", {"changes": [5, 5]}, {}, "share a round"),
        ("sweep", {"changes": 5, "field": "even"}, {}, "same field"),
        ("ucb-gg", {"changes": 5, "dynamics": "fixed"}, {}, "needs `dynamics: regrow`"),
        ("sweep", {}, {"switching": {"per_move": 1}}, "switching"),
        ({"name": "patrol", "max_wait": 15}, {}, {}, "at least 16"),
    ],
)
def test_what_makes_no_sense_is_refused(controller, rewards, settings, words):
    with pytest.raises(InputError, match=words):
        cleaning(grid(4, 4), controller, 10, rewards, **settings)
