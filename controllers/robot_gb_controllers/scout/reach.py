"""How much of the map a decision looks at, so that its cost does not grow with the map."""

from collections.abc import Iterator

_NEAR = 2048  # nodes
_WIDER = 4
_ALWAYS_AFFORDABLE = 2**15


class Reach:
    """Most searches are near. Each wider one is made as often as the rounds since pay for it."""

    def __init__(self, size: int) -> None:
        self._last_used = {_NEAR: 0}
        while (widest := max(self._last_used)) < size:
            self._last_used[widest * _WIDER] = 0

    def widening(self, now: int) -> Iterator[int]:
        """How many nodes to search, and then more if that finds nothing to do."""
        last_used = self._last_used
        due = [most for most, then in last_used.items() if now - then >= _rounds_apart(most)]
        first = max(due, default=_NEAR)
        for most in last_used:
            if most <= max(first, _ALWAYS_AFFORDABLE):
                last_used[most] = now
                if most >= first:
                    yield most


def _rounds_apart(nodes: int) -> int:
    return nodes // (32 if nodes <= _ALWAYS_AFFORDABLE else 2)
