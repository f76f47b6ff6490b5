"""Gathers a real sensor's samples until their round ends, each of them once."""

import logging
import zlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.limits import MAX_NUMBER
from robot_gb.graph.world import OFF_MAP
from robot_gb.rewards.observation import SIGHTING
from robot_gb.ros.places import Places

REMEMBERED_CLOUDS = 20_000

# A cloud's stamp in nanoseconds, and a checksum: two sensors may share a stamp.
CloudKey = tuple[int, int]


class Unused(Counter[str]):
    """How many samples and poses were not used, by reason."""

    def count(self, reason: str, amount: int = 1, detail: str = "") -> None:
        if not amount:
            return
        before = self[reason]
        self[reason] += amount
        if len(str(self[reason])) > len(str(before or "")):  # at 1, 10, 100 and so on
            message = f"Not used: {reason}, {self[reason]:,} so far. {detail}"
            logging.getLogger("robot_gb").warning(message.strip())


class Samples:
    def __init__(self, places: Places, unused: Unused, heard: Iterable[CloudKey] = ()) -> None:
        """`heard` are the clouds that an earlier part of the run used."""
        self._places, self._unused = places, unused
        self._heard = dict.fromkeys(heard)
        self._forgotten_until = 0
        self._new_keys: list[CloudKey] = []
        self._sums = np.zeros((3, len(places.points)))
        self._waiting: set[int] = set()

    def use(self, places: Places) -> None:
        """Go on with a map that has grown."""
        added = len(places.points) - len(self._places.points)
        self._places, self._sums = places, np.pad(self._sums, ((0, 0), (0, added)))

    def add_cloud(self, stamp: int, rows: Floats, points: Floats) -> None:
        """Rows as they came, each ending in its value, and their `points` on the map.

        A stamp of 0 is none, so such a cloud is always new.
        """
        key = stamp, zlib.crc32(rows.tobytes())
        if stamp:
            if key in self._heard:
                return self._unused.count("samples that came twice", len(rows))
            if stamp <= self._forgotten_until:
                return self._unused.count("samples too late to tell from repeats", len(rows))
            self._remember(key)
        finite = (np.abs(points) < MAX_NUMBER).all(axis=1) & (np.abs(rows[:, -1]) < MAX_NUMBER)
        self._unused.count("samples that are NaN or infinite", len(rows) - int(finite.sum()))
        return self._add(self._places.find(points[finite]), rows[finite, -1])

    def add_value(self, node: int, value: float) -> None:
        if self.is_usable(node, value):
            self._add(np.array([node]), np.array([value]))

    def is_usable(self, node: int, value: float) -> bool:
        """Counts a sample that is not."""
        if not abs(value) < MAX_NUMBER:
            self._unused.count("samples that are NaN or infinite")
        elif node == OFF_MAP:
            self._unused.count("samples from an unknown position")
        else:
            return True
        return False

    def take(self) -> tuple[Records, list[CloudKey]]:
        """The sightings so far, and the clouds heard meanwhile."""
        nodes, self._waiting = sorted(self._waiting), set()
        sightings = np.empty(len(nodes), SIGHTING)
        sightings["node"] = nodes
        sightings["count"], sightings["total"], sightings["squares"] = self._sums[:, nodes]
        self._sums[:, nodes] = 0
        keys, self._new_keys = self._new_keys, []
        return sightings, keys

    def forget_stamps(self) -> None:
        """The clock was set back, so old stamps will come again on new clouds."""
        self._heard, self._forgotten_until = {}, 0

    def _remember(self, key: CloudKey) -> None:
        self._heard[key] = None
        self._new_keys.append(key)
        if len(self._heard) > 2 * REMEMBERED_CLOUDS:
            keys = sorted(self._heard)
            self._forgotten_until = keys[REMEMBERED_CLOUDS][0]
            self._heard = dict.fromkeys(keys[REMEMBERED_CLOUDS:])

    def _add(self, nodes: Ints, values: Floats) -> None:
        on_map = nodes != OFF_MAP
        self._unused.count("samples off the map", len(nodes) - int(on_map.sum()))
        nodes, values = nodes[on_map], values[on_map]
        for power, sums in enumerate(self._sums):
            np.add.at(sums, nodes, values**power)
        self._waiting.update(np.unique(nodes).tolist())
