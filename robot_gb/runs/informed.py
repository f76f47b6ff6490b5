"""The informed best: what robots that knew the means would earn in the same sorties."""

import heapq
import math

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.jit import long_kernel
from robot_gb.control.mission import Mission
from robot_gb.graph.edges import Edges
from robot_gb.rewards.model import best_sum
from robot_gb.runs.reader import Run
from robot_gb.runs.sorties import rounds_out, sorties_of

_ANYWHERE = -1
_TIE = 1e-12  # of a value; sums of the same terms in another order differ by less


def informed_best(run: Run) -> float:
    """Of a simulated run with fixed means. See `best_earnings`."""
    return best_earnings(run.mission, run.truth["means"], sorties_of(run))


def best_earnings(
    mission: Mission, means: Floats, sorties: Records, most_steps: int = 2**62
) -> float:
    """The most reward, less switching costs, that can be expected of these `SORTIE`s.

    Each lasts as long and starts where it did, and ends at the dock if it did. For one robot the
    figure is exact. For a team it is an upper bound. It is NaN if a search takes over `most_steps`.
    """
    low, count = mission.reward_range[0], mission.fleet.count
    gains = np.asarray(means, np.float64) - low
    best = _each_alone(mission, gains, sorties, most_steps)
    if count > 1:
        # A node pays once a round. So let all that the best nodes have over the last of them be
        # paid in every round, and the robots compete for none of the rest.
        cap = np.sort(gains)[-min(count, len(gains))]
        extra = float((gains - cap).clip(0).sum()) * rounds_out(sorties)
        best = min(best, extra + _each_alone(mission, gains.clip(None, cap), sorties, most_steps))
    return best + low * float(sorties["rounds"].sum())


def informed_share(
    mission: Mission, means: Floats, sorties: Records, regret: float, best: float
) -> float:
    """What a run with this `regret` could expect to earn, as a share of the informed `best`.

    Both are counted from the bottom of the reward range.
    """
    low, count = mission.reward_range[0], mission.fleet.count
    rounds = float(sorties["rounds"].sum())
    earned = rounds * (best_sum(means, count, low) / count - low) - regret
    return earned / (best - low * rounds) if best > low * rounds else math.nan


def _each_alone(mission: Mission, gains: Floats, sorties: Records, most_steps: int) -> float:
    """One search serves all the sorties that have the same two ends."""
    low, high = mission.reward_range
    docks = np.array(mission.fleet.docks or [_ANYWHERE] * mission.fleet.count)[sorties["robot"]]
    ends = np.where(sorties["end"] == docks, docks, _ANYWHERE)
    terms = mission.edges, mission.move_rounds, mission.switch_costs * (high - low), gains
    total = 0.0
    for start, end in np.unique(np.column_stack([sorties["start"], ends]), axis=0).tolist():
        alike = sorties[(sorties["start"] == start) & (ends == end)]
        lengths, repeats = np.unique(alike["rounds"], return_counts=True)
        to_end = read_only(np.zeros(mission.size, np.int64))
        if end != _ANYWHERE:
            to_end = mission.homing(int(alike["robot"][0])).to_dock
        total += float(repeats @ _best_walks(*terms, start, to_end, lengths, most_steps))
    return total


@long_kernel
def _best_walks(
    edges: Edges,
    move_rounds: Ints,
    tolls: Floats,
    gains: Floats,
    start: int,
    to_end: Ints,
    lengths: Ints,
    most_steps: int,
) -> Floats:
    """The best value of a walk of each length, from `start` to where `to_end` is 0.

    This is dynamic programming over node and round, without the rounds in which nothing changes.
    A walk spends any spare round at the best node that it has passed, so its value is a line in
    time. A node passes a walk on only from the round in which it beats the node's last such line.
    """
    best = np.full(len(lengths), -np.inf)
    since, values = np.zeros(len(gains), np.int64), np.full(len(gains), -np.inf)
    slopes = np.zeros(len(gains))
    queue = [(np.int64(0), -0.0, -gains[start], np.int64(start))]
    while queue:
        most_steps -= 1
        if most_steps < 0:
            return np.full(len(lengths), np.nan)
        round, value, slope, node = heapq.heappop(queue)
        value, slope = -value, -slope
        behind = values[node] + slopes[node] * (round - since[node]) - value + _TIE * abs(value)
        if behind >= 0:
            if slope > slopes[node]:
                wait = np.floor(behind / (slope - slopes[node])) + 1
                if round + wait + to_end[node] <= lengths[-1]:
                    later = round + np.int64(wait)
                    heapq.heappush(queue, (later, -value - slope * wait, -slope, node))
            continue
        since[node], values[node], slopes[node] = round, value, slope
        if not to_end[node]:
            for index in range(np.searchsorted(lengths, round), len(lengths)):
                best[index] = max(best[index], value + slope * (lengths[index] - round))
        for edge in range(edges.indptr[node], edges.indptr[node + 1]):
            head, arrival = np.int64(edges.indices[edge]), round + move_rounds[edge]
            spare = lengths[-1] - to_end[head] - arrival
            gained, rate = value + gains[head] - tolls[edge], max(slope, gains[head])
            lead = gained - values[head] - slopes[head] * (arrival - since[head])
            if spare >= 0 and lead + max(0.0, rate - slopes[head]) * spare > 0:
                heapq.heappush(queue, (arrival, -gained, -rate, head))
    return best
