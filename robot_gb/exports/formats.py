"""Which ending is which format, and what each needs of a run."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

from robot_gb.base.errors import InputError, suggest
from robot_gb.exports.rosbag import is_our_bag
from robot_gb.runs.reader import Run

_LEAST_ROW_BYTES = 12


@dataclass(frozen=True)
class Format:
    function: str
    """Takes a run and a path. It is named, so that only its own libraries get imported."""
    needs: Literal["coordinates", "longitudes"] | None = None
    every_round: bool = False
    """Whether the function takes that option."""
    same_kind: Callable[[Path], bool] | None = None
    """For a folder: which existing ones it may replace."""

    def writer(self, run: Run, to: Path, every_round: bool) -> Callable[[Path], None]:
        """Refuses a run that the format cannot hold."""
        if self.needs and run.world.xy is None:
            raise InputError(f"{to}: this run's map has no coordinates; export .csv or a picture")
        if self.needs == "longitudes" and not run.world.projection:
            raise InputError(
                f"{to}: GPX needs a geographic map, and this run's is in metres; export .geojson, "
                "or run it with map.crs"
            )
        if every_round:
            _refuse_too_many_rounds(run, to)
        options = {"every_round": every_round} if self.every_round else {}
        return partial(resolve_name(f"robot_gb.{self.function}"), run, **options)


_WAYPOINTS = Format("exports.waypoints:write_waypoints", "coordinates")
_BAG = Format("exports.rosbag:write_bag", "coordinates", every_round=True, same_kind=is_our_bag)
ROUTE_FORMATS = {
    ".csv": Format("exports.legs:write_csv", every_round=True),
    ".jsonl": Format("exports.legs:write_jsonl", every_round=True),
    ".geojson": Format("exports.geojson:write_route", "coordinates"),
    ".gpx": Format("exports.gpx:write_gpx", "longitudes"),
    ".mcap": Format("exports.rosbag:write_mcap", "coordinates", every_round=True),
    ".yaml": _WAYPOINTS,
    ".yml": _WAYPOINTS,
    **dict.fromkeys((".png", ".svg", ".pdf"), Format("pictures.route:write_picture")),
}
BELIEF_FORMATS = {
    ".csv": Format("exports.learned:write_csv"),
    ".geojson": Format("exports.learned:write_geojson", "coordinates"),
}


def choose_format(to: str, every_round: bool, belief: bool) -> Format:
    name = Path(to).name.lower()
    ending = name[name.rfind(".") :] if "." in name and not to.endswith(("/", os.sep)) else ""
    if belief:
        if every_round:
            raise InputError("--belief has a row for each node; leave out --every-round")
        if ending not in BELIEF_FORMATS:
            raise InputError(f"{to}: --belief writes {' or '.join(BELIEF_FORMATS)}; end it in one")
        return BELIEF_FORMATS[ending]
    if ending and ending not in ROUTE_FORMATS:
        cure = f"{suggest(ending, ROUTE_FORMATS)} (a rosbag2 folder ends in / or has no ending)"
        raise InputError(f"{to}: no format ends in '{ending}'; {cure}")
    chosen = ROUTE_FORMATS.get(ending, _BAG)
    if every_round and not chosen.every_round:
        raise InputError(f"{to}: --every-round is for .csv, .jsonl and bags; leave it out")
    return chosen


def _refuse_too_many_rounds(run: Run, to: Path) -> None:
    # A stay of a million million rounds is one leg, so a tiny run can ask for more than any disk.
    folder = next(parent for parent in to.absolute().parents if os.path.isdir(parent))  # noqa: PTH112
    if run.totals.rounds * _LEAST_ROW_BYTES > shutil.disk_usage(folder).free:
        raise InputError(
            f"{to}: {run.totals.rounds:,} rounds do not fit on that disk; leave out --every-round"
        )
