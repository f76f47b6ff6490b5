"""How long scout takes for a whole run, and for one decision."""

import time
from collections.abc import Iterator

import numpy as np
from measure import apart, print_table, public_map

from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground

HEADER = "scout, 100,000 rounds", "nodes", "run, s", "decisions", "median, ms", "slowest, ms", "MB"
SEEDS = range(1000, 1003)


def rows() -> Iterator[tuple[object, ...]]:
    """Without ROBOT_GB_TEST_MAPS, the bundled house and a grid of California's size stand in."""
    house, roads = public_map("house/map.yaml"), public_map("roads/cal.cnode")
    cases = {"house" if house else "bundled house": ({"file": house or "house", "cell": 0.4}, 1.2)}
    if roads:
        cases["all of California"] = {"file": roads}, 4000
    else:
        cases["145 by 145 grid"] = {"file": "grid", "size": 145}, None
    for name, (map, radius) in cases.items():
        for field in "uniform", "hotspots":
            settings = {"map": map, "sensor": {"radius": radius}, "rewards": {"field": field}}
            figures, megabytes = apart(_measure, settings | {"controller": "scout"})
            yield f"{name}, {field}", *figures, megabytes


def _measure(settings: dict[str, object]) -> tuple[object, ...]:
    ground = build_ground(load_launch(None, settings))

    def session(**more: int) -> Session:
        return Session(build_scenario(load_launch(None, settings | more), ground))

    session(horizon=20).advance()  # loads the kernels
    waits, began = [], time.perf_counter()
    for run in (session(seed=seed) for seed in SEEDS):
        while not run.finished:
            asked = time.perf_counter()
            plan = run.node.next_plan()
            waits.append(1000 * (time.perf_counter() - asked))
            run.node.observe(run.simulator.execute(plan, run.scenario.mission.horizon))
    seconds, decisions = (time.perf_counter() - began) / len(SEEDS), len(waits) // len(SEEDS)
    return ground.world.size, seconds, decisions, float(np.median(waits)), max(waits)


if __name__ == "__main__":
    print_table(HEADER, rows())
