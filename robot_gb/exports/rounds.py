"""A run's legs taken apart into single rounds, for `--every-round`."""

from collections.abc import Iterable, Iterator

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.exports import batches
from robot_gb.exports.batches import Batch
from robot_gb.graph.courses import Courses
from robot_gb.graph.lines import straight_lengths
from robot_gb.rewards.observation import DOCK, LEG
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import last_rounds

# `tail` is where the robot came from, and `way` the share of that move which lies behind it.
_ROUND = np.dtype([*LEG.descr, ("tail", "<i8"), ("way", "<f8"), ("charge_before", "<f8")])


def single_rounds(run: Run, route: Iterable[Batch], robots: range) -> Iterator[Batch]:
    """The rounds of these robots' legs, in order of round and robot.

    One that is spent under way has `travel` 1 and `rounds` 0, and `node` is where the move leads.
    """
    last = np.zeros(len(robots), _ROUND)  # each robot's latest leg
    last["node"], last["rounds"], last["charge"] = run.starts[robots.start : robots.stop], 1, 1.0
    held, held_regrets, done = np.zeros(0, _ROUND), np.zeros(0), 0
    stride = max(1, batches.BATCH // run.mission.fleet.count)
    for legs, regrets in batches.evenly(route, stride * len(robots)):
        held = np.concatenate([held, _linked(legs, legs["robot"] - robots.start, last)])
        held_regrets = np.r_[held_regrets, regrets]
        whole = int(last_rounds(last).min())  # the last round that every robot has played
        for first in range(done + 1, whole + 1, stride):
            yield _taken_apart(run, held, held_regrets, first, min(first + stride - 1, whole))
        unfinished, done = last_rounds(held) > whole, whole
        held, held_regrets = held[unfinished], held_regrets[unfinished]


def places_in(rounds: Records, courses: Courses, metres: Courses) -> Floats:
    """Where the robots are when these rounds end, in the frame of `courses`."""
    places: Floats = courses.points[rounds["node"]]
    if (moving := rounds["rounds"] == 0).any():
        ends = np.column_stack([rounds["tail"], rounds["node"]])[moving].ravel()
        line, nodes = metres.path(ends)
        along = np.r_[0, straight_lengths(line[:-1], line[1:]).cumsum()]
        tails, heads = along[nodes].reshape(-1, 2).T
        reached = tails + rounds["way"][moving] * (heads - tails)
        places[moving] = np.transpose(
            [np.interp(reached, along, x) for x in courses.path(ends)[0].T]
        )
    return places


def _linked(legs: Records, robots: Ints, last: Records) -> Records:
    """With what each robot's leg before left it. `last` is brought up to date."""
    linked = np.zeros(len(legs), _ROUND)
    linked[list(LEG.names or ())] = legs
    robots = robots[order := robots.argsort(kind="stable")]
    firsts, lasts = (np.diff(robots, **{end: -1}) != 0 for end in ("prepend", "append"))
    for name, before in ("node", "tail"), ("charge", "charge_before"):
        linked[before][order] = np.where(firsts, last[name][robots], np.roll(legs[name][order], 1))
    last[robots[lasts]] = linked[order[lasts]]
    return linked


def _taken_apart(run: Run, legs: Records, regrets: Floats, first: int, last: int) -> Batch:
    begins = np.maximum(legs["round"] - legs["travel"], first)
    counts = (np.minimum(last_rounds(legs), last) - begins + 1).clip(0)
    index = np.repeat(np.arange(len(legs)), counts)
    rounds = np.arange(len(index)) + (begins - counts.cumsum() + counts)[index]
    order = np.lexsort((legs["robot"][index], rounds))
    index, rounds = index[order], rounds[order]
    singles = legs.take(index)
    travel, stay, since = singles["travel"], singles["rounds"], rounds - singles["round"]
    shares = regrets[index] / (travel + stay)
    bottom = 0.0 if run.mission.model.words.stock else run.mission.reward_range[0]
    singles["reward"] = np.where(since < 0, bottom, (singles["reward"] - travel * bottom) / stay)
    singles["way"] = np.minimum(1, (travel + since + 1) / (travel + 1))
    if battery := run.mission.fleet.battery:
        refill = (since + 1) / (run.mission.fleet.recharge or 1)
        docked = np.minimum(singles["charge"], singles["charge_before"] + refill)
        away = singles["charge"] + (stay - 1 - since) / battery
        singles["charge"] = np.where(singles["state"] < DOCK, away, docked)
    singles["round"], singles["travel"], singles["rounds"] = rounds, since < 0, since >= 0
    return singles, shares
