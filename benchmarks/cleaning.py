"""`patrol` against `sweep` where dirt comes back: the figures of docs/cleaning.md."""

import argparse
import logging
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from measure import print_table, public_map

from robot_gb.base.arrays import Floats
from robot_gb.rewards.observation import LEG, joined
from robot_gb.rewards.regrow import lower_bound
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.totals import Totals, tally
from robot_gb_controllers.lap import shortest_lap
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import Ground, build_ground

LAPS, FIRST_SEED = 200, 1000
MOVE_AFTER, RECOVERY = 50, 30  # laps
PUBLIC_FLOORS = {
    "house": ("house/map.yaml", "our flat", {"file": "house"}),
    "depot": ("depot/depot.yaml", "our flat at 0.2 m", {"file": "house", "cell": 0.2}),
}


class Outcome(NamedTuple):
    dirt: Floats
    """The mean dirt of each lap's worth of rounds."""
    floor: float
    longest_wait: float
    """In laps."""
    microseconds: float


def floors() -> Iterator[tuple[str, dict[str, Any]]]:
    for name, (file, stand_in, own) in PUBLIC_FLOORS.items():
        if path := public_map(file):
            yield name, {"file": path}
        else:
            print(f"ROBOT_GB_TEST_MAPS is not set, so {stand_in} stands in for the public {name}.")
            yield stand_in, own
    yield "open grid", {"file": "grid", "size": 30}


def clean(ground: Ground, controller: str, seed: int, laps: int, **rewards: Any) -> Outcome:
    world, lap = ground.world, len(shortest_lap(ground.world))
    rewards["dynamics"] = "regrow"
    settings = {"controller": controller, "seed": seed, "horizon": laps * lap, "rewards": rewards}
    session = Session(build_scenario(load_launch(None, settings), ground))
    batches: list[Any] = []
    session.listen = lambda observation: batches.append(observation.legs.copy())
    session.advance(1)  # loads the compiled code
    began = time.process_time()
    session.advance()
    seconds = time.process_time() - began
    legs = joined(batches, LEG)
    _, dirt = tally(world, Totals(ground.start), legs, session.simulator.regrets)
    last_visit, wait = [0] * world.size, 0
    for round, node in enumerate(legs["node"].tolist(), 1):
        wait, last_visit[node] = max(wait, round - last_visit[node]), round
    return Outcome(
        dirt.reshape(laps, lap).mean(axis=1),
        lower_bound(Schedule.of(session.scenario.truth), len(legs)),
        max(wait, len(legs) - min(last_visit)) / lap,
        1e6 * seconds / len(legs),
    )


def against_sweep(name: str, ground: Ground, field: str, seeds: range) -> list[object]:
    sweeps = [clean(ground, "sweep", seed, LAPS, field=field) for seed in seeds]
    patrols = [clean(ground, "patrol", seed, LAPS, field=field) for seed in seeds]
    swept, patrolled = (np.array([run.dirt.mean() for run in runs]) for runs in (sweeps, patrols))
    ratios, floor = patrolled / swept, np.mean([run.floor for run in sweeps])
    wait = max(run.longest_wait for run in patrols)
    speed = np.median([run.microseconds for run in patrols])
    dirt = floor, swept.mean(), patrolled.mean()
    return [name, field, *dirt, f"{ratios.mean():.3f}", f"{ratios.max():.3f}", wait, speed]


def recovery(name: str, ground: Ground, seeds: range) -> list[object]:
    move = MOVE_AFTER * len(shortest_lap(ground.world)) + 1
    laps = MOVE_AFTER + RECOVERY + 5
    dirt = np.array([clean(ground, "patrol", seed, laps, changes=move).dirt for seed in seeds])
    level = dirt[:, MOVE_AFTER:] / dirt[:, MOVE_AFTER - 20 : MOVE_AFTER].mean(axis=1, keepdims=True)
    high = np.flatnonzero((level > 1.2).any(axis=0))
    later = level[:, RECOVERY:].mean(axis=1)
    return [name, level.max(), int(high.max(initial=-1)) + 1, later.mean(), later.max()]


def lap_row(name: str, ground: Ground) -> list[object]:
    began = time.process_time()
    lap, size = len(shortest_lap(ground.world)), ground.world.size
    return [name, f"{size:,}", f"{lap:,}", f"{lap / size - 1:.1%}", time.process_time() - began]


def ground_of(map: dict[str, Any]) -> Ground:
    return build_ground(load_launch(None, {"map": map}))


def speed_row(side: int) -> list[object]:
    ground = ground_of({"file": "grid", "size": side})
    runs = [clean(ground, name, FIRST_SEED, 4) for name in ("sweep", "patrol")]
    return [f"{side * side:,}", *(run.microseconds for run in runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="seeds for each figure")
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().runs)
    logging.getLogger("robot_gb").setLevel(logging.WARNING)
    grounds = {name: ground_of(map) for name, map in floors()}
    shortest_lap(ground_of({"file": "grid", "size": 3}).world)  # loads the compiled code
    print_table(
        ("map", "nodes", "sweep's lap", "over the nodes", "s to find"),
        (lap_row(*each) for each in grounds.items()),
    )
    print(f"\nMean dirt over {LAPS} laps, on seeds {seeds[0]} to {seeds[-1]}.")
    print("Targets: patrol / sweep at most 0.5 on patches, and 1.1 on even dirt; waits of 10 laps.")
    print_table(
        ("map", "dirt", "floor", "sweep", "patrol", "ratio", "worst", "wait (laps)", "µs a round"),
        (
            against_sweep(*each, field, seeds)
            for field in ("patches", "even")
            for each in grounds.items()
        ),
    )
    print(f"\nThe patches move after lap {MOVE_AFTER}. Dirt against that of the 20 laps before.")
    print(f"Target: at most 1.2 after {RECOVERY} laps.")
    print_table(
        (
            "map",
            "worst lap",
            "laps until all stay under 1.2",
            f"after {RECOVERY} laps",
            "worst seed",
        ),
        (recovery(*each, seeds) for each in grounds.items()),
    )
    print("\nThe first 4 laps on open grids with patches, simulator included.")
    print_table(
        ("nodes", "sweep, µs a round", "patrol, µs a round"), map(speed_row, (30, 100, 300))
    )


if __name__ == "__main__":
    main()
