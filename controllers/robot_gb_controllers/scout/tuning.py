"""Every number of scout's that was chosen by trial. docs/scout.md shows where each enters."""

from typing import NamedTuple


class Tuning(NamedTuple):
    # The model.
    tail: float = 9.0
    """The tail's variance over a typical node's. Skewed fields and sharp peaks need it."""
    roughness: float = 0.1
    """The variance that high ground has besides, over its squared height. A summit stands above
    its neighbours, however smooth the level floor makes the field look."""
    odd_patches: float = 0.1
    """The least share of unseen ground that is in the tail, times the patches seen. A smooth field
    has shown only a few independent heights, too few to trust a normal law's thin tail."""
    uniform_log_odds: float = 4.0
    """The prior log odds that all means are uniform: a few samples should not rule out any mean."""
    own_noise: int = 30
    """The samples from which a node's own scatter outweighs the pooled noise."""
    headroom: float = 10.0
    """How many standard deviations of a sample a mean may lie beyond all those seen. It is wide
    enough for a peak above a level floor, and only cuts a range that is far too wide."""
    leeway: float = 0.07
    """The share of the range by which a mean may exceed the best known, whatever top was stated.
    With much less, a peak near the top of a range that is too narrow ends the search."""
    significance: float = 5.0
    """The standard errors that refute the stated range or an earlier mean. It is high because
    every node is tested after every plan."""
    tolerance: float = 0.1
    """The change in a mean, in standard deviations of a sample, that is not worth a new search."""

    # The value of information.
    follow_up: float = 15.0
    """What telling a node from the target costs, over σ² times its posterior density there. Without
    it, a noisy robot chases fresh nodes that it could not afford to follow up."""

    # The choice of route.
    way_back: float = 6.0
    """How many times its way a trip must also pay, for the way back and for doubt. Among
    uniform means, where a good place is never far, and on the way to a contender, it is 1."""
    overhead: float = 0.4
    """What ranking adds to each trip's cost, in average steps, or the shortest would always win."""
    moves: int = 6
    """The moves between decisions, and the length at which a route's rank halves, so that near
    ground is finished first. Among uniform means any step may show a winner, so it is 1."""

    # Limits on the work, which keep a decision within milliseconds on any map.
    near: int = 2048
    """The nodes in the usual tree of routes."""
    lags: int = 12
    """The most moves over which one node tells of another."""
    fitted: int = 128
    """The nodes round which the variogram is measured."""
    refit: float = 1.3
    """The growth in the number of plans after which the prior is fitted again."""
    stride: int = 2000
    """The number of plans after which they are twice as long, so a vast map takes few."""
    shortest_stay: float = 0.05
    """As a share of the rounds already stayed at that node. Less could hardly change the choice."""
    team_checks: int = 100
    """How often in a run, at least, a robot of a team decides again: a place may have come free."""


TUNING = Tuning()
