"""Fills a belief from the files of `belief:`."""

from collections.abc import Sequence

from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.runs.learned_reader import read_learned


def read_known(paths: str | Sequence[str], mission: Mission, belief: Belief) -> None:
    for path in [paths] if isinstance(paths, str) else paths:
        read_learned(path, mission, belief)
