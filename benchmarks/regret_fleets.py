"""Scout on sorties and in teams. regret.py prints these tables."""

import numpy as np
from measure import print_table, public_map
from regret_worlds import FIRST_SEED, regrets, standard
from scipy.optimize import linprog
from scipy.sparse import eye, hstack, kron

from robot_gb.runs.informed import best_earnings, informed_share
from robot_gb.runs.sorties import SortieLog
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground

SORTIES, RUNS = 100, 20
TEAM_RUNS, RIVAL_RUNS = {1: 100, 2: 20, 4: 50, 16: 20}, 3
LINE_RUNS = {1: 200, 2: 100, 4: 100, 16: 30}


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
    def measured(settings, name, count, runs):
        """The mean regret, and the variance of its logarithm."""
        found = regrets(settings | {"robot": {"count": count}}, [name], runs)[name]
        return found.mean(), found.var(ddof=1) / runs / found.mean() ** 2

    ratios, variances, limits, least = [], [], [], {}

    def rows():
        for name, settings in standard():
            if settings["rewards"]["sigma"] != 0.1:
                continue
            name, small = name.removesuffix(", 0.1"), name.startswith("line")
            ours, rival = {}, {}
            for count, runs in (LINE_RUNS if small else TEAM_RUNS).items():
                ours[count] = measured(settings, "scout", count, runs)
                if count > 1:
                    runs = runs if small else RIVAL_RUNS
                    rival[count] = measured(settings, "multi-g-ucb", count, runs)
            pairs = [((ours[4][0] / 4, ours[4][1]), ours[1]), *((rival[n], ours[n]) for n in rival)]
            ratios.append([above[0] / below[0] for above, below in pairs])
            variances.append([above[1] + below[1] for above, below in pairs])
            for count in rival if small else ():
                if count not in least:  # the lines differ only in their sensors
                    least[count] = mean_informed_regret(settings, count, LINE_RUNS[count])
                limits.append([name, count, least[count], rival[count][0] / least[count]])
            yield name, *(mean for mean, _ in ours.values()), *ratios[-1]
        centres, blank = np.exp(np.log(ratios).mean(axis=0)), [""] * len(TEAM_RUNS)
        spreads = np.exp(1.96 * np.sqrt(np.sum(variances, axis=0)) / len(variances))
        yield "geometric mean", *blank, *centres
        ends = zip(centres / spreads, centres * spreads, strict=True)
        yield "95% interval", *blank, *(f"{low:.3g} to {high:.3g}" for low, high in ends)

    sizes = list(TEAM_RUNS)[1:]
    header = "world", "1 robot", *map(str, sizes), "each of 4 / alone"
    print_table((*header, *(f"multi-g-ucb / scout, {size}" for size in sizes)), rows())
    print_table(("world", "robots", "told the means", "multi-g-ucb / that"), limits)


def mean_informed_regret(settings, count, runs):
    settings = settings | {"robot": {"count": count}}
    ground = build_ground(load_launch(None, settings))
    launches = (load_launch(None, settings | {"seed": FIRST_SEED + run}) for run in range(runs))
    return np.mean([informed_regret(build_scenario(launch, ground)) for launch in launches])


def informed_regret(scenario):
    """A bound for any controller: the least regret of a team that is told the means.

    The robots are a flow through a copy of the map for each round, in which a node pays for one
    robot at most. Later rounds can only add regret, so leaving them out keeps it a bound.
    """
    means, count = scenario.means, scenario.mission.fleet.count
    size, rounds = len(means), 2 * len(means)
    steps = (scenario.mission.world.moves + eye(size)).tocoo()
    leave, enter = (eye(size, format="csc")[:, ends] for ends in (steps.row, steps.col))
    # The unknowns are the robots on each step in each round, and then the nodes that pay.
    paying = eye(rounds * size)
    flow = hstack([kron(eye(rounds), leave) - kron(eye(rounds, k=-1), enter), 0 * paying])
    present = hstack([-kron(eye(rounds), enter), paying])
    supply = count * (np.arange(rounds * size) == scenario.start)
    costs = np.r_[np.zeros(rounds * steps.nnz), -np.tile(means, rounds)]
    limits = [(0, None)] * (rounds * steps.nnz) + [(0, 1)] * (rounds * size)
    least = linprog(costs, present, np.zeros(rounds * size), flow, supply, limits).fun
    return rounds * np.sort(means)[-count:].sum() + least
