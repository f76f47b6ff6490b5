"""What `patrol` takes the floor to be like at one moment."""

from typing import NamedTuple

from robot_gb.base.arrays import Floats

# Free travel would make it 1/2. But clean floor is also swept on the way to dirty floor.
EXPONENT = 0.57
"""A node's share of the visits goes with its rate to this power."""
OVERDUE = 4.0
"""A node that has used up its safe wait is worth this many usual ones."""


class Dirt(NamedTuple):
    rates: Floats
    """The dirt that falls at each node in a round, from now until its next visit."""
    paces: Floats
    """The visits that each node should get in a round."""
    extra: Floats
    """The dirt at each node beyond its rate times its wait. Before a rush it is negative."""
    spills: Floats
    """The dirt at each node that nobody expected."""
