"""What a run on changing means could have earned: at the best fixed place, and by foresight."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.jit import long_kernel
from robot_gb.base.wording import figure
from robot_gb.control.mission import Mission
from robot_gb.graph.edges import Edges
from robot_gb.rewards.drift import best_sums
from robot_gb.rewards.schedule import Schedule, mean_in, period_of
from robot_gb.runs.reader import Run
from robot_gb.runs.sorties import sorties_of

MOST_STEPS = 10**9
"""Rounds times nodes and edges, of the search for the clairvoyant route: about two seconds."""
_MOST_REMEMBERED = 2**24  # values of that search
_ANYWHERE = -1


class Hindsight(NamedTuple):
    """Expected rewards less switching costs, summed over `rounds`."""

    rounds: int
    """Those of all robots' sorties."""
    earned: float
    """By the run itself."""
    places: Ints
    """The best fixed place of each robot."""
    fixed: float
    """At those, with no time spent on getting there."""
    clairvoyant: float
    """On the best route through the same sorties. NaN for a team, or if it takes too long."""


def hindsight(
    mission: Mission,
    schedule: Schedule,
    sorties: Records,
    regret: float,
    most_steps: int = MOST_STEPS,
) -> Hindsight:
    """Of a run with these `SORTIE`s and this regret."""
    (low, high), count = mission.reward_range, mission.fleet.count
    spans = np.c_[sorties["first"] - 1, sorties["first"] - 1 + sorties["rounds"]]
    rounds, last = int(sorties["rounds"].sum()), int(spans.max(initial=1))
    ends = np.r_[schedule.after, max(last, schedule.after[-1] + 1)]
    so_far = np.r_[0, np.cumsum(np.diff(ends) * best_sums(schedule, count, low) / count)]
    best = float(np.diff(np.interp(spans, ends, so_far)).sum())
    sums = np.zeros((count, mission.size))
    for robot, span in zip(sorties["robot"].tolist(), spans.tolist(), strict=True):
        sums[robot] += schedule.sums(*span) - low * (span[1] - span[0])
    from scipy.optimize import linear_sum_assignment

    robots, places = linear_sum_assignment(sums, maximize=True)
    fixed, foreseen = float(sums[robots, places].sum()) + low * rounds, math.nan
    longest = min(int(mission.move_rounds.max(initial=1)), last)
    affordable = rounds * (mission.size + len(mission.move_rounds)) <= most_steps
    if count == 1 and affordable and longest * mission.size <= _MOST_REMEMBERED:
        tolls, docks = mission.switch_costs * (high - low), mission.fleet.docks
        roads = mission.edges, mission.move_rounds, tolls, low, longest
        foreseen = low * rounds
        for (since, until), (start, end) in zip(
            spans.tolist(), sorties[["start", "end"]].tolist(), strict=True
        ):
            goal = end if end in docks else _ANYWHERE
            foreseen += _best_route(schedule, *roads, (since, until), (start, goal))
    return Hindsight(rounds, best - regret, places, fixed, foreseen)


def hindsight_of(run: Run) -> Hindsight | None:
    """None unless the run was simulated, its model has one, and its folder holds every mean."""
    if not (run.mission.model.hindsight and run.truth) or "averaged" in run.truth:
        return None
    if not len(sorties := sorties_of(run)):
        return None
    return hindsight(run.mission, Schedule.of(run.truth), sorties, run.totals.regret)


def hindsight_lines(run: Run) -> list[str]:
    """For the summary."""
    if (found := hindsight_of(run)) is None:
        return []
    places = "place" if len(found.places) == 1 else "places"
    names = {"this run": found.earned, f"best fixed {places} in hindsight": found.fixed}
    if not math.isnan(found.clairvoyant):
        names["clairvoyant route"] = found.clairvoyant
    shown = ", ".join(f"{name} {figure(total / found.rounds)}" for name, total in names.items())
    return [f"mean reward a round: {shown}"]


@long_kernel
def _best_route(
    schedule: Schedule,
    edges: Edges,
    move_rounds: Ints,
    tolls: Floats,
    low: float,
    longest: int,
    span: tuple[int, int],
    ends: tuple[int, int],
) -> float:
    """Dynamic programming, backwards from the last round. Rewards count from `low`.

    A row of `worth` holds what a robot that is at each node in one round earns from then on.
    """
    (since, until), (start, goal), size = span, ends, len(schedule.columns)
    worth = np.full((longest + 1, size), -np.inf)
    flat, gains, period = worth.ravel(), np.empty(size), -1
    for round in range(until, since - 1, -1):
        if period != period_of(schedule, round):
            period = period_of(schedule, round)
            for node in range(size):
                gains[node] = mean_in(schedule, period, node) - low
        row = round % len(worth)
        for node in range(size):
            best = worth[row + 1 if row < longest else 0, node]
            for edge in range(edges.indptr[node], edges.indptr[node + 1]):
                if move_rounds[edge] <= longest:
                    later = row + move_rounds[edge]
                    later -= len(worth) * (later > longest)
                    best = max(best, flat[later * size + edges.indices[edge]] - tolls[edge])
            if round == until and goal in (node, _ANYWHERE):
                best = 0.0
            worth[row, node] = best + gains[node] * (round > since)
    return float(worth[since % len(worth), start])
