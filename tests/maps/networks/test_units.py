"""A network has the same size in whatever unit or system its file gives it."""

import networkx as nx
import numpy as np
import pytest
from pyproj import Geod, Transformer

from maps.networks.graph_helpers import edges_of, load
from robot_gb.base.errors import InputError
from robot_gb.graph.geography import to_lonlat

UNITS = {"m": 1, "km": 1000, "ft": 0.3048, "Feet": 0.3048, "mi": 1609.344, "mm": 0.001}
UNITS |= {"US survey feet": 1200 / 3937, "meters": 1, "yd": 0.9144}
# Each with a place where it is used.
SYSTEMS = {"EPSG:3857": (8, 50), "EPSG:32632": (8, 50), "EPSG:2263": (-74, 40.7)}
SYSTEMS |= {"EPSG:27700": (-1, 52), "EPSG:4326": (151, -33), "EPSG:4269": (-100, 40)}
CHAIN = "source,target\na,b\nb,c\nc,d\n"


def tables(folder, heading, xy, edges=CHAIN, **settings):
    rows = "".join(f"{n},{x!r},{y!r}\n" for n, (x, y) in zip("abcd", xy, strict=True))
    (folder / "n.csv").write_text(f"id,{heading}\n{rows}")
    (folder / "e.csv").write_text(edges)
    return load(folder / "e.csv", nodes=folder / "n.csv", **settings)[0]


def graph_of(keys, xy, **facts):
    graph = nx.Graph(**facts)
    graph.add_nodes_from(
        (n, dict(zip(keys, place, strict=True))) for n, place in zip("abcd", xy, strict=True)
    )
    nx.add_path(graph, "abcd")
    return graph


def pair(folder, xy, lengths, heading="", **settings):
    (folder / "m.cnode").write_text(
        heading + "".join(f"{n} {x} {y}\n" for n, (x, y) in enumerate(xy))
    )
    rows = (f"{n} {n} {n + 1} {length:.6f}\n" for n, length in enumerate(lengths))
    (folder / "m.cedge").write_text("".join(rows))
    return load(folder / "m.cnode", **settings)[0]


def along(world):
    lengths = edges_of(world, world.lengths)
    return [lengths[ends] for ends in zip(world.ids, world.ids[1:], strict=False)]


def straight(xy):
    return np.hypot(*np.diff(xy, axis=0).T)


def on_globe(lonlat):
    return np.array(Geod(ellps="WGS84").line_lengths(*np.transpose(lonlat)))


@pytest.mark.parametrize(("seed", "unit"), list(enumerate(UNITS)))
def test_a_unit_is_obeyed_wherever_it_is_stated(tmp_path, seed, unit):
    metres = np.random.default_rng(seed).uniform(0, 3000, (4, 2))
    xy = (metres / UNITS[unit]).tolist()
    nx.write_graphml(graph_of([f"x_{unit}", f"y_{unit}"], xy), tmp_path / "g.graphml")
    worlds = [
        tables(tmp_path, f"X ({unit}),Y ({unit})", xy),
        tables(tmp_path, f"x [{unit}],y", xy),
        tables(tmp_path, "x,y", xy, crs=unit),
        load(tmp_path / "g.graphml")[0],
        load(graph=graph_of("xy", xy, units=unit))[0],
        load(graph=graph_of("xy", xy), crs=unit)[0],
        pair(tmp_path, xy, straight(xy), crs=unit),
    ]
    for world in worlds:
        assert along(world) == pytest.approx(straight(metres), rel=1e-5)
        assert world.points == pytest.approx(metres)


@pytest.mark.parametrize(("seed", "crs"), list(enumerate(SYSTEMS)))
def test_a_coordinate_system_is_obeyed_wherever_it_is_stated(tmp_path, seed, crs):
    lonlat = SYSTEMS[crs] + np.random.default_rng(seed).uniform(0, 0.02, (4, 2))
    xy = np.transpose(Transformer.from_crs(4326, crs, always_xy=True).transform(*lonlat.T)).tolist()
    nx.write_graphml(graph_of("xy", xy, crs=crs), tmp_path / "g.graphml")
    worlds = [
        tables(tmp_path, "x,y", xy, crs=crs),
        load(tmp_path / "g.graphml")[0],
        load(graph=graph_of("xy", xy), crs=crs)[0],
        pair(tmp_path, xy, straight(xy), crs=crs),
    ]
    for world in worlds:
        assert along(world) == pytest.approx(on_globe(lonlat), rel=0.002)
        assert to_lonlat(world, world.xy) == pytest.approx(lonlat, abs=1e-6)


