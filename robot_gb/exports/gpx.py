"""The route as GPX 1.1, with a track for each robot."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from robot_gb.exports.batches import Track, tracks_of
from robot_gb.exports.landmarks import landmarks, wrapped
from robot_gb.exports.stretches import BEND, Tracer
from robot_gb.exports.text import xml_text
from robot_gb.exports.times import times_of
from robot_gb.files.rows import NodeText, fill
from robot_gb.graph.geography import to_lonlat
from robot_gb.runs.further_columns import further_columns
from robot_gb.runs.reader import Run

_OPENING = b"""<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="robot-gb" xmlns="http://www.topografix.com/GPX/1/1" \
xmlns:gb="urn:robot-gb:gpx:1">
"""


def write_gpx(run: Run, path: Path) -> None:
    points = _Points(run)
    caveat = b"<desc>%b</desc>" % xml_text(run.caveat) if run.caveat else b""
    with path.open("wb") as file:
        file.write(_OPENING)
        if caveat:
            file.write(b"<metadata>%b</metadata>\n" % caveat)
        for kind, node in landmarks(run):
            place = *points.positions(np.array([node])), *points.names(np.array([node]))
            file.write(b"<wpt %b>%b<type>%b</type></wpt>\n" % (*place, kind.encode()))
        for track in tracks_of(run):
            name = (track.name or "route").encode()
            file.write(b"<trk><name>%b</name>%b<trkseg>\n" % (name, caveat))
            file.writelines(points.of(track))
            file.write(b"</trkseg></trk>\n")
        file.write(b"</gpx>\n")


class _Points:
    def __init__(self, run: Run) -> None:
        self._world, self._times = run.world, times_of(run)
        self._tracer = tracer = Tracer(run.world, to_lonlat)
        self.positions = NodeText(run.world.size, lambda at: _position(*tracer.courses.points[at]))
        self.names, self._bend = NodeText(run.world.size, self._name), cache(_position)
        further = further_columns(run.mission)
        self._further = {key: further[key] for key in further if key not in ("robot", "time")}
        keys = "round", "rounds", "reward", "regret", *self._further
        members = "".join(f"<gb:{key}>%b</gb:{key}>" for key in keys)
        self._details = f">%b%b<extensions>{members}</extensions></trkpt>\0".encode()

    def of(self, track: Track) -> Iterator[bytes]:
        """A point for each leg and bend. With times, also for the start and each departure."""
        times = self._times
        for index, stretch in enumerate(self._tracer.stretches(track, departures=bool(times))):
            legs, nodes, arrivals = stretch.legs, stretch.nodes, stretch.arrivals
            positions, stamps, rests = np.full((3, len(nodes)), b"", object)
            positions[nodes != BEND] = self.positions(nodes[nodes != BEND])
            positions[nodes == BEND] = [self._bend(*at) for at in stretch.points[nodes == BEND]]
            if times:
                stamps[:] = [b"<time>%b</time>" % time for time in times(stretch.rounds)]
            rests[:] = [b">%b</trkpt>" % stamp for stamp in stamps] if times else b"/>"
            cells = [stamps[arrivals].tolist(), self.names(legs["node"]), legs["round"]]
            cells += [legs["rounds"], legs["reward"], stretch.regrets]
            cells += [column(legs) for column in self._further.values()]
            rests[arrivals] = fill(self._details, *cells, nan=b"").split(b"\0")[:-1]
            # A track must not begin between two nodes.
            first = 0 if index == 0 and (times or nodes[1] == BEND) else 1
            yield fill(b"<trkpt %b%b\n", positions[first:].tolist(), rests[first:].tolist())

    def _name(self, node: int) -> bytes:
        room = self._world.rooms[node] if self._world.rooms else ""
        description = b"<desc>%b</desc>" % xml_text(room) if room else b""
        return b"<name>%b</name>%b" % (xml_text(self._world.ids[node]), description)


def _position(lon: float, lat: float) -> bytes:
    angles = float(wrapped(lon)), lat
    east, north = (np.format_float_positional(angle, trim="0") for angle in angles)  # no exponents
    return f'lat="{north}" lon="{east}"'.encode()
