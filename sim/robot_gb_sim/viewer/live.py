"""Runs that are still going on: one that the viewer drives, and one that it only follows."""

import math
from collections.abc import Callable
from time import perf_counter

from robot_gb.plugins import ControllerChoice
from robot_gb.runs.reader import Run
from robot_gb_sim.session import Session
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.stretch import UNRECORDED, Stretch

_SECONDS_AT_A_TIME = 0.012
_LONGEST_STEP = 4096  # rounds between two looks at the time


class Driven(Playback):
    """Simulates just ahead of what is shown, and reads that back from the record."""

    def __init__(self, session: Session) -> None:
        assert session.recorder is not None, "the viewer draws a session's record"
        self._session, self._recorder = session, session.recorder
        super().__init__(Run(session.recorder.writer.folder))
        self._stay: Stretch | None = None

    @property
    def known(self) -> int:
        return self._stay.end if self._stay else super().known

    @property
    def end(self) -> int:
        return self.run.mission.horizon

    def reach(self, time: float, spare: float = 0.0) -> None:
        session, time = self._session, min(time, self.end)
        if session.finished or (time <= self.known and time < self.end):
            return
        goal, deadline = min(math.ceil(time + spare), self.end), perf_counter() + _SECONDS_AT_A_TIME
        step = 1
        while True:
            stay = session.preview()
            until = min(goal, session.rounds + step + (int(stay.legs["rounds"][0]) if stay else 0))
            session.advance(until)
            step = min(2 * step, _LONGEST_STEP)
            if until == goal or perf_counter() > deadline:
                break
        self._catch_up(look_ahead=session.rounds < until)
        if self._stay and self._stay.end == time == self.end:
            session.advance()  # what is shown as over must be recorded as finished
            self._catch_up(look_ahead=False)

    def stretch(self, round: int) -> Stretch:
        return self._stay if self._stay and round > self._stay.start else super().stretch(round)

    def swap_round(self, time: float) -> int:
        """The first round after `time` that can still be changed."""
        return max(self._session.rounds, math.ceil(time)) + 1

    def swap(self, name: str, round: int) -> None:
        self._session.swap(ControllerChoice(name=name), round)
        self.history.controllers[round] = name
        self._session.advance(round - 1)  # the stay that the swap has cut
        self._catch_up(look_ahead=False)

    def _catch_up(self, look_ahead: bool) -> None:
        stay = self._session.preview() if look_ahead else None
        self._recorder.flush()
        self.run.refresh()
        self._stay = None
        if stay is not None:
            run, legs, sightings = self.run, stay.legs, stay.sightings
            means = run.truth["means"]
            regrets = legs["rounds"] * (means.max() - means[legs["node"]])
            self._stay = Stretch(
                run.world, UNRECORDED, run.totals, legs, regrets, lambda: sightings
            )


class Followed(Playback):
    """Reads a record that something else is writing."""

    def __init__(self, run: Run, still_running: Callable[[], bool]) -> None:
        super().__init__(run)
        self._still_running = still_running
        self.running = True

    def poll(self) -> None:
        if self.running:
            self.running = self._still_running()
            self.run.refresh()