def test_a_heading_s_unit_and_a_projection_both_hold(tmp_path):
    xy = [(500, 5500), (501, 5500), (502, 5500), (503, 5500)]
    graph = graph_of(["x_km", "y_km"], xy, crs="EPSG:32632")
    for world in tables(tmp_path, "x (km),y (km)", xy, crs="EPSG:32632"), load(graph=graph)[0]:
        assert along(world) == pytest.approx([1000] * 3, rel=0.001)
        assert to_lonlat(world, world.xy)[0, 0] == pytest.approx(9)


@pytest.mark.parametrize("seed", range(12))
def test_degrees_headed_x_and_y_are_never_metres(tmp_path, seed):
    rng = np.random.default_rng(seed)
    corner = rng.uniform(20, 60, 2) * rng.choice([-1, 1], 2)
    lonlat = (corner + rng.random((4, 2)) * 10 ** (seed / 3 - 3)).round(6).tolist()
    right = pytest.approx(on_globe(lonlat))
    assert along(tables(tmp_path, "x (°),y (degrees)", lonlat)) == right
    for read in (
        lambda: tables(tmp_path, "x,y", lonlat),
        lambda: load(graph=graph_of("xy", lonlat))[0],
    ):
        try:
            outcome = along(read())
        except InputError as error:
            outcome = str(error)
        assert "map.crs" in outcome if isinstance(outcome, str) else outcome == right


@pytest.mark.parametrize("heading", ["length", "length (km)"])
def test_round_degrees_near_the_origin_are_known_by_their_lengths(tmp_path, heading):
    towns = [(0, 5.5), (3.5, 6.5), (7.5, 9), (8.5, 12)]
    km = (1.2 * on_globe(towns) / 1000).round()
    rows = "".join(f"{a},{b},{length}\n" for a, b, length in zip("abc", "bcd", km, strict=True))
    world = tables(tmp_path, "x,y", towns, f"source,target,{heading}\n{rows}")
    assert world.projection
    assert along(world) == pytest.approx(1000 * km)


@pytest.mark.parametrize(
    ("heading", "message"),
    [("x (km),y (mi)", "x is in km but y in mi"), ("x (px),y (px)", "map.crs")],
)
def test_units_that_cannot_be_obeyed(tmp_path, heading, message):
    with pytest.raises(InputError, match=message):
        tables(tmp_path, heading, [(0, 0), (1, 0), (2, 0), (3, 0)])


@pytest.mark.parametrize(
    ("heading", "cells", "right"),
    [
        ("Length (km)", ("2", "NaN", "5"), [2000, 1000, 5000]),
        ("length", ("1.1", "1.2", "1.3"), [1100, 1200, 1300]),
        ("length", ("1100", "1200", "1300"), [1100, 1200, 1300]),
        ("length", ("30", "40", "50"), [1000, 1000, 1000]),
    ],
)
def test_a_table_s_own_lengths(tmp_path, heading, cells, right):
    edges = "source,target,{}\na,b,{}\nb,c,{}\nc,d,{}\n".format(heading, *cells)
    world = tables(tmp_path, "x_km,y_km", [(0, 0), (1, 0), (2, 0), (3, 0)], edges)
    assert along(world) == pytest.approx(right)


@pytest.mark.parametrize(
    "lonlat",
    [
        [(-122.42, 37.77), (-87.63, 41.88), (-74.01, 40.71), (-80.19, 25.76)],
        [(-9.14, 38.72), (2.35, 48.86), (12.48, 41.89), (24.94, 60.17)],
        [(-74.01, 40.71), (-0.13, 51.51), (139.69, 35.68), (151.21, -33.87)],
        [(3.5, 6.5), (7.5, 9), (8.5, 12), (5.5, 7)],
        [(-0.2, 5.6), (-1.6, 6.7), (-0.8, 9.4), (-2.5, 10.1)],
        [(-0.001, 0.5), (0, 0.5), (0.001, 0.5), (1.5, 0.6)],
    ],
)
def test_degrees_over_a_continent_or_near_the_origin_are_refused(tmp_path, lonlat):
    with pytest.raises(InputError, match=r"degrees.*map\.crs"):
        tables(tmp_path, "x,y", lonlat)
    assert along(tables(tmp_path, "x,y", lonlat, crs="lonlat")) == pytest.approx(on_globe(lonlat))


