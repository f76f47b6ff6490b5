"""Arrays and text as compressed, checksummed bytes. Nothing here is a pickle."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def compress(data: bytes | memoryview) -> bytes:
    # Samples are noise, so a thorough level would spend its time for little.
    return zstandard.ZstdCompressor(level=-7, write_checksum=True).compress(data)


def decompress(packed: bytes) -> bytes:
    """Raises `ValueError` if the bytes are damaged."""
    unpacker = zstandard.ZstdDecompressor().decompressobj()
    try:
        data = unpacker.decompress(packed)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None
    if not unpacker.eof:
        raise ValueError("compressed data ends too soon")
    return data


def pack_arrays(arrays: Arrays) -> bytes:
    """A Zstandard-compressed `.npz`."""
    buffer = BytesIO()
    named: dict[str, Any] = dict(arrays)
    np.savez(buffer, **named)
    return compress(buffer.getbuffer())


def unpack_arrays(packed: bytes) -> Arrays:
    return dict(np.load(BytesIO(decompress(packed)), allow_pickle=False))
