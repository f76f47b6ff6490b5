"""How much of the map a decision looks at, so that its cost does not grow with the map."""

from collections.abc import Iterator

from robot_gb_controllers.scout.tuning import Tuning

WIDER = 4


class Reach:
    """Most searches are near. One over n nodes is also made every n / `WIDER` rounds."""

    def __init__(self, size: int, tuning: Tuning) -> None:
        self._tuning, self._last_used = tuning, {tuning.near: 0}
        while (widest := max(self._last_used)) < size:
            self._last_used[widest * WIDER] = 0

    def widening(self, now: int) -> Iterator[int]:
        """How many nodes to search, and then two wider searches if that finds nothing to do."""
        last_used = self._last_used
        due = [most for most, then in last_used.items() if (now - then) * WIDER >= most]
        first = max(due, default=self._tuning.near)
        for most in last_used:
            if most <= max(first, self._tuning.near * WIDER**2):
                last_used[most] = now
                if most >= first:
                    yield most
