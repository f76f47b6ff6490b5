"""The quantities in Gong and Zhang's theorems: what `robot-gb map --theory` adds."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from robot_gb.graph.cover import solve_cover
from robot_gb.graph.ossp import move_costs
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.map_report.independence import independence_and_cliques

# By size and never by the clock, so that every machine reports the same.
_EDGES_SEARCHED = 20_000_000


def theory_figures(scenario: Scenario) -> dict[str, Any]:
    """Each is a number if it is exact, and otherwise a dict of `lower_bound` and `upper_bound`."""
    detection = scenario.mission.detection
    cover = solve_cover(detection)
    independence, cliques = independence_and_cliques(detection)
    total = round(cover.total, 6)
    return {
        "p_star": float(detection.data.min()),
        "z_star_norm": total if cover.exact else _figure(cover.lower_bound, cover.total),
        "D": _figure(*largest_route_cost(scenario)),
        "independence_number": _figure(*independence),
        "clique_partition_number": _figure(*cliques),
    }


def largest_route_cost(scenario: Scenario) -> tuple[float, float]:
    """Bounds on D, the dearest OSSP under the true means. They meet unless the map is large.

    Searches to and from one node bound the dearest route from every other, by the triangle
    inequality, so most nodes need no search of their own.
    """
    mission, (low, high) = scenario.mission, scenario.mission.reward_range
    costs = move_costs(mission.world.moves, mission.switch_costs, scenario.means / (high - low))
    backwards = costs.T.tocsr()
    at_least, at_most = np.zeros(mission.size), np.full(mission.size, np.inf)
    left = np.arange(mission.size)
    for turn in range(max(3, _EDGES_SEARCHED // (2 * costs.nnz + 1))):
        # By turns an outlying node, to raise the lower bound, and a central one for the upper.
        node = left[at_least[left].argmin() if turn % 2 else at_most[left].argmax()]
        away, back = dijkstra(costs, indices=node), dijkstra(backwards, indices=node)
        at_least = np.maximum(at_least, np.maximum(back, away.max() - away))
        at_most = np.minimum(at_most, back + away.max())
        if not len(left := np.flatnonzero(at_most > at_least.max() + 1e-9)):
            break
    bounds = at_least.max(), (at_most if len(left) else at_least).max()
    # Rounded, to be rid of the little that OSSP adds to each move.
    lower, upper = (round(float(bound), 6) * (high - low) for bound in bounds)
    return lower, upper


def _figure(lower: float, upper: float) -> float | dict[str, float]:
    return lower if lower == upper else {"lower_bound": lower, "upper_bound": upper}
