"""The columns of a route that only runs with times, docks or teams have."""

from collections.abc import Callable

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.control.mission import Mission
from robot_gb.files.rows import Column
from robot_gb.rewards.observation import STATE_NAMES

_STATES = np.array([name.encode() for name in STATE_NAMES], object)


def further_columns(mission: Mission) -> dict[str, Callable[[Records], Column]]:
    """By name, each as a function of the legs. Text comes as a list of bytes."""
    period = mission.fleet.clock.period or 1.0
    columns: dict[str, Callable[[Records], Column]] = {
        "robot": lambda legs: legs["robot"],
        "travel": lambda legs: legs["travel"],
        "time": lambda legs: (legs["round"] * period).round(9),
        "state": lambda legs: _STATES[legs["state"]].tolist(),
        "charge": lambda legs: legs["charge"],
    }
    return {name: columns[name] for name in mission.fleet.columns}
