"""Scout on sorties and in teams. regret.py prints these tables."""

import numpy as np
from measure import print_table, public_map
from regret_worlds import FIRST_SEED, regrets, standard
from scipy.sparse.csgraph import dijkstra

from robot_gb.runs.informed import best_earnings, informed_share
from robot_gb.runs.sorties import SortieLog
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground

SORTIES, RUNS = 100, 20
TEAM_RUNS, RIVAL_RUNS = {1: 100, 2: 10, 4: 20, 16: 5}, 3
TEAM_SIZES = 2, 4, 16


def sorties():
    worlds = {
        "town, 12 m/s, 25 min": ("sorties", {}),
        "house, 0.3 m/s, 2 min": ("house", {"robot": {"speed": 0.3, "battery": "2min"}}),
    }
    if file := public_map("roads/cal.cnode"):
        roads = {"map": {"file": file, "around": [-121.49, 38.58], "keep": 2000}}
        drone = {"sensor": {"radius": 4000}, "robot": {"speed": 25, "battery": "60min"}}
        worlds["Sacramento, 25 m/s, 60 min"] = None, roads | drone

    def rows():
        for name, (source, settings) in worlds.items():
            launch = load_launch(source, settings)
            ground = build_ground(launch)
            # A swap of batteries takes a round.
            horizon = SORTIES * (build_scenario(launch, ground).mission.fleet.longest_sortie + 1)
            for field in "uniform", "hotspots":
                case, shares = settings | {"horizon": horizon, "rewards": {"field": field}}, []
                for seed in range(FIRST_SEED, FIRST_SEED + RUNS):
                    scenario = build_scenario(load_launch(source, case | {"seed": seed}), ground)
                    shares.append(100 * share_of_informed_best(scenario))
                yield f"{name}, {field}", ground.world.size, np.mean(shares), min(shares)

    print_table(("world", "nodes", "% of the informed best", f"worst of {RUNS}"), rows())


def share_of_informed_best(scenario):
    session, mission = Session(scenario), scenario.mission
    log = SortieLog(mission, scenario.start)
    score = Scorekeeper(scenario, session.simulator.regrets)
    session.listen = lambda observation: (log.add(observation.legs), score.add(observation))
    session.advance()
    best = best_earnings(mission, scenario.means, log.sorties)
    return informed_share(mission, scenario.means, log.sorties, score.totals().regret, best)


def teams():
    def mean(settings, name, count, runs):
        return regrets(settings | {"robot": {"count": count}}, [name], runs)[name].mean()

    figures, limits = [], []

    def rows():
        for name, settings in standard():
            if settings["rewards"]["sigma"] == 0.1:
                name = name.removesuffix(", 0.1")
                ours = {n: mean(settings, "scout", n, runs) for n, runs in TEAM_RUNS.items()}
                rival = np.array([mean(settings, "multi-g-ucb", n, RIVAL_RUNS) for n in TEAM_SIZES])
                least = np.array([least_team_regret(settings, n) for n in TEAM_SIZES])
                figures.append([ours[4] / 4 / ours[1], *(rival / [ours[n] for n in TEAM_SIZES])])
                limits.append([name, *least, *(rival / least)])
                yield name, *ours.values(), *figures[-1]
        yield "geometric mean", *[""] * len(TEAM_RUNS), *np.exp(np.log(figures).mean(axis=0))

    header = "world", "1 robot", *map(str, TEAM_SIZES), "each of 4 / alone"
    print_table((*header, *(f"multi-g-ucb / scout, {size}" for size in TEAM_SIZES)), rows())
    columns = (f"{what}, {n}" for what in ("bound", "multi-g-ucb / bound") for n in TEAM_SIZES)
    print_table(("world", *columns), limits)


def least_team_regret(settings, count):
    """A bound for any controller, even one that is told the means, on scout's seeds.

    In round r, the team earns at most the best `count` means within r moves of its start.
    """
    ground, bounds = build_ground(load_launch(None, settings)), []
    hops = dijkstra(ground.world.moves, indices=ground.start, unweighted=True)
    for seed in range(FIRST_SEED, FIRST_SEED + TEAM_RUNS[count]):
        means = build_scenario(load_launch(None, settings | {"seed": seed}), ground).means
        best = [np.sort(means[hops <= r])[-count:].sum() for r in range(1, int(hops.max()) + 1)]
        bounds.append(sum(best[-1] - earned for earned in best))
    return np.mean(bounds)
