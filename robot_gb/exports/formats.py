"""Which ending is which format, and what each needs of a run."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.settings import checked
from robot_gb.control.flight_settings import FlightSettings
from robot_gb.exports.parts import write_parts
from robot_gb.exports.rosbag import is_our_bag
from robot_gb.files.output import new_file
from robot_gb.graph.world import World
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
    in_parts: bool = False
    """Whether the function takes no path, and yields a `Part` for each file."""
    is_flight: bool = False
    """Whether it also takes the `FlightSettings`."""

    def write(
        self, run: Run, to: Path, every_round: bool, force: bool, robot: Mapping[str, Any]
    ) -> Path:
        """Returns the file or folder. `robot` is laid over the run's own flight settings."""
        self.check(run.world, to)
        write = partial(resolve_name(f"robot_gb.{self.function}"), run)
        if every_round:
            _refuse_too_many_rounds(run, to)
        if self.is_flight:
            stored = run.summary["settings"].get("robot", {})
            own = {key: stored.get(key) for key in FlightSettings.model_fields}
            write = partial(write, checked(FlightSettings, own | dict(robot), section="robot"))
        elif robot:
            raise InputError(f"robot.{min(robot)}: is for .plan and .waypoints; leave it out")
        if self.in_parts:
            return write_parts(write(), to, force)
        with new_file(to, force, same_kind=self.same_kind) as draft:
            write(draft, **({"every_round": every_round} if self.every_round else {}))
        return to

    def check(self, world: World, to: Path) -> None:
        """Refuses a map that the format cannot hold."""
        if self.needs and world.xy is None:
            raise InputError(f"{to}: the map has no coordinates; export .csv or a picture")
        if self.needs == "longitudes" and not world.projection:
            raise InputError(
                f"{to}: this format needs a geographic map, and this one is in metres; export "
                ".geojson, or give the map a place on earth with map.crs"
            )


_PICTURES = ".png", ".svg", ".pdf"
_NAV2 = Format("exports.nav2:nav2_files", "coordinates", in_parts=True)
_BAG = Format("exports.rosbag:write_bag", "coordinates", every_round=True, same_kind=is_our_bag)
_flight = partial(Format, needs="longitudes", in_parts=True, is_flight=True)
ROUTE_FORMATS = {
    ".csv": Format("exports.legs:write_csv", every_round=True),
    ".jsonl": Format("exports.legs:write_jsonl", every_round=True),
    ".geojson": Format("exports.geojson:write_route", "coordinates"),
    ".gpx": Format("exports.gpx:write_gpx", "longitudes"),
    ".kml": Format("exports.kml:write_kml", "longitudes"),
    ".plan": _flight("exports.missions:plan_files"),
    ".waypoints": _flight("exports.missions:waypoint_files"),
    ".html": Format("exports.report.run:write_report"),
    ".mcap": Format("exports.rosbag:write_mcap", "coordinates", every_round=True),
    ".yaml": _NAV2,
    ".yml": _NAV2,
    **dict.fromkeys(_PICTURES, Format("pictures.route:write_picture")),
}
BELIEF_FORMATS = {
    ".csv": Format("exports.learned:write_csv"),
    ".geojson": Format("exports.learned:write_geojson", "coordinates"),
    **dict.fromkeys(_PICTURES, Format("pictures.belief:write_belief_picture")),
}


def choose_format(to: str, every_round: bool, belief: bool) -> Format:
    name = Path(to).name.lower()
    ending = name[name.rfind(".") :] if "." in name and not to.endswith(("/", os.sep)) else ""
    if belief:
        if every_round:
            raise InputError("--belief has a row for each node; leave out --every-round")
        if ending not in BELIEF_FORMATS:
            raise InputError(f"{to}: --belief writes {', '.join(BELIEF_FORMATS)}; end it in one")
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
    if (
        run.totals.rounds * run.mission.fleet.count * _LEAST_ROW_BYTES
        > shutil.disk_usage(folder).free
    ):
        raise InputError(
            f"{to}: {run.totals.rounds:,} rounds do not fit on that disk; leave out --every-round"
        )
