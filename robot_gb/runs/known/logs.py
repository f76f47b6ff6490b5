"""One file's readings, and their places on the map and on the run's clock."""

import logging
import math
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.clock import DAY, MOST_ROUNDS, Clock
from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_NUMBER
from robot_gb.base.wording import counted
from robot_gb.graph.world import OFF_MAP, World
from robot_gb.rewards.ages import seconds_to_begin
from robot_gb.rewards.readings import READING

_log = logging.getLogger("robot_gb")


class Log(NamedTuple):
    readings: Records
    """`READING` records, as yet without their rounds."""
    seconds: Floats | None
    """Each one's time since `first`."""
    first: datetime | time | None


def nearest_nodes(points: Floats, world: World) -> Ints:
    """`OFF_MAP` further from a node than its longest edge or a cell, or in a part left out."""
    from scipy.spatial import KDTree

    nodes, finite = np.full(len(points), OFF_MAP), np.isfinite(points).all(axis=1)
    spots = points[finite].clip(-MAX_NUMBER, MAX_NUMBER)
    distances, nearest = map(np.asarray, KDTree(world.all_points).query(spots))
    near = (nearest < world.size) & (distances <= world.reach().take(nearest, mode="clip"))
    nodes[finite] = np.where(near, nearest, OFF_MAP)
    return nodes


def usable(path: Path, nodes: Ints, values: Floats) -> Ints:
    """Which samples have a value and a place. It says how many do not."""
    given = np.abs(values) < MAX_NUMBER
    if not given.any():
        raise InputError(f"{path}: holds no readings; add some, or remove it from `belief`")
    if not (kept := given & (nodes != OFF_MAP)).any():
        raise InputError(
            f"{path}: none of its readings is on the map; check that they are of this place, in "
            "its frame, and that x and y or lon and lat are not swapped"
        )
    for missed, cause in (~given, "with no value"), (given & ~kept, "off the map"):
        if missed.any():
            _log.info(f"{path}: left out {counted(int(missed.sum()), 'reading')} {cause}.")
    return np.flatnonzero(kept)


def in_zone_of_begin(log: Log, clock: Clock) -> Log:
    """Bags and epoch times are in UTC, which does not tell the local time of day."""
    first = log.first
    if not isinstance(first, datetime) or first.utcoffset() != timedelta(0) or clock.start.tzinfo:
        return log
    if clock.is_dated:
        begin = f"{clock.start:%Y-%m-%d %H:%M}"
        raise InputError(
            f"begin: the readings' times are in UTC, and {begin} has no time zone; add it, as in "
            f"'{begin} Europe/Berlin' or '{begin} UTC'"
        )
    if (first := first.astimezone()).utcoffset():
        _log.info(f"The readings' times are put in this computer's time zone ({first.tzname()}).")
    return log._replace(first=first)


def on_the_clock(logs: Sequence[Log], clock: Clock) -> Records:
    """All the readings, each in its round before the run. Without a period, a round is a second.

    Dates keep their distance from a dated `begin`. Otherwise they are moved by whole days, so that
    the run is the first after them. Files of plain seconds follow each other, and end at `begin`.
    """
    offsets = {
        index: _offset(log.first, clock)
        for index, log in enumerate(logs)
        if log.seconds is not None and log.first is not None
    }
    times = [np.zeros(len(log.readings)) if log.seconds is None else log.seconds for log in logs]
    for kind in datetime, time:
        group = [index for index in offsets if isinstance(logs[index].first, kind)]
        latest = max((offsets[index] + times[index].max() for index in group), default=0.0)
        is_dated = clock.is_dated and kind is datetime
        days = 0 if is_dated and latest <= 0 else math.ceil(latest / DAY)
        if is_dated and days:
            _log.info(
                f"Some readings are later than begin, so all count as {counted(days, 'day')} "
                "older. Set begin to when this run starts."
            )
        for index in group:
            times[index] = times[index] + offsets[index] - days * DAY
    end = 0.0
    for index in reversed(range(len(logs))):
        if index not in offsets and logs[index].seconds is not None:
            times[index] = times[index] - times[index].max() + end
            end = times[index].min()
    readings = np.concatenate([np.empty(0, READING), *(log.readings for log in logs)])
    rounds = np.ceil(np.concatenate(times) / (clock.period or 1.0) - 1e-6)
    readings["round"] = rounds.clip(-MOST_ROUNDS, 0)
    return readings


def _offset(first: datetime | time, clock: Clock) -> float:
    if isinstance(first, time):
        first = datetime.combine(clock.start.date(), first)
    return -seconds_to_begin(first, clock)
