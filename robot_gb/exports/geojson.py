"""GeoJSON: a line for each robot's route, and a point for each leg."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import orjson

from robot_gb.base.arrays import Floats
from robot_gb.exports.batches import leg_batches, tracks_of
from robot_gb.exports.legs import further_members
from robot_gb.exports.stretches import Tracer
from robot_gb.exports.text import json_members, json_value
from robot_gb.exports.times import times_of
from robot_gb.files.rows import Column, NodeText, fill
from robot_gb.graph.geography import to_lonlat, to_points
from robot_gb.graph.world import World
from robot_gb.runs.further_columns import further_columns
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
    tracer, times = Tracer(world, coordinates), times_of(run)
    positions = NodeText(world.size, lambda node: json_value(tracer.courses.points[node].tolist()))
    for track in tracks_of(run):
        if not track.totals.switches:  # a line needs two points
            continue
        totals = {"kind": "route", **track.totals._asdict(), "finished": run.finished}
        del totals["node"]
        totals |= {"robot": track.robot} if track.name else {}
        totals |= {"caveat": run.caveat} if run.caveat else {}  # web maps show only properties
        yield b',\n{"type":"Feature","properties":%b,' % orjson.dumps(totals)
        yield b'"geometry":{"type":"LineString","coordinates":['
        yield from positions(np.array([track.start]))
        for line in tracer.moves(track):
            yield b"," + orjson.dumps(line[1:], option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        yield b"]}}"

    def place(node: int) -> bytes:
        room = {"room": world.rooms[node]} if world.rooms else {}
        return json_members(node=world.ids[node], **room)

    places = NodeText(world.size, place)
    members = b'"kind":"leg","round":%b,%b,"rounds":%b,"reward":%b,"regret":%b'
    members += further_members(run) + (b',"arrival":"%b","departure":"%b"' if times else b"")
    leg, further = point_feature(b"%b", members), further_columns(run.mission).values()
    for legs, regrets in leg_batches(run):
        nodes, firsts, rounds = legs["node"], legs["round"], legs["rounds"]
        cells: list[Column] = [positions(nodes), firsts, places(nodes), rounds]
        cells += [legs["reward"], regrets, *(column(legs) for column in further)]
        cells += [times(firsts), times(firsts + rounds - 1)] if times else []
        yield fill(leg, *cells)
