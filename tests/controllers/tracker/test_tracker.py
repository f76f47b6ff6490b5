from functools import cache
from itertools import count

import numpy as np
import pytest

from robot_gb.exports.learned import write_csv
from robot_gb.graph.edges import Edges
from robot_gb.rewards.drift import Changing
from robot_gb.rewards.forecast.diary import SAMPLES, VALUE, Diary, note_each
from robot_gb.rewards.forecast.filters import Filters, misfit_of, replay
from robot_gb.rewards.forecast.habits import HARMONICS, STORED, Habits, Model
from robot_gb.rewards.forecast.outlook import outlook_at
from robot_gb.rewards.observation import DOCK
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.hindsight import hindsight_of
from robot_gb_sim import run
from robot_gb_sim.viewer.layers import layers_for
from robot_gb_sim.viewer.scene import Robots, Scene

GRID = {"file": "grid", "size": 6}
DAILY = {"dynamics": "drift", "field": "daily", "cycle": 300}


def legs_of(stored):
    return np.concatenate([legs for legs, _ in stored.route()])


def test_the_filter_is_the_gaussian_process_of_the_docs():
    rng, habits = np.random.default_rng(0), Habits(swing=0.03, cycle=700.0)
    times = np.sort(rng.choice(2000, 40, replace=False)).astype(float)
    values = rng.normal(0.5, 0.1, 40)
    diary, model = Diary.empty(1), Model.of(habits, 0.4)
    for time, value in zip(times, values, strict=True):
        note_each(diary, time, time, np.ones(1), np.array([value]))
    lags, harmonics = abs(np.subtract.outer(*[np.r_[times, 2010]] * 2)), np.arange(1, HARMONICS + 1)
    waves = np.cos(2 * np.pi * lags[..., None] * harmonics / 700) @ (1 / harmonics)
    prior = habits.level + habits.swing * waves / (1 / harmonics).sum()
    prior += habits.drift * np.exp(-lags / habits.life)
    seen, across = prior[:-1, :-1] + habits.noise * np.eye(40), prior[-1, :-1]
    weights, filters = np.linalg.solve(seen, values - 0.4), Filters.empty(model, 1)
    misfit = (values - 0.4) @ weights + np.linalg.slogdet(seen)[1]
    assert misfit_of(Filters.empty(model, 1), diary, np.zeros(1, int)) == pytest.approx(
        misfit, 1e-3
    )
    replay(filters, diary, 0, 100)
    alone = Edges(np.zeros(2, np.int32), np.zeros(0, np.int32))
    outlook = outlook_at(filters, alone, 2010.0, 2010.0)
    variance = prior[-1, -1] - across @ np.linalg.solve(seen, across)
    assert outlook.means[0] == pytest.approx(0.4 + across @ weights, abs=1e-4)
    assert outlook.variances[0] == pytest.approx(variance, 1e-3)


def test_one_sample_is_enough_to_see_that_a_steady_place_has_jumped():
    diary, filters = Diary.empty(1), Filters.empty(Model.of(Habits(drift=1e-6), 0.2), 1)
    note_each(diary, 1.0, 5000.0, np.array([5000.0]), np.array([0.9 * 5000]))
    note_each(diary, 5001.0, 5001.0, np.ones(1), np.array([0.05]))
    replay(filters, diary, 0, 100)
    alone = Edges(np.zeros(2, np.int32), np.zeros(0, np.int32))
    assert outlook_at(filters, alone, 9000.0, 9000.0).means[0] == pytest.approx(0.05, abs=0.03)


def test_stored_habits_with_two_drifts_keep_their_variance_and_pace():
    numbers = {"noise": 0.01, "level": 0.02, "drift": 0.01, "life": 100.0, "swing": 0.03}
    numbers |= {"slow": 0.03, "slow_life": 300.0, "cycle": 1440.0}
    habits = Habits.from_stored([numbers.get(name, 0.0) for name in STORED])
    assert habits == pytest.approx(Habits(0.01, 0.02, 0.04, 200.0, 0.03, 1440.0))
    assert Habits.from_stored(habits.stored()) == habits


def test_it_searches_for_a_reward_that_has_moved(tmp_path):
    """The second-best place is known and near, and nothing else hints at the new one."""
    before, after = np.full((2, 36), 0.1)
    before[[0, 1]], after[[35, 1]] = (0.9, 0.7), (0.9, 0.7)
    rows = [",".join(map(str, row)) for row in (range(36), before, after)]
    (tmp_path / "moved.csv").write_text("\n".join(rows))
    rewards = {"dynamics": "drift", "file": str(tmp_path / "moved.csv"), "step": 3000}
    legs = legs_of(run(GRID, rewards=rewards))
    assert legs["rounds"][legs["node"] == 35].sum() > 2500


