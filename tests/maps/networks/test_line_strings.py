from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
import shapely
from shapely import LineString, MultiLineString, Point, box

from maps.floors.drawing import load
from maps.shape_files import laid_on_earth, save_geojson, save_gis
from robot_gb.base.errors import InputError
from robot_gb.maps.formats import read_map_file
from robot_gb.maps.settings import MapSettings

A, B, C, D = (8, 50), (8.001, 50), (8.001, 50.001), (8, 50.001)
STREET = {"highway": "residential"}
BLOCK = [(LineString([A, B, C]), STREET), (LineString([C, D, A]), STREET)]
SQUARE = box(8.0003, 50.0003, 8.0004, 50.0004)


def edges_of(world):
    return {
        (*world.xy[a].round(7), *world.xy[b].round(7))
        for a, b in zip(*world.moves.nonzero(), strict=True)
    }


@pytest.mark.parametrize("more", [[], [(SQUARE, {"highway": "pedestrian", "area": "yes"})]])
def test_lines_become_a_network_even_beside_a_polygon(tmp_path, more):
    world = load(save_geojson(tmp_path / "roads.geojson", *BLOCK, *more))
    assert (world.xy.tolist(), world.moves.nnz) == ([list(xy) for xy in (A, B, C, D)], 8)
    assert sorted(set(world.lengths.round())) == [72, 111]


@pytest.mark.parametrize("ending", [".geojson", ".shp", ".zip", ".gpkg", ".kml", ".kmz", ".fgb"])
def test_random_streets_with_one_way_tags_in_every_format(tmp_path, ending):
    rng = np.random.default_rng(list(ending.encode()))
    spellings = [("yes", "-1", "no"), ("F", "T", "B"), ("FT", "TF", None), ("True", "-1", "False")]
    key, values = rng.choice(["oneway", "ONE_WAY"]), spellings[rng.integers(4)]
    shapes, expected = [], nx.DiGraph()
    for number in range(12):
        cells = rng.permutation(25)[: rng.integers(2, 6)]
        corners = [(round(8 + each % 5 / 1e3, 3), round(50 + each // 5 / 1e3, 3)) for each in cells]
        shapes.append((LineString(corners), {str(key): values[number % 3]}))
    ends = {line.coords[end] for line, _ in shapes for end in (0, -1)}
    for number, (line, _) in enumerate(shapes):
        corners = list(line.coords)
        for end in ends - set(corners):
            parts = [LineString(pair) for pair in pairwise(corners)]
            if on := [n for n, part in enumerate(parts) if part.distance(Point(end)) < 1e-9]:
                corners.insert(on[0] + 1, end)
        for way in [[corners], [corners[::-1]], [corners, corners[::-1]]][number % 3]:
            nx.add_path(expected, way)
    path = save_gis(tmp_path / f"roads{ending}", *shapes, crs="EPSG:4326")
    assert edges_of(read_map_file(path, MapSettings())) == {(*a, *b) for a, b in expected.edges}
    both = read_map_file(path, MapSettings(directed=False))
    assert both.moves.nnz == 2 * expected.to_undirected().number_of_edges()


@pytest.mark.parametrize("ending", [".shp", ".zip", ".gpkg", ".kml", ".kmz"])
def test_a_lawn_in_every_format_is_the_lawn_of_geojson(tmp_path, ending):
    lawn = laid_on_earth([(box(0, 0, 12, 6), {"name": "Süd"})], 8, 50, "EPSG:4326")
    world = load(save_gis(tmp_path / f"lawn{ending}", *lawn, crs="EPSG:4326"))
    assert world.xy == pytest.approx(load(save_geojson(tmp_path / "a.geojson", *lawn)).xy)
    assert set(world.rooms) == {"Süd"}


def test_lines_join_at_a_vertex_despite_rounding_but_not_where_they_only_cross(tmp_path):
    lines = MultiLineString([[(0, 0), (10, 0)], [(10 + 1e-9, 0), (10, 9)], [(5, -5), (5, 5)]])
    dock = Point(10.5, 9), {"name": "dock"}
    world = load(save_geojson(tmp_path / "a.geojson", (lines, {"name": "Main"}), dock))
    assert (list(world.rooms), len(world.left_out)) == (["Main", "Main", "dock"], 2)


def test_side_roads_join_the_road_on_which_they_end(tmp_path):
    ladder = "(0 0, 90 0), (90 9, 0 9), (60 0, 60 9), (30 9, 30 0), (30 -5, 30 0)"
    (path := tmp_path / "a.wkt").write_text(f"MULTILINESTRING ({ladder})")
    world = load(path)
    assert (world.size, len(world.left_out)) == (9, 0)
    assert sorted(world.lengths.tolist()) == [5] * 2 + [9] * 4 + [30] * 12


def test_openstreetmap_tags_count_as_gdal_packs_them(tmp_path):
    one_way = BLOCK[0][0], STREET | {"other_tags": '"lit"=>"no","oneway"=>"yes"'}
    steps, river = (
        (LineString([A, C]), {"highway": "steps"}),
        (LineString([B, D]), {"waterway": "x"}),
    )
    path = save_geojson(tmp_path / "a.geojson", one_way, BLOCK[1], steps, river)
    assert [load(path, ways=ways).moves.nnz for ways in (None, "all")] == [6, 8]


def test_what_could_mean_two_things_is_refused(tmp_path):
    path = save_geojson(tmp_path / "a.geojson", (LineString([A, B]), {"oneway": "T"}))
    with pytest.raises(InputError, match=r"feature 1: cannot tell.*map\.directed"):
        load(path)
    save_geojson(path, *((line, {}) for line, _ in BLOCK), (SQUARE, {}))
    with pytest.raises(InputError, match=r"roads, or walls.*map\.kind"):
        load(path)
    assert load(path, kind="roads").size == 4
    assert shapely.contains_xy(SQUARE, *load(path, kind="plan").xy.T).all()


def test_a_shapefile_without_its_table_or_cut_short_is_refused(tmp_path):
    path = save_gis(tmp_path / "roads.shp", *BLOCK, crs="EPSG:4326")
    assert load(path.with_suffix(".dbf")).size == 4
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="cut off"):
        load(path)
    path.with_suffix(".dbf").unlink()
    with pytest.raises(InputError, match=r"needs roads\.dbf"):
        load(path)
