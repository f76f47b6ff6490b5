import numpy as np
import pytest

from robot_gb.base.errors import PluginError
from robot_gb.base.wording import duration, percent
from robot_gb.exports.race import race_table
from robot_gb.rewards.model import RewardModel
from robot_gb.runs.figures import figures_of
from robot_gb.runs.informed import informed_best

NIGHTS = {
    "robot": {
        "speed": 0.04,
        "period": 20,
        "battery": "40min",
        "recharge": "20min",
        "shift": "04:00-06:00",
    },
    "rewards": {"dynamics": "regrow", "per": "1h"},
    "controller": "sweep",
    "horizon": "50h",
}


def idleness_by_round(run):
    """A row for the end of each round from 0, worked out from the route alone."""
    visited = np.zeros((run.totals.rounds + 1, run.world.size), np.int32)
    for leg in run.to_pandas().query("state in ('work', 'return')").itertuples():
        rounds = np.arange(leg.round, leg.round + leg.rounds)
        visited[rounds, run.world.index[leg.node]] = rounds
    return np.arange(len(visited))[:, None] - np.maximum.accumulate(visited)


@pytest.mark.parametrize("count", [1, 3])
def test_the_figures_of_shifts_and_rooms_follow_from_the_route(simulate, count):
    robot = NIGHTS["robot"] | {"count": count}
    run = simulate({"file": "house", "cell": 0.8}, **NIGHTS | {"robot": robot})
    idle, figures, rates = idleness_by_round(run), run.summary, run.truth["means"]
    period, day = 20, 4320
    assert figures["mean_idleness"] == pytest.approx(idle[1:].mean() * period)
    assert idle.max() <= figures["worst_idleness"] / period <= idle.max() + 1
    assert figures["area"] == pytest.approx(run.world.size * 0.64)
    assert len(figures["shifts"]) == 3
    for number, shift in enumerate(figures["shifts"]):
        at_end = idle[number * day + 360]
        assert (shift["from"], shift["until"]) == (number * 86_400, number * 86_400 + 7200)
        assert shift["cleaned"] == pytest.approx((at_end < 360).mean())
        assert shift["dirt_left"] == pytest.approx(at_end @ rates)
    kitchen, room = np.array(run.world.rooms) == "kitchen", figures["rooms"]["kitchen"]
    assert room["mean_idleness"] == pytest.approx(idle[1:, kitchen].mean() * period)
    assert room["dirt_left"] == pytest.approx(idle[-1, kitchen] @ rates[kitchen])
    assert sum(each["dirt_collected"] for each in figures["rooms"].values()) == run.totals.reward
    rested = (np.arange(run.totals.rounds) + 0.5) % day - 360
    least = np.where(rested > 0, rested * rates.sum(), np.sqrt(rates).sum() ** 2 / 2 / count)
    assert figures["lower_bound"] == pytest.approx(least.mean())
    assert figures["lower_bound"] < (idle[1:] @ rates).mean()
    later = figures_of(run, after="25h")
    assert later["mean_idleness"] == pytest.approx(idle[4501:].mean() * period)
    assert figures_of(run).items() <= figures.items()
    text = str(run)
    assert text.startswith("Finished 2 d 2 h of sweep")
    for words in "m²", "dirt left each morning", "longest wait", "kitchen", " an hour over ":
        assert words in text
    assert "best" not in text
    assert ("at work" in text) == (count > 1)
    assert "longest wait" in race_table([run, run])


def test_sorties_are_counted_and_held_to_the_informed_best(simulate):
    run = simulate("town", robot={"speed": 12, "battery": "25min"}, horizon="2h")
    route, figures = run.to_pandas(), run.summary
    out = route[route.state != "dock"]
    assert figures["sorties"] == (route.state == "dock").cumsum()[out.index].nunique()
    assert figures["informed_best"] == informed_best(run)
    earned = run.truth["means"][out.node.map(run.world.index)] @ out.rounds
    assert figures["informed_share"] == pytest.approx(earned / figures["informed_best"])
    assert f"this run made {percent(figures['informed_share'])}" in str(run)


def test_a_plain_run_has_a_short_summary(simulate):
    run = simulate("house", horizon=100, rewards={"dynamics": "regrow"})
    assert len(str(run).splitlines()) == 4


class Faulty(RewardModel):
    @classmethod
    def figures(cls, truth, total, rounds):
        return {"odd": 1 / (rounds - 20)}


def test_a_models_faulty_figures_give_one_message(simulate):
    with pytest.raises(PluginError, match=r"Faulty: figures raised ZeroDivisionError"):
        simulate("grid", horizon=20, rewards={"dynamics": Faulty})


def test_times_are_worded_in_two_units():
    seconds = 0.25, 59.7, 90, 3599.8, 5400, 86_399.9, 14 * 86_400, 90_000
    words = "0.25 s", "1 min", "1 min 30 s", "1 h", "1 h 30 min", "1 d", "14 d", "1 d 1 h"
    assert tuple(map(duration, seconds)) == words
