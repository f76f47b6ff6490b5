"""The bounds that Gong and Zhang state with their constants, for one run's graphs and means."""

import math

import networkx as nx
import numpy as np

from robot_gb.graph.cover import solve_cover
from robot_gb_sim.map_report.theory import largest_route_cost


def lemma_3_1(cliques, size, horizon, p_star):
    """The most episodes of Algorithm 1, where G_r splits into so many cliques."""
    return cliques * math.log(2 * horizon + 3 * size) / math.log(1 + p_star / 2)


def lemma_3_2(partition, gaps, horizon, p_star):
    """The same from the gaps. A clique that holds only the best node has no gap, and adds none."""
    least = [min((gaps[node] for node in clique if gaps[node]), default=0) for clique in partition]
    logs = (math.log(4 * math.log(horizon) / (p_star * gap**2)) for gap in least if gap)
    return sum(logs) / math.log(1 + p_star / 2)


def theorem_3_3(z, gaps, horizon, dearest_route):
    """The most regret of Algorithm 2, as its four terms."""
    z_norm, z_count = z.sum(), np.count_nonzero(z > 1e-9)
    z, gaps = z[gaps > 0], gaps[gaps > 0]
    epochs, m_bar = np.ceil(np.log2(1 / gaps)), 1
    while z_norm <= (epochs > m_bar).sum() * 2.0 ** (1 - m_bar):
        m_bar += 1
    late = epochs > m_bar  # the paper's B
    samples = 2 * np.log(horizon / gaps**2) / gaps
    return (
        (z * samples)[~late].sum(),
        (20 * gaps.max() / gaps**2).sum(),
        samples[late].sum(),
        (z_count * m_bar + 2 * np.log(1 / gaps[late]).sum()) * dearest_route,
    )


def fewest_cliques(detection):
    """A smallest partition of G_r into groups in which all observe one another."""
    from scipy.optimize import LinearConstraint, milp

    mutual = nx.from_scipy_sparse_array(detection.multiply(detection.T))
    cliques = list(nx.find_cliques(mutual))
    holds = np.array([[node in clique for clique in cliques] for node in range(len(mutual))])
    ones = np.ones(len(cliques))
    chosen = milp(ones, integrality=ones, constraints=LinearConstraint(holds, 1)).x > 0.5
    first = holds[:, chosen].argmax(axis=1)
    return [np.flatnonzero(first == clique) for clique in range(chosen.sum())]


def bounds(scenario):
    """Lemma 3.1, Lemma 3.2 and Theorem 3.3."""
    mission, gaps = scenario.mission, scenario.means.max() - scenario.means
    partition, p_star = fewest_cliques(mission.detection), mission.detection.data.min()
    z, dearest_route = solve_cover(mission.detection).weights, largest_route_cost(scenario)[0]
    return (
        lemma_3_1(len(partition), mission.size, mission.horizon, p_star),
        lemma_3_2(partition, gaps, mission.horizon, p_star),
        sum(theorem_3_3(z, gaps, mission.horizon, dearest_route)),
    )
