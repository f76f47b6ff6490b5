"""Lists without a header: SNAP's edges, and road networks as `.cnode` and `.cedge` files."""

import logging
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from pathlib import Path

import numpy as np

from robot_gb.arrays import Ints
from robot_gb.errors import InputError
from robot_gb.geography import on_earth
from robot_gb.maps import limits
from robot_gb.maps.edge_tables import Edges, edges_in, listed_world, number_nodes, world_of_edges
from robot_gb.maps.settings import MapSettings
from robot_gb.tables import read_bare_table
from robot_gb.text_files import ending, lines_of, read_text
from robot_gb.world import World

_COMMENT_MARKS = "#%"
_COMMENTS = rf"(?:[{_COMMENT_MARKS}].*\n|[ \t]*\n)*"
# Above a list of numbers, a line that starts with two words is a title: it could join none of them.
_PREAMBLE = re.compile(rf"{_COMMENTS}(?:[^\W\d]\S*(?:[ \t]+[^\s\d].*)?[ \t]*\n)?{_COMMENTS}")
# What SNAP and NetworkX write after an edge's ends: weights, times, or a dict.
_FURTHER_FIELD = re.compile(r"[-+.\d{]")
_WORD_AS_ID = re.compile(rf"(?m)^[ \t]*(?:\d+[ \t]+)?[^\d\s{_COMMENT_MARKS}]")
# More numbers than an edge's ends, weight and time; or nothing but the cells of a 0-1 matrix.
_MATRIX = re.compile(
    r"(?:[-+.\de]+[ \t]+){4}[-+.\de]+\s|(?:(?:[01][ \t]+){2,3}[01]\s+){3}[01\s]*\Z"
)


def read_edge_list(path: Path, settings: MapSettings) -> World:
    text = read_text(path).replace(",", "\t").replace(";", "\t")
    _refuse_other_formats(path, text[: 2**16])
    limits.check_cells(text, 2, path)
    ids, ends = _plain_numbers(text) or number_nodes(chain.from_iterable(_pairs(path, text)))
    del text
    return world_of_edges(Edges(path, ids, ends), settings)


def read_road_network(path: Path, settings: MapSettings) -> World:
    """Either file of the pair leads to the other. The lengths in it are degrees, and are unused."""
    node_file, edge_file = (_sibling(path, kind) for kind in ("node", "edge"))
    nodes = read_bare_table(node_file, ("id", "lon", "lat"))
    edges = read_bare_table(edge_file, ("edge", "source", "target", "length"))
    world = listed_world(nodes, edges_in(edges, settings), settings)
    assert world.xy is not None
    # The same publisher gives other cities in plane coordinates.
    return on_earth(world, node_file) if (np.abs(world.xy) <= 180).all() else world


def _sibling(path: Path, kind: str) -> Path:
    start = path.name.lower().rindex(".c") + 2
    spelled = kind.upper() if path.name[start].isupper() else kind
    sibling = path.with_name(path.name[:start] + spelled + path.name[start + len(kind) :])
    if not sibling.is_file():
        raise InputError(f"{path}: needs {sibling.name} beside it; put it there")
    return sibling


def _refuse_other_formats(path: Path, head: str) -> None:
    """Their first two columns would pass for edges."""
    if ending(path) == ".adjlist" or re.search(r"(?m)^p [a-z]+ \d+ \d+$", head):
        raise InputError(
            f"{path}: adjacency lists and DIMACS files are not read; save two ids a line"
        )
    if _MATRIX.match(head[_after_preamble(head) :].lstrip() + "\n"):
        raise InputError(
            f"{path}: looks like a matrix; list two ids a line, head the columns "
            "'source target ...', or type a floor with '#' and '.'"
        )


def _after_preamble(text: str) -> int:
    return preamble.end() if (preamble := _PREAMBLE.match(text)) else 0


def _plain_numbers(text: str) -> tuple[list[str], Ints] | None:
    """Ten times as quick as `_pairs`, where every id is a number that prints as it is spelled."""
    data = text[_after_preamble(text) :].encode()
    if (
        not data.strip()
        or data.translate(None, b"0123456789 \t\n")
        or b"0" * 19 in data.translate(bytes.maketrans(b"123456789", b"0" * 9))  # past 64 bits
        or re.match(rb"0\d", data)
        or any(re.search(gap + rb"0\d", data) for gap in (b"\n", b"\t", b" "))
    ):
        return None
    try:
        numbers = np.loadtxt(BytesIO(data), np.int64, comments=None, ndmin=2)
    except ValueError:
        return None
    if numbers.shape[1] != 2:
        return None
    if numbers.max() > 4 * numbers.size:
        used, ends = np.unique(numbers, return_inverse=True)
    else:
        present = np.bincount(numbers.ravel()) > 0
        used, ends = np.flatnonzero(present), (np.cumsum(present) - 1)[numbers]
    return list(map(str, used.tolist())), ends.reshape(-1, 2)


def _has_further_columns(line: str, fields: list[str], numeric: bool) -> bool:
    """Or else an id has a space in it, as in `Room 1,Hall`."""
    if numeric or fields[2][0] == "{":
        return True
    cells = line.strip().split("\t")
    spaced = len(cells) > 1 and any(" " in cell.strip() for cell in cells[:2])
    return not spaced and bool(_FURTHER_FIELD.match(fields[2]) or fields[0].isdecimal())


def _pairs(path: Path, text: str) -> Iterator[list[str]]:
    further, start = False, _after_preamble(text)
    numeric = start < len(text) and not _WORD_AS_ID.search(text, start)
    title_lines = text.count("\n", 0, start) if numeric else 0
    for number, line in islice(enumerate(lines_of(text), 1), title_lines, None):
        fields = line.partition(" #")[0].split(None, 2)
        if not fields or fields[0][0] in _COMMENT_MARKS:
            continue
        if len(fields) == 3 and _has_further_columns(line, fields, numeric):
            further = True
        elif len(fields) != 2:
            raise InputError(
                f"{path}: line {number}: {line.strip()!r:.60} is not two node ids; "
                "mend it, start a comment with #, or head a table 'source,target'"
            )
        yield fields[:2]
    if further:
        logging.getLogger("robot_gb").info(
            f"{path}: read the first two columns. For costs, head them 'source target cost'."
        )
