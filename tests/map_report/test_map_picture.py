import numpy as np
import pytest
from PIL import Image

from maps.floors.drawing import load
from robot_gb.base.errors import InputError
from robot_gb.graph.world import World
from robot_gb.sensors.detection import detection_matrix
from robot_gb.sensors.settings import SensorSettings
from robot_gb_sim.map_report.picture import draw_map, map_figure


def sensed(world):
    return world, detection_matrix(SensorSettings(), world, np.random.default_rng(0)), 0


def legend(figure):
    return {text.get_text() for text in figure.legends[0].get_texts()}


def test_a_small_graph_shows_every_view_and_says_that_it_is_schematic():
    figure = map_figure(*sensed(World.from_edges("abc", [0, 1, 2], [1, 2, 0], two_way=False)))
    assert len(figure.axes[1].collections[-1].get_segments()) == 3
    assert "one-way" in legend(figure)
    assert "Schematic" in figure.legends[0].get_title().get_text()


def test_a_large_floor_gets_a_close_up():
    figure = map_figure(*sensed(load("house", cell=0.1)))
    whole, close = (np.ptp(axes.get_xlim()) for axes in figure.axes[:2])
    assert close < whole / 2
    assert "close-up" in legend(figure)


@pytest.mark.parametrize("name", ["map.png", "map.SVG", "map.pdf"])
def test_only_an_earlier_map_picture_is_replaced(tmp_path, name):
    dot, path = sensed(World.from_edges("a", [], [], xy=np.zeros((1, 2)))), tmp_path / name
    draw_map(*dot, path)
    first = path.read_bytes()
    draw_map(*sensed(World.from_edges("ab", [0], [1])), path)
    assert path.read_bytes() != first
    Image.new("L", (3, 3)).save(path, "PNG")
    with pytest.raises(InputError, match="never replaced"):
        draw_map(*dot, path)
    with Image.open(path) as kept:
        assert kept.size == (3, 3)


def test_the_rewards_get_a_panel_that_names_their_source():
    world = World.from_edges("abc", [0, 1], [1, 2], xy=np.array([[0, 0], [1, 0], [1, 1.0]]))
    panel = map_figure(*sensed(world), (np.array([0.2, 0.9, 0.5]), "made up (uniform)")).axes[2]
    dots = panel.collections[-1]
    assert panel.get_title("left") == "Rewards: made up (uniform)"
    assert dots.get_offsets()[dots.get_array().argmax()].tolist() == [1, 0]
