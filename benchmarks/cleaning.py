"""`patrol` against `sweep` where dirt comes back: the figures of docs/cleaning.md."""

import argparse
import logging
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from daily_dirt import print_daily_cycles
from measure import print_table, public_map
from numba import njit
from scipy.sparse.csgraph import shortest_path

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.given import Given
from robot_gb.graph.world import World
from robot_gb.rewards.dirt_bound import lower_bound
from robot_gb.rewards.observation import LEG, joined
from robot_gb.runs.totals import Tally, Totals
from robot_gb_controllers.lap import shortest_lap
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import Ground, build_ground
from robot_gb_sim.truth.fields import Even, Patches

LAPS, FIRST_SEED = 200, 1000
MOVE_AFTER, RECOVERY = 50, 30  # laps
SPILLS, SPILL_LAPS = 50, 2  # how many, and the laps for each
DAILY_SEEDS = range(2000, 2003)
PUBLIC_FLOORS = {
    "house": ("house/map.yaml", "our flat", {"file": "house"}),
    "depot": ("depot/depot.yaml", "our flat at 0.2 m", {"file": "house", "cell": 0.2}),
}
SENSORS = {"no sensor": {"model": "none"}, "default sensor": {}, "4 m sensor": {"radius": 4}}


class Outcome(NamedTuple):
    dirt: Floats
    """The mean dirt of each lap's worth of rounds."""
    rates: Floats
    lower_bound: float
    longest_wait: float
    """In laps."""
    turns: float
    microseconds: float


def floors() -> Iterator[tuple[str, dict[str, Any]]]:
    for name, (file, stand_in, own) in PUBLIC_FLOORS.items():
        if path := public_map(file):
            yield name, {"file": path}
        else:
            print(f"ROBOT_GB_TEST_MAPS is not set, so {stand_in} stands in for the public {name}.")
            yield stand_in, own


def graphs() -> Iterator[tuple[str, dict[str, Any]]]:
    yield "open grid", {"file": "grid", "size": 30}
    yield "California", {"file": "california"}
    if path := public_map("roads/West-Oakland.osm.bz2"):
        yield "West Oakland", {"file": path}


def share_of_turns(world: World, nodes: Ints) -> float:
    """The moves on a floor whose heading is not that of the move before."""
    if world.cell is None:
        return np.nan
    steps = np.diff(world.points[nodes], axis=0)
    headings = np.exp(1j * np.arctan2(*steps[steps.any(axis=1)].T))
    return np.mean(np.abs(np.diff(headings)) > 0.01)


def percent(share: float) -> str:
    return "" if np.isnan(share) else f"{share:.1%}"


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
    dirt = Tally(world, [Totals(ground.start)], session.simulator.regrets).add(legs)
    last_visit, wait = [0] * world.size, 0
    for round, node in enumerate(legs["node"].tolist(), 1):
        wait, last_visit[node] = max(wait, round - last_visit[node]), round
    return Outcome(
        dirt.reshape(laps, lap).mean(axis=1),
        session.scenario.means,
        lower_bound(session.scenario.truth, len(legs)),
        max(wait, len(legs) - min(last_visit)) / lap,
        share_of_turns(world, legs["node"]),
        1e6 * seconds / len(legs),
    )


@njit
def greedy_dirt(rates: Floats, hops: Floats, onward: Ints, here: int, rounds: int) -> float:
    """The mean dirt of the rule that goes to the highest rate times age squared over hops.

    It is told the true rates. `onward[goal, node]` is the next node on the way to `goal`.
    """
    last_visit, goal = np.zeros(len(rates)), here
    fall, lying, total = rates.sum(), 0.0, 0.0
    for now in range(1, rounds + 1):
        if goal == here:
            goal = np.argmax(rates * (now - last_visit) ** 2 / np.maximum(1, hops[here]))
        here = here if goal == here else onward[goal, here]
        lying += fall - rates[here] * (now - last_visit[here])
        last_visit[here] = now
        total += lying
    return total / rounds


def against_sweep(name: str, ground: Ground, field: str, seeds: range) -> list[object]:
    sweeps = [clean(ground, "sweep", seed, LAPS, field=field) for seed in seeds]
    patrols = [clean(ground, "patrol", seed, LAPS, field=field) for seed in seeds]
    swept, patrolled = (np.array([run.dirt.mean() for run in runs]) for runs in (sweeps, patrols))
    hops, onward = shortest_path(ground.world.moves.T, "D", return_predecessors=True)
    way = hops.T.copy(), onward, ground.start, LAPS * len(shortest_lap(ground.world))
    greedy = np.array([greedy_dirt(run.rates, *way) for run in sweeps])
    bounds = np.array([run.lower_bound for run in sweeps])
    shares = [np.mean(dirt / swept) for dirt in (bounds, greedy, patrolled)]
    return [
        name,
        field,
        swept.mean(),
        *(f"{share:.3f}" for share in (*shares, np.max(patrolled / swept))),
        f"{max(run.longest_wait for run in patrols):.1f}",
        percent(np.mean([run.turns for run in patrols])),
    ]


