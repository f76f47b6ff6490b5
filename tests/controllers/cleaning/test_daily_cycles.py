import csv
from unittest.mock import create_autospec

import numpy as np
import pytest

from controllers.cleaning.floors_to_clean import cleaning, dirt_by_round, grid, longest_wait
from robot_gb import InputError, export
from robot_gb.base.clock import Clock
from robot_gb.rewards.dirt_knowledge import DirtKnowledge
from robot_gb.rewards.observation import DOCK, SIGHTING, Observation, new_legs
from robot_gb_controllers.patrol.itinerary import Itinerary
from robot_gb_controllers.patrol.timetable import Timetable
from robot_gb_sim import plan
from timed_runs import played
from worlds import legs_of

FLOOR, DAY = grid(12, 12), 720  # five laps
ROBOT = {"period": 120}
CANTEEN, ENTRANCE = [0, 1, 2, 12, 13, 14, 24, 25, 26], [117, 118, 119, 129, 130, 131, 141, 142, 143]


def rushes(tmp_path, days=1, canteen=lambda day: CANTEEN):
    """The entrance is dirty from 7 to 9, and the canteen from 12 to 14."""
    rates = np.full((days, 24, 144), 0.005)
    for day in range(days):
        rates[day, 7:9, ENTRANCE] = rates[day, 12:14, canteen(day)] = 1
    rows = [[3600 * hour, *row] for hour, row in enumerate(rates.reshape(-1, 144))]
    with (tmp_path / "dirt.csv").open("w") as file:
        csv.writer(file).writerows([["time", *range(144)], *rows])
    return {"dynamics": "regrow", "file": str(tmp_path / "dirt.csv"), "repeat": f"{days}d"}


def dirt_by_day(rewards, days, daily=True, **settings):
    patrol = {"name": "patrol", "daily": daily}
    session = cleaning(FLOOR, patrol, f"{days}d", rewards, robot=ROBOT, **settings)
    return dirt_by_round(session.scenario, legs_of(session)["node"]).reshape(days, -1).mean(axis=1)


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def save(path, rows):
    with path.open("w") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(rows)
    return str(path)


def test_a_reading_is_spread_over_the_hours_since_the_last():
    knowledge = DirtKnowledge(2, clock=Clock(1800, "22:30"))
    legs = new_legs(round=[4, 5], node=[0, 0], reward=[8, 5])
    knowledge.absorb(Observation(legs, np.empty(0, SIGHTING)))
    known, means = knowledge.hours().means()
    assert np.argwhere(known).tolist() == [[0, 0], [0, 22], [0, 23]]
    assert means[0, [22, 23]] == pytest.approx(4)
    assert 7 < means[0, 0] < 10  # the short reading counts for more than the long one


