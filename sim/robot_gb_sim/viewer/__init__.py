"""The window that shows a run. It draws the run's record, so watching and replaying are alike."""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from robot_gb_sim.engine.session import Session
    from robot_gb_sim.viewer.playback import Playback

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "robot-gb")
UNSEEN_DRIVERS = ("dummy", "offscreen")
_PATIENCE_SECONDS = 0.1  # for a plan, before the window goes on without it


def display_available() -> bool:
    """Whether a window would be seen. A driver named in `SDL_VIDEODRIVER` is taken on trust."""
    named = os.environ.get("SDL_VIDEODRIVER")
    served = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform == "linux" and not (named or served):
        return False
    import pygame

    try:
        pygame.display.init()
    except pygame.error:
        return False
    if not (usable := bool(named) or pygame.display.get_driver() not in UNSEEN_DRIVERS):
        pygame.display.quit()
    return usable


def window_can_open() -> bool:
    """For a run that can do without one. If not, it says so."""
    if not (available := display_available()):
        logging.getLogger("robot_gb").info("No display, so this run is headless.")
    return available


def watch(sessions: Sequence["Session"]) -> None:
    """Drive and show one recording session, or a race of two to four, until the window closes."""
    from robot_gb_sim.viewer.live import Driven

    with ExitStack() as stack:
        lanes = [closing(Driven(session, _PATIENCE_SECONDS)) for session in sessions]
        _show([stack.enter_context(lane) for lane in lanes])


def follow(folder: str | Path, still_running: Callable[[], bool]) -> None:
    """Show a run that something else is writing, until the window closes.

    The folder must hold its `run.json` already. `still_running` is called for every picture.
    """
    from robot_gb.runs.reader import Run
    from robot_gb_sim.viewer.live import Followed

    _show([Followed(Run(folder), still_running)])


def _show(lanes: Sequence["Playback"]) -> None:
    from robot_gb_sim.viewer.playhead import Playhead
    from robot_gb_sim.viewer.screen import Screen
    from robot_gb_sim.viewer.window import show

    show(Screen(Playhead(lanes)))
