"""What a run of real robots takes from its folder when it goes on, and the lock on that folder."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from robot_gb.base.errors import InputError
from robot_gb.control.node import ControllerNode
from robot_gb.files.run_names import RECORD
from robot_gb.rewards.observation import DOCK
from robot_gb.ros.samples import REMEMBERED_CLOUDS, CloudKey
from robot_gb.runs.reader import Run


def place_robot(node: ControllerNode, own: Run, rounds: int) -> tuple[int, bool]:
    """Put it as the last leg of its `own` run left it, after so many rounds of the team's.

    Returns its rounds under way since then, and whether it was at its dock.
    """
    belief, totals, docked = node.belief, own.totals, False
    belief.node, belief.rounds = totals.node, rounds
    if totals.rounds:
        last = own.legs(own.frames[own.frame_at(totals.rounds)])[0][-1]
        belief.charge, docked = float(last["charge"]), last["state"] == DOCK
    node.close(())
    return rounds - totals.rounds, docked


def last_clouds(run: Run) -> Iterator[CloudKey]:
    found = 0
    for frame in reversed(run.frames):
        for event in run.events(frame):
            for stamp, checksum in event.get("clouds", ()):
                found += 1
                yield stamp, checksum
        if found >= REMEMBERED_CLOUDS:
            return


def locked(folder: Path) -> BinaryIO:
    """Two nodes on one folder would spoil its record. The lock goes when its process does."""
    file = (folder / RECORD).open("rb")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise InputError(
                f"{folder}: another node is writing this run; end it, or give --out a new folder"
            ) from None
    return file
