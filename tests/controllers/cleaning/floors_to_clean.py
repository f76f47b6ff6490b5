"""Runs under `regrow`, and plain measures of them."""

import networkx as nx
import numpy as np

from worlds import session_on


def grid(rows, columns):
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(rows, columns))


def cleaning(graph, controller, horizon, rewards=(), **settings):
    rewards = {"dynamics": "regrow", **dict(rewards)}
    return session_on(graph, controller=controller, horizon=horizon, rewards=rewards, **settings)


def table(path, rates):
    path.write_text("node,mean\n" + "".join(f"{i},{rate}\n" for i, rate in enumerate(rates)))
    return str(path)


def dirt_by_round(scenario, nodes):
    """The expected dirt on the whole floor, by adding up every node in every round."""
    lying, rates, totals = np.zeros(len(scenario.means)), scenario.means, []
    changes = scenario.changes
    for round, node in enumerate(nodes, 1):
        rates = changes.get(round, rates)
        lying += rates
        lying[node] = 0
        totals.append(lying.sum())
    return np.array(totals)


def longest_wait(nodes, size):
    last, longest = [0] * size, 0
    for round, node in enumerate(nodes, 1):
        longest, last[node] = max(longest, round - last[node]), round
    return max(longest, len(nodes) + 1 - min(last))


def share_of_turns(world, nodes):
    steps = np.diff(world.points[nodes], axis=0).round(6)
    return np.diff(steps[steps.any(axis=1)], axis=0).any(axis=1).mean()
