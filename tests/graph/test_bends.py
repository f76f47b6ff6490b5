"""Edges keep their own geometry through every change of a world."""

from dataclasses import replace

import numpy as np
import pytest
from shapely import LineString

from robot_gb.base.arrays import frozen_csr
from robot_gb.control.mission import Mission
from robot_gb.graph.lines import Lines
from robot_gb.graph.world import World
from robot_gb.runs.world_file import pack_world, unpack_world


def lines_by_ends(world):
    lines, (tails, heads) = world.edge_lines(), world.moves.nonzero()
    return {
        (world.ids[tail], world.ids[head]): lines[edge].tolist()
        for edge, (tail, head) in enumerate(zip(tails, heads, strict=True))
    }


@pytest.mark.parametrize("seed", range(10))
def test_the_shortest_of_parallel_edges_keeps_its_bends_in_parts_and_when_stored(seed):
    rng, two_way = np.random.default_rng(seed), seed % 2 == 0
    xy, ends = rng.random((6, 2)), rng.integers(6, size=(25, 2))
    bends = [rng.random((count, 2)).tolist() for count in rng.integers(4, size=25)]
    lines = Lines.from_counts([point for bend in bends for point in bend], list(map(len, bends)))
    world = World.from_edges("abcdef", *ends.T, two_way=two_way, xy=xy, bends=lines)
    listed = [
        (("abcdef"[tail], "abcdef"[head]), [xy[tail].tolist(), *bend, xy[head].tolist()])
        for (tail, head), bend in zip(ends, bends, strict=True)
        if tail != head
    ]
    listed += [(pair[::-1], line[::-1]) for pair, line in listed if two_way]
    right = dict(sorted(listed, key=lambda edge: -LineString(edge[1]).length))
    assert lines_by_ends(world) == right
    assert world.lengths == pytest.approx([LineString(right[key]).length for key in sorted(right)])

    ring = np.array([[0.0, 0], [1, 0], [1, 1], [0, 0]])
    part = replace(world, crs="EPSG:32632", keepouts=[[ring]]).part(np.array([0, 2, 3, 5]))
    sensor = frozen_csr(np.ones(4), np.arange(4), np.arange(5))
    stored = unpack_world(pack_world(Mission(part, sensor, 10, part.costs), 0, {}))[0].world
    assert lines_by_ends(stored) == {key: right[key] for key in right if set(key) <= set("acdf")}
    assert (stored.crs, stored.keepouts[0][0].tolist()) == ("EPSG:32632", ring.tolist())