@pytest.mark.parametrize(
    "xy",
    [
        [(10, 12), (13, 11), (14, 15), (11, 16)],
        [(3.5, 6.2), (5.1, 6.2), (5.1, 8.4), (3.5, 8.4)],
        [(1.2, 2.5), (3.7, 1.9), (9.0, 7.5), (6.1, 4.4)],
    ],
)
def test_metres_typed_by_hand_are_metres(tmp_path, xy):
    assert along(tables(tmp_path, "x,y", xy)) == pytest.approx(straight(xy))


def test_an_id_that_went_through_floats_is_the_same_node(tmp_path):
    (tmp_path / "node.csv").write_text("node_id,x_coord,y_coord\n1,0,0\n2.0,30,40\n")
    (tmp_path / "link.csv").write_text("link_id,from_node_id,to_node_id\n1,1.0,2\n2,2.0,1\n")
    assert load(tmp_path / "link.csv")[0].lengths.tolist() == [50, 50]


def test_a_no_break_space_in_a_line_is_a_space(tmp_path):
    line = "LINESTRING\xa0(0\xa00, 3\xa04, 6 0)"
    edges = f'source,target,geometry\na,b,"{line}"\nb,c,\nc,d,\n'
    assert along(tables(tmp_path, "x,y", [(0, 0), (6, 0), (7, 0), (8, 0)], edges))[0] == 10
    (tmp_path / "road.wkt").write_text(line)
    assert load(tmp_path / "road.wkt")[0].lengths.tolist() == [5] * 4


@pytest.mark.parametrize(
    ("heading", "row", "metres"),
    [
        ("x,y,unit", "{},0,ft", 30.48),
        ("x,y,unit", "{},0,ppm", 100),
        ("x,y,EPSG", "{},8399738,3857", 50.1),
        ("xKm,yKm", "{},0", 100_000),
        ("pos_x,pos_y", "{},0", 100),
        ("WKT", "POINT ({} 0)", 100),
    ],
)
def test_other_ways_to_give_positions_in_a_table(tmp_path, heading, row, metres):
    (tmp_path / "n.csv").write_text(f"id,{heading}\na,{row.format(0)}\nb,{row.format(100)}\n")
    (tmp_path / "e.csv").write_text("source,target\na,b\n")
    world, _ = load(tmp_path / "e.csv", nodes=tmp_path / "n.csv")
    assert world.lengths[0] == pytest.approx(metres, rel=1e-3)


def test_a_stray_node_does_not_turn_degrees_into_metres(tmp_path):
    with pytest.raises(InputError, match=r"look like degrees.*map\.crs"):
        tables(tmp_path, "x,y", [(8.0001, 50), (8.001, 50), (8.001, 50.001), (0, 0)])


def test_a_cedge_s_own_lengths(tmp_path):
    plane = [(0, 0), (10, 0), (20, 10)]
    assert along(pair(tmp_path, plane, [10, 14.142])) == pytest.approx([10, 14.142])
    assert along(pair(tmp_path, plane, [12, 50])) == pytest.approx([12, 50])
    in_km = pair(tmp_path, plane, [10, 15], "id x (km) y (km)\n")
    assert along(in_km) == pytest.approx([10_000, 15_000])
    near, far = [(-121.9, 41.9), (-121.8, 41.95), (-121.8, 42)], [(2, 48), (13, 52), (12, 41)]
    winding = np.array([1, 1.2])
    for lonlat, stated in (
        (near, straight(near)),
        (near, on_globe(near)),
        (far, on_globe(far) / 1000),
    ):
        assert along(pair(tmp_path, lonlat, stated * winding)) == pytest.approx(
            on_globe(lonlat) * winding, rel=1e-4
        )


def test_a_pair_of_files_is_found_in_any_letter_case(tmp_path):
    pair(tmp_path, [(0, 0), (30, 40)], [50])
    assert along(load((tmp_path / "m.cnode").rename(tmp_path / "m.CNODE"))[0]) == [50]


def test_nodes_without_any_edge_are_no_map(tmp_path):
    with pytest.raises(InputError, match="holds no edges"):
        tables(tmp_path, "x,y", [(0, 0), (1, 0), (2, 0), (3, 0)], "source,target\n")
