"""Pixels, held against Matplotlib's scales and Shapely's distances."""

import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import colormaps
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from robot_gb.graph.floor import FREE, WALL, Floor
from robot_gb.graph.world import World
from robot_gb.layout import drawing_points
from robot_gb_sim.viewer.camera import Camera
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.floor_tiles import PLAIN_TILES, FloorTiles
from robot_gb_sim.viewer.picture import MapPicture
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import Screen

PLACES = st.tuples(st.floats(-40, 80), st.floats(-40, 80))


def read_off(colours, scale):
    """Where on a scale, from 0 to 1, each colour lies."""
    steps = colormaps[scale](np.linspace(0.12, 1, 256), bytes=True)[:, :3].astype(int)
    return np.abs(colours[:, None] - steps).sum(axis=2).argmin(axis=1) / 255


def node_colours(screen):
    picture = screen.draw().to_rgb()
    columns, rows = (screen.map.view.places + screen.stage.topleft).astype(int).T
    return picture[rows, columns]


@given(PLACES, PLACES, st.floats(1, 12))
def test_a_line_covers_what_lies_within_its_width(start, end, width):
    canvas = Canvas((41, 33))
    canvas.lines(start, end, 0xFFFFFF, width)
    rows, columns = np.indices((33, 41)) + 0.5
    line = shapely.MultiPoint([start, end]).convex_hull
    expected = (width / 2 + 0.5 - shapely.distance(shapely.points(columns, rows), line)).clip(0, 1)
    assert canvas.to_rgb()[..., 1] / 255 == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("place", ["house", "california", nx.balanced_tree(3, 4)], ids=str)
def test_each_node_has_the_colour_of_its_value(stored, place):
    run = stored(place, horizon=3000)
    screen = Screen(Playhead([Playback(run)]))
    screen.playhead.time, belief = 3000, run.belief()
    screen.map.showing_notes = False
    widths = np.sqrt(np.log(3000) / belief.count)
    most = 10 ** np.ceil(np.log10(belief.visits.max()))
    expected = {
        "Belief": ("viridis", belief.estimates()),
        "Uncertainty": ("cividis", np.log(widths / 0.01) / np.log(400)),
        "Truth": ("viridis", run.truth["means"]),
        "Visits": ("magma", np.log(belief.visits) / np.log(most)),
    }
    pictures = set()
    for layer in screen.layers:
        screen.layer = layer
        pictures.add(screen.map.draw(screen.lanes[0].scene(3000), screen.layer).to_rgb().tobytes())
        if screen.layer.name in expected:
            scale, values = expected[screen.layer.name]
            right = np.abs(read_off(node_colours(screen), scale) - values.clip(0, 1)) < 0.02
            assert right.mean() > 0.6  # the robot, its signs and the names cover the others
    assert len(pictures) == 6


def test_dirt_gathers_and_is_swept(stored):
    run = stored(controller="random", horizon=4000, rewards={"dynamics": "regrow"})
    screen = Screen(Playhead([Playback(run)]))
    screen.playhead.time, screen.layer = 4000, screen.layers[1]
    lying = run.truth["means"] * (4000 - run.belief().last_visit)
    top = screen.layer.scale(screen.lanes[0].scene(4000)).high
    right = np.abs(read_off(node_colours(screen), "cividis") - (lying / top).clip(0, 1)) < 0.02
    assert screen.layer.name == "Dirt"
    assert right.mean() > 0.8


@pytest.mark.parametrize("yaw", [0, 0.6])
def test_no_colour_passes_a_wall_and_a_thin_wall_shows_from_afar(yaw):
    pixels = np.full((400, 400), FREE, np.uint8)
    pixels[:, 201] = WALL
    floor = Floor(pixels, 0.05, (3.0, -2.0, yaw))
    points = floor.to_points(np.array([(199.5, 200.5), (300.5, 200.5)]))
    corners = floor.to_points(np.array([(0, 0), (400, 0), (0, 400), (400, 400)]))
    camera = Camera.fitting(corners, 0, (90, 90))
    tiles = FloorTiles(floor, points, cell=5).seen_by(camera)
    rows, columns = np.indices(tiles.shape) + 0.5
    across = floor.to_pixels(camera.to_map(np.dstack([columns, rows])))[..., 0]
    assert across[tiles == len(PLAIN_TILES)].max() < 201
    assert across[tiles == len(PLAIN_TILES) + 1].min() > 202
    assert (tiles == WALL).sum() > 50


@pytest.mark.parametrize("size", [(1, 1), (64, 900), (901, 65)])
def test_one_oddly_named_node_is_drawn_at_any_size(stored, size):
    graph = nx.Graph()
    graph.add_node("\u200b\U0001f916" + "long " * 200)
    screen = Screen(Playhead([Playback(stored(graph, horizon=5))]), size)
    screen.pointer = screen.stage.center
    for time, layer in enumerate(screen.layers):
        screen.playhead.time, screen.layer = time, layer
        assert screen.draw().to_rgb().shape == (size[1], size[0], 3)


def test_a_picture_from_plain_state_moves_with_the_robot(stored):
    run = stored(horizon=300)
    picture = MapPicture(run.mission, (321, 241))
    first, last = picture.draw(run.belief(0)), picture.draw(run.belief(), trail=[run.start])
    assert first.shape == (241, 321, 3)
    assert (first != last).any(axis=2).mean() > 0.1


@pytest.mark.parametrize("graph", [nx.cycle_graph(30), nx.grid_2d_graph(35, 40)], ids=str)
def test_a_layout_keeps_the_graphs_distances(graph):
    tails, heads = np.array(nx.convert_node_labels_to_integers(graph).edges).T
    world = World.from_edges(list(map(str, graph)), tails, heads)
    points = drawing_points(world)
    hops = squareform(shortest_path(world.moves, unweighted=True))
    assert np.corrcoef(pdist(points), hops)[0, 1] > 0.95
    assert np.array_equal(points, drawing_points(world))


def test_a_line_is_bent_and_keeps_its_steps():
    points = drawing_points(World.from_edges(list(map(str, range(20))), range(19), range(1, 20)))
    assert np.ptp(points, axis=0).min() > 5
    assert np.hypot(*np.diff(points, axis=0).T) == pytest.approx(1, abs=0.15)


def test_text_is_written_while_the_pixels_are_held():
    canvas = Canvas((61, 20))
    held = canvas.pixels
    canvas.text("held", (0, 10))
    assert held.shape == (20, 61)
    assert np.array_equal(held >> 16 & 255, canvas.to_rgb()[..., 0])
    assert held.any()
