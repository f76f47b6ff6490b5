"""A controller's notes as JSON can hold them. Whatever they are, the run must still be saved."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_DEEPEST = 8


def storable(note: Any, depth: int = 0) -> Any:
    """A copy that shares nothing with `note`. What JSON has no form for becomes text."""
    if isinstance(note, np.generic):
        note = note.item()
    kind = type(note)
    if note is None or kind in (float, bool) or (kind is int and -(2**63) <= note < 2**63):
        return note
    if kind is str:
        return _text(note)
    if kind is np.ndarray and note.ndim and note.dtype in (np.int64, np.int32, np.float64):
        return note.copy()
    if depth < _DEEPEST:
        if kind is dict or isinstance(note, Mapping):
            return {_text(key): storable(item, depth + 1) for key, item in note.items()}
        if isinstance(note, np.ndarray):
            return storable(note.tolist(), depth + 1)
        if isinstance(note, list | tuple):
            return [storable(item, depth + 1) for item in note]
    return _text(note)


def _text(note: object) -> str:
    text = str(note)
    return text if text.isascii() else text.encode(errors="replace").decode()
