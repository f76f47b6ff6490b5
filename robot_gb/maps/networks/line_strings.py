"""Roads as GIS tools keep them: lines, joined at shared vertices and where one ends on another."""

import logging
import re

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.graph.geography import Frame, crs_of, to_points
from robot_gb.graph.world import World
from robot_gb.maps.named_points import with_named_points
from robot_gb.maps.networks.osm_tags import direction, is_usable
from robot_gb.maps.placing import placed
from robot_gb.maps.settings import MapSettings
from robot_gb.maps.shapes.drawing import LINE, POINT, Drawing, Tags, name_of, text_of, word

# Besides OpenStreetMap's own values: those of Geofabrik's extracts, ArcGIS and HERE.
_ONE_WAY = {
    "yes": "yes y true 1 f ft forward",
    "-1": "-1 reverse t tf backward",
    "no": "no n false 0 b both twoway none reversible alternating",
}
_OSM_VALUE = {spelling: value for value, words in _ONE_WAY.items() for spelling in words.split()}
_ONE_WAY_KEYS = ("oneway", "isoneway", "dirtravel")
# These may as well hold a bearing or the side of a street, so only plain words count.
_LOOSE_KEYS, _PLAIN = ("direction", "dir"), ("forward", "backward", "reverse", "ft", "tf", "oneway")
_SAME_PLACE = 0.001  # metres

_log = logging.getLogger("robot_gb")


def line_world(drawing: Drawing, frame: Frame, settings: MapSettings) -> World:
    """Every vertex is a node, numbered as first met, so each edge keeps the road's own course."""
    spots = drawing.only(drawing.dimensions == POINT)
    roads = drawing.only(drawing.dimensions == LINE)
    tags = list(map(_osm_tags, roads.tags))
    if settings.ways is not None and not any("highway" in each for each in tags):
        raise InputError(f"{drawing.source}: map.ways needs lines with 'highway' tags; remove it")
    usable = np.array(["highway" not in each or is_usable(each, settings.ways) for each in tags])
    if not usable.any():
        raise InputError(f"{drawing.source}: holds no road that the robot can use; set map.ways")
    if unusable := int((~usable).sum()):
        _log.info(f"{drawing.source}: left out {counted(unusable, 'way')}; map.ways chooses which.")
    roads, tags = (
        roads.only(usable),
        [each for each, kept in zip(tags, usable, strict=True) if kept],
    )

    vertices, lines = shapely.get_coordinates(roads.shapes, return_index=True)
    limits.check_graph(0, len(vertices), drawing.source)
    metres = to_points(frame, vertices)
    firsts, nodes = _joined(metres)
    limits.check_graph(len(firsts), 0, drawing.source)
    reach = _SAME_PLACE * np.ptp(vertices, axis=0).max() / (np.ptp(metres, axis=0).max() or 1)
    befores, ends = _side_roads(roads, vertices, lines, nodes, reach)
    lines, nodes = np.insert(lines, befores, lines[befores]), np.insert(nodes, befores, nodes[ends])
    steps = np.flatnonzero(lines[:-1] == lines[1:])
    way = _directions(roads, tags, settings)[lines[steps]]
    forward, backward = steps[way >= 0], steps[way <= 0]
    names = np.array(list(map(name_of, roads.tags)), object)[lines]
    # In reverse, so that the first road with a name names a crossing.
    named, streets = np.flatnonzero(names != "")[::-1], np.full(len(firsts), "", object)
    streets[nodes[named]] = names[named]
    world = World.from_edges(
        list(map(str, range(len(firsts)))),
        nodes[np.r_[forward, backward + 1]],
        nodes[np.r_[forward + 1, backward]],
        two_way=False,
        xy=vertices[firsts],
        rooms=streets.tolist() if len(named) else None,
    )
    world = placed(world, crs_of(frame), drawing.source)
    points = to_points(world, shapely.get_coordinates(spots.shapes))
    return with_named_points(world, list(map(name_of, spots.tags)), points, drawing.source)


