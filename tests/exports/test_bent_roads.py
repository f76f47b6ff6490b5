"""Pictures and exports of a projected map whose roads bend."""

import json
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pyproj import Transformer
from shapely import LineString

from robot_gb.exports import export
from robot_gb.maps.networks.networkx_graphs import from_networkx
from robot_gb.pictures.route import route_figure

ORIGIN = np.array([500_000, 5_500_000])
NODES = ORIGIN + np.array([[0, 0], [200, 0], [200, 100], [0, 100]])
# The route of the stored legs, from node 0 to node 3.
LINE = ORIGIN + np.array(
    [[0, 0], [50, -80], [150, -80], [200, 0], [200, 100], [100, 180], [0, 100]]
)
LONLAT = np.transpose(Transformer.from_crs(32632, 4326, always_xy=True).transform(*LINE.T))
ZONE = [
    ORIGIN + 50 + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * r for r in (30, 10)
]


@pytest.fixture
def run(stored, small_batches):
    graph = nx.Graph(crs="EPSG:32632")
    graph.add_nodes_from((node, {"pos": place}) for node, place in enumerate(NODES))
    nx.add_cycle(graph, range(4))
    graph.add_edge(0, 1, geometry=LineString(LINE[:4]))
    graph.add_edge(2, 3, geometry=LineString(LINE[:3:-1]).wkt)
    world = from_networkx(graph, "roads")
    keys = "xy", "points", "lengths", "bends", "crs", "projection"
    return stored("roads", keepouts=[ZONE], **{key: getattr(world, key) for key in keys})


def test_exports_pass_every_bend(run, tmp_path):
    for name in "r.gpx", "r.geojson", "r.yaml":
        export(run, tmp_path / name)
    track = ElementTree.parse(tmp_path / "r.gpx").iterfind(".//{*}trkpt")
    points = np.array([(point.get("lon"), point.get("lat")) for point in track], float)
    assert np.delete(points, 4, 0) == pytest.approx(LONLAT, abs=1e-9)  # one point is a stay
    document = json.loads((tmp_path / "r.geojson").read_text())
    assert "crs" not in document
    assert document["features"][0]["geometry"]["coordinates"] == pytest.approx(LONLAT, abs=1e-9)
    waypoints = yaml.safe_load((tmp_path / "r.yaml").read_text())["waypoints"].values()
    assert [waypoint["pose"][:2] for waypoint in waypoints] == LINE[1:].tolist()


def test_the_picture_shows_the_bends_and_the_keep_out(run):
    figure = route_figure(run)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    spots = ORIGIN + np.array([[100, -80], [100, 0], [70, 50], [50, 50]])
    columns, rows = figure.axes[0].transData.transform(spots).astype(int).T
    road, chord, zone, hole = np.asarray(canvas.buffer_rgba(), int)[-1 - rows, columns]
    assert road[2] > road[0] + 30
    assert zone[0] > zone[2] + 15
    assert chord.min() == hole.min() == 255
