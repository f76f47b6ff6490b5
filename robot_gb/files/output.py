"""Writing a file or folder so that it appears whole or not at all, and replaces nothing unasked."""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from robot_gb.base.errors import InputError, StorageError
from robot_gb.files.run_names import RECORD, ROUTE, SUMMARY, WORLD

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def new_file(
    path: str | PathLike[str],
    force: bool = False,
    *,
    same_kind: Callable[[Path], bool] | None = None,
) -> Iterator[Path]:
    """Yields a free path with the same name; the file or folder made there then becomes `path`.

    `force` replaces a file, but none that holds a run. To write a folder, give `same_kind`: an
    existing folder is only ever replaced if that accepts it.
    """
    given = Path(path)
    try:
        target = given.resolve()  # a link keeps pointing at the new file
        _check_target(given, target, force, same_kind)
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".robot-gb-", dir=target.parent) as aside:
            draft = Path(aside, "new", given.name or target.name)
            draft.parent.mkdir()
            yield draft
            _check_target(given, target, force, same_kind)  # it may have appeared meanwhile
            _move_in(draft, target, Path(aside, "old"))
    except OSError as error:
        cause = f"cannot write {given}: {error.strerror or error}"
        if error.errno in _NO_ROOM:
            raise StorageError(f"{cause}; free some space and try again") from None
        raise InputError(f"{cause}; give another path") from None


def _check_target(
    given: Path, target: Path, force: bool, same_kind: Callable[[Path], bool] | None
) -> None:
    in_run = (target.parent / WORLD).exists()
    if in_run and target.name.lower() in (SUMMARY, ROUTE, WORLD, RECORD):
        raise InputError(f"{given} is part of a run and is never replaced; give another name")
    if not target.exists():
        return
    if same_kind is None and not target.is_file():
        raise InputError(f"{given} is not a file and is never replaced; give another name")
    if same_kind is not None and not (target.is_dir() and same_kind(target)):
        raise InputError(f"{given} holds something else and is never replaced; give another name")
    if not force:
        raise InputError(f"{given} exists; give another name, or replace it with --force")


def _move_in(draft: Path, target: Path, old: Path) -> None:
    if target.exists():
        shutil.copymode(target, draft)  # what was private stays so
    if not target.is_dir():
        draft.replace(target)
        return
    target.rename(old)
    try:
        draft.rename(target)
    except BaseException:
        old.rename(target)
        raise
