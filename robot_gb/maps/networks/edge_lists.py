"""Lists of edges without a header, as SNAP publishes them."""

import logging
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from pathlib import Path

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Ints
from robot_gb.base.errors import InputError
from robot_gb.files.text import blocks_of, composed, ending, lines_of, read_text
from robot_gb.graph.world import World
from robot_gb.maps.networks.edge_tables import ListedEdges, number_nodes, world_of_edges
from robot_gb.maps.settings import MapSettings

_COMMENT_MARKS = "#%"
_COMMENTS = rf"(?:[{_COMMENT_MARKS}].*\n|[ \t]*\n)*"
# Above a list of numbers, a line that starts with two words is a title: it could join none of them.
_PREAMBLE = re.compile(rf"{_COMMENTS}(?:[^\W\d]\S*(?:[ \t]+[^\s\d].*)?[ \t]*\n)?{_COMMENTS}")
# Two whole numbers, and the next line that holds an edge.
_COUNT_LINE = re.compile(
    rf"[ \t]*(\d{{1,9}})[ \t]+(\d{{1,9}})[ \t]*(?: #.*)?\n{_COMMENTS}([^#\n]*)"
)
_LEAST_LISTED = 0.9  # of the nodes counted; the others have no edge
# What SNAP and NetworkX write after an edge's ends: weights, times, or a dict.
_FURTHER_FIELD = re.compile(r"[-+.\d{]")
_WORD_AS_ID = re.compile(rf"(?m)^[ \t]*(?:\d+[ \t]+)?[^\d\s{_COMMENT_MARKS}]")
# More numbers than an edge's ends, weight and time; or nothing but the cells of a 0-1 matrix.
_MATRIX = re.compile(
    r"(?:[-+.\de]+[ \t]+){4}[-+.\de]+\s|(?:(?:[01][ \t]+){2,3}[01]\s+){3}[01\s]*\Z"
)


def read_edge_list(path: Path, settings: MapSettings) -> World:
    text = composed(read_text(path)).replace(",", "\t").replace(";", "\t")
    _refuse_other_formats(path, text[: 2**16])
    limits.check_cells(text, 2, path)
    edges = _without_count_line(_read_edges(path, text), text, bool(settings.directed))
    del text
    return world_of_edges(edges, settings)


def _read_edges(path: Path, text: str) -> ListedEdges:
    ids, ends = _plain_numbers(text) or number_nodes(chain.from_iterable(_pairs(path, text)))
    return ListedEdges(path, ids, ends)


def _without_count_line(edges: ListedEdges, text: str, directed: bool) -> ListedEdges:
    """People put the numbers of nodes and edges, such as `4 3`, above a list."""
    path, ids, ends, *_ = edges
    start = _after_preamble(text)
    if not (line := _COUNT_LINE.match(text, start)):
        return edges
    nodes, count, first, rest = int(line[1]), int(line[2]), ends[0], ends[1:]
    if len(rest) not in (count, 2 * count):  # some list every edge both ways
        return edges
    listed = np.bincount(rest.ravel(), minlength=len(ids)) > 0
    if not _LEAST_LISTED * nodes <= listed.sum() <= nodes:
        return edges
    # As an edge it would have to look like the next line, be new, and fit in among the ids.
    alike = len(line[3].split()) == 2 and nodes != count
    repeated = (rest == first).all(axis=1) | ((rest == first[::-1]).all(axis=1) & (not directed))
    fitting = listed[first[1]] or (listed[first[0]] and count <= nodes + 1)
    number = text.count("\n", 0, line.start(1)) + 1
    if alike and fitting and not repeated.any():
        raise InputError(
            f"{path}: line {number}: '{nodes} {count}' may be an edge, or the numbers of nodes and "
            "edges; put # before it, or keep it as an edge under a line 'source target'"
        )
    logging.getLogger("robot_gb").info(f"{path}: line {number} is taken to count nodes and edges.")
    return _read_edges(path, f"{text[:start]}#{text[start:]}")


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
    blocks = []
    for block in blocks_of(text, _after_preamble(text)):
        data = f"\n{block}".encode()
        if (
            data.translate(None, b"0123456789 \t\n")
            or b"0" * 19 in data.translate(bytes.maketrans(b"123456789", b"0" * 9))  # past 64 bits
            or re.search(rb" 0\d", data.translate(bytes.maketrans(b"\t\n", b"  ")))
        ):
            return None
        try:
            if data.strip():
                blocks.append(np.loadtxt(BytesIO(data), np.int64, comments=None, ndmin=2))
        except ValueError:
            return None
    if {rows.shape[1] for rows in blocks} != {2}:
        return None
    numbers = np.concatenate(blocks)
    if numbers.max() > 4 * numbers.size:
        used, ends = np.unique(numbers, return_inverse=True)
    else:
        present = np.bincount(numbers.ravel()) > 0
        used = np.flatnonzero(present)
        ends = numbers if present.all() else (np.cumsum(present) - 1)[numbers]
    return list(map(str, used.data)), ends.reshape(-1, 2)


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
