"""The route as a GPX 1.1 track."""

import re
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.exports.batches import leg_batches
from robot_gb.files.rows import NodeText, fill
from robot_gb.graph.courses import Courses
from robot_gb.graph.geography import to_lonlat
from robot_gb.graph.world import World
from robot_gb.runs.reader import Run

_OPENING = b"""<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="robot-gb" xmlns="http://www.topografix.com/GPX/1/1" \
xmlns:gb="urn:robot-gb:gpx:1">
"""
_POINT = (
    b"%b<trkpt %b<extensions><gb:round>%b</gb:round><gb:rounds>%b</gb:rounds>"
    b"<gb:reward>%b</gb:reward><gb:regret>%b</gb:regret></extensions></trkpt>\n"
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_gpx(run: Run, path: Path) -> None:
    world, here = run.world, run.start
    assert world.xy is not None
    courses = Courses(world, to_lonlat(world, world.xy), to_lonlat)
    places = NodeText(world.size, lambda node: _place(world, node, courses.points[node]))

    @cache
    def bends(tail: int, head: int) -> bytes:
        passed = courses.bends(np.array([tail]), np.array([head])).xy
        return b"".join(b"<trkpt %b/>\n" % _position(point) for point in passed)

    with path.open("wb") as file:
        file.write(_OPENING)
        caveat = f"<desc>{_text(run.caveat)}</desc>".encode() if run.caveat else b""
        if caveat:
            file.write(b"<metadata>%b</metadata>\n" % caveat)
        for kind, node in (b"start", run.start), (b"best place", run.belief().best_place()):
            if node is not None:
                file.write(b"<wpt %b<type>%b</type></wpt>\n" % (*places(np.array([node])), kind))
        file.write(b"<trk><name>route</name>%b<trkseg>\n" % caveat)
        for legs, regrets in leg_batches(run):
            figures = legs["round"], legs["rounds"], legs["reward"], regrets
            nodes = [here, *legs["node"].tolist()]
            before = (
                [b""] * len(legs) if world.bends is None else list(map(bends, nodes, nodes[1:]))
            )
            if legs["round"][0] == 1 and before[0]:  # the track must not begin between two nodes
                file.write(b"<trkpt %b/>\n" % _position(courses.points[here]))
            file.write(fill(_POINT, before, places(legs["node"]), *figures, nan=b""))
            here = nodes[-1]
        file.write(b"</trkseg></trk>\n</gpx>\n")


def _position(lonlat: Floats) -> bytes:
    lon, lat = lonlat
    if not -180 <= lon < 180:
        lon = (lon + 180) % 360 - 180
    lon, lat = (np.format_float_positional(angle, trim="0") for angle in (lon, lat))  # no exponents
    return f'lat="{lat}" lon="{lon}"'.encode()


def _place(world: World, node: int, lonlat: Floats) -> bytes:
    room = f"<desc>{_text(world.rooms[node])}</desc>" if world.rooms and world.rooms[node] else ""
    return _position(lonlat) + f"><name>{_text(world.ids[node])}</name>{room}".encode()


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text), {"\r": "&#13;"})
