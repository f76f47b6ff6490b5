"""Runs that are still going on: one that the viewer drives, and one that it only follows."""

import math
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from time import perf_counter

from robot_gb.control.choice import ControllerChoice
from robot_gb.rewards.observation import Observation
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import Tally
from robot_gb_sim.engine.session import Session
from robot_gb_sim.engine.worker import Worker
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.stretch import Stretch

_SECONDS_AT_A_TIME = 0.012
_LONGEST_STEP = 4096  # rounds between two looks at the time


class Driven(Playback):
    """Simulates just ahead of what is shown, and reads that back from the record.

    The session runs on a worker's thread. If that takes over `patience` seconds, `reach` returns
    and `poll` takes the result in later. Meanwhile nothing else may touch the session.
    """

    def __init__(self, session: Session, patience: float | None = None) -> None:
        assert session.recorder is not None, "the viewer draws a session's record"
        self._session, self._recorder = session, session.recorder
        super().__init__(Run(session.recorder.writer.folder))
        self._stay: Stretch | None = None
        self._worker, self._patience = Worker(), patience
        self._job: Future[Observation | None] | None = None

    @property
    def known(self) -> int:
        return self._stay.end if self._stay else super().known

    @property
    def end(self) -> int:
        return self.run.mission.horizon

    @property
    def thinking(self) -> bool:
        return self._job is not None

    def reach(self, time: float, spare: float = 0.0) -> None:
        time = min(time, self.end)
        if self.thinking or self._session.finished or (time <= self.known and time < self.end):
            return
        self._job = self._worker.submit(partial(_simulate, self._session, time, spare))
        wait([self._job], self._patience)
        self.poll()

    def poll(self) -> None:
        if self._job and self._job.done():
            job, self._job = self._job, None
            self._catch_up(job.result())

    def stretch(self, round: int) -> Stretch:
        return self._stay if self._stay and round > self._stay.start else super().stretch(round)

    def swap_round(self, time: float) -> int:
        """The first round after `time` that can still be changed."""
        return max(self._session.first_open_round, math.ceil(time) + 1)

    def controllers(self) -> set[str]:
        """The run's own, by names that load from here; `run.json`'s load from its folder."""
        launch = self._session.scenario.launch
        choices = launch.controller, *(swap.controller for swap in launch.swaps)
        return {choice.name for choice in choices if choice.name}

    def swap(self, name: str, round: int) -> None:
        self._session.swap(ControllerChoice(name=name), round)
        self.history.controllers[round] = name
        self._session.advance(round - 1)  # the stay that the swap has cut
        self._catch_up(None)

    def close(self) -> None:
        """Break off the controller, if it is thinking."""
        self._worker.close()

    def _catch_up(self, stay: Observation | None) -> None:
        self._recorder.flush()
        self.run.refresh()
        self._stay = None
        if stay is not None:
            run, legs, sightings = self.run, stay.legs, stay.sightings
            regrets = Tally(run.world, [run.totals], self._session.simulator.regrets).add(legs)
            index, span = len(run.frames), (run.totals, run.totals.rounds + _rounds_of(stay))
            tail = self._tails.before(index)
            self._stay = Stretch(run.world, index, *span, tail, (legs, regrets), lambda: sightings)


def _simulate(session: Session, time: float, spare: float) -> Observation | None:
    """Drive for a moment towards `time`, and `spare` rounds on. Returns any stay under way."""
    end = session.scenario.mission.horizon
    goal, deadline = min(math.ceil(time + spare), end), perf_counter() + _SECONDS_AT_A_TIME
    step = 1
    while True:
        until = min(goal, session.rounds + step + _rounds_of(session.preview()))
        session.advance(until)
        step = min(2 * step, _LONGEST_STEP)
        if until == goal or perf_counter() > deadline:
            break
    stay = session.preview() if session.rounds < until else None
    if stay and session.rounds + _rounds_of(stay) == time == end:
        session.advance()  # what is shown as over must be recorded as finished
        return None
    return stay


def _rounds_of(stay: Observation | None) -> int:
    return int(stay.legs["travel"][0] + stay.legs["rounds"][0]) if stay else 0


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
