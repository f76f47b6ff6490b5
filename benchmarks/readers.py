"""Time and peak memory of every map reader, at a usual size and at ten times that.

Run `python benchmarks/readers.py [READER ...]`. Inputs are generated. Each is read in a process of
its own, after a tiny one that takes the imports and compiling out of the figures. Time is CPU time
through `load_map`; `system` is the part of it in which the kernel, mostly, hands out fresh memory.
Memory is the rise in the peak resident set (Linux only).
"""

import bz2
import gzip
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from measure import apart, megabytes, print_table

# The `map` settings that open a generated file, with `means` for a file of measurements.
Input = dict[str, Any]
Writer = Callable[[Path, int], Input]


class Row(NamedTuple):
    reader: str
    nodes: int
    seconds: float
    system: float
    megabytes: float


def _roads(nodes: int) -> tuple[list[list[float]], list[list[int]]]:
    """A jittered lattice with 1.4 roads a crossing, as California has, in degrees."""
    rng, side = np.random.default_rng(nodes), isqrt(nodes)
    index = np.arange(side * side).reshape(side, side)
    across, up = (index[:, :-1], index[:, 1:]), (index[:-1], index[1:])
    across_edges, up_edges = (np.stack(ends, -1).reshape(-1, 2) for ends in (across, up))
    edges = np.r_[across_edges, up_edges[rng.random(len(up_edges)) < 0.4]]
    xy = np.c_[index.ravel() % side, index.ravel() // side] + rng.uniform(0, 0.5, (side * side, 2))
    return (xy / 1000 + (-121, 38)).round(6).tolist(), edges.tolist()


def _write(path: Path, *parts: str | Iterable[str]) -> str:
    data = "".join(part if isinstance(part, str) else "".join(part) for part in parts).encode()
    packers = {".gz": gzip.compress, ".bz2": bz2.compress}
    path.write_bytes(packers[path.suffix](data, 1) if path.suffix in packers else data)
    return str(path)


def _tables(folder: Path, nodes: int) -> Input:
    xy, edges = _roads(nodes)
    places = (f"{n},{x},{y}\n" for n, (x, y) in enumerate(xy))
    return {
        "file": _write(folder / "e.csv", "source,target\n", (f"{a},{b}\n" for a, b in edges)),
        "nodes": _write(folder / "n.csv", "id,x (m),y (m)\n", places),
    }


def _cnode(folder: Path, nodes: int) -> Input:
    xy, edges = _roads(nodes)
    _write(folder / "m.cedge", (f"{n} {a} {b} 0.001\n" for n, (a, b) in enumerate(edges)))
    return {"file": _write(folder / "m.cnode", (f"{n} {x} {y}\n" for n, (x, y) in enumerate(xy)))}


def _snap(name: str) -> Writer:
    def write(folder: Path, nodes: int) -> Input:
        lines = (f"{a}\t{b}\r\n{b}\t{a}\r\n" for a, b in _roads(nodes)[1])
        return {"file": _write(folder / name, "# FromNodeId\tToNodeId\r\n", lines)}

    return write


def _route_graph(folder: Path, nodes: int) -> Input:
    xy, edges = _roads(nodes)
    features: list[Any] = [
        {"properties": {"id": n}, "geometry": {"type": "Point", "coordinates": place}}
        for n, place in enumerate(xy)
    ]
    for a, b in edges + [edge[::-1] for edge in edges]:
        line = {"type": "LineString", "coordinates": [xy[a], xy[b]]}
        features.append({"properties": {"startid": a, "endid": b}, "geometry": line})
    return {"file": _write(folder / "m.geojson", json.dumps({"features": features}))}


def _osm(name: str) -> Writer:
    def write(folder: Path, nodes: int) -> Input:
        import osmium

        xy, edges = _roads(nodes)
        ways: list[list[int]] = []
        for a, b in edges:
            if ways and ways[-1][-1] == a and len(ways[-1]) < 10:
                ways[-1].append(b)
            else:
                ways.append([a, b])
        with osmium.SimpleWriter(str(folder / name)) as writer:
            for n, place in enumerate(xy):
                writer.add_node(osmium.osm.mutable.Node(id=n + 1, location=(place[0], place[1])))
            for n, way in enumerate(ways):
                refs, tags = [node + 1 for node in way], {"highway": "residential"}
                writer.add_way(osmium.osm.mutable.Way(id=n + 1, nodes=refs, tags=tags))
        return {"file": str(folder / name)}

    return write


def _graphml(folder: Path, nodes: int, bent: bool = False) -> Input:
    import networkx as nx

    xy, edges = _roads(nodes)
    graph: Any = nx.MultiDiGraph(crs="epsg:4326")
    graph.add_nodes_from((n, {"x": str(x), "y": str(y)}) for n, (x, y) in enumerate(xy))
    graph.add_edges_from(edges + [edge[::-1] for edge in edges], length="100.0")
    for a, b, data in graph.edges(data=True) if bent else ():
        data["geometry"] = _curve(xy[a], xy[b])
    nx.write_graphml(graph, folder / "m.graphml")
    return {"file": str(folder / "m.graphml")}


def _curve(start: list[float], end: list[float]) -> str:
    """A road with three bends, as WKT."""
    (x, y), across, up = start, end[0] - start[0], end[1] - start[1]
    bows = (0.25, 0.1), (0.5, 0.15), (0.75, 0.1)
    bends = [(x + at * across - off * up, y + at * up + off * across) for at, off in bows]
    return f"LINESTRING ({', '.join(f'{x:.6f} {y:.6f}' for x, y in (start, *bends, end))})"


def _gmns(folder: Path, nodes: int) -> Input:
    xy, edges = _roads(nodes)
    places = (f"{n},{x},{y}\n" for n, (x, y) in enumerate(xy))
    _write(folder / "node.csv", "node_id,x_coord,y_coord\n", places)
    _write(folder / "config.csv", "long_length,crs\nmile,EPSG:4326\n")
    links = (f'{n},{a},{b},false,0.07,"{_curve(xy[a], xy[b])}"\n' for n, (a, b) in enumerate(edges))
    heading = "link_id,from_node_id,to_node_id,directed,length,geometry\n"
    return {"file": _write(folder / "link.csv", heading, links)}


def _rmf(folder: Path, nodes: int) -> Input:
    import yaml

    xy, edges = _roads(nodes)
    level = {
        "lanes": [[a, b, {"speed_limit": 0}] for a, b in edges + [edge[::-1] for edge in edges]],
        "vertices": [[(x + 121) * 2000, (y - 38) * 2000, {"name": ""}] for x, y in xy],
    }
    text = yaml.dump({"building_name": "b", "levels": {"L1": level}}, default_flow_style=None)
    return {"file": _write(folder / "0.yaml", text)}


def _patrol_graph(folder: Path, nodes: int) -> Input:
    xy, edges = _roads(nodes)
    ways: list[list[str]] = [[] for _ in xy]
    for a, b in edges + [edge[::-1] for edge in edges]:
        ways[a].append(f"{b}\nN\n60\n")
    rows = (
        f"\n{n}\n{(x + 121) * 5e4:.0f}\n{(y - 38) * 5e4:.0f}\n{len(ways[n])}\n{''.join(ways[n])}"
        for n, (x, y) in enumerate(xy)
    )
    return {"file": _write(folder / "m.graph", f"{len(xy)}\n999\n999\n0.05\n0\n0\n", rows)}


def _lines(name: str, *, zones: bool = False) -> Writer:
    def write(folder: Path, nodes: int) -> Input:
        import shapely
        from pyogrio import raw

        xy, edges = _roads(nodes)
        lines = shapely.linestrings(np.array(xy)[np.array(edges)])
        oneway = np.where(np.arange(len(lines)) % 50, "no", "yes").astype(object)
        kind = {"geometry_type": "LineString", "crs": "EPSG:4326"}
        kind |= {"driver": "LIBKML"} if name.endswith("kml") else {}
        raw.write(str(folder / name), shapely.to_wkb(lines), [oneway], ["oneway"], **kind)
        given: Input = {"file": str(folder / name)}
        if zones:
            circles = shapely.buffer(shapely.points(xy[7::100]), shapely.length(lines[0]) / 2)
            given["keepout"] = _write(folder / "zones.wkt", "\n".join(shapely.to_wkt(circles)))
        return given

    return write


def _shelves(nodes: int) -> tuple[int, list[tuple[int, int]]]:
    """A hall's side, and the corners of its shelves of 2 by 6, all in cells."""
    side = isqrt(nodes * 5 // 4) + 2
    return side, [(x, y) for x in range(3, side - 4, 6) for y in range(3, side - 8, 10)]


def _hall(nodes: int, pixels_per_cell: int) -> Any:
    side, shelves = _shelves(nodes)
    free = np.pad(np.ones((side - 2, side - 2), np.uint8), 1)
    for x, y in shelves:
        free[y : y + 6, x : x + 2] = 0
    return free.repeat(pixels_per_cell, 0).repeat(pixels_per_cell, 1)


def _save_hall(path: Path, nodes: int) -> str:
    from PIL import Image

    Image.fromarray(_hall(nodes, 8) * 254).save(path)
    return str(path)


def _occupancy(folder: Path, nodes: int) -> Input:
    keys = {"image": _save_hall(folder / "m.pgm", nodes), "resolution": 0.05, "origin": [0, 0, 0]}
    keys |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    return {"file": _write(folder / "m.yaml", json.dumps(keys)), "cell": 0.4}


def _picture(folder: Path, nodes: int) -> Input:
    return {"file": _save_hall(folder / "m.png", nodes), "resolution": 0.05, "cell": 0.4}


def _picture_on_paper(folder: Path, nodes: int) -> Input:
    """A white margin and an open door, so that indoors must be told from outdoors."""
    from PIL import Image

    hall = _hall(nodes, 8)
    hall[:8, 24:44] = 1
    Image.fromarray(np.pad(hall, len(hall) // 8, constant_values=1) * 254).save(folder / "m.png")
    return {"file": str(folder / "m.png"), "resolution": 0.05, "cell": 0.4}


def _ascii_picture(folder: Path, nodes: int) -> Input:
    greys = _hall(nodes, 8) * 254
    rows = (" ".join(map(str, row)) + "\n" for row in greys.tolist())
    file = _write(folder / "m.pgm", f"P2 {len(greys)} {len(greys)} 255\n", rows)
    return {"file": file, "resolution": 0.05, "cell": 0.4}


def _specks(folder: Path, nodes: int) -> Input:
    """One pixel in a hundred is dark, so that most cells miss some way round one."""
    from PIL import Image

    side = isqrt(nodes * 70)
    Image.fromarray(np.random.default_rng(nodes).random((side, side)) > 0.01).save(folder / "m.png")
    return {"file": str(folder / "m.png"), "resolution": 0.05, "cell": 0.4}


def _plan(name: str) -> Writer:
    def write(folder: Path, nodes: int) -> Input:
        import shapely

        side, shelves = _shelves(nodes)
        holes = [shapely.box(x, y, x + 2, y + 6).exterior for x, y in shelves]
        plan = shapely.Polygon(shapely.box(1, 1, side - 1, side - 1).exterior, holes)
        plan = shapely.transform(plan, lambda corners: corners * 0.4)
        text = plan.wkt if name.endswith("wkt") else shapely.to_geojson(plan)
        return {"file": _write(folder / name, text), "cell": 0.4}

    return write


def _text_grid(name: str, marks: str) -> Writer:
    def write(folder: Path, nodes: int) -> Input:
        lines = ["".join(row) + "\n" for row in np.array(list(marks))[_hall(nodes, 1)].tolist()]
        header = f"type octile\nheight {len(lines)}\nwidth {len(lines)}\nmap\n"
        return {"file": _write(folder / name, header if name.endswith("map") else "", lines)}

    return write


def _means(name: str) -> Writer:
    def write(folder: Path, nodes: int) -> Input:
        side = isqrt(nodes)
        drawn = np.random.default_rng(0).random((side * side, 3)).round(4).tolist()
        if name == "nodes.csv":
            _write(folder / name, "node,mean\n", (f"{n},{v[2]}\n" for n, v in enumerate(drawn)))
        elif name == "points.csv":
            points = (f"{x * side:.2f},{y * side:.2f},{value}\n" for x, y, value in drawn)
            _write(folder / name, "x,y,value\n", points)
        elif name == "points.geojson":
            features = [
                {"geometry": {"coordinates": [x * side, y * side]}, "properties": {"value": value}}
                for x, y, value in drawn
            ]
            _write(folder / name, json.dumps({"features": features}))
        elif name == "m.tif":
            import rasterio

            values = np.random.default_rng(0).random((1, 8 * side, 8 * side), np.float32)
            place = rasterio.Affine(1 / 8, 0, -0.5, 0, -1 / 8, side - 0.5)
            shape = {"width": 8 * side, "height": 8 * side, "count": 1, "dtype": "float32"}
            with rasterio.open(folder / name, "w", transform=place, **shape) as raster:
                raster.write(values)
        else:
            _save_hall(folder / name, nodes)
        return {"file": "grid", "size": side, "means": str(folder / name)}

    return write


# Each with its usual number of nodes.
READERS: dict[str, tuple[Writer, int]] = {
    "ROS occupancy map": (_occupancy, 5_000),
    "picture": (_picture, 5_000),
    "picture with a margin": (_picture_on_paper, 5_000),
    "picture, ASCII PGM": (_ascii_picture, 5_000),
    "picture full of specks": (_specks, 5_000),
    "GeoJSON plan": (_plan("m.geojson"), 5_000),
    "WKT plan": (_plan("m.wkt"), 5_000),
    "Moving AI grid": (_text_grid("m.map", "@."), 50_000),
    "typed grid": (_text_grid("m.txt", "#."), 5_000),
    "CSV tables": (_tables, 20_000),
    "cnode and cedge": (_cnode, 21_000),
    "SNAP list": (_snap("m.txt"), 200_000),
    "SNAP list, gzip": (_snap("m.txt.gz"), 200_000),
    "Nav2 route graph": (_route_graph, 1_000),
    "GeoJSON lines": (_lines("m.geojson"), 5_000),
    "Shapefile lines": (_lines("m.shp"), 5_000),
    "GeoPackage lines": (_lines("m.gpkg"), 5_000),
    "KML lines": (_lines("m.kml"), 5_000),
    "GeoPackage lines with keep-outs": (_lines("m.gpkg", zones=True), 5_000),
    "OSM, XML": (_osm("m.osm"), 20_000),
    "OSM, bzip2": (_osm("m.osm.bz2"), 20_000),
    "OSM, PBF": (_osm("m.osm.pbf"), 20_000),
    "GraphML": (_graphml, 5_000),
    "GraphML with geometry": (partial(_graphml, bent=True), 5_000),
    "GMNS with geometry": (_gmns, 20_000),
    "Open-RMF graph": (_rmf, 300),
    "patrolling_sim graph": (_patrol_graph, 200),
    "means by node": (_means("nodes.csv"), 20_000),
    "means from points": (_means("points.csv"), 20_000),
    "means from GeoJSON points": (_means("points.geojson"), 20_000),
    "means from a GeoTIFF": (_means("m.tif"), 20_000),
    "means from an image": (_means("m.png"), 20_000),
}


def _measure(reader: str, tiny: Input, given: Input) -> Row:
    from robot_gb.maps.load import load_map
    from robot_gb.maps.settings import MapSettings
    from robot_gb_sim.truth.measurements import read_means

    for settings in tiny, given:
        means = settings.pop("means", None)
        world = load_map(MapSettings(**settings))[0] if means else None
        resident, began = megabytes("VmRSS"), time.process_time()
        before = os.times().system
        if world is None:
            world = load_map(MapSettings(**settings))[0]
        else:
            read_means(means, world, None)
    seconds, system = time.process_time() - began, os.times().system - before
    return Row(reader, world.size, seconds, system, megabytes() - resident)


def rows(readers: Iterable[str] = READERS) -> Iterator[Row]:
    """Two for each reader: its usual size, then ten times that."""
    for reader in readers:
        write, usual = READERS[reader]
        for nodes in usual, 10 * usual:
            with TemporaryDirectory() as tiny, TemporaryDirectory() as folder:
                yield apart(_measure, reader, write(Path(tiny), 200), write(Path(folder), nodes))[0]


if __name__ == "__main__":
    print_table(
        ("reader", "nodes", "seconds", "system", "MB", "µs a node"),
        (
            (name, f"{nodes:,}", f"{took:.3f}", f"{system:.2f}", f"{peak:.0f}", 1e6 * took / nodes)
            for name, nodes, took, system, peak in rows(sys.argv[1:] or READERS)
        ),
    )
