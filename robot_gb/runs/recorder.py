"""Buffers what happens in a run, and has it written twice a second."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event as Signal
from threading import Thread
from typing import Any

from robot_gb.base.errors import StorageError
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.plan import Plan
from robot_gb.rewards.observation import LEG, SIGHTING, Observation, joined
from robot_gb.runs.notes import storable
from robot_gb.runs.record import Event
from robot_gb.runs.writer import RunWriter

FLUSH_SECONDS = 0.5
BATCH_RECORDS = 50_000  # small enough that the allocator reuses one batch's memory for the next
_OBJECT_RECORDS = 8  # an observation's Python objects take about as much memory as this many


class Recorder:
    """All writing happens on a thread of its own. So Ctrl-C never cuts a write short, and a
    controller that thinks for long does not hold back the legs before it."""

    def __init__(self, writer: RunWriter) -> None:
        self.writer = writer
        self._queue: deque[Observation | Event] = deque()
        self._queued = 0
        self._failure: Exception | None = None
        self._thread = ThreadPoolExecutor(1)
        self._writing = self._start(self._write_queue)
        self._closing = Signal()
        self._clock = Thread(target=self._save_regularly, daemon=True)
        self._clock.start()

    def add(self, observation: Observation) -> None:
        self._queue.append(observation)
        self._queued += len(observation.legs) + len(observation.sightings) + _OBJECT_RECORDS
        if self._queued > BATCH_RECORDS or self._failure:
            # One batch is written while the next is gathered, and no more than that wait.
            self._wait_for(self._writing)
            self._queued, self._writing = 0, self._start(self._write_queue)

    def controller_started(self, round: int, choice: ControllerChoice, **facts: Any) -> None:
        self.note(round, "controller", settings=self._saved(choice), **facts)

    def plan_made(self, round: int, plan: Plan, **facts: Any) -> None:
        # Copies, since they are written later and the controller may change them meanwhile.
        nodes, notes = plan.nodes.copy(), storable(plan.notes) if plan.notes else None
        self._queue.append(
            {"round": round, "kind": "plan", "nodes": nodes, "notes": notes, **facts}
        )

    def add_swap(self, round: int, choice: ControllerChoice) -> None:
        """Add a swap that was made by hand to the settings, which then give this run again."""
        settings = self.writer.summary["settings"]
        others = [swap for swap in settings.get("swaps", []) if swap["round"] != round]
        settings["swaps"] = [*others, {"round": round, "controller": self._saved(choice)}]

    def note(self, round: int, kind: str, **facts: Any) -> None:
        """Record any other event."""
        self._queue.append({"round": round, "kind": kind, **facts})

    def flush(self) -> None:
        """Return once everything so far is in the record."""
        self._queued = 0
        self._wait_for(self._start(self._write_queue))

    def close(self) -> None:
        self._closing.set()
        self._clock.join()
        try:
            self._wait_for(self._start(lambda: self._save(closing=True)))
        finally:
            self._thread.shutdown()

    def _saved(self, choice: ControllerChoice) -> dict[str, Any]:
        return choice.saved_in(self.writer.folder).model_dump(mode="json")

    def _start(self, work: Callable[[], None]) -> Future[None]:
        return self._thread.submit(self._attempt, work)

    def _wait_for(self, writing: Future[None]) -> None:
        writing.result()
        if isinstance(self._failure, OSError):
            raise StorageError(
                f"cannot write to {self.writer.folder}: {self._failure.strerror}. The first "
                f"{self.writer.totals.rounds} rounds are kept there; free some space and run again"
            )
        if self._failure:
            raise self._failure

    def _save_regularly(self) -> None:
        while not self._closing.wait(FLUSH_SECONDS):
            self._start(self._save).result()

    def _attempt(self, work: Callable[[], None]) -> None:
        if self._failure is None:  # a later batch must not follow a lost one
            try:
                work()
            except Exception as error:
                self._failure = error

    def _save(self, closing: bool = False) -> None:
        self._write_queue()
        self.writer.write_summary(self.writer.totals.rounds >= self.writer.horizon, closing)

    def _write_queue(self) -> None:
        items = [self._queue.popleft() for _ in range(len(self._queue))]
        if items:
            observations = [item for item in items if isinstance(item, Observation)]
            batch = Observation(
                joined((observation.legs for observation in observations), LEG),
                joined((observation.sightings for observation in observations), SIGHTING),
            )
            self.writer.append(batch, [item for item in items if isinstance(item, dict)])


class RobotJournal:
    """Records the decisions of one robot of a team, under its number."""

    def __init__(self, recorder: Recorder, robot: int) -> None:
        self._recorder, self._robot = recorder, robot

    def controller_started(self, round: int, choice: ControllerChoice) -> None:
        self._recorder.controller_started(round, choice, robot=self._robot)

    def plan_made(self, round: int, plan: Plan) -> None:
        self._recorder.plan_made(round, plan, robot=self._robot)
