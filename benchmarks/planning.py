"""What sorties that are planned ahead earn, as a share of what scout earns deciding in flight.

Run `python benchmarks/planning.py [--seeds FIRST COUNT] [WORLD ...]`. Each of 30 sorties is planned
by `plan` from a file of what those before it learned, and is then flown unchanged by the simulator.
The traffic map needs ROBOT_GB_TEST_MAPS; its means are each sensor's average over the week.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from measure import print_table, public_map

from robot_gb import export
from robot_gb.rewards.observation import DOCK, Observation
from robot_gb.runs.writer import RunWriter
from robot_gb_sim import plan
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.launch_file.building import load_site
from robot_gb_sim.launch_file.either import load_either

SORTIES = 30
World = tuple[str, dict[str, Any]]


def worlds(scratch: Path) -> dict[str, World]:
    hotspots = {"rewards.field": "hotspots"}
    found: dict[str, World] = {
        "town": ("sorties", {}),
        "house": ("house", {**hotspots, "robot.speed": 0.3, "robot.battery": "15min"}),
    }
    if oakland := public_map("roads/West-Oakland.osm.bz2"):
        drone = {"robot.speed": 15, "robot.battery": "25min", **hotspots}
        found["oakland"] = oakland, drone
    if series := public_map("traffic/congestion.csv"):
        table = np.genfromtxt(series, delimiter=",", dtype=str)
        means = np.nanmean(np.genfromtxt(series, delimiter=",", skip_header=1)[:, 1:], axis=0)
        rows = "".join(f"{name},{mean}\n" for name, mean in zip(table[0, 1:], means, strict=True))
        (scratch / "weekly.csv").write_text(f"node,value\n{rows}")
        rewards = {"dynamics": "fixed", "file": scratch / "weekly.csv"}
        for battery in "25min", "90min":
            settings = {"rewards": rewards, "robot.battery": battery}
            found[f"traffic-{battery}"] = str(Path(series).with_name("week.yaml")), settings
    return found


def share_of_scout(source: str, settings: dict[str, Any], scratch: Path) -> float:
    """Both are counted at the true means, from the bottom of the range."""
    sortie = build_scenario(load_either(source, settings)[0]).mission.fleet.longest_sortie
    horizon = SORTIES * (sortie + 1) - 1  # a swap of batteries takes a round
    scenario = build_scenario(load_either(source, {**settings, "horizon": horizon})[0])
    mission, gains = scenario.mission, scenario.means - scenario.mission.reward_range[0]
    earned = {"scout": 0.0, "plans": 0.0}

    def count(who: str, observation: Observation) -> None:
        legs = observation.legs[observation.legs["state"] < DOCK]
        earned[who] += float(gains[legs["node"]] @ legs["rounds"])

    session = Session(scenario)
    session.listen = lambda observation: count("scout", observation)
    session.advance()
    simulator, learned = Simulator(scenario), None
    with TemporaryDirectory(dir=scratch) as folder:
        log = RunWriter.create(Path(folder), mission, mission.new_belief(scenario.start), {})
        for number in range(SORTIES):
            legs = plan(source, **settings, belief=learned).legs
            legs["round"] += number * sortie
            count("plans", flown := simulator.draw(legs))
            log.append(flown, [])
            log.write_summary(finished=True)
            learned = export(folder, scratch / "learned.csv", belief=True, force=True)
    return earned["plans"] / earned["scout"]


def rows(names: list[str], seeds: range) -> Iterator[tuple[object, ...]]:
    with TemporaryDirectory() as scratch:
        for name, (source, settings) in worlds(Path(scratch)).items():
            if name in names or not names:
                shares = [
                    share_of_scout(source, seeded(source, settings, s), Path(scratch))
                    for s in seeds
                ]
                yield name, float(np.mean(shares)), min(shares), max(shares)


def seeded(source: str, settings: dict[str, Any], seed: int) -> dict[str, Any]:
    """The seed also draws the dock, since the traffic map's means are the same for all."""
    settings = {**settings, "seed": seed}
    launch = load_either(source, settings | {"robot.battery": None})[0]
    ids = load_site(launch).world.ids
    return settings | {
        "start": None,
        "robot.dock": ids[np.random.default_rng(seed).integers(len(ids))],
    }


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 8))
    parser.add_argument("worlds", nargs="*")
    given = parser.parse_args()
    seeds = range(given.seeds[0], sum(given.seeds))
    print_table(
        ("world", "share of scout's reward", "lowest", "highest"), rows(given.worlds, seeds)
    )
