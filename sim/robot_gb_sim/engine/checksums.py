"""Tells whether the files that a stored run was made from still read the same."""

import zlib
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.maps.load import depends_on_seed
from robot_gb.rewards.belief import Belief
from robot_gb_sim.engine.scenario import Scenario


def checksums_of(scenario: Scenario, belief: Belief) -> dict[str, str]:
    """By section, of what was read and not of the files: a map may be several, or be saved anew."""
    launch, world, chances = scenario.launch, scenario.mission.world, scenario.mission.detection
    rewards, clock, read = launch.rewards, scenario.mission.fleet.clock, {}
    if launch.map.file and not depends_on_seed(launch.map):
        ids = np.frombuffer("\0".join(world.ids).encode(errors="replace"), np.uint8)
        moves, pixels = world.moves, world.floor and world.floor.pixels
        read["map"] = [ids, moves.indptr, moves.indices, world.lengths, world.costs, world.xy]
        read["map"] += [pixels, np.array(0 if launch.starts_anywhere else scenario.start)]
    if launch.sensor.file:
        read["sensor"] = [chances.indptr, chances.indices, chances.data]
    schedule = scenario.schedule
    rounds = [clock.rounds(change.round, "") for change in rewards.changes or () if change.file]
    if means := [schedule.means_at(round) for round in [1] * bool(rewards.file) + rounds]:
        read["rewards"] = list(means)
    if rewards.file and not rewards.changes and len(schedule.after) > 1:  # a series
        read["rewards"] += [schedule.columns, schedule.values]
    if launch.belief:
        read["belief"] = [belief.count, belief.mean, belief.visits]
    return {section: _checksum(arrays) for section, arrays in read.items()}


def refuse_changed_files(scenario: Scenario, belief: Belief) -> None:
    if not (stored := scenario.launch.checksums):
        return
    for section, checksum in checksums_of(scenario, belief).items():
        if stored.get(section, checksum) != checksum:
            raise InputError(
                f"{section}: this no longer reads as it did for the stored run, so the result "
                "would differ; restore the file, or add checksums:=null to run on it as it is now"
            )


def _checksum(arrays: list[Any]) -> str:
    checksum = 0
    for array in arrays:
        if array is not None:
            # Single precision, since the last digits may differ between machines.
            with np.errstate(over="ignore"):
                plain = np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else None)
            checksum = zlib.crc32(plain.data, checksum)
    return f"crc-{checksum:08x}"
