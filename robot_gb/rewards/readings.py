"""Readings that were taken before a run, and how they enter its knowledge."""

from functools import singledispatch

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.rewards.dirt_knowledge import DirtKnowledge
from robot_gb.rewards.knowledge import LAST_VISIT, Knowledge
from robot_gb.rewards.observation import SIGHTING, Observation, new_legs

READING = np.dtype([("round", "<i8"), ("node", "<i8"), ("value", "<f8"), ("kind", "u1")])
"""Its round is 0 or less."""
# A table's row without and with a time; a bag's point of a cloud, lone sample, and pose.
UNTIMED, TIMED, SEEN, COLLECTED, VISIT = range(5)


def take_readings(knowledge: Knowledge, readings: Records, per: float) -> None:
    """`per` is the rounds in which a table states a rate."""
    readings = readings[np.lexsort((readings["kind"], readings["round"]))]
    last_visit, timed = knowledge.last_visit.copy(), readings[readings["kind"] != UNTIMED]
    if len(timed) and not (knowledge.count.any() or last_visit.any()):
        last_visit[:] = timed["round"][0] - 1  # any place has waited since they began
    there = timed[timed["kind"] != SEEN]
    _take(knowledge, readings, per, last_visit)
    np.maximum.at(last_visit, there["node"], there["round"])
    snapshot = knowledge.snapshot()
    snapshot["counts"][LAST_VISIT] = last_visit
    knowledge.restore(snapshot)


@singledispatch
def _take(knowledge: Knowledge, readings: Records, per: float, since: Ints) -> None:
    """`since` is when each node was last visited before."""
    samples = readings[readings["kind"] != VISIT]
    values = samples["value"] / per
    _absorb(type(knowledge), knowledge, samples, np.ones(len(values)), values, values**2)


@_take.register
def _take_dirt(knowledge: DirtKnowledge, readings: Records, per: float, since: Ints) -> None:
    """A table's value is a rate, measured over `per`. A bag's is dirt, as a live robot's is."""
    before = knowledge.snapshot()
    lying, last_seen = before["lying"], before["last_seen"]
    if not (knowledge.count.any() or last_seen.any()):
        last_seen = since.copy()
    rates, rounds = readings[readings["kind"] <= TIMED], max(1, round(per))
    events = readings[readings["kind"] != UNTIMED]
    events = events[np.argsort(events["node"], kind="stable")]
    if (events["kind"] == COLLECTED).any():  # then only those say that the robot has swept
        events = events[events["kind"] != VISIT]
    left = np.where(events["kind"] == SEEN, events["value"], 0)
    # What fell at a node is known from its second event on.
    again = np.diff(events["node"]) == 0
    measured = again & np.isin(events["kind"][1:], (SEEN, COLLECTED))
    nodes, size = events["node"][1:][measured], len(lying)
    fallen = np.bincount(nodes, (events["value"][1:] - left[:-1])[measured], size)
    counts = np.bincount(nodes, np.diff(events["round"])[measured], size)
    fallen = fallen.clip(0) * (counts > 0)
    fallen = fallen + np.bincount(rates["node"], rates["value"] * rounds / per, size)
    counts = counts + rounds * np.bincount(rates["node"], minlength=size)
    sums = np.zeros(np.count_nonzero(counts), READING)
    sums["node"] = np.flatnonzero(counts)
    fallen, counts = fallen[sums["node"]], counts[sums["node"]]
    squares = fallen * (fallen + counts - 1) / counts  # as the Poisson law expects
    _absorb(Knowledge, knowledge, sums, counts, fallen, squares)
    latest = np.r_[~again, True][: len(events)] & (events["round"] >= last_seen[events["node"]])
    lying[events["node"][latest]] = left[latest].clip(0)
    last_seen[events["node"][latest]] = events["round"][latest]
    knowledge.restore({**knowledge.snapshot(), "lying": lying, "last_seen": last_seen})


def _absorb(kind: type[Knowledge], knowledge: Knowledge, at: Records, *sums: Floats) -> None:
    """As `kind` would, a leg for each. `sums` are the counts, totals and squares."""
    if len(at):
        sightings = np.empty(len(at), SIGHTING)
        sightings["node"] = at["node"]
        sightings["count"], sightings["total"], sightings["squares"] = sums
        legs = new_legs(round=at["round"], node=at["node"], sightings=1, reward=sums[1])
        kind.absorb(knowledge, Observation(legs, sightings))
