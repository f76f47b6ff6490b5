"""What a simulator or robot tells the controller node."""

from collections.abc import Iterable

import numpy as np

from robot_gb.base.arrays import Records

LEG = np.dtype(
    [
        ("round", "<i8"),  # the leg's first round, from 1
        ("node", "<i8"),
        ("rounds", "<i8"),
        ("sightings", "<i8"),  # how many of the observation's sightings belong to this leg
        ("reward", "<f8"),
    ]
)
SIGHTING = np.dtype(
    [
        ("node", "<i8"),
        ("count", "<i8"),  # samples of the node's reward during one leg, at least 1
        ("total", "<f8"),  # their sum, in the user's units
        ("squares", "<f8"),  # the sum of their squares
    ]
)


class Observation:
    """What the robot did (`LEG` records) and what it detected meanwhile (`SIGHTING` records)."""

    __slots__ = ("legs", "sightings")

    def __init__(self, legs: Records, sightings: Records) -> None:
        self.legs = legs
        self.sightings = sightings

    @classmethod
    def nothing(cls) -> "Observation":
        return cls(np.empty(0, LEG), np.empty(0, SIGHTING))


def joined(parts: Iterable[Records], dtype: np.dtype[np.void]) -> Records:
    """Concatenate records; NumPy's own way takes microseconds for each part."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), dtype)
