"""When it pays to go home before the battery is empty."""

import math

from robot_gb import Belief
from robot_gb.control.fleet import Fleet

_LEAST_SORTIE = 0.2  # of a full one; a shorter one is mostly the way out and back


def recharge_rounds(fleet: Fleet, worked: float) -> int:
    """The stay at the dock after so many rounds of work. Even a swap of batteries takes one."""
    return max(1, math.ceil(worked * fleet.recharge / fleet.battery)) if fleet.battery else 1


def staggered_end(fleet: Fleet, belief: Belief) -> int:
    """The round by which to be home. Robots that work round the clock cut their first sorties to
    different lengths, so that from then on they take turns to charge.
    """
    if fleet.shift or not fleet.recharge or _departure(fleet, belief) > 0:
        return belief.deadline
    share = max(_LEAST_SORTIE, 1 - belief.robot / fleet.count)
    return min(belief.deadline, math.ceil(share * fleet.longest_sortie))


def thrifty_end(fleet: Fleet, belief: Belief) -> int:
    """As `staggered_end`, but so that a shift closes with a full sortie, and not on the charger."""
    if not (fleet.shift and fleet.battery and fleet.recharge):
        return staggered_end(fleet, belief)
    left, full = _departure(fleet, belief), fleet.longest_sortie
    spare = fleet.clock.shift_at(fleet.shift, belief.rounds + 1)[1] - left - full
    length = math.floor(spare / (1 + fleet.recharge / fleet.battery))
    return min(belief.deadline, left + length) if length > _LEAST_SORTIE * full else belief.deadline


def _departure(fleet: Fleet, belief: Belief) -> int:
    """The round after which the robot last had a full battery."""
    return belief.rounds - round((1 - belief.charge) * (fleet.battery or 0))
