"""The weights that differ between the two kinds of search. docs/scout.md says how they were set."""

import math
from typing import NamedTuple


class Tactics(NamedTuple):
    curiosity: float
    """Multiplies the setting of that name."""
    caution: float
    """Likewise."""
    ruin: float
    """A loss is ruinous from this share of sqrt(|V| T), a bandit's worst-case regret."""
    peak: float
    """The extra caution at a node that seems as good as the best, on a wholly smooth field."""
    unseen: float
    """The extra caution at a node that has no sample."""
    crowd: float
    """The stakes in one view count for at most about this much."""
    patience: float
    """The share of the rounds left for which measuring the leader may come first."""
    way_back: float
    """A trip must also pay so many times its way, for the way back and for doubt."""
    overhead: float
    """Ranking charges each plan so many typical steps, or the shortest would always win."""
    hop_discount: float
    """How much a route loses in rank with each move."""
    glance: int
    """The most moves between two decisions."""


# Means spread over the whole range. Any step may show a winner, and one is never far off.
BROWSE = Tactics(
    curiosity=2.0,
    caution=10.0,
    ruin=0.35,
    peak=0.0,
    unseen=0.0,
    crowd=math.inf,
    patience=math.inf,
    way_back=1.5,
    overhead=0.25,
    hop_discount=0.0,
    glance=1,
)
# The best may hide anywhere. Near ground is finished first, since a hole would cost its own trip.
SWEEP = Tactics(
    curiosity=1.0,
    caution=1.0,
    ruin=0.15,
    peak=20.0,
    unseen=3.0,
    crowd=50.0,
    patience=0.02,
    way_back=6.0,
    overhead=1.0,
    hop_discount=0.1,
    glance=6,
)
