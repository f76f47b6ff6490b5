"""What the geographic formats mark besides the route."""

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats
from robot_gb.runs.reader import Run


def landmarks(run: Run) -> list[tuple[str, int]]:
    """The starts, the docks and the best place, each as a word and a node."""
    fleet = run.mission.fleet
    marks = [("start", node) for node in run.starts if node not in fleet.docks]
    marks += [("dock", node) for node in fleet.docks]
    if (best := run.belief().best_place()) is not None:
        marks.append((run.mission.model.words.best, best))
    return list(dict.fromkeys(marks))


def wrapped(longitudes: ArrayLike) -> Floats:
    """From -180 up to 180. A map across the antimeridian may have others."""
    given = np.asarray(longitudes, np.float64)
    return np.where((given >= -180) & (given < 180), given, (given + 180) % 360 - 180)