def test_the_timetable_adds_up_dirt_across_midnights():
    rng, hours = np.random.default_rng(0), DirtKnowledge(9, clock=Clock(600, "21:20")).hours()
    falls, (since, until) = rng.random((9, 24)), np.sort(rng.integers(-300, 300, (2, 9)), axis=0)
    expected = [
        sum(row[(128 + round) // 6 % 24] / 6 for round in range(first, last))
        for row, first, last in zip(falls, since, until, strict=True)
    ]
    assert Timetable(hours, falls).fallen(since, until) == pytest.approx(expected)


def test_knowing_the_rushes_leaves_less_dirt(tmp_path):
    heeding, ignoring = (dirt_by_day(rushes(tmp_path), 9, daily) for daily in (True, False))
    assert heeding[3:].mean() < 0.8 * ignoring[3:].mean()


@pytest.mark.parametrize("rewards", [{}, {"field": "even"}, {"range": [0, 0.01]}])
def test_steady_dirt_is_not_taken_for_a_cycle(rewards):
    assert (dirt_by_day(rewards, 6) == dirt_by_day(rewards, 6, daily=False)).all()


def test_a_rush_that_has_stopped_is_soon_left_alone(tmp_path):
    rewards = rushes(tmp_path, 8, lambda day: CANTEEN if day < 5 else [])
    nodes = legs_of(cleaning(FLOOR, "patrol", "8d", rewards, robot=ROBOT))["node"]
    at_lunch = np.isin(nodes, CANTEEN).reshape(8, 24, -1)[:, 12:14].mean(axis=(1, 2))
    assert at_lunch[4] > 0.3 > 0.2 > at_lunch[6:].mean()


def test_max_wait_holds_through_the_rushes(tmp_path):
    patrol = {"name": "patrol", "max_wait": 500}
    session = cleaning(FLOOR, patrol, "6d", rushes(tmp_path), robot=ROBOT)
    assert longest_wait(legs_of(session)["node"], 144) <= 500


def test_on_a_larger_floor_an_itinerary_serves_the_canteen_and_keeps_max_wait(
    tmp_path, monkeypatch
):
    floor, rates = grid(20, 20), np.full((24, 20, 20), 0.05)
    rates[8:10, :6, :6] = rates[15:17, :6, :6] = 3
    rows = [[3600 * hour, *row.ravel()] for hour, row in enumerate(rates)]
    with (tmp_path / "dirt.csv").open("w") as file:
        csv.writer(file).writerows([["time", *range(400)], *rows])
    rewards = {"file": str(tmp_path / "dirt.csv"), "repeat": "1d", "range": [0, 3]}

    def last_days(daily):
        patrol = {"name": "patrol", "daily": daily, "max_wait": 1300}
        session = cleaning(floor, patrol, "5d", rewards, robot={"period": 30})
        nodes = legs_of(session)["node"]
        assert longest_wait(nodes, 400) <= 1300
        return dirt_by_round(session.scenario, nodes)[2 * 2880 :].mean()

    ignoring = last_days(False)
    monkeypatch.setattr(Itinerary, "route", spy := create_autospec(route := Itinerary.route))
    spy.side_effect = route
    assert last_days(True) < 0.9 * ignoring
    assert spy.call_count > 100


def test_a_known_rush_does_not_keep_the_robot_from_one_that_it_has_seen_only_once(tmp_path):
    """Nothing falls between the rushes, so by its recent rate the second room is clean."""
    rates = np.zeros((24, 20, 20))
    rates[7:9, :6, :6] = rates[18:20, :6, :6] = rates[17, 14:, 14:] = 0.1
    rows = [[3600 * hour, *row.ravel()] for hour, row in enumerate(rates)]
    with (tmp_path / "dirt.csv").open("w") as file:
        csv.writer(file).writerows([["time", *range(400)], *rows])
    rewards = {"file": str(tmp_path / "dirt.csv"), "repeat": "1d"}

    def second_day(daily, seed):
        patrol, robot = {"name": "patrol", "daily": daily}, {"period": 8}
        session = cleaning(grid(20, 20), patrol, "2d", rewards, robot=robot, seed=seed)
        return dirt_by_round(session.scenario, legs_of(session)["node"])[10_800:].mean()

    heeding, ignoring = ([second_day(daily, seed) for seed in range(3)] for daily in (True, False))
    assert sum(heeding) < sum(ignoring)


@pytest.mark.parametrize(("shift", "room"), [("08:30-10:30", ENTRANCE), ("13:00-15:00", CANTEEN)])
def test_a_plan_expects_the_dirt_of_its_hours(tmp_path, shift, room):
    falls = np.full((144, 24), 0.15)
    falls[ENTRANCE, 7:9] = falls[CANTEEN, 12:14] = 30
    settings = {"rewards": {"dynamics": "regrow"}, "start": 66, "begin": "00:00"}
    run = played(tmp_path / "run", FLOOR, controller="sweep", robot=ROBOT, horizon=300, **settings)
    rows = rows_of(export(run, tmp_path / "map.csv", belief=True))
    for row, typed in zip(rows, falls, strict=True):
        row |= {f"hour_{hour}": dirt for hour, dirt in enumerate(typed)} | {"hour_evidence": ""}
        row |= {"dirt": 0, "dirt_age": 0}
    belief = save(tmp_path / "typed.csv", rows)
    planned = plan(FLOOR, belief=belief, robot={**ROBOT, "shift": shift}, **settings)
    legs, by_round = planned.legs[planned.legs["state"] < DOCK], falls.repeat(30, axis=1) / 30
    last = dict(zip(legs["node"], legs["round"] + legs["rounds"] - 1, strict=True))
    assert planned.reward == pytest.approx(sum(by_round[n, :end].sum() for n, end in last.items()))
    assert set(room) <= set(last)


def test_runs_of_one_day_each_learn_the_timetable_between_them(tmp_path):
    rewards, belief = rushes(tmp_path), {}
    settings = {"rewards": rewards, "robot": ROBOT, "horizon": "1d", "begin": "03:00"}
    for day in range(4):
        run = played(tmp_path / str(day), FLOOR, seed=day, **settings, **belief)
        belief = {"belief": str(export(run, tmp_path / f"{day}.csv", belief=True))}
    row = rows_of(tmp_path / "3.csv")[13]
    # A series without dates starts with the run, which puts lunch at 15:00.
    assert float(row["hour_15"]) > 10 > 2 > float(row["hour_3"])
    belief["begin"] = settings["begin"]
    heeding, ignoring = (dirt_by_day(rewards, 1, daily, **belief) for daily in (True, False))
    assert heeding < 0.9 * ignoring


def test_the_hours_come_back_whole_and_may_be_typed(tmp_path):
    rewards = rushes(tmp_path)
    run = played(tmp_path / "run", FLOOR, rewards=rewards, robot=ROBOT, horizon="2d")
    rows = rows_of(export(run, tmp_path / "map.csv", belief=True))

    def hours_of(rows):
        belief = save(tmp_path / "edited.csv", rows)
        session = cleaning(FLOOR, "patrol", 9, rewards, robot=ROBOT, belief=belief)
        return session.node.belief.knowledge.hours()

    stored = run.belief().knowledge.hours().sums
    assert hours_of(rows).sums == pytest.approx(stored, rel=0.02, abs=0.05)
    rows[5] |= {"hour_evidence": "", "hour_8": "40", "hour_9": ""}
    known, means = hours_of(rows).means()
    assert (means[5, 8], known[5, 9]) == (40, False)
    rows[7]["hour_evidence"] = "1 2 3"
    with pytest.raises(InputError, match="line 9: 'hour_evidence' is damaged"):
        hours_of(rows)
