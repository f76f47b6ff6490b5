"""A local search for the order in which to sweep the sections of a lap.

An *order* is a row of passes, as `Sections` numbers them. Its first is the one just made.
"""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import long_kernel, subkernel

# So many changes in a row may fail, for each section. Each success adds as many, up to a limit.
_PATIENCE, _MOST_PATIENCE = 6, 36
_UNJUDGED = 0.02  # what a change counts for in that, if it is turned down at a glance
_LONGEST_RUN = 12  # of passes that are moved, copied or dropped together


class Prospect(NamedTuple):
    """What an order is judged by. Times are in rounds from now."""

    gaps: Floats
    """From the end of each pass to the start of each."""
    rounds: Floats
    """Those that each section takes."""
    dirt: Floats
    """What would lie in each section if it were left alone, at even steps up to the horizon."""
    horizon: float
    detour: float
    """The chance that a change is judged falls by a factor of e with so much added travel."""


class _Change(NamedTuple):
    """Of the run of passes from `first` on, so many are taken out, and so many put in at `at`."""

    first: int
    taken: int
    put: int
    at: int
    flip: int
    """1 if they are put in backwards, else 0."""


@long_kernel
def improve(prospect: Prospect, order: Ints, length: int, rng: np.random.Generator) -> int:
    """Makes random changes to `order[:length]` as long as some pay. Returns its new length."""
    count, trial = len(prospect.rounds), np.empty(2 * len(order), np.int64)
    swept, failures, patience = np.empty(count), 0.0, _PATIENCE
    best, length = _judge(prospect, order, length, len(order) - _LONGEST_RUN, swept)
    while failures < patience * count:
        failures += _UNJUDGED
        kind, size, source, place = rng.random(), rng.random(), rng.random(), rng.random()
        change = _draw(length, count, kind, size, source, place)
        first, taken, put, at, flip = change
        if first == length:  # the piece of the lap is written after the order's end
            for step in range(put):
                order[length + step] = 2 * ((int(source * count) + step) % count)
        elif length < first + max(taken, put) or first < at <= first + taken:
            continue
        if (
            _added_travel(prospect.gaps, order, length, change)
            > prospect.detour * rng.exponential()
        ):
            continue
        made = 0
        for index in range(length):
            if index == at:
                for step in range(put):
                    trial[made + step] = order[first + (put - 1 - step if flip else step)] ^ flip
                made += put
            trial[np.uint32(made)] = order[index]
            made += not first <= index < first + taken
        saved, made = _judge(prospect, trial, made, len(order) - _LONGEST_RUN, swept)
        failures += 1
        if saved > best:
            best, length, failures = saved, made, 0.0
            patience = min(patience + _PATIENCE, _MOST_PATIENCE)
            for index in range(length):
                order[index] = trial[index]
    return length


@subkernel
def _draw(
    length: int, count: int, kind: float, size: float, source: float, place: float
) -> _Change:
    """From four uniform draws."""
    first, at = 1 + int(source * (length - 1)), 1 + int(place * (length - 1))
    run, flip = 1 + int(size**2 * _LONGEST_RUN), int(kind * 1024) & 1
    if kind < 0.38:  # move a run
        return _Change(first, run, run, at, flip)
    if kind < 0.58:  # make it twice
        return _Change(first, 0, run, at, flip)
    if kind < 0.73:  # drop it
        return _Change(first, run, 0, first, 0)
    if kind < 0.88:  # turn it round
        run = 1 + int(size**2 * count)
        return _Change(first, run, run, first, 1)
    if kind < 0.9:  # follow the lap from there on
        return _Change(first, length - first, 0, first, 0)
    return _Change(length, 0, 1 + run // 3, at, flip)  # add a piece of the lap


@subkernel
def _added_travel(gaps: Floats, order: Ints, length: int, change: _Change) -> float:
    """0 for a change to the order's end, which `_judge` fills anew."""
    first, taken, put, at, flip = change
    if taken and first + taken == length:
        taken = put = 0
    added = 0.0
    if taken:
        before, behind = order[first - 1], order[first + taken]
        added = gaps[before, behind] - gaps[before, order[first]]
        added -= gaps[order[first + taken - 1], behind]
    if put:
        before, behind = order[at - 1], order[at + taken * (at == first)]
        head, tail = order[first + flip * (put - 1)], order[first + (1 - flip) * (put - 1)]
        added += gaps[before, head ^ flip] + gaps[tail ^ flip, behind] - gaps[before, behind]
    return added


@subkernel
def _judge(
    prospect: Prospect, order: Ints, length: int, most: int, swept: Floats
) -> tuple[float, int]:
    """The dirt that each pass takes up, times the rounds that it would have lain until the horizon.

    Also the length that fills that time, up to `most`. A shorter order goes on along the lap.
    """
    gaps, rounds, dirt, horizon, _ = prospect
    time, saved, steps_a_round = 0.0, 0.0, (dirt.shape[1] - 1) / horizon
    swept[:] = 0
    for index in range(1, most):
        last = order[index - 1]
        if index >= length:
            order[index] = (last + 2 - 4 * (last & 1)) % (2 * len(rounds))
        # Unsigned, since Numba tests each signed index for counting from the end.
        section = np.uint32(order[index] >> 1)
        time += gaps[np.uint32(last), np.uint32(order[index])] + rounds[section]
        midway = time - rounds[section] / 2
        place = midway * steps_a_round
        step = np.uint32(place)
        if step >= dirt.shape[1] - 1:
            most = index + 1
            break
        low, high = dirt[section, step], dirt[section, np.uint32(step + 1)]
        fallen = low + (high - low) * (place - step)
        saved += (fallen - swept[section]) * (horizon - midway)
        swept[section] = fallen
    return saved, most
