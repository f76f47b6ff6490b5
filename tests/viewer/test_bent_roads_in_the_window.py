from dataclasses import replace

import numpy as np
import pytest

from robot_gb import Mission, World
from robot_gb.base.arrays import frozen_csr
from robot_gb.graph.lines import Lines
from robot_gb_sim.viewer.layers import MOVES
from robot_gb_sim.viewer.legend import Legend
from robot_gb_sim.viewer.map_view import MapView
from robot_gb_sim.viewer.scene import Robots, Scene
from robot_gb_sim.viewer.style import BACKGROUND, KEPT_OUT


def test_roads_and_the_robot_follow_the_bends_past_a_keep_out():
    """The way there goes north about, and the way back south about."""
    xy, bends = np.array([[0.0, 0], [80, 0]]), Lines.from_counts([[40, 30], [40, -30]], [1, 1])
    world = World.from_edges(["a", "b"], [0, 1], [1, 0], two_way=False, xy=xy, bends=bends)
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    world = replace(world, keepouts=[[square * half + (40, 0) for half in (12, 4)]])
    mission = Mission(world, frozen_csr(np.ones(2), np.arange(2), np.arange(3)), 9, world.costs)
    pane = MapView(mission, (900, 900))
    scene = Scene(mission.new_belief(0), Robots.standing(np.array([[0, 1]])))
    scene.robots.arrived[:] = 0.25
    assert pane.robot_point(scene) == pytest.approx([20, 15])

    pixels = pane.draw(scene, MOVES).pixels & 0xFFFFFF
    spots = np.array([[60, 15], [60, -15], [60, 0], [40, 8], [40, 2]])
    columns, rows = pane.camera.to_screen(spots).astype(int).T
    north, south, chord, zone, hole = pixels[rows, columns]
    assert BACKGROUND not in (north, south)
    assert (chord, zone, hole) == (BACKGROUND, KEPT_OUT, BACKGROUND)
    assert "keep-out" in Legend(mission).names
