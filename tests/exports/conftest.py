from dataclasses import replace

import numpy as np
import pytest

from robot_gb import Mission, Run, World
from robot_gb.base.arrays import frozen_csr
from robot_gb.graph.floor import KEEP_OUT, UNKNOWN, WALL, Floor
from robot_gb.maps.placing import placed_in_degrees
from robot_gb.rewards.observation import SIGHTING, Observation, new_legs
from robot_gb.runs.writer import RunWriter

IDS = ["=1+1", "a<b&c", "007", 'say "hi", Zoë']
ROOMS = ["@home", "$\\oops$ <hall>", "", "bell\x07"]
SQUARE = np.array([[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]])
# Node, rounds and reward. From the start at node 0: east, a stay, north, west.
LEGS = [(1, 1, 0.5), (1, 4, 3.0), (2, 2, 1.5), (3, 1, -0.25)]


def ring(xy, **facts):
    return World.from_edges(IDS, [0, 1, 2, 3], [1, 2, 3, 0], xy=xy, rooms=ROOMS, **facts)


def worlds():
    pixels = np.zeros((4, 6), np.uint8)
    pixels[0, :3] = WALL, UNKNOWN, KEEP_OUT
    return {
        "floor": ring(SQUARE, floor=Floor(pixels, 0.5, (-0.5, -0.5, 0.1))),
        "roads": placed_in_degrees(ring(SQUARE / 100 + (-121.5, 38.5)), "roads"),
        "greenwich": placed_in_degrees(ring(SQUARE / 1e6), "greenwich"),
        "pacific": placed_in_degrees(ring(SQUARE + np.array([179, -17])), "pacific"),
        "graph": ring(None),
    }


@pytest.fixture
def stored(tmp_path):
    """Stores a run with known legs, a frame for each `per_frame`. A leg's regret is its node."""

    def store(kind="floor", legs=LEGS, *, real=False, per_frame=2, settings=None, **changes):
        world = replace(worlds()[kind], **changes)
        detection = frozen_csr(np.ones(4), np.arange(4), np.arange(5))
        mission = Mission(world, detection, sum(leg[1] for leg in legs), world.costs)
        folder = tmp_path / f"run-{len(list(tmp_path.glob('run-*')))}"
        folder.mkdir()
        score = None if real else lambda legs, edges: legs["node"].astype(float)
        settings = {"controller": {"name": "script"}, **(settings or {})}
        writer = RunWriter.create(folder, mission, mission.new_belief(0), settings, None, score)
        for first in range(0, len(legs), per_frame):
            nodes, rounds, rewards = np.array(legs[first : first + per_frame]).T
            batch, seen = new_legs(node=nodes, sightings=1), np.ones(len(nodes), SIGHTING)
            batch["node"], batch["rounds"], batch["reward"] = nodes, rounds, rewards
            batch["round"] = writer.totals.rounds + 1 + np.cumsum(rounds) - rounds
            seen["node"], seen["count"], seen["total"] = nodes, rounds, rewards
            seen["squares"] = rewards**2 / rounds
            writer.append(Observation(batch, seen), [])
        writer.write_summary(finished=True)
        return Run(folder)

    return store


@pytest.fixture
def small_batches(monkeypatch):
    """So that four legs cross the seam between two batches."""
    monkeypatch.setattr("robot_gb.exports.batches.BATCH", 3)
