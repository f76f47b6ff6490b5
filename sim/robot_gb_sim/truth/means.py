"""The true mean reward of every node, from a field, a file or a Python object."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, private_copy, read_only
from robot_gb.base.errors import InputError
from robot_gb.base.given import Given
from robot_gb.base.limits import check_limit
from robot_gb.base.plugins import PluginName, blamed, is_ours, result_of
from robot_gb.base.seeds import Stream
from robot_gb.control.mission import Mission
from robot_gb.files.series.sizes import MOST_VALUES, value_type
from robot_gb.graph.node_objects import number_for_each
from robot_gb.graph.world import World
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.schedule import Schedule, periods_of
from robot_gb_sim.launch_file.reward_settings import FieldSettings, RewardSettings
from robot_gb_sim.launch_file.series_timing import row_starts, series_of
from robot_gb_sim.truth.drift_fields import ChangingField
from robot_gb_sim.truth.earlier_map import earlier_map

_log = logging.getLogger("robot_gb")


def true_schedule(rewards: RewardSettings, mission: Mission, seed: int) -> Schedule:
    """In the user's units for one round."""
    world, clock, horizon = mission.world, mission.fleet.clock, mission.horizon
    repeat = clock.exact_rounds(rewards.repeat, "rewards.repeat") if rewards.repeat else None
    field = (
        None if rewards.file or rewards.means else rewards.make_field(rewards.usual_field(world))
    )
    series, columns = series_of(rewards, world), None
    if (series or isinstance(field, ChangingField)) and rewards.changes:
        raise InputError("rewards.changes: these means change by themselves; remove it")
    if series:
        from robot_gb_sim.truth.series import on_nodes

        values, columns = on_nodes(series, world, *rewards.bounds)
        starts, rows = row_starts(series, rewards, clock)[0], series.rows
        if repeat and starts[-1] > starts[0] + repeat + 1e-6:
            _log.info(f"{series.path}: is longer than rewards.repeat; only its start is used.")
    elif isinstance(field, ChangingField) and "changes" not in rewards.model_class.refuses:
        starts, values, repeat = _course(field, rewards, mission, repeat, seed)
        rows = np.arange(len(starts))
    else:
        starts, values = _changes(rewards, mission, repeat, seed)
        rows, horizon = np.arange(len(starts)), max(horizon, int(starts[-1]) + 1)
    after, which = periods_of(starts, horizon, repeat)
    return Schedule.made(values, after, rows[which], columns, mission.per)


def _changes(
    rewards: RewardSettings, mission: Mission, repeat: float | None, seed: int
) -> tuple[Floats, Floats]:
    """When each set of means begins, and the sets."""
    if rewards.step or (repeat and not rewards.changes):
        key = "step" if rewards.step else "repeat"
        raise InputError(f"rewards.{key}: it needs a series, or a field that changes; remove it")
    sources: dict[int, FieldSettings] = {1: rewards}
    for change in rewards.changes or ():
        round = mission.fleet.clock.rounds(change.round, "rewards.changes")
        if round in sources:
            raise InputError(f"rewards.changes: round {round} has its means already; remove one")
        if repeat and round > repeat:
            raise InputError(f"rewards.changes: {change.round} is after rewards.repeat; remove it")
        sources[round] = change if change.has_source else rewards
    means = [
        _means(sources[round], rewards, mission.world, Stream.FIELD.generator(seed, number))
        for number, round in enumerate(sorted(sources))
    ]
    return np.array(sorted(sources)) - 1.0, np.array(means)


def _course(
    field: ChangingField, rewards: RewardSettings, mission: Mission, repeat: float | None, seed: int
) -> tuple[Floats, NDArray[Any], float | None]:
    """When each of a field's steps begins, its means, and the rounds after which they repeat."""
    clock, (low, high) = mission.fleet.clock, rewards.bounds
    pace = field.pace(clock)
    step = clock.exact_rounds(rewards.step, "rewards.step") if rewards.step else pace / field.steps
    step, repeat = max(1.0, step), repeat or (pace if field.repeats else None)
    count = math.ceil((repeat or mission.horizon) / step - 1e-6)
    cure = "raise rewards.step, or shorten the horizon"
    check_limit(count * mission.size, MOST_VALUES, "means", "rewards.field", cure)
    values = np.empty((count, mission.size), value_type(count * mission.size))
    starts, rng = np.arange(count, dtype=np.float64) * step, Stream.FIELD.generator(seed)
    world, sources = earlier_map(rewards.drawn_on, mission.world)
    for row, shares in zip(values, field.course(world, rng, starts / pace), strict=True):
        row[:] = low + (high - low) * shares[sources]
    # A cycle is counted from midnight, so a rush keeps its hour whenever a run begins.
    if field.repeats and clock.period:
        starts -= clock.start_of_day / clock.period
    return starts, values, repeat


def model_on(rewards: RewardSettings, world: World) -> RewardModel:
    """The reward model, with any sigma for each node put in the order of the nodes."""
    model = rewards.model()
    if not isinstance(model.sigma, Given):
        return model
    sigmas = number_for_each(model.sigma.value, world, "rewards.sigma")
    if sigmas.min() < 0:
        raise InputError(f"rewards.sigma: {sigmas.min():g} is below 0; give standard deviations")
    return model.model_copy(update={"sigma": Given(read_only(sigmas))})


def _means(
    source: FieldSettings, rewards: RewardSettings, world: World, rng: np.random.Generator
) -> Floats:
    low, high = rewards.bounds
    if source.file is not None:
        from robot_gb_sim.truth.measurements import read_means

        column = source.column or rewards.column
        return np.ascontiguousarray(
            read_means(Path(source.file), world, rewards.range, column), np.float64
        )
    if source.means is not None:
        given = source.means.value
        if callable(given):
            with blamed("rewards.means"):
                given = given(rng, private_copy(replace(world)))
        means = number_for_each(given, world, "rewards.means")
        if means.min() < low or means.max() > high:
            raise InputError(
                f"rewards.means: they run from {means.min():g} to {means.max():g}, outside the "
                f"rewards' range, {low:g} to {high:g}; set rewards.range to hold them"
            )
        return means
    name = source.field or rewards.usual_field(world)
    field, culprit = rewards.make_field(name), f"field {PluginName.of(name).shown}"
    if isinstance(field, ChangingField):
        raise InputError(
            f"{culprit}: it changes by itself; give it as rewards.field under rewards.dynamics: "
            "drift or regrow"
        )
    world, sources = earlier_map(rewards.drawn_on, world)
    with blamed(culprit):
        drawn = field.means(world if is_ours(field) else private_copy(replace(world)), rng)
    with result_of(field):
        shares = number_for_each(drawn, world, culprit)
        if shares.min() < 0 or shares.max() > 1:
            raise InputError(
                f"{culprit}: its means run from {shares.min():g} to {shares.max():g}; return them "
                "from 0 to 1, and rewards.range stretches them"
            )
    return low + (high - low) * shares[sources]
