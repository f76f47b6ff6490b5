"""GeoJSON: the route as one line and a point for each leg."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import orjson

from robot_gb.base.arrays import Floats
from robot_gb.exports.batches import leg_batches, passed_points
from robot_gb.exports.text import json_members, json_value
from robot_gb.files.rows import NodeText, fill
from robot_gb.graph.courses import Courses
from robot_gb.graph.geography import to_lonlat, to_points
from robot_gb.graph.world import World
from robot_gb.runs.reader import Run

# Without it, a GIS takes any GeoJSON for degrees, and puts a flat in the Gulf of Guinea.
_METRES = {"type": "name", "properties": {"name": 'LOCAL_CS["map",UNIT["metre",1]]'}}


def coordinates(world: World, xy: Floats) -> Floats:
    """As GeoJSON holds them: longitude and latitude, or metres for a map with no place on earth."""
    return to_lonlat(world, xy) if world.projection else to_points(world, xy)


def point_feature(position: bytes, properties: bytes) -> bytes:
    """A template for `fill`. It starts with the comma that parts it from the feature before."""
    geometry = b'"geometry":{"type":"Point","coordinates":%b}' % position
    return b',\n{"type":"Feature",%b,"properties":{%b}}' % (geometry, properties)


def write_collection(path: Path, world: World, parts: Iterable[bytes], caveat: str = "") -> None:
    """`parts` join into the features, each of which starts with a comma."""
    frame = b"" if world.projection else json_members(crs=_METRES) + b","
    frame += json_members(description=caveat) + b"," if caveat else b""
    with path.open("wb") as file:
        file.write(b'{"type":"FeatureCollection",%b"features":[' % frame)
        for index, part in enumerate(parts):
            file.write(part if index else part[1:])
        file.write(b"\n]}\n")


def write_route(run: Run, path: Path) -> None:
    write_collection(path, run.world, _features(run), run.caveat)


def _features(run: Run) -> Iterable[bytes]:
    world = run.world
    assert world.xy is not None
    courses = Courses(world, coordinates(world, world.xy), coordinates)
    positions = NodeText(world.size, lambda node: json_value(courses.points[node].tolist()))
    if run.totals.switches:  # a line needs two points
        totals = {"kind": "route", **run.totals._asdict(), "finished": run.finished}
        del totals["node"]
        totals |= {"caveat": run.caveat} if run.caveat else {}  # web maps show only properties
        yield b',\n{"type":"Feature","properties":%b,' % orjson.dumps(totals)
        yield b'"geometry":{"type":"LineString","coordinates":['
        yield from positions(np.array([run.start]))
        for line in passed_points(run, courses):
            yield b"," + orjson.dumps(line[1:], option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        yield b"]}}"

    def place(node: int) -> bytes:
        room = {"room": world.rooms[node]} if world.rooms else {}
        return json_members(node=world.ids[node], **room)

    places = NodeText(world.size, place)
    leg = point_feature(b"%b", b'"kind":"leg","round":%b,%b,"rounds":%b,"reward":%b,"regret":%b')
    for legs, regrets in leg_batches(run):
        nodes, figures = legs["node"], (legs["rounds"], legs["reward"], regrets)
        yield fill(leg, positions(nodes), legs["round"], places(nodes), *figures)
