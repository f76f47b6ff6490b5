"""`sweep` and `patrol` on sorties, in shifts and in teams: the figures of docs/cleaning.md."""

import argparse
import logging
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from cleaning import FIRST_SEED, floors
from measure import print_table, public_map
from scipy.sparse.csgraph import dijkstra

from robot_gb import Mission
from robot_gb.base.arrays import Records
from robot_gb.rewards.observation import DOCK, LEG, joined
from robot_gb.runs.totals import Tally, starting_totals
from robot_gb.runs.upkeep import Upkeep
from robot_gb_controllers.lap import lap_of, sortie_tours
from robot_gb_controllers.roads import move_times
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch

SPEED, NIGHTS, TEAM_LAPS = 0.3, 14, 100
CUMBERLAND_STARTS = ["0", "8", "16", "24", "32", "39"]


class Played(NamedTuple):
    scenario: Scenario
    legs: Records
    dirt: float
    """The mean."""
    seconds: float

    def figures(self, after: int = 0) -> dict[str, Any]:
        mission = self.scenario.mission
        upkeep = Upkeep(mission, np.zeros(mission.size, np.int64), self.scenario.truth, after)
        upkeep.add(self.legs)
        return upkeep.figures(mission.horizon)


def scenario_of(map: Any, rewards: Any = (), **settings: Any) -> Scenario:
    rewards = {"dynamics": "regrow", **dict(rewards)}
    return build_scenario(load_launch(None, {"map": map, "rewards": rewards, **settings}))


def play(map: Any, controller: Any, **settings: Any) -> Played:
    scenario = scenario_of(map, controller=controller, **settings)
    lap_of(scenario.mission)
    session, batches = Session(scenario), []
    session.listen = lambda observation: batches.append(observation.legs.copy())
    began = time.process_time()
    session.advance()
    seconds, legs = time.process_time() - began, joined(batches, LEG)
    totals = starting_totals(scenario.mission, scenario.start)
    dirt = Tally(scenario.mission.world, totals, session.simulator.regrets).add(legs).sum()
    dirt /= scenario.mission.horizon
    return Played(scenario, legs, dirt, seconds)


def lap_seconds(map: Any, speed: float) -> float:
    mission = scenario_of(map, robot={"speed": speed}).mission
    lap = lap_of(mission)
    return move_times(mission)[lap, np.roll(lap, -1)].sum() * mission.fleet.clock.period


def pyvrp_rounds(mission: Mission, seconds: float) -> float:
    """Its best, from its own start and from our tours, with so long for each."""
    import pyvrp

    dock, ours = mission.fleet.docks[0], sortie_tours(mission)
    rounds, others = (
        dijkstra(move_times(mission)).astype(np.int64),
        np.delete(np.arange(mission.size), dock),
    )
    data = pyvrp.ProblemData(
        [pyvrp.Location(*point) for point in mission.world.points],
        [pyvrp.Client(node) for node in others],
        [pyvrp.Depot(dock)],
        [pyvrp.VehicleType(2 * len(ours), max_distance=mission.fleet.longest_sortie)],
        [rounds],
        [rounds],
    )
    left = {node: client for client, node in enumerate(others.tolist())}
    routes = [[left.pop(node) for node in tour.tolist() if node in left] for tour in ours]
    starts = None, pyvrp.Solution(data, [route for route in routes if route])
    stop = pyvrp.stop.MaxRuntime
    return min(pyvrp.solve(data, stop(seconds), initial_solution=each).cost() for each in starts)


