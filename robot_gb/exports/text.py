"""Pieces of JSON and XML, for formats that are written a batch of rows at a time."""

import re
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import orjson

from robot_gb.base.arrays import Floats

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def json_value(value: Any) -> bytes:
    return orjson.dumps([value])[1:-1]  # a slice is a copy; orjson's own holds kilobytes to spare


def json_members(**members: Any) -> bytes:
    """The inside of a JSON object."""
    return orjson.dumps(members)[1:-1]


def decimals(form: bytes, values: Floats) -> list[bytes]:
    """Without exponents, which GPX forbids and YAML 1.1 takes for text."""
    distinct, which = np.unique(values, return_inverse=True)
    return list(np.array([form % value for value in distinct.tolist()], object)[which].tolist())


def xml_text(text: str) -> bytes:
    return escape(_NOT_XML.sub("\ufffd", text), {"\r": "&#13;"}).encode()