def _joined(points: Floats) -> tuple[Ints, Ints]:
    """The first vertex of each node, and the node of each vertex."""
    places, place = np.unique(np.ascontiguousarray(points).view(np.complex128), return_inverse=True)
    tree = KDTree(np.column_stack((places.real, places.imag)), balanced_tree=False)
    twins = tree.query_pairs(_SAME_PLACE, output_type="ndarray")
    pairs = coo_array((np.ones(len(twins)), tuple(twins.T)), (len(places),) * 2)
    groups = connected_components(pairs, directed=False)[1][place.ravel()]
    firsts = np.unique(groups, return_index=True)[1]
    order = firsts.argsort()
    return firsts[order], order.argsort()[groups]


def _side_roads(
    roads: Drawing, vertices: Floats, lines: Ints, nodes: Ints, reach: float
) -> tuple[Ints, Ints]:
    """Where a line ends on another between two of its vertices: the later one, and the end."""
    last = np.flatnonzero(np.diff(lines, append=-1))
    first = np.r_[0, last[:-1] + 1]
    ends = np.r_[first, last]
    ends = ends[np.unique(nodes[ends], return_index=True)[1]]
    boxes = shapely.box(*(vertices[ends] - reach).T, *(vertices[ends] + reach).T)
    road, end = shapely.STRtree(np.asarray(boxes)).query(roads.shapes)
    apart = ~np.isin(road * len(nodes) + nodes[ends[end]], lines * len(nodes) + nodes)
    road, end = road[apart], ends[end[apart]]
    spots = shapely.points(vertices[end])
    on = shapely.dwithin(roads.shapes[road], spots, reach)
    road, end, spots = road[on], end[on], spots[on]
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(vertices, axis=0).T) * (np.diff(lines) == 0))]
    at = along[first[road]] + shapely.line_locate_point(roads.shapes[road], spots)
    order = at.argsort()
    return np.searchsorted(along, at).clip(first[road] + 1, last[road])[order], end[order]


def _osm_tags(tags: Tags) -> dict[str, str]:
    """GDAL packs most of OpenStreetMap's tags into one column, and Geofabrik renames `highway`."""
    plain = {
        key: text_of(value).lower()
        for key, value in tags.items()
        if isinstance(value, str) or key in _ONE_WAY_KEYS or key == "highway"
    }
    if "fclass" in plain:
        plain.setdefault("highway", plain["fclass"])
    if "motorvehicle" in plain:
        plain["motor_vehicle"] = plain["motorvehicle"]
    if "othertags" in plain:
        return dict(re.findall(r'"([^"]+)"=>"([^"]*)"', tags["othertags"])) | plain
    return plain


def _directions(roads: Drawing, tags: list[dict[str, str]], settings: MapSettings) -> Ints:
    """Per line, 1 along it, -1 against it, or 0 for both."""
    if settings.directed is False:
        return np.zeros(len(tags), np.int64)
    said = [next((each[key] for key in _ONE_WAY_KEYS if key in each), None) for each in tags]
    coded = "b" in said or any("fclass" in each or "dirtravel" in each for each in tags)
    for line, (value, each) in enumerate(zip(said, tags, strict=True)):
        if value is None:
            loose = [word(each[key]) for key in _LOOSE_KEYS if word(each.get(key, "")) in _PLAIN]
            if loose or (settings.directed and "highway" not in each):
                each["oneway"] = _OSM_VALUE.get(loose[0], "yes") if loose else "yes"
        # T and F are to and from beside B for both, and otherwise perhaps true and false.
        elif value not in _OSM_VALUE or (value in ("t", "f") and not coded):
            cure = "write yes, no or -1, or set map.directed to false"
            raise roads.error(line, f"cannot tell which way oneway={value!r:.40} means; {cure}")
        else:
            each["oneway"] = _OSM_VALUE[value]
    on_foot = settings.ways == "walk"
    return np.array([direction(each, on_foot) for each in tags])
