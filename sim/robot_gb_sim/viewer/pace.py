"""Auto speed: a run takes a set time, whatever its horizon, and most of it goes to the moves."""

import math
from collections.abc import Sequence
from time import perf_counter

import numpy as np

from robot_gb_sim.viewer.playback import Playback

SLOWEST_MOVES = 4.0  # a second
SPARE_SECONDS = 0.2  # simulated ahead, so that the record is not written in crumbs
_EVEN_MOVES = 60  # progress is even over about this many moves, and logarithmic after them
_EVEN_SHARE = 0.04  # or over this much of a run with a clock, whose later shifts matter too
_STAY_HASTE = 6.0
_OPENING_EASE = 0.8  # the search at the start is the most worth seeing
_TRAVEL_EASE = 0.5  # a move of many rounds is a long one, and is shown more slowly


def progress(time: float, even: float = _EVEN_MOVES) -> float:
    """Learning slows down, so each doubling of the rounds deserves about the same attention."""
    return math.log1p(time / even)


def time_at(progress: float) -> float:
    return _EVEN_MOVES * math.expm1(progress)


class Pace:
    """The legs ahead are unknown, so it keeps planning the rest anew from the seconds left."""

    def __init__(self, lanes: Sequence[Playback], seconds: float) -> None:
        self._lanes = lanes
        self._seconds = self._seconds_left = seconds
        self._moving_share = 1.0
        self._time = self._rested = 0.0
        mission = lanes[0].run.mission
        move = 1.0 if mission.travel is None else float(np.median(mission.move_rounds))
        self._slowest = SLOWEST_MOVES * max(1.0, _TRAVEL_EASE * move)
        self._even, self._duty = _EVEN_MOVES * move, mission.fleet.working_share
        self._ease = _OPENING_EASE
        if mission.fleet.clock.period:
            self._ease /= 2 if mission.model.words.stock else 1  # cleaning opens with no search
            self._even = max(self._even, _EVEN_SHARE * self._duty * lanes[0].end)

    def skip(self, time: float, later: float, seconds: float) -> None:
        """So many of its seconds went to a rest."""
        if time == self._time:
            self._time, self._rested = later, self._rested + later - time
            self._seconds_left -= seconds

    def after(self, time: float, seconds: float, end: int) -> float:
        """Where so many seconds lead from `time`, which is before `end`."""
        if sought := time != self._time:  # or another speed was chosen meanwhile
            self._rested = time * (1 - self._duty)
        # Only the rounds in which a robot is out count.
        even, worked = self._even, max(0.0, time - self._rested)
        whole, done = progress(worked + (end - time) * self._duty, even), progress(worked, even)
        if sought:
            self._seconds_left = self._seconds * (1 - done / whole)
        left = max(self._seconds_left, self._seconds / 50)
        rate = max((whole - done) / left, whole / self._seconds)
        average = rate * (worked + even) * (1 - self._ease * (1 - done / whole))
        share = self._moving_share
        moving = max(self._slowest, average * share / (1 - (1 - share) / _STAY_HASTE))
        speeds = moving, _STAY_HASTE * max(average, moving)
        self._time, moves = min(
            _walk(lane, time, seconds, speeds, average * SPARE_SECONDS)
            for lane in self._lanes
            if time < lane.end
        )
        if self._time > time:
            weight = min(1.0, 4 * (progress(worked + self._time - time, even) - done))
            self._moving_share += (moves / (self._time - time) - share) * weight
            self._seconds_left -= seconds
        return self._time


def _walk(
    lane: Playback, time: float, seconds: float, speeds: tuple[float, float], spare: float
) -> tuple[float, float]:
    """The time after so many seconds at the speeds for moves and stays, and the rounds moved."""
    (moving, staying), moves = speeds, 0.0
    while seconds > 1e-9 and time < lane.end:
        began, round = perf_counter(), math.floor(time) + 1
        fresh = round > lane.known
        lane.reach(round, spare + seconds * moving)
        if round > lane.known:  # its controller is thinking
            break
        times, counts = lane.stretch(round).moves
        first, last = times.searchsorted([time, time + seconds * staying], "right")
        times, counts = times[first - 1 : last + 1], counts[first - 1 : last + 1]
        costs = (counts - counts[0]) * (1 / moving - 1 / staying) + (times - times[0]) / staying
        spent = float(np.interp(time, times, costs))
        later = float(np.interp(spent + seconds, costs, times))
        moves += float(np.interp(later, times, counts) - np.interp(time, times, counts))
        time, seconds = later, spent + seconds - costs[-1]
        if fresh and perf_counter() - began > 0.01:  # the simulation cannot keep up
            break
    return time, moves
