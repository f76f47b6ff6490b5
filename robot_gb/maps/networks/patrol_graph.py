"""The `.graph` files of patrolling_sim: words, with positions and lengths in pixels.

The head is `nodes width height metres_per_pixel offset_x offset_y`. Each node is `id x y degree`,
then `neighbour compass length` for each of its edges.
"""

import re
from pathlib import Path

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.files.text import ending, read_text
from robot_gb.graph.geography import METRES
from robot_gb.graph.world import World
from robot_gb.maps.networks.listing import Listing
from robot_gb.maps.settings import MapSettings

_HEAD, _NODE, _EDGE = 6, 4, 3  # words
_FIRST_EDGE = re.compile(r"(?i)(?:[-+.,\de]+\s+){11,}?(?:[NS][EW]?|[EW])\s")
_NO_DATA = re.compile(r"\A(?:[ \t]*(?:[^\d\s].*)?\n)+|#.*")  # titles and comments


def is_patrol_graph(path: Path, head: str) -> bool:
    """Other programs' lists of edges have the same ending, but no points of the compass."""
    return ending(path) == ".graph" and bool(_FIRST_EDGE.match(_NO_DATA.sub("", head).lstrip()))


def read_patrol_graph(path: Path, settings: MapSettings) -> World:
    words = _NO_DATA.sub("", read_text(path)).replace(",", ".").split()
    count, _, _, scale, *offset = _numbers(words[:_HEAD], path)
    if scale <= 0:
        raise InputError(f"{path}: its fourth number, the metres per pixel, should be above 0")
    limits.check_graph(count, len(words) / _EDGE, path)
    ids: dict[str, int] = {}
    pixels, degrees, edges, at = [], [], [], _HEAD
    while at < len(words):
        node, degree = words[at], "".join(words[at + _NODE - 1 : at + _NODE])
        whole = degree.isdecimal() and len(degree) < 10
        if not whole or (end := at + _NODE + _EDGE * int(degree)) > len(words):
            raise InputError(
                f"{path}: node {node!r:.40} should be 'id x y degree' and three words for each "
                "edge; mend it, or get a whole copy"
            )
        if node in ids:
            raise InputError(f"{path}: a second node has the id {node!r:.40}; renumber one")
        ids[node] = len(ids)
        pixels += words[at + 1 : at + 3]
        degrees.append(int(degree))
        edges += words[at + _NODE : end]
        at = end
    if len(ids) != count:
        raise InputError(f"{path}: announces {count:g} nodes but has {len(ids)}; get a whole copy")
    if unknown := set(edges[::_EDGE]).difference(ids):
        raise InputError(
            f"{path}: an edge leads to {min(unknown)!r:.40}, which is no node; mend it"
        )
    lengths = _numbers(edges[2::_EDGE], path)
    if (lengths < 0).any():
        raise InputError(f"{path}: an edge's length is {lengths.min():g}; it should be 0 or more")
    heads = np.array([ids[node] for node in edges[::_EDGE]], np.int64)
    return Listing(
        path,
        list(ids),
        np.c_[np.arange(len(ids)).repeat(degrees), heads],
        settings.directed is False,
        _numbers(pixels, path).reshape(-1, 2) * scale + offset,
        METRES,
        lengths=lengths,
        length_unit=scale,
    ).world(None)


def _numbers(words: list[str], path: Path) -> Floats:
    try:
        numbers = np.array(words, np.float64)
    except ValueError as error:
        raise InputError(f"{path}: {error!s:.80}; mend it, or get a whole copy") from None
    if len(bad := np.flatnonzero(~(np.abs(numbers) <= limits.MAX_METRES))):
        raise InputError(f"{path}: {words[bad[0]]!r:.40} is no number of pixels; mend it")
    return numbers
