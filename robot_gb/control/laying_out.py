"""Turns a robot's plan into legs with their rounds, and checks every move. Nothing is drawn."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Indices, Ints, Records, read_only
from robot_gb.base.jit import kernel, subkernel, unchecked
from robot_gb.control.mission import Mission
from robot_gb.graph.edges import NO_EDGE, Edges, find_edge
from robot_gb.rewards.observation import DOCK

FAR = 2**62


class Course(NamedTuple):
    """What decides how long a leg takes, and where it must be split."""

    moves: Edges
    travel: Ints
    """Each edge's rounds under way; empty if there are none."""
    breaks: Ints
    """The rounds after which the means change, so that a stay goes on as a new leg."""
    view_starts: Indices
    longest: int
    """The most rounds in one leg."""
    battery: float
    """In rounds, or 0 for none."""
    refill: float
    """The rounds of charge that a round at the dock gives."""

    @classmethod
    def of(cls, mission: Mission, breaks: Ints, whole_stays: bool) -> "Course":
        fleet, travel = mission.fleet, mission.travel
        battery = float(fleet.battery or 0)
        return cls(
            mission.edges,
            read_only(np.zeros(0, np.int64)) if travel is None else travel,
            read_only(breaks),
            mission.detection.indptr,
            FAR if whole_stays else 1,
            battery,
            battery / fleet.recharge if fleet.recharge else battery,
        )


# A plan's nodes, rounds and state.
Order = tuple[Ints, Ints, int]
# A robot's node, its rounds so far, and the rounds that are left in its battery.
Place = tuple[int, int, float]


@subkernel
def lay_out(
    course: Course, order: Order, place: Place, until: int, legs: Records, used: int, room: int
) -> tuple[int, Place]:
    """Appends to `legs[:used]`, and returns how many there are and where the robot then is.

    It stops at an illegal move, when `legs` is full or `room` sightings might not do, and at a leg
    that ends after `until` and that a swap could still cut short.
    """
    (nodes, stays, state), (here, now, level) = order, place
    index = spent = 0
    while index < len(nodes) and now < until and used < len(legs) and room > 0:
        node, rounds, travel = nodes[index], stays[index] - spent, 0
        if node != here:
            edge = find_edge(course.moves, here, node)
            if edge == NO_EDGE:
                break
            travel = course.travel[edge] if len(course.travel) else 0
        if state < DOCK:
            rounds = min(rounds, course.longest)
            if len(course.breaks):
                rounds = min(rounds, _next_break(course.breaks, now + travel) - now - travel)
            if rounds > 1 and now + travel + rounds > until:
                break
            room -= course.view_starts[node + 1] - course.view_starts[node]
            level -= travel + rounds
        elif state == DOCK:
            level += course.refill * rounds
            level = course.battery if level > course.battery - 1e-6 * course.refill else level
        leg = legs[used]
        leg["round"], leg["node"], leg["rounds"] = now + travel + 1, node, rounds
        leg["travel"], leg["robot"], leg["state"] = travel, 0, state
        leg["charge"] = level / course.battery if course.battery else 1.0
        used, here, now, spent = used + 1, node, now + travel + rounds, spent + rounds
        if spent == stays[index]:
            index, spent = index + 1, 0
    return used, (here, now, level)


def lay_out_alone(course: Course, order: Order, place: Place, legs: Records) -> tuple[int, Place]:
    """As much of a plan as fits into `legs`."""
    return unchecked(_lay_out_alone, course, order, place, legs)(course, order, place, legs)


@kernel
def _lay_out_alone(course: Course, order: Order, place: Place, legs: Records) -> tuple[int, Place]:
    return lay_out(course, order, place, FAR, legs, 0, FAR)


@subkernel
def _next_break(breaks: Ints, round: int) -> int:
    """The first after `round`."""
    low, high = 0, len(breaks)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if breaks[middle] <= round else (low, middle)
    return breaks[low] if low < len(breaks) else FAR
