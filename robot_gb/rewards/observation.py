"""What a simulator or robot tells the controller node."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Mask, Records

LEG = np.dtype(
    [
        ("round", "<i8"),  # the leg's first round at its node, from 1
        ("node", "<i8"),
        ("rounds", "<i8"),
        ("sightings", "<i8"),  # how many of the observation's sightings belong to this leg
        ("reward", "<f8"),
        ("travel", "<i8"),  # the rounds under way before `round`
        ("charge", "<f8"),  # the share of the battery that is left when the leg ends
        ("robot", "<i4"),
        ("state", "<i4"),
    ]
)
# A leg's state. From `DOCK` on, the robot earns and observes nothing.
WORK, RETURN, DOCK, LOST = range(4)
STATE_NAMES = ("work", "return", "dock", "lost")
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

    def of_legs(self, chosen: Mask) -> "Observation":
        """Just these legs, with their sightings."""
        own = np.repeat(chosen, self.legs["sightings"])
        return Observation(self.legs[chosen], self.sightings[: len(own)][own])


def new_legs(**columns: ArrayLike) -> Records:
    """`LEG` records. By default each is one round of work by robot 0, on a full battery."""
    legs = np.zeros(np.broadcast(*columns.values()).size, LEG)
    for name, values in ({"rounds": 1, "charge": 1.0} | columns).items():
        legs[name] = values
    return legs


def joined(parts: Iterable[Records], dtype: np.dtype[np.void]) -> Records:
    """Concatenate records; NumPy's own way takes microseconds for each part."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), dtype)
