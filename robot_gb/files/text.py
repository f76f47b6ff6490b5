"""Users' files as bytes and text, within the limits and with errors that name the place."""

import bz2
import gzip
import lzma
import os
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, IncrementalNewlineDecoder, StringIO
from itertools import chain
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from robot_gb.base import limits
from robot_gb.base.errors import InputError

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
HEAD_BYTES = 2**16


def ending(path: Path) -> str:
    """The ending that tells the format, in lower case: `.txt` for `roads.TXT.gz`."""
    return (Path(path.stem) if path.suffix.lower() in _DECOMPRESSORS else path).suffix.lower()


def is_file(path: str | Path) -> bool:
    """False too for text that cannot be a path, such as a name that is too long."""
    return os.path.isfile(path)  # noqa: PTH113


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    """The file's decompressed bytes. Failing to read them is an `InputError`."""
    try:
        if not is_file(path):
            cause = "is not a file" if os.path.lexists(path) else "no such file"
            raise InputError(f"{path}: {cause}; check the path")
        with _DECOMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except PermissionError:
        raise InputError(f"{path}: cannot be read; check its permissions") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path}: damaged or cut off ({error}); get a whole copy") from None


def read_bytes(path: str | Path, limit: int | None = None) -> bytes:
    limit = limit or limits.MAX_FILE_BYTES
    with opened(Path(path)) as stream:
        # Nearly every file ends within this much. A longer one is measured before it is held.
        data = stream.read(limit // 4)
        if not stream.read(1):
            return data
        stream.seek(limit)
        if stream.read(1):
            raise InputError(
                f"{path}: holds more than the limit of {limit / 2**20:g} MB; save a smaller part"
            )
        stream.seek(len(data))
        return data + stream.read()


def read_text(path: str | Path, limit: int | None = None) -> str:
    """UTF-8, UTF-16 or Windows-1252, without a byte-order mark, with every line end as `\\n`."""
    text = _decoded(read_bytes(path, limit))
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise InputError(f"{path}: line {line}: damaged, or not text; save the file as UTF-8")
    return text


def read_head(path: Path, size: int = HEAD_BYTES) -> str:
    """The start of `read_text`, to tell formats apart. What is not text holds `\\0`."""
    with opened(path) as stream:
        data = stream.read(size + 1)
    # A longer file is cut between two characters.
    cuts = (end for end in range(size, 0, -2) if end >= len(data) or data[end] < 128)
    return _decoded(data[: next(cuts, size)])


def composed(text: str) -> str:
    """An id or name with each accent joined to its letter (NFC), so that equal ones match."""
    return unicodedata.normalize("NFC", text)


def _decoded(data: bytes) -> str:
    # Ids and numbers are no prose, so the encoding is not judged by how the text looks.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    return "\0" if match is None else IncrementalNewlineDecoder(None, True).decode(str(match), True)


def blocks_of(text: str, start: int = 0) -> Iterator[str]:
    """Whole lines, few enough at a time to stay in the processor's cache."""
    while start < len(text):
        end = text.find("\n", start + 2**16) + 1 or len(text)
        yield text[start:end]
        start = end


def lines_of(text: str) -> Iterator[str]:
    """A block at a time, so that a long file is not held twice."""
    return chain.from_iterable(map(StringIO, blocks_of(text)))
