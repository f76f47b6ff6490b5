"""The route as KML for Google Earth, with a folder for each robot."""

from collections.abc import Iterator
from pathlib import Path

from robot_gb.base.arrays import Floats
from robot_gb.exports.batches import Track, tracks_of
from robot_gb.exports.landmarks import landmarks, wrapped
from robot_gb.exports.stretches import Tracer
from robot_gb.exports.text import decimals, xml_text
from robot_gb.exports.times import Timestamps, times_of
from robot_gb.files.rows import fill
from robot_gb.graph.geography import to_lonlat
from robot_gb.runs.reader import Run

_OPENING = b"""<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">
<Document><name>robot-gb</name>
"""
# Opacity, blue, green and red.
_COLOURS = b"ff00a5ff", b"ffe9b456", b"ff739e00", b"ff42e4f0", b"ffa779cc", b"ffffffff"
_KEEP_OUT = (
    b"<Style><LineStyle><color>ff0000ff</color></LineStyle>"
    b"<PolyStyle><color>550000ff</color></PolyStyle></Style>"
)


def write_kml(run: Run, path: Path) -> None:
    world, tracer, times = run.world, Tracer(run.world, to_lonlat), times_of(run)
    with path.open("wb") as file:
        file.write(_OPENING)
        if run.caveat:  # Google Earth reads a description as HTML
            file.write(b"<description>%b</description>\n" % xml_text(xml_text(run.caveat).decode()))
        for kind, node in landmarks(run):
            name = f"{kind}: {(world.rooms and world.rooms[node]) or world.ids[node]}"
            point = b"<Point>%b</Point>" % _coordinates(tracer.courses.points[[node]])
            file.write(b"<Placemark><name>%b</name>%b</Placemark>\n" % (xml_text(name), point))
        for zone in world.keepouts:
            file.write(b"<Placemark><name>keep-out</name>%b<Polygon>" % _KEEP_OUT)
            for index, ring in enumerate(zone):
                side = b"innerBoundaryIs" if index else b"outerBoundaryIs"
                corners = _coordinates(to_lonlat(world, ring))
                file.write(b"<%b><LinearRing>%b</LinearRing></%b>" % (side, corners, side))
            file.write(b"</Polygon></Placemark>\n")
        for track in tracks_of(run):
            file.writelines(_folder(track, tracer, times))
        file.write(b"</Document></kml>\n")


def _folder(track: Track, tracer: Tracer, times: Timestamps | None) -> Iterator[bytes]:
    """The whole line, and with times a track for the time slider."""
    colour = _COLOURS[track.robot % len(_COLOURS)]
    style = b"<Style><LineStyle><color>%b</color><width>3</width></LineStyle></Style>" % colour
    name = (track.name or "robot").encode()
    yield b"<Folder><name>%b</name>\n" % name
    if track.totals.switches:
        yield b"<Placemark><name>route</name>%b<MultiGeometry>\n" % style
        for line in tracer.moves(track):
            yield b"<LineString><tessellate>1</tessellate>%b</LineString>\n" % _coordinates(line)
        yield b"</MultiGeometry></Placemark>\n"
    if times and track.totals.rounds:
        yield b"<Placemark><name>%b</name>%b<gx:Track>\n" % (name, style)
        for index, stretch in enumerate(tracer.stretches(track)):
            yield fill(b"<when>%b</when>\n", times(stretch.rounds[index > 0 :]))
        for index, stretch in enumerate(tracer.stretches(track)):
            yield fill(b"<gx:coord>%b %b 0</gx:coord>\n", *_degrees(stretch.points[index > 0 :]))
        yield b"</gx:Track></Placemark>\n"
    yield b"</Folder>\n"


def _coordinates(lonlat: Floats) -> bytes:
    return b"<coordinates>%b</coordinates>" % fill(b"%b,%b ", *_degrees(lonlat)).rstrip()


def _degrees(lonlat: Floats) -> tuple[list[bytes], list[bytes]]:
    return decimals(b"%.9f", wrapped(lonlat[:, 0])), decimals(b"%.9f", lonlat[:, 1])
