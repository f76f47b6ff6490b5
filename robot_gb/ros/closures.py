"""When to give up on a place that the robot does not reach, and when to try it again."""

import logging
import math
from collections import Counter

from robot_gb.control.node import ControllerNode
from robot_gb.ros.settings import RosSettings

# A robot that keeps being sent back to a way that it will not take never stands still.
_MOST_DETOURS = 4


class Closures:
    """Time is counted in rounds, so it stands still in a pause."""

    def __init__(self, node: ControllerNode, settings: RosSettings) -> None:
        self._patience = math.ceil(settings.goal_timeout / settings.period)
        self._node, self._settings = node, settings
        self._closest: dict[int, float] = {}
        self._waited: dict[int, float] = {}
        self._failures: Counter[int] = Counter()
        self._opens_at: dict[int, int] = {}
        self._gone: frozenset[int] = frozenset()

    def take_up_map(self, gone: frozenset[int]) -> None:
        """The places that a map has lost are closed until another brings them back."""
        before, self._gone = self._gone, gone
        self._opens_at = {place: self._opens_at[place] for place in self._opens_at.keys() - gone}
        if gone or before:
            self._node.close((self._node.closed - before) | gone)

    def reached(self, place: int, is_goal: bool) -> None:
        del self._failures[place]
        self._closest.pop(place, None)
        if is_goal:
            self._closest.clear()

    def is_overdue(self, place: int, distance: float, detour: bool) -> bool:
        """Call this when a round ends `distance` metres from the next place."""
        if distance < self._closest.get(place, math.inf) - 3 * self._settings.pose_noise:
            self._closest[place], self._waited[place] = distance, 0
        self._waited[place] += max(1, detour * self._patience / _MOST_DETOURS)
        if overdue := self._waited[place] >= self._patience:
            self._closest.clear()
        return overdue

    def reopen(self) -> None:
        """Open the places whose time has come."""
        node, now = self._node, self._node.belief.rounds
        if due := {place for place, round in self._opens_at.items() if round <= now}:
            self._opens_at = {place: self._opens_at[place] for place in self._opens_at.keys() - due}
            node.close(node.closed - due)

    def close(self, place: int) -> None:
        node, settings = self._node, self._settings
        seconds = settings.retry * 2 ** self._failures[place]
        self._failures[place] += 1
        self._opens_at[place] = node.belief.rounds + math.ceil(seconds / settings.period)
        node.close(node.closed | {place})
        logging.getLogger("robot_gb").warning(
            f"The robot does not reach node {node.mission.world.ids[place]}. Going round, to try "
            f"again in {seconds:g} s."
        )
