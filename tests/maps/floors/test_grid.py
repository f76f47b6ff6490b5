import networkx as nx
import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import connected_components

from maps.floors.drawing import cluttered, edge_lines, floor_of, load, squares
from robot_gb.base.errors import InputError
from robot_gb.graph.clearance import drivable, roomy_pixels
from robot_gb.maps.floors.grid import grid_world
from robot_gb.maps.settings import MapSettings


def grid(walls, **settings):
    """Pixels are one metre, so that positions and Shapely's squares share their units."""
    return grid_world(
        floor_of(walls, 1.0), MapSettings(**{"cell": 8, "robot_radius": 3} | settings)
    )


def obstacles(walls):
    frame = shapely.box(0, 0, *walls.shape[::-1]).exterior
    return shapely.GeometryCollection([squares(walls), frame])


@pytest.mark.parametrize("seed", range(10))
def test_sweeps_agree_with_shapely(seed):
    rng = np.random.default_rng(seed)
    walls, radius = cluttered(rng, 30, 40), rng.uniform(0.01, 4)
    spots = rng.uniform(0, (40, 30), (60, 2))
    pairs = rng.integers(60, size=(400, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    gaps = shapely.distance(shapely.linestrings(spots[pairs]), obstacles(walls))
    assert (drivable(floor_of(walls), spots, pairs, radius) == (gaps > radius)).all()
    centres = shapely.points(np.indices(walls.shape)[::-1].transpose(1, 2, 0) + 0.5)
    fits = shapely.distance(centres, obstacles(walls)) > radius
    assert (roomy_pixels(floor_of(walls), radius)[1:-1, 1:-1] == fits).all()


@pytest.mark.parametrize("seed", range(20))
def test_edges_keep_clear_and_join_all_that_the_robot_can_reach(seed):
    rng = np.random.default_rng(seed)
    walls = cluttered(rng)
    cell, radius = rng.choice([1.7, 3, 5.3, 8, 13]), rng.choice([0, 0.6, 2, 3])
    world = grid(walls, cell=cell, robot_radius=radius, connectivity=int(rng.choice([4, 8])))
    lines, blocked = edge_lines(world), obstacles(walls)
    shapely.prepare(blocked)
    assert not shapely.dwithin(blocked, lines, max(radius - 1e-3, 0)).any()
    assert world.lengths.min() > 0
    assert world.lengths.max() <= 1.5 * cell + 1e-6
    # Wherever a robot two pixels wider could drive, the graph is in one piece.
    _, parts = connected_components(world.moves)
    space = shapely.box(0, 0, 80, 64).difference(blocked.buffer(radius + 1))
    for region in shapely.get_parts(space):
        assert len(set(parts[shapely.contains_xy(region, *world.points.T)])) <= 1


def placements(turn):
    """A quarter of a cell's 8 by 8 places, in every row and column. Four turns give all."""
    return [(a, b) for a, b in np.ndindex(8, 8) if (a // 2 + b) % 4 == turn % 4]


@pytest.mark.parametrize("thickness", [1, 2, 9, 30])
@pytest.mark.parametrize("radius", [1.5, 3, 4])
def test_a_door_stays_open_wherever_the_grid_falls(radius, thickness):
    for shift, offset in placements(thickness + int(2 * radius)):
        walls = np.zeros((72, 88), bool)
        wall = slice(24 + shift, 24 + shift + thickness)
        walls[:, wall] = True
        # The wide door joins the rooms already; the narrow one must be open as well.
        walls[:20, wall] = walls[48 + offset : 50 + offset + int(2 * radius), wall] = False
        turned = (shift + offset) % 2
        world = grid(walls.T if turned else walls, robot_radius=radius)
        door = np.array([(wall.start + 0.5, 40), (wall.start + 0.5, 72)])
        assert shapely.intersects(
            edge_lines(world), shapely.LineString(door[:, :: -1 if turned else 1])
        ).any()
        assert connected_components(world.moves)[0] == 1
        added = world.points[(world.points % 8 != 4).any(axis=1), 1 - turned]
        assert (added > 24).sum() <= 3 + thickness / 7
        assert (added <= 24).sum() <= 2  # a short cut round the wide door's post


@pytest.mark.parametrize("post", [1, 2, 3, 4])
@pytest.mark.parametrize("thickness", [1, 4])
def test_each_of_two_doors_side_by_side_has_an_edge(post, thickness):
    for shift, offset in placements(post):
        walls = np.zeros((64, 56), bool)
        wall, doors = slice(24 + shift, 24 + shift + thickness), (20 + offset, 28 + offset + post)
        walls[:, wall] = True
        for door in doors:
            walls[door : door + 8, wall] = False
        lines, middle = edge_lines(grid(walls)), wall.start + 0.5
        for door in doors:
            opening = shapely.LineString([(middle, door), (middle, door + 8)])
            assert shapely.intersects(lines, opening).any()


@pytest.mark.parametrize("seed", range(20))
def test_a_door_in_a_slanted_wall_stays_open(seed):
    rng = np.random.default_rng(seed)
    slope, gap = rng.uniform(0.2, 1), 1
    columns = np.arange(80)
    rows = (40 + slope * (columns - 40) + rng.uniform(0, 1)).astype(int).clip(0, 79)
    left = columns < rng.integers(30, 40)

    def wall(chosen):
        walls = np.zeros((80, 80), bool)
        walls[rows[chosen], columns[chosen]] = True
        return walls

    assert connected_components(grid(wall(columns >= 0), robot_radius=0).moves)[0] == 2
    while squares(wall(left)).distance(squares(wall(columns >= left.sum() + gap))) < 8:
        gap += 1
    world = grid(wall(left | (columns >= left.sum() + gap)))
    assert connected_components(world.moves)[0] == 1


@pytest.mark.parametrize("seed", range(30))
def test_a_slanted_door_stays_open_though_jagged_pixels_narrow_it(seed):
    rng = np.random.default_rng(seed)
    y, x = np.indices((80, 80)) - rng.uniform(35, 45, (2, 1, 1))
    turned = (x + 1j * y) * np.exp(1j * rng.choice([np.pi / 4, rng.uniform(0, np.pi)]))
    walls = (abs(turned.imag) < rng.choice([0.75, 1.5, 4])) & (abs(turned.real) > 4)
    assert connected_components(grid(walls).moves)[0] == 1


def test_a_door_narrower_than_the_robot_is_shut():
    for offset in range(8):
        walls = np.zeros((40, 48), bool)
        walls[:, 24] = True
        walls[16 + offset : 21 + offset, 24] = False
        assert connected_components(grid(walls).moves)[0] == 2


def test_a_maze_that_every_cell_centre_misses_gets_one_lane_of_nodes():
    maze = nx.random_spanning_tree(nx.grid_2d_graph(4, 4), seed=1)
    walls = np.ones((112, 112), bool)
    for ends in maze.edges:
        (r0, c0), (r1, c1) = np.sort(ends, axis=0) * 32 + 4
        walls[r0 : r1 + 8, c0 : c1 + 8] = False
    world = grid(walls)
    assert connected_components(world.moves)[0] == 1
    assert 0.7 < world.lengths.sum() / 2 / (15 * 32) < 1.15


def test_open_floor_is_a_plain_grid():
    for connectivity, edges in (4, 2 * 17), (8, 2 * 29):
        world = grid(np.zeros((24, 32), bool), connectivity=connectivity)
        assert (world.size, world.moves.nnz) == (12, edges)
        assert world.xy[[0, 1, -1]].tolist() == [[4, 20], [12, 20], [28, 4]]


def test_diagonals_cut_no_corner():
    walls = np.zeros((2, 2), bool)
    walls[0, 0] = True
    assert grid(walls, cell=1, robot_radius=0, connectivity=8).moves.nnz == 4


def test_coarse_pixels_are_the_cells():
    world = grid_world(floor_of(np.zeros((3, 4), bool), 2.0), MapSettings())
    assert (world.size, world.cell) == (12, 2.0)


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"cell": 1e-4}, "larger map.cell"),
        ({"cell": 1e-6}, "larger map.cell"),
        ({"cell": 1e6}, "smaller map.robot_radius or map.cell"),
        ({"robot_radius": 1e100}, "smaller map.robot_radius"),
    ],
)
def test_hopeless_settings_name_their_cure(settings, cure):
    with pytest.raises(InputError, match=cure):
        load("house", **settings)


def test_the_bundled_house_is_whole_and_has_rooms():
    world = load("house")
    assert 400 < world.size < 800
    assert not world.left_out
    assert world.rooms[world.xy.sum(axis=1).argmin()] == "living room"
    assert "" not in world.rooms


@pytest.mark.parametrize(("cell", "radius"), [(8, 0), (8, 1), (20, 1), (20, 3)])
def test_doors_closer_than_a_cell_cost_no_long_detour(cell, radius):
    """They may share an edge, as the two sides of a table's leg do."""
    rng, door = np.random.default_rng(cell + radius), 2 * radius + 2
    for _ in range(15):
        walls = np.zeros((7 * cell, 6 * cell), bool)
        wall, first = rng.integers(2 * cell, 3 * cell, 2)
        doors = first, first + door + rng.integers(1, 2 * cell)
        walls[:, wall] = True
        for low in doors:
            walls[low : low + door, wall] = False
        world = grid(walls, cell=cell, robot_radius=radius)
        crossings = shapely.intersection(edge_lines(world), shapely.box(wall, 0, wall + 1, 999))
        for low in doors:
            middle = shapely.Point(wall + 0.5, low + door / 2)
            assert np.nanmin(shapely.distance(crossings, middle)) <= 1.5 * cell
