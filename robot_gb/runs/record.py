"""`record.bin`: frames of legs, sightings, events and checkpoints, only ever appended."""

import struct
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, BinaryIO

import numpy as np
import orjson

from robot_gb.base.arrays import Floats, Records
from robot_gb.rewards.observation import SIGHTING, new_legs
from robot_gb.runs.packing import compress, decompress
from robot_gb.runs.totals import Totals

Event = dict[str, Any]

_HEADER = struct.Struct("<qqddqd4Q")  # the totals after the frame, and the size of each section
_CHECKSUM = struct.Struct("<I")
_LEG_FIELDS = ("node", "rounds", "sightings", "reward", "regret")
_LEG_TYPES = {
    **dict.fromkeys(("node", "sightings", "robot"), "<i4"),
    **dict.fromkeys(("rounds", "travel", "round"), "<i8"),
    **dict.fromkeys(("reward", "regret", "charge"), "<f8"),
    "state": "u1",
}
_SIGHTING_COLUMNS = ("<i4", "<i8", "<f8", "<f8")  # node, count, total, squares


class Section(IntEnum):
    """Each is compressed alone, so that an export reads no sightings."""

    EVENTS = 0
    LEGS = 1
    SIGHTINGS = 2
    CHECKPOINT = 3
    """The belief after the frame, or empty."""


@dataclass(frozen=True)
class Frame:
    before: Totals
    after: Totals
    offset: int
    """Where its first section begins."""
    sizes: Sequence[int]

    @property
    def end(self) -> int:
        return self.offset + sum(self.sizes)

    def read(self, file: BinaryIO, section: Section) -> bytes:
        file.seek(self.offset + sum(self.sizes[:section]))
        return file.read(self.sizes[section])


def pack_header(after: Totals, sections: Sequence[bytes]) -> bytes:
    header = _HEADER.pack(*after, *map(len, sections))
    return header + _CHECKSUM.pack(zlib.crc32(header))


def read_frame(file: BinaryIO, offset: int, before: Totals) -> Frame | None:
    """None at the end of the file, where a cut-off frame is dropped. `ValueError` on damage."""
    size = file.seek(0, 2)
    file.seek(offset)
    header, checksum = file.read(_HEADER.size), file.read(_CHECKSUM.size)
    if len(checksum) < _CHECKSUM.size:
        return None
    if _CHECKSUM.pack(zlib.crc32(header)) != checksum:
        raise ValueError("a frame's header fails its checksum")
    fields = _HEADER.unpack(header)
    frame = Frame(before, Totals(*fields[:6]), file.tell(), fields[6:])
    return frame if frame.end <= size else None


def pack_events(events: Sequence[Event]) -> bytes:
    return compress(orjson.dumps(events, option=orjson.OPT_SERIALIZE_NUMPY))


def unpack_events(packed: bytes) -> list[Event]:
    return list(orjson.loads(decompress(packed)))


def has_notes(packed_events: bytes) -> bool:
    text = decompress(packed_events)
    return b'"notes":{' in text or b'"kind":"controller"' in text


def leg_fields(columns: Collection[str]) -> tuple[str, ...]:
    """What a run with these further columns in `route.csv` stores of each leg."""
    more = [name for name in ("robot", "travel", "state", "charge") if name in columns]
    # A team's legs do not follow each other, so each needs its round.
    return (*_LEG_FIELDS, *more, *(["round"] if "robot" in more else []))


def pack_legs(legs: Records, regrets: Floats, fields: Sequence[str]) -> bytes:
    types = [_LEG_TYPES[name] for name in fields]
    data = _room_for(len(legs), types)
    for name, column in zip(fields, _columns(data, types), strict=True):
        column[:] = regrets if name == "regret" else legs[name]
    return compress(data)


def unpack_legs(packed: bytes, rounds_before: int, fields: Sequence[str]) -> tuple[Records, Floats]:
    stored = _columns(decompress(packed), [_LEG_TYPES[name] for name in fields])
    columns = dict(zip(fields, stored, strict=True))
    regrets = columns.pop("regret")
    legs = new_legs(**columns)
    if "round" not in columns:
        ends = rounds_before + np.cumsum(legs["travel"] + legs["rounds"])
        legs["round"] = ends + 1 - legs["rounds"]
    return legs, regrets


def pack_sightings(sightings: Records) -> bytes:
    data = _room_for(len(sightings), _SIGHTING_COLUMNS)
    nodes, counts, totals, squares = _columns(data, _SIGHTING_COLUMNS)
    nodes[:], counts[:], totals[:] = sightings["node"], sightings["count"], sightings["total"]
    _against_single_sample(sightings["squares"], totals, out=squares)
    return compress(data)


def unpack_sightings(packed: bytes) -> Records:
    nodes, counts, totals, squares = _columns(decompress(packed), _SIGHTING_COLUMNS)
    sightings = np.empty(len(nodes), SIGHTING)
    sightings["node"], sightings["count"], sightings["total"] = nodes, counts, totals
    _against_single_sample(squares, totals, out=sightings["squares"])
    return sightings


def _against_single_sample(squares: Floats, totals: Floats, out: Floats) -> None:
    # Most sightings are one sample, whose square this turns into zero bits. It undoes itself.
    bits = np.square(totals, out=out).view(np.uint64)
    bits ^= squares.view(np.uint64)


def _room_for(rows: int, types: Sequence[str]) -> memoryview:
    return np.empty(rows * sum(np.dtype(kind).itemsize for kind in types), np.uint8).data


def _columns(data: bytes | memoryview, types: Sequence[str]) -> list[Any]:
    """Views of the columns, which lie one after another."""
    widths = [np.dtype(kind).itemsize for kind in types]
    rows = len(data) // sum(widths)
    return [
        np.frombuffer(data, kind, rows, rows * sum(widths[:index]))
        for index, kind in enumerate(types)
    ]
