"""Fills a belief from the files of `belief:`: a learned map, tables of readings, and ROS bags."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.readings import TIMED
from robot_gb.runs.known.bags import is_bag, read_bag
from robot_gb.runs.known.logs import Log, in_zone_of_begin, on_the_clock
from robot_gb.runs.known.tables import is_learned, open_table, read_readings
from robot_gb.runs.learned_reader import read_learned


def read_known(
    files: str | PathLike[str] | Sequence[str],
    mission: Mission,
    belief: Belief,
    *,
    learns_range: bool = False,
) -> None:
    """Fill `belief`, which is a fresh one, with what the files say of the map of `mission`.

    A name with `*` stands for all the files that it matches. A caller that `learns_range` from the
    readings gets no notice when they lie outside the mission's.
    """
    logs: list[Log] = []
    learned = None
    for path in _paths([files] if isinstance(files, str | PathLike) else files):
        if is_bag(path):
            logs.append(read_bag(path, mission.world))
        elif not is_learned(table := open_table(path, mission.world)):
            logs.append(read_readings(table, mission.world))
        elif learned is None:
            learned = table
        else:
            raise InputError(
                f"belief: {learned.path} and {path} are both learned maps, and the later may hold "
                "the earlier's samples; give only one"
            )
    if learned is not None:
        read_learned(learned, mission, belief)
    if logs:
        if not mission.model.steady:
            logs = [in_zone_of_begin(log, mission.fleet.clock) for log in logs]
        readings = on_the_clock(logs, mission.fleet.clock)
        belief.knowledge.take_readings(readings, mission.per)
        if not learns_range:
            _mention_range(readings["value"][readings["kind"] <= TIMED], mission)
        places = counted(len(np.unique(readings["node"][~np.isnan(readings["value"])])), "place")
        taken = counted(int((~np.isnan(readings["value"])).sum()), "reading")
        logging.getLogger("robot_gb").info(f"Starting from {taken} of {places}.")


def _paths(names: Sequence[str | PathLike[str]]) -> list[Path]:
    """A file that is named twice counts once."""
    paths = []
    for path in map(Path, names):
        matches = [] if path.exists() or "*" not in path.name else path.parent.glob(path.name)
        paths += sorted(matches) or [path]
    return list({path.resolve(): path for path in paths}.values())


def _mention_range(values: Floats, mission: Mission) -> None:
    """Noise takes single readings out of the range, but hardly half of them."""
    low, high = (bound * mission.per for bound in mission.reward_range)
    margin = (high - low) / 2
    if len(values) and not low - margin <= np.median(values) <= high + margin:
        logging.getLogger("robot_gb").info(
            f"The readings run from {values.min():g} to {values.max():g}, and rewards.range from "
            f"{low:g} to {high:g}. A simulated run needs a range that holds them."
        )
