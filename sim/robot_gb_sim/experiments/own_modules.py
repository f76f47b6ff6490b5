"""The user's own modules that a plug-in imports, so that an edit of one is noticed."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from robot_gb.base.plugins import OUR_PACKAGES

_INSTALLED = {"site-packages", "dist-packages"}


def digest_of_imports(kind: type) -> str:
    """Of all that the class's file imports, and that those import, less libraries."""
    module, digests = inspect.getmodule(kind), dict[Path, bytes]()
    if kind.__module__.partition(".")[0] in OUR_PACKAGES or not getattr(module, "__file__", None):
        return ""
    waiting, package = [Path(inspect.getfile(kind))], getattr(module, "__package__", "") or ""
    known = {*OUR_PACKAGES, *sys.stdlib_module_names, "__main__"}
    while waiting:
        names = {*_imported_by(waiting.pop()), package.partition(".")[0]} - known - {""}
        known |= names
        for file in (file for name in names for file in _files_of(name)):
            digests[file] = sha256(file.read_bytes()).digest()
            waiting.append(file)
    return sha256(b"".join(sorted(digests.values()))).hexdigest() if digests else ""


def _imported_by(file: Path) -> Iterator[str]:
    """The top-level names, from the text, so that imports inside functions count too."""
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _files_of(name: str) -> Iterator[Path]:
    """A module's file, or all those of a package."""
    with suppress(ValueError):  # a module that was made in memory has no spec
        if spec := find_spec(name):
            for place in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
                if place.name and _INSTALLED.isdisjoint(place.parts):
                    yield from filter(Path.is_file, [place, *place.rglob("*.py")])
