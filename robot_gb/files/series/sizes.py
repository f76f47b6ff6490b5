"""How large a series may be, whether it is recorded or made up."""

from typing import Any

import numpy as np

MOST_VALUES = 250_000_000
"""Times by places."""
MOST_LABELS = 20_000_000
"""Times and places, each counted once."""
MOST_BYTES = 8 * 2**30
SHORTER = "save a shorter part of it, or fewer places"
_MOST_EXACT = 2**24


def value_type(count: int) -> type[np.floating[Any]]:
    """Single precision, where double would take much memory."""
    return np.float64 if count <= _MOST_EXACT else np.float32
