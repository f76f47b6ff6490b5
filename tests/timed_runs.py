"""Checks a run with times, docks or teams from its `route.csv` alone."""

import csv
import math
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest

from robot_gb import Controller, Plan, Run
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.launch_file.building import build_ground
from worlds import random_graph


class Careless(Controller):
    """Wanders off for as long as it likes."""

    dynamics = ("fixed", "regrow")

    def plans(self, mission, belief):
        while True:
            goal = int(mission.rng.integers(mission.size))
            yield mission.route(belief, goal, int(mission.rng.choice([1, 3, 200])))
            yield Plan.stay(belief.node)


def roads(seed, size=12, one_way=False):
    """A random graph in a square of 10 m."""
    graph, rng = random_graph(seed, size, one_way), np.random.default_rng(seed)
    for node, (x, y) in zip(graph, rng.uniform(200, 210, (size, 2)).tolist(), strict=True):
        graph.add_node(node, x=x, y=y)
    return graph


def recording(folder, graph, **settings):
    launch, graph = load_map_launch(graph, settings)
    session = Session(build_scenario(launch, build_ground(launch, graph)))
    folder.mkdir()
    session.record(folder)
    return session


def played(folder, graph, **settings):
    session = recording(folder, graph, **settings)
    try:
        session.advance()
    finally:
        session.close()
    return Run(folder)


def rows_of(run):
    with (run.folder / "route.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        for key, usual in {"robot": 0, "travel": 0, "round": 0, "rounds": 0}.items():
            row[key] = int(row.get(key, usual))
        row.setdefault("state", "work")
    return rows


def assert_lawful(run, graph, *, speed=None, period=1.0, battery=None, docks=None, shift=None):
    """Never too fast, never stranded, home in time. `shift` is its first and last second."""
    rows, horizon = rows_of(run), run.mission.horizon
    order = [(row["round"], row["robot"]) for row in rows]
    assert order == sorted(set(order))
    ways = nx.relabel_nodes(graph, str).to_directed()
    for robot, start in enumerate(run.mission.fleet.starts):
        here, now, used, state = run.world.ids[start], 0, 0, "work"
        for row in (row for row in rows if row["robot"] == robot):
            node, state, needed = row["node"], row["state"], 1
            if node != here:
                assert ways.has_edge(here, node)
                ends = [(ways.nodes[end]["x"], ways.nodes[end]["y"]) for end in (here, node)]
                needed = math.ceil(math.dist(*ends) / (speed * period) - 1e-9) if speed else 1
            assert (row["travel"], row["round"]) == (max(1, needed) - 1, now + max(1, needed))
            here, now = node, row["round"] + row["rounds"] - 1
            if state == "dock":
                assert (node, float(row["reward"])) == (str(docks[robot]), 0)
                used = 0
            elif state != "lost":
                used += row["travel"] + row["rounds"]
                if battery:
                    assert used <= 0.9 * battery + 1e-6
                    assert float(row["charge"]) == pytest.approx(1 - used / battery)
                if shift:
                    began = (now - used) * period
                    day = (began - shift[0] + 1e-6) // 86_400 * 86_400
                    assert now * period <= day + shift[1] + 1e-6
        assert now == horizon
        assert not docks or state == "lost" or here == str(docks[robot])


def regret_of(run, low=0.0):
    """Round by round: each robot that is out is held to its share of the best nodes."""
    means, count = (
        dict(zip(run.world.ids, run.truth["means"], strict=True)),
        run.mission.fleet.count,
    )
    share = sum(sorted([*means.values(), *[low] * count])[-count:]) / count
    paid, out = defaultdict(set), 0
    for row in rows_of(run):
        if row["state"] in ("work", "return"):
            out += row["travel"] + row["rounds"]
            for round in range(row["round"], row["round"] + row["rounds"]):
                paid[round].add(row["node"])
    earned = [means[node] for nodes in paid.values() for node in nodes]
    return out * share - sum(earned) - low * (out - len(earned))


def dirt_of(run):
    """The expected dirt on the floor, summed over the rounds."""
    swept, lying, total = defaultdict(list), np.zeros(run.world.size), 0.0
    for row in rows_of(run):
        if row["state"] in ("work", "return"):
            swept[row["round"]].append(run.world.index[row["node"]])
    for round in range(1, run.mission.horizon + 1):
        lying += run.truth["means"]
        lying[swept[round]] = 0
        total += lying.sum()
    return total
