"""The rule that a node pays once a round, however many robots stand on it."""

from robot_gb.base.arrays import Ints
from robot_gb.base.jit import subkernel


@subkernel
def paid_rounds(paid_until: Ints, node: int, rounds: int, end: int) -> int:
    """How many of the `rounds` up to `end` no other robot was paid for. Give it the legs in order.

    `paid_until` has the last round for which each node has paid. A lone robot's may be empty.
    """
    if not len(paid_until):
        return rounds
    paid = max(0, min(rounds, end - paid_until[node]))
    paid_until[node] = max(paid_until[node], end)
    return paid
