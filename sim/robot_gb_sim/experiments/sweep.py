"""The combinations of swept settings. They are numbered, and never listed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Row = dict[str, Any]


class Sweep:
    """`sweep[case]` gives a value for each key. The last key changes fastest."""

    def __init__(self, axes: Mapping[str, Sequence[Any]]) -> None:
        self.axes = axes
        self.size = math.prod(map(len, axes.values()))

    def __getitem__(self, case: int) -> Row:
        places = []
        for values in reversed(list(self.axes.values())):
            case, place = divmod(case, len(values))
            places.append(values[place])
        return dict(zip(self.axes, reversed(places), strict=True))

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(self.size))

    def along(self, key: str) -> range:
        """The case for each value of `key`, with every other key at its first value."""
        keys = list(self.axes)
        step = math.prod(len(self.axes[later]) for later in keys[keys.index(key) + 1 :])
        return range(0, step * len(self.axes[key]), step)
