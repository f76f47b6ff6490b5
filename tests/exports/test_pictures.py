from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from robot_gb import World
from robot_gb.exports import export
from robot_gb.graph.floor import WALL, Floor
from robot_gb.pictures import draw_world
from robot_gb.pictures.route import route_figure
from robot_gb.pictures.style import any_script
from robot_gb.runs.summary import summarise


def texts(figure):
    return {item.get_text() for item in figure.findobj(lambda item: hasattr(item, "get_text"))}


def darkness(world, points, view=None):
    """How dark `draw_world` leaves the darkest pixel at each of the points, from 0 to 1."""
    canvas = FigureCanvasAgg(Figure((10, 10)))
    axes = canvas.figure.add_axes((0, 0, 1, 1))
    draw_world(axes, world, view)
    canvas.draw()
    dark = 1 - np.asarray(canvas.buffer_rgba())[::-1, :, :3].mean(axis=2) / 255
    pixels = axes.transData.transform(points).astype(int)
    return [dark[y - 2 : y + 3, x - 2 : x + 3].max() for x, y in pixels]


def test_the_picture_shows_the_route_the_time_and_the_regret(stored):
    figure = route_figure(stored())
    ground, _, curve = figure.axes
    lines, arrows, dots, end = ground.collections
    drawn = np.concatenate([path.vertices for path in lines.get_paths()]).reshape(-1, 3, 2)[:, :2]
    assert sorted(drawn.tolist()) == [[[0, 0], [2, 0]], [[2, 0], [2, 1]], [[2, 1], [0, 1]]]
    heads = np.array([path.vertices[:4] for path in arrows.get_paths()])
    pointing = np.sign((heads[:, 0] - heads[:, 2]).round(6))
    assert pointing.tolist() == [[1, 0], [0, 1], [-1, 0]]
    assert end.get_offsets().tolist() == [[0, 1]]
    assert dots.get_offsets().tolist() == [[0, 1], [2, 1], [2, 0]]
    assert dots.get_array().tolist() == [1, 2, 5]
    assert curve.lines[0].get_ydata().tolist() == [0, 1, 1.25, 1.5, 1.75, 2, 3, 4, 7]
    assert {"Regret so far", "best place: node 007", "end", "keep-out"} <= texts(figure)


def test_a_real_run_shows_its_reward(stored):
    figure = route_figure(stored(real=True))
    assert figure.axes[2].lines[0].get_ydata()[-1] == 4.75
    assert not any("regret" in text.lower() for text in texts(figure))


def test_a_made_up_layout_says_so_and_has_no_scale(stored):
    figure = route_figure(stored("graph"))
    assert "Schematic layout: this map has no coordinates" in texts(figure)
    assert not figure.axes[0].axison


def test_only_a_made_up_layout_names_its_nodes(stored):
    run = stored("graph")
    assert set(run.world.ids) <= texts(route_figure(run))
    assert not {text.get_text() for text in route_figure(stored()).axes[0].texts} & {"007"}


@pytest.mark.parametrize(("node", "name"), [(1, "$\\oops$ <hall>"), (3, "bell ")])
def test_names_stay_text_in_an_svg(stored, tmp_path, node, name):
    run = stored("roads", [(node, 3, 1.0)], ids=["a", "--", "c", "$^$"])
    path = export(run, tmp_path / "route.svg")
    assert ElementTree.parse(path).getroot().tag.endswith("svg")
    assert name.replace("<", "&lt;").replace(">", "&gt;") in path.read_text("utf-8")


def test_png_and_pdf_also_of_no_rounds(stored, tmp_path):
    with Image.open(export(stored(legs=[]), tmp_path / "route.PNG")) as image:
        assert (image.format, image.size) == ("PNG", (1560, 910))
    assert export(stored(), tmp_path / "route.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("close_up", [False, True])
def test_a_thin_wall_shows_in_its_place_on_a_large_turned_floor(close_up):
    pixels = np.zeros((3000, 4000), np.uint8)
    pixels[:, 1001] = WALL
    floor = Floor(pixels, 0.05, (10.0, -4.0, 0.5))
    wall, free = floor.to_points(np.array([[1001.5, 700], [1060, 700]]))
    world = World.from_edges(["a"], [], [], xy=free[None], floor=floor)
    on, off = darkness(world, [wall, free], np.array([wall - 5, wall + 5]) if close_up else None)
    assert on > 0.25
    assert off < 0.05


@pytest.mark.parametrize("most_lines", [0, 100])
def test_roads_are_in_one_place_whether_drawn_or_painted(monkeypatch, most_lines):
    monkeypatch.setattr("robot_gb.pictures.ground._MOST_LINES", most_lines)
    xy = np.array([[5.0, 5], [9, 7], [5, 9]])
    world = World.from_edges("abc", [0, 1], [1, 2], xy=xy)
    *on, off = darkness(world, [(7, 6), (6, 8.5), (5, 7)])
    assert min(on) > 0.1
    assert off == 0


def test_one_of_a_thing_is_singular_and_a_small_reward_is_not_zero(stored):
    run = stored(legs=[(1, 1, 0.004)])
    assert "1 round of script: reward 0.004, regret 1, 1 move," in summarise(run)
    assert route_figure(run).texts[1].get_text().startswith("1 round   ·   reward 0.004")


def test_a_cjk_font_stands_behind_the_usual_one(monkeypatch):
    names = ["Noto Serif CJK JP", "Arial", "Noto Sans CJK JP"]
    monkeypatch.setattr("robot_gb.pictures.style.get_font_names", lambda: names)
    with any_script({}):
        assert Text(text="厨房").get_fontfamily() == ["sans-serif", "Noto Sans CJK JP"]
