"""The true mean reward of every node, from a field, a file or a Python object."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats, private_copy, read_only
from robot_gb.base.clock import Clock
from robot_gb.base.errors import InputError
from robot_gb.base.given import Given
from robot_gb.base.plugins import PluginName, blamed, is_ours, result_of
from robot_gb.base.seeds import Stream
from robot_gb.graph.node_objects import number_for_each
from robot_gb.graph.world import World
from robot_gb.rewards.model import RewardModel
from robot_gb_sim.launch_file.reward_settings import FieldSettings, RewardSettings


def true_means(rewards: RewardSettings, world: World, clock: Clock, seed: int) -> dict[int, Floats]:
    """In the user's units for one round, by the first round that they hold in."""
    sources: dict[int, FieldSettings] = {1: rewards}
    for change in rewards.changes or ():
        if (round := clock.rounds(change.round, "rewards.changes")) in sources:
            raise InputError(f"rewards.changes: round {round} has its means already; remove one")
        sources[round] = change if change.has_source else rewards
    per, streams = clock.exact_rounds(rewards.per or 1, "rewards.per"), Stream.FIELD.generator
    return {
        round: read_only(_means(sources[round], rewards, world, streams(seed, number)) / per)
        for number, round in enumerate(sorted(sources))
    }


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
    with blamed(culprit):
        drawn = field.means(world if is_ours(field) else private_copy(replace(world)), rng)
    with result_of(field):
        shares = number_for_each(drawn, world, culprit)
        if shares.min() < 0 or shares.max() > 1:
            raise InputError(
                f"{culprit}: its means run from {shares.min():g} to {shares.max():g}; return them "
                "from 0 to 1, and rewards.range stretches them"
            )
    return low + (high - low) * shares
