"""UCB-GGmax: Algorithm 1 of Gong and Zhang, AAAI 2025."""

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Indices
from robot_gb.base.jit import kernel
from robot_gb.graph.edges import NO_EDGE, Edges, find_edge
from robot_gb_controllers.ucb_gg import UcbGG


class UcbGGmax(UcbGG):
    """Finds the place that might be the best, and watches it from its best-paying neighbour."""

    def choose(self, mission: Mission, belief: Belief, wanted: int) -> int:
        view = mission.detection  # only its pattern, G_r, is read
        nearby = mission.world.neighbours(wanted)
        return _best_watcher(view.indptr, view.indices, nearby, belief.mean, wanted)


@kernel
def _best_watcher(
    view_indptr: Indices, view_indices: Indices, nearby: Indices, mean: Floats, wanted: int
) -> int:
    best = wanted
    for node in nearby:
        better = mean[node] > mean[best] or (mean[node] == mean[best] and node < best)
        if better and find_edge(Edges(view_indptr, view_indices), int(node), wanted) != NO_EDGE:
            best = node
    return best
