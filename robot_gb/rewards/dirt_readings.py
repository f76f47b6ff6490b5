"""What readings from before a run say of dirt.

A table's value is a rate. A bag's is an amount of dirt, as a live robot's is.
"""

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.rewards.readings import COLLECTED, SEEN, TIMED, UNTIMED, VISIT


def falls_in(readings: Records, per: float, size: int) -> tuple[Floats, Floats]:
    """The dirt that fell at each node, and in how many rounds. A rate counts for `per` rounds."""
    events = _events(readings)
    # What fell at a node is known from its second event on.
    measured = (np.diff(events["node"]) == 0) & np.isin(events["kind"][1:], (SEEN, COLLECTED))
    nodes = events["node"][1:][measured]
    fallen = np.bincount(nodes, (events["value"][1:] - _left_by(events)[:-1])[measured], size)
    counts = np.bincount(nodes, np.diff(events["round"])[measured], size)
    rates, rounds = readings[readings["kind"] <= TIMED], max(1, round(per))
    stated = np.bincount(rates["node"], rates["value"] * rounds / per, size)
    spans = counts + rounds * np.bincount(rates["node"], minlength=size)
    return fallen.clip(0) * (counts > 0) + stated, spans.astype(np.float64)


def latest_in(readings: Records) -> Records:
    """The last event at each node that has any, with the dirt that it left lying as its value."""
    events = _events(readings)
    events["value"] = _left_by(events).clip(0)
    return events.compress(np.diff(events["node"], append=-1) != 0)


def _events(readings: Records) -> Records:
    """Those with a time, node by node."""
    events = readings[readings["kind"] != UNTIMED]
    if (events["kind"] == COLLECTED).any():  # then only those say that the robot has swept
        events = events[events["kind"] != VISIT]
    return np.asarray(events[np.argsort(events["node"], kind="stable")])


def _left_by(events: Records) -> Floats:
    return np.where(events["kind"] == SEEN, events["value"], 0)
