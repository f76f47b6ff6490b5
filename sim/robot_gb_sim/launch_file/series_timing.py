"""What a recorded series says of a run's clock and length."""

import math
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.clock import DAY, Clock, seconds_in
from robot_gb.base.errors import InputError
from robot_gb.files.text import ending
from robot_gb.graph.table_points import ways_to_place
from robot_gb.graph.world import World
from robot_gb.maps.formats import PICTURE_ENDINGS
from robot_gb.rewards.ages import seconds_to_begin
from robot_gb_sim.launch_file.reward_settings import RewardSettings
from robot_gb_sim.launch_file.settings import USUAL_HORIZON, Launch

if TYPE_CHECKING:
    from robot_gb.files.series.series import Series


def series_in(path: Path, world: World, column: str | None, stepped: bool) -> "Series | None":
    if ending(path) in (*PICTURE_ENDINGS, ".geojson", ".json"):
        return None
    from robot_gb.files.series.reader import read_series

    ids = "\0".join(world.ids)
    any_case = ids == ids.casefold() or len(set(ids.casefold().split("\0"))) == world.size
    return read_series(path, ways_to_place(world), column, stepped, any_case)


def series_of(rewards: RewardSettings, world: World) -> "Series | None":
    """That of `rewards.file`, under a reward model whose means may change."""
    if rewards.file is None or "changes" in rewards.model_class.refuses:
        return None
    return series_in(Path(rewards.file), world, rewards.column, rewards.step is not None)


def timed_by_series(launch: Launch, world: World) -> Launch:
    """With the `begin` that a series implies and, if rounds have no length, its step as one."""
    if (series := series_of(launch.rewards, world)) is None:
        return launch
    robot, first, begin = launch.robot, series.first, launch.begin
    if not (robot.period or robot.speed):
        step = seconds_in(str(launch.rewards.step))
        period = step if series.seconds is None else _usual_step(series.seconds)
        robot = robot.model_copy(update={"period": period})
    if first is not None and begin is None:
        begin = first.isoformat()
    elif isinstance(first, datetime) and begin and not Clock(begin=begin).is_dated:
        moment = datetime.combine(first.date(), time.fromisoformat(begin), first.tzinfo)
        begin = (moment + timedelta(days=moment < first)).isoformat()
    return launch.model_copy(update={"robot": robot, "begin": begin})


def row_starts(series: "Series", rewards: RewardSettings, clock: Clock) -> tuple[Floats, float]:
    """When each row begins and when the last ends, in rounds since the run began."""
    if series.seconds is None:
        step = clock.exact_rounds(rewards.step or 1, "rewards.step")
        return np.arange(len(series.rows), dtype=np.float64) * step, len(series.rows) * step
    assert clock.period
    first, lead = series.first, 0.0
    if isinstance(first, datetime):
        lead = -seconds_to_begin(first, clock)
    elif first is not None:
        lead = -((clock.start_of_day - Clock(begin=first.isoformat()).start_of_day) % DAY)
    seconds = series.seconds + lead
    return seconds / clock.period, (seconds[-1] + _usual_step(series.seconds)) / clock.period


def horizon_of(launch: Launch, world: World, clock: Clock) -> int:
    """In rounds. A series must last that long, unless it repeats."""
    rewards, stated = launch.rewards, launch.horizon and clock.rounds(launch.horizon, "horizon")
    if (series := series_of(rewards, world)) is None:
        return stated or USUAL_HORIZON
    starts, end = row_starts(series, rewards, clock)
    if rewards.repeat:
        return stated or max(
            clock.rounds(rewards.repeat, "rewards.repeat"), _whole(end - starts[0])
        )
    repeat = "or set rewards.repeat, such as 1d"
    if starts[0] > 1e-6 or (launch.begin and _whole(end) < 1):
        cause = f"{clock.begin} is outside {series.path}, which begins at {series.first}"
        raise InputError(f"begin: {cause}; remove it, {repeat}")
    if (stated or 1) > _whole(end):
        lasts = f" ({timedelta(seconds=round(end * clock.period))})" if clock.period else ""
        raise InputError(
            f"horizon: {series.path} ends after {_whole(end):,} rounds{lasts}, and the run would "
            f"have {stated or 1:,}; remove the horizon, {repeat}"
        )
    return stated or _whole(end)


def _whole(rounds: float) -> int:
    return math.floor(rounds + 1e-6)


def _usual_step(seconds: Floats) -> float:
    """How long the last row holds."""
    return float(np.median(np.diff(seconds))) if len(seconds) > 1 else 1.0
