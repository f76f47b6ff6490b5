"""Tracker beside a tuned discounted-ucb, and beside scout where nothing changes.

`python benchmarks/tracking.py [table] [steady] [series]`
"""

import argparse
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import apart, print_table, public_map

from robot_gb.control.choice import ControllerChoice
from robot_gb.files.series.reader import read_series
from robot_gb.runs.hindsight import hindsight
from robot_gb.runs.sorties import SORTIE
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground

FIRST_SEED, HORIZON = 40_000, 50_000
# Its stale counts fall so far that the best scales are tiny.
BASELINES = [
    {"name": "discounted-ucb", "discount": 1 - 1 / memory, "scale": scale}
    for memory, scales in (
        (100, (1e-9, 1e-6)),
        (300, (1e-9, 1e-6, 1e-3)),
        (1000, (1e-6, 1e-4, 3e-3, 0.03)),
        (3000, (1e-3, 0.01, 0.03, 0.1)),
        (10_000, (0.03, 0.1, 0.3)),
    )
    for scale in scales
]


def maps():
    """Bundled maps stand in for the public ones."""
    house = {"file": public_map("house/map.yaml") or "house", "cell": 0.4}
    yield "house", {"map": house, "sensor": {"radius": 1.2}}
    roads = {"map": "california", "sensor": {"radius": 60_000}}
    if file := public_map("roads/cal.cnode"):
        roads = {"map": {"file": file, "around": [-121.49, 38.58], "keep": 500}}
        roads["sensor"] = {"radius": 4000}
    yield "California", roads


def scenarios(file, settings, runs):
    launches = [load_launch(file, settings | {"seed": FIRST_SEED + run}) for run in range(runs)]
    ground = build_ground(launches[0])
    return [build_scenario(launch, ground) for launch in launches]


def session_of(scenario, controller):
    choice = ControllerChoice.model_validate(controller)
    launch = scenario.launch.model_copy(update={"controller": choice})
    return Session(replace(scenario, launch=launch))


def regret(scenario, controller):
    session = session_of(scenario, controller)
    keeper = Scorekeeper(scenario, session.simulator.regrets)
    session.listen = keeper.add
    session.advance()
    return keeper.totals().regret


def shares(drawn):
    """The mean rewards of a row, as shares of the range, and the ratio of the two shortfalls."""
    mission = drawn[0].mission
    whole = mission.horizon * np.ptp(mission.reward_range)
    sortie = np.array([(0, 1, mission.horizon, drawn[0].start, 0)], SORTIE)
    found = [hindsight(each.mission, each.schedule, sortie, 0.0, 10**11) for each in drawn]
    best, fixed, foreseen = np.mean([(x.earned, x.fixed, x.clairvoyant) for x in found], 0) / whole

    def share(controller):
        return best - np.mean([regret(each, controller) for each in drawn]) / whole

    ours, tuned = share("tracker"), max(map(share, BASELINES))
    return foreseen, ours, fixed, tuned, (foreseen - ours) / (foreseen - tuned)


def table(runs):
    def rows():
        if week := public_map("traffic/week.yaml"):
            yield "Los Angeles, a week", *shares(scenarios(week, {}, runs))
        for (name, settings), field in product(maps(), ("wandering", "jumping", "daily")):
            more = {"rewards": {"dynamics": "drift", "field": field}, "horizon": HORIZON}
            yield f"{name}, {field}", *shares(scenarios(None, settings | more, runs))

    header = "world", "clairvoyant", "tracker", "best fixed place", "tuned discounted-ucb"
    print_table((*header, "ratio of shortfalls"), rows())


def steady(runs):
    """On ten times the seeds, since a few long searches make up much of each mean."""

    def rows():
        for (name, settings), field in product(maps(), ("hotspots", "uniform")):
            more = {"rewards": {"dynamics": "drift", "field": field}, "horizon": HORIZON}
            drawn = scenarios(None, settings | more, 10 * runs)
            ours, scout = (np.mean([regret(x, c) for x in drawn]) for c in ("tracker", "scout"))
            yield f"{name}, {field}", ours, scout, ours / scout

    print_table(("means that never change", "tracker's regret", "scout's", "ratio"), rows())


def loading_seconds(path):
    began = time.process_time()
    read_series(path, (("node",),), None, False)
    return time.process_time() - began


def parsing_seconds(path):
    """PyArrow alone, keeping nothing."""
    from pyarrow import csv

    began = time.process_time()
    reading = csv.ReadOptions(use_threads=False, block_size=2**23)
    converting = csv.ConvertOptions(column_types={"time": "string", "node": "string"})
    for _ in csv.open_csv(path, reading, convert_options=converting):
        pass
    return time.process_time() - began


def series(_):
    """Loading a year of five-minute rows for 2,000 places. A long file takes 5 GB of disk."""
    rng = np.random.default_rng(0)
    day = [(rng.integers(0, 700, 2000) / 10).astype(str).tolist() for _ in range(288)]
    times = np.arange("2026", "2027", 5, "datetime64[m]").astype(str).tolist()

    def by_time(rows):
        return (rows[n % 288].replace("@", at) for n, at in enumerate(times))

    year = "".join(f"{at},@,{day[n % 288][0]}\n" for n, at in enumerate(times))
    long = ["".join(f"@,{n},{value}\n" for n, value in enumerate(row)) for row in day]
    layouts = {
        "wide": (",".join(map(str, range(2000))), by_time([f"@,{','.join(r)}\n" for r in day])),
        "long, by time": ("node,value", by_time(long)),
        "long, by place": ("node,value", (year.replace("@", str(n)) for n in range(2000))),
    }

    def timed(name, header, rows):
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "year.csv")).open("w") as file:
                file.write(f"time,{header}\n")
                file.writelines(rows)
            floor, _ = apart(parsing_seconds, path)
            return name, path.stat().st_size / 2**20, floor, *apart(loading_seconds, path)

    header = "series", "file, MB", "PyArrow alone", "processor seconds", "peak MB"
    print_table(header, (timed(name, *layout) for name, layout in layouts.items()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (table, steady, series)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["table", "steady"])
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.runs)
