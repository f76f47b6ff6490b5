"""What a run is judged by. Its files keep the total as `regret`; people are shown this."""

from typing import NamedTuple, TypeVar

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.control.mission import Dynamics

_Total = TypeVar("_Total", float, Floats)


class Cost(NamedTuple):
    name: str
    per_round: bool

    def shown(self, total: _Total, rounds: int | Ints) -> _Total:
        """The figure that goes by `name`, from the total over so many rounds."""
        if not self.per_round:
            return total
        return total / np.maximum(rounds, 1)  # type: ignore[return-value]


COSTS: dict[Dynamics, Cost] = {
    "fixed": Cost("regret", per_round=False),
    "regrow": Cost("mean dirt", per_round=True),
}
