"""Readings that were taken before a run."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.rewards.observation import SIGHTING, Observation, new_legs

READING = np.dtype([("round", "<i8"), ("node", "<i8"), ("value", "<f8"), ("kind", "u1")])
"""Its round is 0 or less."""
# A table's row without and with a time; a bag's point of a cloud, lone sample, and pose.
UNTIMED, TIMED, SEEN, COLLECTED, VISIT = range(5)


def as_observation(rounds: Ints, nodes: Ints, sums: tuple[Floats, Floats, Floats]) -> Observation:
    """A leg for each of `nodes`. `sums` are the samples' counts, totals and squares."""
    sightings: Records = np.empty(len(nodes), SIGHTING)
    sightings["node"] = nodes
    sightings["count"], sightings["total"], sightings["squares"] = sums
    return Observation(new_legs(round=rounds, node=nodes, sightings=1, reward=sums[1]), sightings)
