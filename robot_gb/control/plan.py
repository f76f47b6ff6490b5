"""What a controller tells the robot to do."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Ints
from robot_gb.rewards.observation import DOCK, WORK

_WHOLE = np.dtype(np.int64)
_ONE_ROUND = np.ones(1, _WHOLE)

Notes = Mapping[str, Any]


class Plan:
    """Legs to drive in order: `rounds[i]` rounds at `nodes[i]`, or one round at each.

    Each node is the one before it or a neighbour, and a leg's first round is the arrival there.
    `notes` explain the plan to the viewer and the log: an index or an array of indices marks
    nodes, and text or a float is shown as it is. They stand until another plan has notes. A plan
    may be yielded many times.
    """

    __slots__ = ("duration", "nodes", "notes", "rounds", "state")

    def __init__(
        self, nodes: ArrayLike, rounds: ArrayLike | None = None, notes: Notes | None = None
    ) -> None:
        self.nodes = _whole_numbers(nodes)
        self.notes, self.state = notes, WORK
        if rounds is None:
            self.duration = len(self.nodes)
            self.rounds = _ONE_ROUND.repeat(self.duration)
            return
        self.rounds = _whole_numbers(rounds)
        stays = self.rounds.tolist()
        if len(stays) != len(self.nodes) or (stays and min(stays) < 1):
            raise ValueError("a plan needs a number of rounds, at least 1, for each of its nodes")
        self.duration = sum(stays)

    @classmethod
    def stay(cls, node: int, rounds: int = 1, notes: Notes | None = None) -> "Plan":
        """Return one leg of `rounds` at `node`, where the robot is or one move away, with `notes`.

        A stay of no rounds is an empty plan.
        """
        return cls((node,), (rounds,), notes) if rounds else cls((), None, notes)

    @classmethod
    def dock(cls) -> "Plan":
        """Go home now, and recharge. Without a dock, this is an empty plan.

        Before any work, it means to rest until the next shift, or to the horizon if there is none.
        """
        return cls(()).in_state(DOCK)

    def in_state(self, state: int) -> "Plan":
        """For the controller node, which marks the legs of its own errands."""
        self.state = state
        return self

    def between(self, start: int, stop: int) -> "Plan":
        """What is left without the first `start` rounds, and without those after `stop`."""
        ends = self.rounds.cumsum()
        rounds = np.minimum(ends, stop) - np.maximum(ends - self.rounds, start)
        kept = rounds > 0
        return Plan(self.nodes[kept], rounds[kept], self.notes).in_state(self.state)

    def __repr__(self) -> str:
        return f"Plan({self.nodes}, {self.rounds})"


def _whole_numbers(values: ArrayLike) -> Ints:
    array = np.array(values)
    if array.ndim != 1:
        raise ValueError(f"a plan takes flat lists of numbers, not {values!r:.60}")
    if array.dtype is _WHOLE:
        return array
    whole = array.astype(np.int64)
    if (whole != array).any():
        raise ValueError(f"a plan takes whole numbers, not {values!r:.60}")
    return whole
