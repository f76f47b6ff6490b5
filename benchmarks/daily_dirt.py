"""Made-up series of dirt in the rooms of the bundled floors, for benchmarks/cleaning.py."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

STEPS_AN_HOUR, FIRST_DAY = 12, datetime(2027, 3, 1)  # a Monday
AT_NIGHT = 0.2  # the rate everywhere outside the hours of use; within them it is 1


class Rush(NamedTuple):
    room: str
    begins: float
    hours: float
    rate: float


class Building(NamedTuple):
    map: str
    rooms: tuple[str, ...]
    in_use: tuple[float, float]
    rushes: tuple[Rush, ...]


FLAT_ROOMS = "living room", "dining room", "kitchen", "hall", "bedroom", "guest room", "study"
FLAT = Building(
    "house",
    (*FLAT_ROOMS, "bathroom", "laundry"),
    (6.5, 23),
    (
        Rush("bathroom", 6.5, 0.75, 30),
        Rush("kitchen", 7, 0.5, 30),
        Rush("hall", 8, 0.25, 40),
        Rush("hall", 17.25, 0.5, 40),
        Rush("kitchen", 18, 1, 30),
        Rush("dining room", 19, 0.75, 30),
        Rush("living room", 20, 2.5, 6),
    ),
)
RACKS = "main aisle", "west racks", "east racks"
MEALS = Rush("canteen", 9, 0.5, 60), Rush("canteen", 12.25, 1.25, 60), Rush("canteen", 17.5, 1, 60)
CANTEEN = Building(
    "warehouse", ("workshop", "canteen", "office", "packing", "loading bay", *RACKS), (6, 20), MEALS
)
ENTRANCE = CANTEEN._replace(rushes=(Rush("loading bay", 6.25, 1.5, 40),))
WORKING_DAY = CANTEEN._replace(
    rushes=(*MEALS, *ENTRANCE.rushes, Rush("packing", 14, 2.5, 25), Rush("workshop", 10, 1.5, 30))
)


def series(
    path: Path, building: Building, days: int, seed: int, closed: tuple[int, ...] = ()
) -> dict[str, Any]:
    """Writes it, and returns the `rewards:` that use it. Rates are for a cell and an hour.

    Each day, a rush is early or late by about 10 minutes, and stronger or weaker by about a
    quarter. On the `closed` days of the week it is always night.
    """
    rng, hours = np.random.default_rng(seed), np.arange(24 * STEPS_AN_HOUR) / STEPS_AN_HOUR
    rates = np.full((days, len(hours), len(building.rooms)), AT_NIGHT)
    for day in (day for day in range(days) if day % 7 not in closed):
        rates[day, (hours >= building.in_use[0]) & (hours < building.in_use[1])] = 1
        for room, usual, length, rate in building.rushes:
            begins = rng.normal(usual, 1 / 6)
            during = (hours >= begins) & (hours < begins + length)
            rates[day, during, building.rooms.index(room)] = rate * rng.lognormal(0, 0.25)
    lines = [",".join(("time", *building.rooms))]
    for step, row in enumerate(rates.reshape(-1, len(building.rooms)).round(2).tolist()):
        moment = FIRST_DAY + timedelta(hours=step / STEPS_AN_HOUR)
        lines.append(",".join((moment.isoformat(), *map(str, row))))
    path.write_text("\n".join(lines))
    return {"file": str(path), "range": [0, float(rates.max().round(2))], "per": "1h"}