def with_spills(world: World, usual: Floats, rng: np.random.Generator) -> dict[str, Any]:
    """Rewards in which half of all dirt falls in single rounds, on a node and its neighbours."""
    period, changes = SPILL_LAPS * len(shortest_lap(world)), []
    amount = float(usual.sum() * period)
    for first in range(0, SPILLS * period, period):
        round, centre = first + int(rng.integers(2, period)), int(rng.integers(world.size))
        rates, spot = usual.copy(), [centre, *world.neighbours(centre)]
        rates[spot] += amount / len(spot)
        changes += [
            {"round": round, "means": Given(rates)},
            {"round": round + 1, "means": Given(usual)},
        ]
    return {"means": Given(usual), "changes": changes, "range": [0, amount]}


def spill_row(name: str, map: dict[str, Any], field: Any, seeds: range) -> list[object]:
    grounds, ratios = [ground_of(map, sensor=sensor) for sensor in SENSORS.values()], []
    world, laps = grounds[0].world, SPILLS * SPILL_LAPS
    for seed in seeds:
        rng = np.random.default_rng(seed)
        rewards = with_spills(world, field().means(world, rng), rng)
        swept = clean(grounds[0], "sweep", seed, laps, **rewards).dirt.mean()
        runs = (clean(ground, "patrol", seed, laps, **rewards) for ground in grounds)
        ratios.append([run.dirt.mean() / swept for run in runs])
    return [name, field.__name__.lower(), *(f"{ratio:.2f}" for ratio in np.mean(ratios, axis=0))]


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
    lap, world = shortest_lap(ground.world), ground.world
    seconds = time.process_time() - began
    return [name, f"{world.size:,}", f"{len(lap):,}", percent(share_of_turns(world, lap)), seconds]


def ground_of(map: dict[str, Any], **settings: Any) -> Ground:
    return build_ground(load_launch(None, {"map": map, **settings}))


def speed_row(side: int) -> list[object]:
    ground = ground_of({"file": "grid", "size": side})
    runs = [clean(ground, name, FIRST_SEED, 4) for name in ("sweep", "patrol")]
    return [f"{side * side:,}", *(run.microseconds for run in runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="seeds for each figure")
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().runs)
    logging.getLogger("robot_gb").setLevel(logging.WARNING)
    floor_maps = dict(floors())
    grounds = {name: ground_of(map) for name, map in (*floor_maps.items(), *graphs())}
    shortest_lap(ground_of({"file": "grid", "size": 3}).world)  # loads the compiled code
    print("Targets: sweep turns on at most 25% of its moves in the house, and 12% in the depot.")
    print_table(
        ("map", "nodes", "sweep's lap", "turns", "s to find"),
        (lap_row(*each) for each in grounds.items()),
    )
    cases = [(*each, field) for field in ("patches", "hotspots") for each in grounds.items()]
    house = next(iter(floor_maps))
    cases += [(house, grounds[house], field) for field in ("uniform", "even")]
    cases += [("star", ground_of({"file": "star", "size": 200}), "uniform")]
    print(
        f"\nMean dirt over {LAPS} laps as a share of sweep's, on seeds {seeds[0]} to {seeds[-1]}."
    )
    print("Targets: patrol at most 0.5 on patches, 0.92 on hotspots, 0.9 on the star and 1.1 on")
    print("even dirt; waits of 10 laps; turns on 33% of moves in the house and 25% in the depot.")
    shares = "lower bound", "greedy", "patrol", "worst seed"
    print_table(
        ("map", "field", "sweep's dirt", *shares, "longest wait, laps", "turns"),
        (against_sweep(*case, seeds) for case in cases),
    )
    print(f"\nA spill every {SPILL_LAPS} laps. Patrol's mean dirt as a share of sweep's.")
    print_table(
        ("map", "other dirt", *SENSORS),
        (spill_row(house, floor_maps[house], field, seeds) for field in (Even, Patches)),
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
        (recovery(name, grounds[name], seeds) for name in floor_maps),
    )
    print_daily_cycles(DAILY_SEEDS[: len(seeds)])
    print("\nThe first 4 laps on open grids with patches, simulator included.")
    print_table(
        ("nodes", "sweep, µs a round", "patrol, µs a round"), map(speed_row, (30, 100, 300))
    )


if __name__ == "__main__":
    main()
