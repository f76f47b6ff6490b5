"""Pieces of JSON, for formats that are written a batch of rows at a time."""

from typing import Any

import orjson


def json_value(value: Any) -> bytes:
    return orjson.dumps([value])[1:-1]  # a slice is a copy; orjson's own holds kilobytes to spare


def json_members(**members: Any) -> bytes:
    """The inside of a JSON object."""
    return orjson.dumps(members)[1:-1]
