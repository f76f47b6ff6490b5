"""The format of a run's folder, and making a new one."""

from datetime import datetime
from itertools import count
from pathlib import Path

from robot_gb.base.errors import InputError

FORMAT = 2


def refuse_used_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use and is never overwritten; give --out a new folder")


def new_folder(folder: Path | None, label: str) -> Path:
    """`folder` if it is free; for None, a new one under `runs/`, named by the time and `label`."""
    try:
        if folder is not None:
            refuse_used_folder(folder)
            folder.mkdir(parents=True, exist_ok=True)
            return folder
        name = f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
        Path("runs").mkdir(exist_ok=True)
        for attempt in count(1):
            folder = Path("runs", name if attempt == 1 else f"{name}-{attempt}")
            try:
                folder.mkdir()
                break
            except FileExistsError:
                continue
    except OSError as error:
        raise InputError(
            f"cannot make {folder or 'runs'}: {error.strerror}; give --out another folder"
        ) from None
    assert folder is not None
    return folder
