"""Users' files as bytes and text, within the limits and with errors that name the place."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, StringIO
from itertools import chain
from pathlib import Path
from typing import Any

from robot_gb.base import limits
from robot_gb.base.errors import InputError

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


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
    """UTF-8, without its byte-order mark, and with every line end as `\\n`."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line}: not UTF-8 text; save the file as UTF-8") from None
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise InputError(f"{path}: line {line}: damaged, or not UTF-8 text; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def blocks_of(text: str, start: int = 0) -> Iterator[str]:
    """Whole lines, few enough at a time to stay in the processor's cache."""
    while start < len(text):
        end = text.find("\n", start + 2**16) + 1 or len(text)
        yield text[start:end]
        start = end


def lines_of(text: str) -> Iterator[str]:
    """A block at a time, so that a long file is not held twice."""
    return chain.from_iterable(map(StringIO, blocks_of(text)))
