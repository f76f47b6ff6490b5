"""Sightings as rows of one width, which is what an observation space needs."""

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.jit import kernel


@kernel
def fill_row(sightings: Records, detected: Ints, samples: Floats) -> None:
    """The nodes and their samples come first, and then -1 and 0."""
    for column in range(len(detected)):
        detected[column], samples[column] = -1, 0.0
    for column in range(len(sightings)):
        detected[column], samples[column] = sightings[column]["node"], sightings[column]["total"]


@kernel
def fill_rows(legs: Records, sightings: Records, tables: tuple[Ints, Floats, Floats]) -> None:
    """What each robot detected, its samples and its reward. One without a leg has none."""
    (detected, samples, rewards), first = tables, 0
    for robot in range(len(rewards)):
        fill_row(sightings[:0], detected[robot], samples[robot])
    for leg in legs:
        robot, last = leg["robot"], first + leg["sightings"]
        fill_row(sightings[first:last], detected[robot], samples[robot])
        rewards[robot], first = leg["reward"], last
