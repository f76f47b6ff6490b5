"""From nodes and edges as a file lists them, in its own units, to a world in metres."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_degrees, is_unit, metres_per
from robot_gb.base.wording import counted
from robot_gb.graph.crs_names import crs_name
from robot_gb.graph.geography import LONLAT, geodesics, is_on_earth, metres_between
from robot_gb.graph.lines import Lines, straight_lengths
from robot_gb.graph.world import World
from robot_gb.maps.choose_crs import choose_crs
from robot_gb.maps.placing import frame_for, placed

_USUAL_UNITS = {"m": 1.0, "km": 1000.0, "mi": 1609.344, "ft": 0.3048}
# A typical edge's stated length, over that of its line. No two usual units can both fit.
_SHORTEST, _LONGEST = 0.97, 1.55
_LEAST_EDGE = 0.02  # metres; no robot's typical move is shorter
_LAYOUT = 1  # this near to the origin, such edges may be those of a layout in a unit square
_SAMPLE = 10_000

_log = logging.getLogger("robot_gb")


@dataclass(frozen=True)
class Listing:
    source: object
    ids: Sequence[str]
    ends: Ints
    """For each edge, two indices into `ids`."""
    two_way: bool | Mask
    xy: Floats | None = None
    crs: str | None = None
    """The system or unit that the file declares for `xy`."""
    names: Sequence[str] | None = None
    costs: Floats | None = None
    lengths: Floats | None = None
    """As stated; NaN where an edge has none."""
    length_unit: float | None = None
    """In metres. Without it, the unit is the one that fits the positions."""
    shapes: Sequence[Any] | None = None
    """For each edge, its line as WKT or from Shapely, or None."""

    def world(self, given: str | None) -> World:
        """`given` is `map.crs`."""
        xy, crs, bends = self.xy, None, None
        lengths = None if self.lengths is None else self.lengths * (self.length_unit or np.nan)
        if xy is not None and len(xy):
            scale = _scale_to(given, self.crs, self.source)
            xy, bends = xy * (scale or 1), self._bends(scale or 1)
            declared = None if scale else self.crs
            if not (self.crs or given) and self._has_lengths_of_the_globe(xy):
                _log.info(f"{self.source}: taken to be in degrees, as the edges' lengths show.")
                declared = LONLAT
            crs = choose_crs(declared, given, xy, self.source)
            if not (self.crs or given or is_on_earth(crs)):
                self._refuse_edges_in_degrees(xy)
            if self.lengths is not None:
                lengths = self._metres(self.lengths, xy, crs, bends)
        elif lengths is not None and np.isnan(lengths).any():
            lengths = None
        ends, costs = self.ends, self.costs
        if isinstance(self.two_way, np.ndarray):
            rows = np.r_[np.arange(len(ends)), np.flatnonzero(self.two_way)]
            ends = np.r_[ends, ends[self.two_way, ::-1]]
            costs, lengths = (None if known is None else known[rows] for known in (costs, lengths))
            bends = None if bends is None else bends.take(rows, np.arange(len(rows)) >= len(bends))
        limits.check_graph(len(self.ids), len(ends) * (1 + (self.two_way is True)), self.source)
        world = World.from_edges(
            self.ids,
            *ends.T,
            two_way=self.two_way is True,
            costs=costs,
            lengths=lengths,
            xy=xy,
            rooms=self.names if self.names and any(self.names) else None,
            bends=bends,
        )
        return placed(world, crs, self.source, given=crs or given, measure_edges=lengths is None)

    def _has_lengths_of_the_globe(self, xy: Floats) -> bool:
        """Whether the stated lengths fit the positions as degrees, and not as metres."""
        if self.lengths is None or (np.abs(xy) > (180, 90)).any():
            return False
        some = slice(None, None, len(self.ends) // _SAMPLE + 1)
        stated, ends = self.lengths[some], xy[self.ends[some].T]
        units = [self.length_unit] if self.length_unit else []
        if fitting_unit(stated, straight_lengths(*ends), *units):
            return False
        return fitting_unit(stated, geodesics(*ends), *units) is not None

    def _refuse_edges_in_degrees(self, xy: Floats) -> None:
        """Degrees span as much as metres do in a large region, or with a stray node at (0, 0)."""
        if len(self.ends):
            tails, heads = xy[self.ends[:: len(self.ends) // _SAMPLE + 1].T]
            edge, middle = np.median(straight_lengths(tails, heads)), np.median(tails, axis=0)
            far = np.abs(xy).max() > _LAYOUT
            if 0 < edge < _LEAST_EDGE and far and (np.abs(middle) <= (360, 90)).all():
                raise InputError(
                    f"{self.source}: most edges are so short that the positions look like "
                    f"degrees; mend any stray ones, or set map.crs to {LONLAT} or to metres"
                )

    def _metres(self, stated: Floats, xy: Floats, crs: str, bends: Lines | None) -> Floats:
        if self.length_unit and not np.isnan(stated).any():
            return stated * self.length_unit
        measure = partial(metres_between, frame_for(crs, xy, self.source))
        tails, heads = xy[self.ends.T]
        drawn = (
            measure(tails, heads) if bends is None else bends.between(tails, heads).lengths(measure)
        )
        unit = self.length_unit or fitting_unit(stated, drawn)
        if unit is None and not np.isnan(stated).all():
            _log.info(
                f"{self.source}: the edges' lengths fit these positions in no usual unit, so "
                "they are measured anew. To use them, head them like 'length (m)'."
            )
        return drawn if unit is None else np.where(np.isnan(stated), drawn, stated * unit)

    def _bends(self, scale: float) -> Lines | None:
        if self.shapes is None or self.xy is None:
            return None
        lines = _lines_of(self.shapes)
        drawn = np.flatnonzero(lines.counts > 1)
        firsts, lasts = lines.xy[lines.indptr[drawn]], lines.xy[lines.indptr[drawn + 1] - 1]
        tails, heads = self.xy[self.ends[drawn].T]
        # A line may be drawn from either end, and may stop a little short of its nodes.
        along = straight_lengths(firsts, tails) + straight_lengths(lasts, heads)
        against = straight_lengths(firsts, heads) + straight_lengths(lasts, tails)
        backwards, joined = np.zeros((2, len(lines)), bool)
        backwards[drawn] = against < along
        reach = lines.lengths()[drawn] + straight_lengths(tails, heads)
        joined[drawn] = np.minimum(along, against) <= reach / 2
        stated = np.array([shape is not None for shape in self.shapes], bool)
        if stray := int((stated & ~joined).sum()):
            _log.info(
                f"{self.source}: {counted(stray, 'edge')} taken as straight, for a geometry that "
                "is no line from node to node."
            )
        lines = lines.take(np.arange(len(lines)), backwards)
        owners = lines.owners
        at_node = (lines.xy == self.xy[self.ends[owners].T]).all(axis=2).any(axis=0)
        kept = joined[owners] & ~at_node
        return Lines.from_counts(
            lines.xy[kept] * scale, np.bincount(owners[kept], None, len(lines))
        )


def fitting_unit(stated: Floats, drawn: Floats, *units: float) -> float | None:
    """The one of `units`, or of the usual ones, in which `stated` lengths fit `drawn` ones."""
    both = (stated > 0) & (drawn > 0)
    ratio = np.median(stated[both] / drawn[both]) if both.any() else 0
    fitting = (u for u in units or _USUAL_UNITS.values() if _SHORTEST <= ratio * u < _LONGEST)
    return next(fitting, None)


def declared_by(units: Sequence[str], source: object) -> str | None:
    """The unit or system that the headings of x and y state, such as `km` or `east, m`."""
    stated = {_unit_among(text) for text in units if text}
    sizes = {metres_per(u, source) if u != LONLAT and is_unit(u) else u for u in stated}
    if len(sizes) > 1:
        raise InputError(f"{source}: x is in {units[0]} but y in {units[1]}; convert one")
    return min(stated, default=None)


def _unit_among(text: str) -> str:
    unit = next((word for word in (text, *re.split(r"[,;\s]+", text)[::-1]) if is_unit(word)), text)
    return LONLAT if is_degrees(unit) else unit


def _scale_to(given: str | None, declared: str | None, source: object) -> float | None:
    """From a heading's unit to that of the projection in `map.crs`: both hold, as UTM in km."""
    if given is None or declared is None or is_degrees(declared) or not is_unit(declared):
        return None
    if not is_on_earth(crs := crs_name(given, f"{source}: map.crs")):
        return None
    from pyproj import CRS

    if not (system := CRS(crs)).is_projected:
        return None
    scale = metres_per(declared, source) / system.axis_info[0].unit_conversion_factor
    return 1.0 if abs(scale - 1) < 1e-5 else scale  # `ft` means whichever foot the system has


def _lines_of(shapes: Sequence[Any]) -> Lines:
    """What is not one line of finite points becomes an empty one."""
    import shapely

    texts = np.array(
        [s.replace("\xa0", " ") if isinstance(s, str) else None for s in shapes], object
    )
    with np.errstate(all="ignore"):
        lines = np.asarray(shapely.from_wkt(texts, on_invalid="ignore"), object)
    for row, shape in enumerate(shapes):
        if isinstance(shape, shapely.Geometry):
            lines[row] = shape
    several = shapely.get_type_id(lines) == shapely.GeometryType.MULTILINESTRING
    lines[several] = shapely.line_merge(lines[several])
    lines[shapely.get_type_id(lines) != shapely.GeometryType.LINESTRING] = None
    xy, owners = shapely.get_coordinates(lines, return_index=True)
    sound = ~np.isin(owners, owners[~(np.abs(xy) <= limits.MAX_METRES).all(axis=1)])
    return Lines.from_counts(xy[sound], np.bincount(owners[sound], None, len(lines)))
