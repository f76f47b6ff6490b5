"""The one loop that moves the robot and detects. Each reward model compiles it with its draws."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.jit import inlined
from robot_gb.graph.edges import NO_EDGE, Edges, find_edge
from robot_gb.rewards.observation import Observation
from robot_gb_sim.truth.draws import State, binomial, state_at


class Terrain(NamedTuple):
    """What every reward model's draws have in common."""

    moves: Edges
    views: Edges
    chances: Floats
    key: int
    """Of the sensor's random stream."""
    whole_stays: bool


class Log(NamedTuple):
    """Buffers for `LEG` and `SIGHTING` records. The second has room for one more view."""

    legs: Records
    sightings: Records


# The legs and the sightings in the log, the robot's node, and the rounds so far.
Progress = tuple[int, int, int, int]
# (facts, state, node, count, last round) to the state, and the samples' sum and sum of squares.
Observe = Callable[[Any, State, int, int, int], tuple[State, float, float]]
# (facts, state, node, rounds unobserved, sum observed, last round) to the leg's reward.
Collect = Callable[[Any, State, int, int, float, int], float]


class Truth(ABC):
    """A reward model's other half: the true means, the draws and the score of one run."""

    whole_stays = False
    """Whether a stay is drawn at once, and scored without regard to earlier legs. If not, every
    round is a leg of its own."""
    facts: tuple[Any, ...]
    kernel: Callable[..., Progress]
    """`drive` with its first two arguments filled in."""
    complete: Callable[[Observation], None] | None = None
    """Fills in what the kernel left blank."""

    @abstractmethod
    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """The score of each leg. `edges` led to them. It is given every leg once, in order."""


def with_tolls(regrets: Floats, tolls: Floats | None, edges: Indices) -> Floats:
    """Adds the switching cost of the edge that led to each leg."""
    if tolls is not None:
        moves = edges != NO_EDGE
        regrets[moves] += tolls[edges[moves]]
    return regrets


@inlined
def drive(
    observe: Observe,
    collect: Collect,
    facts: Any,
    terrain: Terrain,
    log: Log,
    plan: tuple[Ints, Ints],
    progress: Progress,
    until: int,
) -> Progress:
    """Stops before a leg that is illegal, ends after `until` or might not fit the log."""
    nodes, stays = plan
    legs_used, sightings_used, here, now = progress
    views = terrain.views
    index = spent = 0
    while index < len(nodes):
        node, rounds = nodes[index], stays[index] if terrain.whole_stays else 1
        if rounds > until - now or max(legs_used, sightings_used) >= len(log.legs):
            break
        if node != here and find_edge(terrain.moves, here, node) == NO_EDGE:
            break
        state, end = state_at(terrain.key, now), now + rounds
        first, observed, unseen = sightings_used, 0.0, rounds
        for edge in range(views.indptr[node], views.indptr[node + 1]):
            state, count = binomial(state, rounds, terrain.chances[edge])
            if count:
                other = int(views.indices[edge])
                state, total, squares = observe(facts, state, other, count, end)
                seen = log.sightings[sightings_used]
                seen["node"], seen["count"] = other, count
                seen["total"], seen["squares"] = total, squares
                sightings_used += 1
                if other == node:
                    observed, unseen = total, rounds - count
        leg = log.legs[legs_used]
        leg["round"], leg["node"], leg["rounds"] = now + 1, node, rounds
        leg["sightings"] = sightings_used - first
        leg["reward"] = collect(facts, state, node, unseen, observed, end)
        legs_used, here, now, spent = legs_used + 1, node, end, spent + rounds
        if spent == stays[index]:
            index, spent = index + 1, 0
    return legs_used, sightings_used, here, now
