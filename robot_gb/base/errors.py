"""The failures that a user can cure, each with a message that says how."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import sep
from pathlib import Path
from sysconfig import get_path
from traceback import extract_tb


class RobotGbError(Exception):
    """Shown as one message, without a traceback."""

    exit_status = 1


class InputError(RobotGbError):
    """A file or setting is wrong. The message names it, the key or line, and the cure."""

    exit_status = 2


class PluginError(RobotGbError):
    """A user's own code raised, or broke its contract. The message names it."""


class ControllerError(PluginError):
    """The fault is a controller's."""


class IllegalMoveError(ControllerError):
    """A plan leaves G_c."""


class StalledError(ControllerError):
    """A controller's plans use no time, or end before the run does."""


class StorageError(RobotGbError):
    """A run could not be written, as on a full disk."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The cure for an unknown name: the nearest known one, or else all of them."""
    names = sorted(known)
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"did you mean '{nearest[0]}'?"
    return f"choose from {', '.join(names)}" if names else "remove it"


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in it that is in a user's own code."""
    libraries = (get_path("stdlib"), get_path("purelib"), f"{Path(__file__).parents[1]}{sep}", "<")
    frames = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith(libraries)]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