def tours_row(name: str, map: Any, speed: float, share: float, seconds: float) -> list[object]:
    """With a battery for this share of a lap, and a dock at a random node."""
    lap, world = lap_seconds(map, speed), scenario_of(map).mission.world
    dock = world.ids[np.random.default_rng(FIRST_SEED).integers(world.size)]
    robot = {"speed": speed, "battery": f"{share * lap / 0.9:.0f}s", "dock": dock}
    run = play(map, "sweep", robot=robot, horizon=f"{3 * lap:.0f}s")
    mission, legs = run.scenario.mission, run.legs
    covered = np.unique(legs["node"], return_index=True)[1].max()
    rests = np.flatnonzero(legs["state"] == DOCK)
    home = covered + np.argmax(legs["node"][covered:] == mission.fleet.docks[0])
    driven = legs[: home + 1][legs["state"][: home + 1] != DOCK]
    ours, theirs = int((driven["travel"] + driven["rounds"]).sum()), pyvrp_rounds(mission, seconds)
    return [name, share, 1 + int((rests < covered).sum()), ours, theirs, f"{ours / theirs:.3f}"]


def nights_row(name: str, map: Any, share: float, seeds: range) -> list[object]:
    """With a shift for this share of a lap."""
    minutes = round(share * lap_seconds(map, SPEED) / 60)
    robot = {"speed": SPEED, "shift": f"01:00-{1 + minutes // 60:02}:{minutes % 60:02}"}
    settings = {"robot": robot, "rewards": {"per": "1h"}, "horizon": f"{NIGHTS}d"}
    dirt, wait = np.zeros((2, len(seeds))), np.zeros(2)
    for row, controller in enumerate(("sweep", "patrol")):
        for column, seed in enumerate(seeds):
            figures = play(map, controller, seed=seed, **settings).figures()
            dirt[row, column] = np.mean([shift["dirt_left"] for shift in figures["shifts"]])
            wait[row] = max(wait[row], figures["worst_idleness"] / 86_400)
    ratios = dirt[1] / dirt[0]
    return [
        name,
        f"{minutes} min",
        share,
        f"{ratios.mean():.3f}",
        f"{ratios.max():.3f}",
        *(f"{days:.1f}" for days in wait),
    ]


def cumberland(controller: str, seed: int, horizon: str = "500s", **robot: Any) -> Played:
    robot = {"count": 6, "starts": CUMBERLAND_STARTS, "speed": 1, "period": 0.1, **robot}
    settings = {"rewards": {"field": "even"}, "horizon": horizon, "seed": seed}
    return play(public_map("patrol/cumberland.graph"), controller, robot=robot, **settings)


def idleness_row(controller: str, seeds: range) -> list[object]:
    runs = [cumberland(controller, seed) for seed in seeds]
    measures = [("mean_idleness", 0), *(("worst_idleness", after) for after in (0, 500, 1500))]
    means = [np.mean([run.figures(after)[name] for run in runs]) for name, after in measures]
    return [controller, *(f"{mean:.1f}" for mean in means)]


def losses_row(controller: str, seed: int) -> list[object]:
    """Robots 1 and 4 are lost after 200 s. A lap takes four robots 98 s."""
    losses = [{"robot": robot, "at": "200s"} for robot in (1, 4)]
    teams = {"losses": losses}, {"count": 4, "starts": CUMBERLAND_STARTS[:4]}
    left, four = (cumberland(controller, seed, "900s", **team).figures(3960) for team in teams)
    names = "mean_idleness", "worst_idleness"
    return [controller, *(f"{left[name] / four[name]:.3f}" for name in names)]


def shared_cells(run: Played) -> float:
    """The share of the robots' rounds that are spent in a cell with another."""
    legs = run.legs[run.legs["state"] < DOCK]
    counts = np.unique(
        legs["round"] * run.scenario.mission.size + legs["node"], return_counts=True
    )[1]
    return counts[counts > 1].sum() / len(legs)


