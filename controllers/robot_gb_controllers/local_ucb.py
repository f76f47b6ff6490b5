"""Local UCB, a baseline in Gong and Zhang, AAAI 2025."""

from collections.abc import Iterator
from functools import partial

from robot_gb import Belief, Mission, Plan, tour
from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel, unchecked
from robot_gb_controllers.bounds import BoundController, log_time, upper_bound
from robot_gb_controllers.steps import Steps


class LocalUcb(BoundController):
    """Each round, steps to whichever place within one move might be the best."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        if self.tour:
            yield from tour(mission, belief)
        while not self.tour and belief.unobserved:
            wanted = int(mission.hops.to_nearest_zero(belief.node, belief.count)[-1])
            yield mission.route(belief, wanted, stay=wanted == belief.node)
        moves, steps = mission.world.moves, Steps()
        facts = moves.indptr, moves.indices, belief.mean, belief.count, self.scale
        best_nearby = partial(unchecked(_best_nearby, *facts, 0, 0), *facts)
        yield Plan.stay(best_nearby(belief.node, belief.rounds), notes={"phase": "climbing"})
        while True:
            yield steps[best_nearby(belief.node, belief.rounds)]


@kernel
def _best_nearby(
    indptr: Indices,
    indices: Indices,
    mean: Floats,
    count: Ints,
    scale: float,
    here: int,
    rounds: int,
) -> int:
    log_t = log_time(rounds)
    best, highest = here, upper_bound(mean[here], count[here], scale, log_t)
    for edge in range(indptr[here], indptr[here + 1]):
        node = indices[edge]
        bound = upper_bound(mean[node], count[node], scale, log_t)
        if bound > highest or (bound == highest and node < best):
            best, highest = node, bound
    return best