def test_it_learns_when_each_room_of_a_flat_is_in_use_and_the_weekend(tmp_path):
    hours = np.arange(24 * 42)
    rooms = np.where(hours // 24 % 7 >= 5, 3, hours % 24 // 8)
    rows = [f"{3600 * hour},{','.join(map(str, np.eye(4)[rooms[hour]]))}" for hour in hours]
    (tmp_path / "presence.csv").write_text("\n".join(["time,0,1,2,3", *rows]))
    rewards = {"dynamics": "drift", "file": str(tmp_path / "presence.csv")}
    stored = run({"file": "grid", "size": 2}, rewards=rewards)
    assert hindsight_of(stored).earned > 0.7 * len(hours)
    write_csv(stored, tmp_path / "learned.csv")
    assert "forecast_167" in (tmp_path / "learned.csv").read_text()


class Tide(Changing):
    def means(self, field, rng):
        for round in count():
            yield np.eye(len(field))[0 if round % 100 < 50 else -1]


def test_a_users_own_changing_model_gets_tracker_and_a_forecast(tmp_path):
    stored = run({"file": "grid", "size": 2}, rewards={"dynamics": Tide}, horizon=600)
    assert stored.totals.regret < 150  # any fixed place loses 300
    write_csv(stored, tmp_path / "learned.csv")
    assert "forecast" in (tmp_path / "learned.csv").read_text()


def test_a_full_diary_keeps_the_sums_of_a_long_stay():
    diary, values = Diary.empty(1), np.random.default_rng(0).random(1500)
    for round, value in enumerate(values):
        note_each(diary, float(round), float(round), np.ones(1), np.array([value]))
    entries = diary.entries[0]
    assert entries[:, SAMPLES].sum() == 1500
    assert entries[:, SAMPLES] @ entries[:, VALUE] == pytest.approx(values.sum())


def test_it_finds_the_cycle_and_the_next_run_starts_with_the_timetable(tmp_path):
    first = run(GRID, rewards=DAILY, horizon=3000)
    found = hindsight_of(first)
    assert found.clairvoyant > found.earned > (found.fixed + found.clairvoyant) / 2
    write_csv(first, tmp_path / "learned.csv")
    cycle = (tmp_path / "learned.csv").read_text().split(" cycle=")[1].split(",")[0].split()[0]
    assert float(cycle) == pytest.approx(300, 0.01)
    cold = run(GRID, rewards=DAILY, horizon=600)
    warm = run(GRID, rewards=DAILY, horizon=600, belief=str(tmp_path / "learned.csv"))
    assert warm.totals.regret < 0.6 * cold.totals.regret


def test_it_settles_where_nothing_changes():
    stored = run(GRID, controller="tracker", rewards={"field": "uniform"}, horizon=5000)
    assert stored.totals.regret < 100


@pytest.mark.parametrize("controller", ["tracker", "discounted-ucb"])
@pytest.mark.parametrize("count", [1, 3])
def test_regret_with_travel_batteries_and_teams(controller, count):
    robot = {"count": count, "speed": 0.5, "period": 1, "battery": 120, "recharge": 15}
    stored = run(GRID, controller=controller, rewards=DAILY, robot=robot, horizon=400)
    truth, legs = Schedule.of(stored.truth), legs_of(stored)
    out, paid = np.zeros(401), [set() for _ in range(401)]
    for leg in legs[legs["state"] < DOCK]:
        out[leg["round"] - leg["travel"] : leg["round"] + leg["rounds"]] += 1
        for round in range(leg["round"], leg["round"] + leg["rounds"]):
            paid[round].add(leg["node"])
    earned = sum(truth.means_at(round)[list(paid[round])].sum() for round in range(1, 401))
    best = sum(out[round] * np.sort(truth.means_at(round))[-count:].mean() for round in range(401))
    assert stored.totals.regret == pytest.approx(best - earned)
    assert hindsight_of(stored).earned == pytest.approx(earned)
    assert legs["travel"].any()
    assert legs["charge"].min() >= 0.1 - 1e-9


def test_a_team_spreads_out():
    stored = run(GRID, rewards=DAILY, robot={"count": 3}, horizon=1500)
    found = hindsight_of(stored)
    assert found.earned > found.fixed


def test_the_clairvoyant_route_is_the_best_of_all():
    settings = {"robot": {"speed": 0.5, "period": 1}, "switching": {"per_move": 0.05}}
    rewards = DAILY | {"cycle": 20}
    stored = run(GRID, controller="discounted-ucb", rewards=rewards, horizon=40, **settings)
    truth, world = Schedule.of(stored.truth), stored.world

    @cache
    def best(node, done):
        moves = [(other, done + 2, 0.05) for other in world.neighbours(node).tolist()]
        steps = [step for step in [(node, done + 1, 0), *moves] if step[1] <= 40]
        return max((truth.means_at(t)[n] - cost + best(n, t) for n, t, cost in steps), default=0)

    assert hindsight_of(stored).clairvoyant == pytest.approx(best(stored.start, 0))


def test_the_forecast_layer_looks_ahead():
    stored = run(GRID, rewards=DAILY, horizon=1800)
    scene = Scene(stored.belief(), Robots.standing(np.zeros((1, 1), int)), time=1800.0)
    layer, truth = layers_for(stored.mission, scene)[0], Schedule.of(stored.truth)
    for hours in range(0, 24, 6):
        means = truth.means_at(1 + hours / 24 * 300)
        assert means[np.nanargmax(layer.values(scene, np.arange(36)))] > means.max() - 0.1
        layer.shift(6)
