"""When to give up on a place that the robot does not reach, and when to try it again."""

import logging
import math
from collections import Counter
from collections.abc import Sequence

from robot_gb.control.node import ControllerNode
from robot_gb.ros.settings import RosSettings

# A robot that keeps being sent back to a way that it will not take never stands still.
_MOST_DETOURS = 4


class Closures:
    """Time is counted in rounds, so it stands still in a pause."""

    def __init__(self, node: ControllerNode, settings: RosSettings) -> None:
        self.patience = math.ceil(settings.goal_timeout / settings.period)
        self._node, self._settings = node, settings
        self._closest: dict[int, float] = {}
        self._waited: dict[int, float] = {}
        self._failures: Counter[int] = Counter()
        self._opens_at: dict[int, int] = {}

    def reached(self, place: int, is_goal: bool) -> None:
        del self._failures[place]
        self._closest.pop(place, None)
        if is_goal:
            self._closest.clear()

    def missed(self, ahead: Sequence[int], distance: float, detour: bool) -> None:
        """A round ended `distance` metres from the first of the places `ahead`."""
        place = ahead[0]
        if distance < self._closest.get(place, math.inf) - 3 * self._settings.pose_noise:
            self._closest[place], self._waited[place] = distance, 0
        self._waited[place] += max(1, detour * self.patience / _MOST_DETOURS)
        if self._waited[place] >= self.patience:
            # Any of them may be the obstacle: the robot does not set out for a blocked goal.
            self._close([place for place in ahead if place != self._node.belief.node])
            self._closest.clear()

    def reopen(self) -> None:
        """Open the places whose time has come."""
        node, now = self._node, self._node.belief.rounds
        if due := {place for place in node.closed if self._opens_at.get(place) == now}:
            node.close(node.closed - due)

    def _close(self, places: Sequence[int]) -> None:
        if not places:
            return
        node, settings = self._node, self._settings
        seconds = settings.retry * 2 ** min(self._failures[place] for place in places)
        self._failures.update(places)
        opens_at = node.belief.rounds + math.ceil(seconds / settings.period)
        self._opens_at |= dict.fromkeys(places, opens_at)
        node.close(node.closed.union(places))
        names = ", ".join(node.mission.world.ids[place] for place in places)
        logging.getLogger("robot_gb").warning(
            f"The robot does not reach node {names}. Going round, to try again in {seconds:g} s."
        )
