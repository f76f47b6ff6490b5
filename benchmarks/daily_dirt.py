"""What `patrol` gains by the time of day, on made-up series. benchmarks/cleaning.py prints it."""

from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from measure import print_table

from robot_gb.rewards.dirt_bound import lower_bound
from robot_gb.runs.totals import Tally, starting_totals
from robot_gb_controllers.lap import lap_of
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch

DAYS, STEPS_AN_HOUR, FIRST_DAY = 14, 12, datetime(2027, 3, 1)  # a Monday
AT_NIGHT = 0.2  # the rate everywhere outside the hours of use; within them it is 1


class Rush(NamedTuple):
    room: str
    begins: float
    hours: float
    rate: float


class Building(NamedTuple):
    map: dict[str, Any]
    rooms: tuple[str, ...]
    in_use: tuple[float, float]
    rushes: tuple[Rush, ...]
    closed: tuple[int, ...] = ()
    """The days of the week on which it is always night."""


FLAT_ROOMS = "living room", "dining room", "kitchen", "hall", "bedroom", "guest room", "study"
FLAT = Building(
    {"file": "house"},
    (*FLAT_ROOMS, "bathroom", "laundry"),
    (6.5, 23),
    (
        Rush("bathroom", 6.5, 0.75, 30),
        Rush("kitchen", 7, 0.5, 30),
        Rush("hall", 8, 0.25, 40),
        Rush("hall", 17.25, 0.5, 40),
        Rush("kitchen", 18, 1, 30),
        Rush("dining room", 19, 0.75, 30),
        Rush("living room", 20, 2.5, 6),
    ),
)
RACKS = "main aisle", "west racks", "east racks"
MEALS = Rush("canteen", 9, 0.5, 60), Rush("canteen", 12.25, 1.25, 60), Rush("canteen", 17.5, 1, 60)
CANTEEN = Building(
    {"file": "warehouse", "cell": 0.8},
    ("workshop", "canteen", "office", "packing", "loading bay", *RACKS),
    (6, 20),
    MEALS,
)
ENTRANCE = CANTEEN._replace(rushes=(Rush("loading bay", 6.25, 1.5, 40),))
WORKING_DAY = CANTEEN._replace(
    rushes=(*MEALS, *ENTRANCE.rushes, Rush("packing", 14, 2.5, 25), Rush("workshop", 10, 1.5, 30))
)


TEAM = {"count": 3, "speed": 0.05, "battery": "3h", "recharge": "90min"}
# A building, or a field on the bundled flat; and the robot.
CASES: list[tuple[str, Building | str, dict[str, Any]]] = [
    ("warehouse, entrance", ENTRANCE, {"speed": 0.15}),
    ("warehouse, canteen", CANTEEN, {"speed": 0.15}),
    ("warehouse, working day", WORKING_DAY, {"speed": 0.15}),
    ("the same, slow robot", WORKING_DAY, {"speed": 0.04}),
    ("the same, weekends off", WORKING_DAY._replace(closed=(5, 6)), {"speed": 0.15}),
    ("the same, three on batteries", WORKING_DAY, TEAM),
    ("flat, meals and homecoming", FLAT, {"speed": 0.1}),
    ("flat, `field: daily`", "daily", {"speed": 0.05}),
    ("the same, slow robot", "daily", {"speed": 0.01}),
    ("flat, steady `patches`", "patches", {"speed": 0.05}),
]


def series(path: Path, building: Building, days: int, seed: int) -> dict[str, Any]:
    """Writes it, and returns the `rewards:` that use it. Rates are for a cell and an hour.

    Each day, a rush is early or late by about 10 minutes, and stronger or weaker by about a
    quarter.
    """
    rng, hours = np.random.default_rng(seed), np.arange(24 * STEPS_AN_HOUR) / STEPS_AN_HOUR
    rates = np.full((days, len(hours), len(building.rooms)), AT_NIGHT)
    for day in (day for day in range(days) if day % 7 not in building.closed):
        rates[day, (hours >= building.in_use[0]) & (hours < building.in_use[1])] = 1
        for room, usual, length, rate in building.rushes:
            begins = rng.normal(usual, 1 / 6)
            during = (hours >= begins) & (hours < begins + length)
            rates[day, during, building.rooms.index(room)] = rate * rng.lognormal(0, 0.25)
    lines = [",".join(("time", *building.rooms))]
    for step, row in enumerate(rates.reshape(-1, len(building.rooms)).round(2).tolist()):
        moment = FIRST_DAY + timedelta(hours=step / STEPS_AN_HOUR)
        lines.append(",".join((moment.isoformat(), *map(str, row))))
    path.write_text("\n".join(lines))
    return {"file": str(path), "range": [0, float(rates.max().round(2))], "per": "1h"}


def dirt_by_week(scenario: Scenario) -> np.ndarray:
    session, mission, sums = Session(scenario), scenario.mission, np.zeros(2)
    totals = starting_totals(mission, scenario.start)
    tally = Tally(mission.world, totals, session.simulator.regrets)

    def add(legs: np.ndarray) -> None:
        sums[:] += np.bincount(legs["round"] > mission.horizon / 2, tally.add(legs), 2)

    session.listen = lambda observation: add(observation.legs)
    session.advance()
    return sums / (mission.horizon / 2)


def daily_row(
    name: str, world: Building | str, robot: dict[str, Any], seeds: range
) -> list[object]:
    weeks, bounds = np.zeros((3, len(seeds), 2)), []
    controllers = "sweep", {"name": "patrol", "daily": False}, "patrol"
    with TemporaryDirectory() as folder:
        for run, seed in enumerate(seeds):
            map, rewards = FLAT.map, {"field": world, "per": "1min"}
            if isinstance(world, Building):
                map, rewards = world.map, series(Path(folder, f"{seed}.csv"), world, DAYS, seed)
            settings = {"map": map, "robot": robot, "horizon": f"{DAYS}d", "seed": seed}
            settings["rewards"] = {"dynamics": "regrow", **rewards}
            for row, controller in enumerate(controllers):
                scenario = build_scenario(load_launch(None, settings | {"controller": controller}))
                weeks[row, run] = dirt_by_week(scenario)
            bounds.append(lower_bound(scenario.truth, scenario.mission.horizon))
    mission, (swept, ignoring, heeding) = scenario.mission, weeks.mean(axis=2)
    lap = len(lap_of(mission)) * mission.fleet.clock.period / mission.fleet.count / 3600
    shares = (
        swept / ignoring,
        bounds / ignoring,
        heeding / ignoring,
        weeks[2, :, 1] / weeks[1, :, 1],
    )
    return [name, f"{lap:.1f} h", *(f"{share.mean():.2f}" for share in shares)]


def print_daily_cycles(seeds: range) -> None:
    print(f"\nDaily cycles, for {DAYS} days. Mean dirt as a share of that which patrol leaves with")
    print("`controller.daily: false`. Target: at most 0.85 for patrol.")
    print_table(
        ("dirt", "lap", "sweep", "lower bound", "patrol", "in its second week"),
        (daily_row(*case, seeds) for case in CASES),
    )