def team_rows(
    name: str, map: Any, counts: tuple[int, ...], seeds: range, laps: int
) -> Iterator[list[object]]:
    horizon = laps * len(lap_of(scenario_of(map).mission))
    lone = np.array([play(map, "patrol", seed=seed, horizon=horizon).dirt for seed in seeds])
    for count in counts:
        settings = {"robot": {"count": count}, "horizon": horizon // count}
        sweeps, patrols = (
            [play(map, controller, seed=seed, **settings) for seed in seeds]
            for controller in ("sweep", "patrol")
        )
        swept, dirt = (np.array([run.dirt for run in runs]) for runs in (sweeps, patrols))
        shared = (f"{max(shared_cells(run) for run in runs):.2%}" for runs in (sweeps, patrols))
        yield [
            name,
            count,
            f"{np.mean(dirt / swept):.3f}",
            f"{np.mean(dirt / lone) * count:.3f}",
            *shared,
        ]


def crowd_row(controller: str) -> list[object]:
    run = play({"file": "grid", "size": 200}, controller, robot={"count": 100}, horizon=4000)
    return [controller, run.dirt, 1e6 * run.seconds / len(run.legs)]


def print_sorties(maps: dict[str, Any], seeds: range, seconds: float) -> None:
    print("The rounds that sweep drives to cover the map, with a battery for a share of a lap.")
    print(f"Target: at most 1.1 times PyVRP's, which has {seconds:g} s from each of two starts.")
    cases = [(name, map, SPEED, share) for name, map in maps.items() for share in (0.2, 0.45)]
    cases += [("California", "california", 30, 0.4)]
    if path := public_map("roads/West-Oakland.osm.bz2"):
        cases += [("West Oakland", path, 10, 0.4)]
    if find_spec("pyvrp"):
        header = "map", "battery", "sorties", "sweep", "PyVRP", "ratio"
        print_table(header, (tours_row(*case, seconds) for case in cases))
    else:
        print("Left out: install pyvrp, which needs Python 3.11.")
    print(f"\nMorning dirt over {NIGHTS} nights as a share of sweep's. Target: at most 0.4.")
    print_table(
        ("map", "shift", "of a lap", "patrol", "worst seed", "sweep's wait, d", "patrol's"),
        (nights_row(*each, share, seeds) for each in maps.items() for share in (0.25, 0.5, 0.8)),
    )


def print_teams(maps: dict[str, Any], seeds: range) -> None:
    if public_map("patrol"):
        print("\nIdleness of 6 robots on Cumberland, in s. Targets: a mean of 25 for sweep, patrol")
        print("within 5% of it, and a worst of 66 after 150 s.")
        print_table(
            ("controller", "mean", "worst", "after 50 s", "after 150 s"),
            (idleness_row(name, seeds) for name in ("sweep", "patrol", "reactive")),
        )
        print("\nFrom two laps after two of the six are lost, against a team of four. Target: 1.1.")
        print_table(
            ("controller", "mean idleness", "worst"),
            (losses_row(name, seeds[0]) for name in ("sweep", "patrol")),
        )
    print(f"\nTeams of N on patches, for {TEAM_LAPS} laps. Targets: half of sweep's dirt, 1.15 / N")
    print("of one robot's, and under 1% of the rounds in a shared cell.")
    print_table(
        ("map", "N", "of sweep's", "of one robot's, times N", "sweep shares", "patrol shares"),
        (row for each in maps.items() for row in team_rows(*each, (3, 8), seeds, TEAM_LAPS)),
    )
    print("\n100 robots on a grid of 40,000 nodes, for 4,000 rounds.")
    header = "controller", "mean dirt", "µs a robot and round"
    print_table(header, map(crowd_row, ("sweep", "patrol")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="seeds for each figure")
    parser.add_argument("--seconds", type=float, default=5, help="for each search of PyVRP's")
    options = parser.parse_args()
    seeds, maps = range(FIRST_SEED, FIRST_SEED + options.runs), dict(floors())
    logging.getLogger("robot_gb").setLevel(logging.ERROR)
    print_sorties(maps, seeds, options.seconds)
    print_teams(maps, seeds)


if __name__ == "__main__":
    main()
