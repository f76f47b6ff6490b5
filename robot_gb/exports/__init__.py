"""A stored run in the formats that other tools open."""

import logging
import shutil
from collections.abc import Mapping
from itertools import product
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.exports.formats import choose_format
from robot_gb.files.output import new_file
from robot_gb.files.run_names import RECORD
from robot_gb.runs.packing import decompress
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Section

_notices = logging.getLogger("robot_gb")


def export(
    run: Run | str | PathLike[str],
    to: str | PathLike[str],
    *,
    every_round: bool = False,
    belief: bool = False,
    force: bool = False,
    robot: Mapping[str, Any] | None = None,
) -> Path:
    """Write a run in a format that other tools open.

    Args:
        run: A stored run or its folder. For `.html`, also a comparison's folder.
        to: The file, whose ending chooses the format. Without one, it is a rosbag2 folder.
        every_round: Give a row or message to each round instead of each leg.
        belief: Write what the run learned instead of its route.
        force: Replace an existing file.
        robot: Settings for a flight plan, laid over the run's own, as in `{"altitude": 60}`.

    Returns:
        The file, or a folder if the export takes several.
    """
    chosen = choose_format(fspath(to), every_round, belief)
    if not isinstance(run, Run) and Path(run, "comparison.json").is_file():
        return _copy_comparison_page(Path(run), Path(to), force)
    run = run if isinstance(run, Run) else Run(fspath(run))
    written = chosen.write(run, Path(to), every_round, force, robot or {})
    _report_other_damage(run)
    if not run.finished:
        _notices.info("The run is not finished; it has %s rounds.", f"{run.totals.rounds:,}")
    return written


def _copy_comparison_page(folder: Path, to: Path, force: bool) -> Path:
    from robot_gb.exports.report.comparison import COMPARISON_PAGE

    if to.suffix.lower() != ".html":
        raise InputError(
            f"{folder} holds a comparison, which exports only as .html; end it in that"
        )
    if not (folder / COMPARISON_PAGE).is_file():
        raise InputError(f"{folder} has no {COMPARISON_PAGE}; run its compare command again")
    with new_file(to, force) as draft:
        shutil.copyfile(folder / COMPARISON_PAGE, draft)
    return to


def _report_other_damage(run: Run) -> None:
    with (run.folder / RECORD).open("rb") as file:
        for frame, section in product(run.frames, Section):
            try:
                if frame.sizes[section]:
                    decompress(frame.read(file, section))
            except ValueError as error:
                _notices.warning(
                    f"{file.name} is damaged in the {section.name.lower()} after round "
                    f"{frame.before.rounds:,} ({error}); restore it from a copy. This export "
                    "needed none of the damaged part."
                )
                return
