"""Keeps the escape codes in users' ids and names from acting on the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

_CONTROLS = [code for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"]
_SPELLED = {code: f"\\x{code:02x}" for code in _CONTROLS}


@contextmanager
def controls_spelled_out() -> Iterator[None]:
    """All that is printed meanwhile shows a control character as text, such as `\\x1b`.

    What needs codes of its own, as a progress bar does, writes to `sys.__stderr__`.
    """
    out, errors = (cast(TextIO, _Spelling(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(errors):
        yield


class _Spelling:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text.translate(_SPELLED))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
