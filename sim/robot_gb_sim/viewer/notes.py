"""A controller's notes, sorted into those that mark nodes and those that are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.wording import figure

MEANINGS = {
    "wanted": "it needs to know more of this place",
    "chosen": "where it has decided to stand",
    "cover": "the places that it samples from",
    "candidates": "these could still be the best",
}


@dataclass(frozen=True)
class Notes:
    marks: dict[str, Ints] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)

    @classmethod
    def sort(cls, given: Mapping[str, Any] | None, size: int) -> "Notes":
        """Indices of nodes, and masks over all `size` of them, are marks. The rest is text."""
        notes = cls()
        for name, note in (given or {}).items():
            values = note if isinstance(note, list) else [note]
            kinds = set(map(type, values))
            if kinds <= {int} and min(values, default=0) >= 0 and max(values, default=0) < size:
                notes.marks[name] = np.array(values, np.int64)
            elif kinds == {bool} and len(values) == size > 1:
                notes.marks[name] = np.flatnonzero(values)
            elif note is not None:
                notes.texts[name] = ", ".join(
                    figure(value) if isinstance(value, float) else str(value)
                    for value in values[:20]
                )
        return notes
