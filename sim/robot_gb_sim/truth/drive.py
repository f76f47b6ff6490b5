"""The one loop that moves robots and detects. Each reward model compiles it with its draws."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.held import Held
from robot_gb.base.jit import inlined, kernel
from robot_gb.control.laying_out import Course, Order, Place, lay_out
from robot_gb.graph.edges import NO_EDGE, Edges
from robot_gb.rewards.knowledge import Sums, add_up
from robot_gb.rewards.observation import DOCK, Observation
from robot_gb.rewards.payment import paid_rounds
from robot_gb.rewards.schedule import Schedule
from robot_gb_sim.truth.draws import State, binomial, state_at

_Value = TypeVar("_Value")


class Terms(NamedTuple):
    """What a reward model's draws are told of a run."""

    schedule: Schedule
    tolls: Floats
    """Each edge's switching cost, in the user's units."""
    seed: int
    robots: int
    stock: Floats | None = None
    """What lies at each node before round 1."""


class Senses(NamedTuple):
    """What every reward model's draws have in common."""

    views: Edges
    chances: Floats
    key: int
    """Of the sensor's random stream."""
    bottom: float
    """What a round earns under way, or on a node that pays another robot."""
    paid_until: Ints
    """In a team, the last round for which each node has paid. Otherwise it is empty."""


class Task(NamedTuple):
    """The arguments of `drive` that stay the same from call to call."""

    rules: Held[tuple[Course, Senses]]
    legs: Records
    sightings: Records
    """With room for twice as many as `legs`, and for one more view."""


class Solo(NamedTuple):
    """All that `drive_alone` needs besides a plan, so that a call hands over next to nothing."""

    course: Course
    senses: Senses
    legs: Records
    sightings: Records
    sums: Sums
    """The robot's knowledge, to which each leg is added as it is drawn."""
    progress: Ints
    """The robot's node and rounds, and the legs and the sightings in the buffers."""


# The legs that are drawn, the legs that are laid out, and the sightings in the buffers.
Used = tuple[int, int, int]
Result = tuple[int, int, Place]
# (facts, state, node, count, last round) to the state, and the samples' sum and sum of squares.
Observe = Callable[[Any, State, int, int, int], tuple[State, float, float]]
# (observe, facts, state, node, (rounds unobserved, sum observed), last round) to the leg's reward.
Collect = Callable[[Observe, Any, State, int, tuple[int, float], int], float]
# Far enough apart that no two robots share a draw.
_ROBOT_STRIDE = 2**41


class Truth(ABC):
    """A reward model's other half: the true means, the draws and the score of one run."""

    whole_stays = False
    """Whether a stay is drawn at once, and a lone robot's legs are scored without regard to
    earlier ones. If not, every round is a leg of its own."""
    breaks: Ints = np.zeros(0, np.int64)
    """The rounds after which a stay must go on as a new leg."""
    bottom = 0.0
    facts: tuple[Any, ...]
    kernel: Callable[..., Result]
    """`drive` with its first two arguments filled in."""
    solo_kernel: Callable[..., tuple[int, int]] | None = None
    """The same of `drive_alone`, for a model whose knowledge is plain sums."""
    complete: Callable[[Observation], None] | None = None
    """Fills in what the kernel left blank."""

    @abstractmethod
    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """The score of each leg. `edges` led to them. It is given every leg once, in order."""


@kernel
def hold(value: _Value) -> Held[_Value]:
    return Held(value)  # type: ignore[no-untyped-call]


def with_tolls(regrets: Floats, tolls: Floats | None, edges: Indices) -> Floats:
    """Adds the switching cost of the edge that led to each leg."""
    if tolls is not None:
        moves = edges != NO_EDGE
        regrets[moves] += tolls[edges[moves]]
    return regrets


@inlined
def every_sample(
    observe: Observe, facts: Any, state: State, node: int, own: tuple[int, float], now: int
) -> float:
    """The usual `Collect`: a robot earns its node's samples, even any that it fails to observe."""
    unseen, observed = own
    return observed + observe(facts, state, node, unseen, now)[1] if unseen else observed


@inlined
def drive(
    observe: Observe,
    collect: Collect,
    facts: Any,
    task: Task,
    order: Order,
    place: Place,
    used: Used,
    until: int,
) -> Result:
    """Lays the order out, and then draws every leg that is not yet drawn.

    Returns the legs and the sightings in the buffers, and where the robot is.
    """
    course, senses = task.rules.value
    drawn, laid, seen = used
    laid, place = lay_out(course, order, place, until, task.legs, laid, 2 * len(task.legs) - seen)
    seen = _draw(observe, collect, facts, senses, task.legs[drawn:laid], task.sightings, seen)
    return laid, seen, place


@inlined
def drive_alone(
    observe: Observe, collect: Collect, facts: Any, solo: Solo, order: Order, until: int
) -> tuple[int, int]:
    """`drive`, for a lone robot without a battery. Returns its node and rounds."""
    course, senses, legs, sightings, sums, progress = solo
    place, drawn, first = (progress[0], progress[1], 0.0), progress[2], progress[3]
    laid, place = lay_out(course, order, place, until, legs, drawn, 2 * len(legs) - first)
    seen = _draw(observe, collect, facts, senses, legs[drawn:laid], sightings, first)
    add_up(sums, legs[drawn:laid], sightings[first:])
    progress[0], progress[1], progress[2], progress[3] = place[0], place[1], laid, seen
    return place[0], place[1]


@inlined
def _draw(
    observe: Observe,
    collect: Collect,
    facts: Any,
    senses: Senses,
    legs: Records,
    buffer: Records,
    sightings: int,
) -> int:
    """Fills in the legs, and appends to `buffer[:sightings]`. Returns how many it then holds."""
    views = senses.views
    for index in range(len(legs)):
        leg = legs[index]
        leg["sightings"], leg["reward"] = 0, 0.0
        if leg["state"] >= DOCK:
            continue
        node, rounds, end = leg["node"], leg["rounds"], leg["round"] + leg["rounds"] - 1
        state = state_at(senses.key, leg["round"] - 1 + leg["robot"] * _ROBOT_STRIDE)
        first, observed, unseen = sightings, 0.0, rounds
        for edge in range(views.indptr[node], views.indptr[node + 1]):
            state, count = binomial(state, rounds, senses.chances[edge])
            if count:
                other = int(views.indices[edge])
                state, total, squares = observe(facts, state, other, count, end)
                seen = buffer[sightings]
                seen["node"], seen["count"] = other, count
                seen["total"], seen["squares"] = total, squares
                sightings += 1
                if other == node:
                    observed, unseen = total, rounds - count
        paid = paid_rounds(senses.paid_until, node, rounds, end)
        if paid < rounds:
            observed, unseen = 0.0, paid
        leg["sightings"] = sightings - first
        leg["reward"] = collect(observe, facts, state, node, (unseen, observed), end)
        unpaid = leg["travel"] + rounds - paid
        if unpaid:
            leg["reward"] += unpaid * senses.bottom
    return sightings
