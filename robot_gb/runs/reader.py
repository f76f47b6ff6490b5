"""Reads a run's folder, also while it is being written."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import orjson

from robot_gb.base.arrays import Floats, Records
from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName
from robot_gb.files.run_names import RECORD, SUMMARY, WORLD
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.knowledge import LAST_VISIT
from robot_gb.rewards.observation import Observation
from robot_gb.runs import record
from robot_gb.runs.carry import carried
from robot_gb.runs.folder import FORMAT
from robot_gb.runs.packing import unpack_arrays
from robot_gb.runs.record import Event, Frame, Section
from robot_gb.runs.stored_model import stored_model
from robot_gb.runs.totals import Totals, last_rounds
from robot_gb.runs.world_file import unpack_world

_Content = TypeVar("_Content")


class Run:
    """A stored run. Only the index of its frames is kept in memory.

    `mission`, `world` and `start` say where it ran. `truth` holds the true `means`, and is empty
    for a real robot. `summary` is `run.json`, which may be a moment behind `totals` in a run that
    was killed.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not (self.folder / SUMMARY).is_file():
            inner = min(self.folder.glob(f"*/{SUMMARY}"), default=None)
            example = f", such as {inner.parent}" if inner else ""
            raise InputError(f"{folder}: no {SUMMARY} here; give a run's own folder{example}")
        with self._reading(SUMMARY) as path:
            self.summary: dict[str, Any] = orjson.loads(path.read_bytes())
            if self.summary["format"] > FORMAT:
                raise InputError(
                    f"{path}: format {self.summary['format']} is newer than this robot-gb reads "
                    f"({FORMAT}); upgrade robot-gb"
                )
            promised = int(self.summary["rounds"])
        with self._reading(WORLD) as path:
            mission, self.start, self.truth = unpack_world(path.read_bytes())
        with self._reading(SUMMARY):
            model = stored_model(mission.dynamics, self.summary.get("model"))
        self.mission = replace(mission, model=model)
        self.world = self.mission.world
        self.frames: list[Frame] = []
        self.refresh()
        with self._reading(RECORD):
            if self.summary["finished"] and self.totals.rounds < promised:
                raise ValueError(f"it ends at round {self.totals.rounds} of {promised}")

    @property
    def totals(self) -> Totals:
        """`rounds`, `reward`, `regret`, `switches` and `distance`, as far as the record goes."""
        return self.frames[-1].after if self.frames else Totals(self.start)

    @property
    def finished(self) -> bool:
        return bool(self.summary["finished"])

    @property
    def starts(self) -> tuple[int, ...]:
        """Each robot's node before round 1."""
        return self.start, *self.mission.fleet.starts[1:]

    @property
    def map_name(self) -> str:
        """The map's file without its folder, for titles."""
        return Path(self.summary["settings"].get("map", {}).get("file") or "a graph").name

    @property
    def caveat(self) -> str:
        """A sentence that says so if the rewards were made up, and else an empty one."""
        field = self.summary["settings"].get("rewards", {}).get("field", "table")
        if not self.truth or field == "table":
            return ""
        return f"The rewards are made up (field: {PluginName.of(field).shown})."

    def controllers(self) -> list[str]:
        """The names of those that had a turn, in order."""
        settings = self.summary["settings"]
        turns = {1: settings["controller"]}
        turns |= {swap["round"]: swap["controller"] for swap in settings.get("swaps", [])}
        begun = sorted(round for round in turns if round <= max(1, self.totals.rounds))
        return [PluginName.of(turns[round].get("name", "the default")).shown for round in begun]

    def refresh(self) -> None:
        """Index the frames that were written since the last look."""
        with self._reading(RECORD) as path, path.open("rb") as file:
            offset = self.frames[-1].end if self.frames else 0
            while frame := record.read_frame(file, offset, self.totals):
                self.frames.append(frame)
                offset = frame.end

    def frame_at(self, round: int) -> int:
        """The index of the frame whose legs hold `round`."""
        index = bisect_left(self.frames, round, key=lambda frame: frame.after.rounds)
        return min(index, len(self.frames) - 1)

    def legs(self, frame: Frame) -> tuple[Records, Floats]:
        """A frame's `LEG` records, of which there may be none, and the regret of each."""
        before, fields = frame.before.rounds, record.leg_fields(self.mission.fleet.columns)
        return self._read(
            frame, Section.LEGS, lambda data: record.unpack_legs(data, before, fields)
        )

    def sightings(self, frame: Frame) -> Records:
        """A frame's `SIGHTING` records, in the order of its legs."""
        return self._read(frame, Section.SIGHTINGS, record.unpack_sightings)

    def events(self, frame: Frame) -> list[Event]:
        """Each has a `round` and a `kind`: `controller` with `settings`, or `plan` with `nodes`
        and `notes`. An event is in the frame of its round's leg, or in an earlier one."""
        return self._read(frame, Section.EVENTS, record.unpack_events)

    def has_notes(self, frame: Frame) -> bool:
        """Whether any of its events has notes or starts a controller. It parses none of them."""
        return self._read(frame, Section.EVENTS, record.has_notes)

    def route(self) -> Iterator[tuple[Records, Floats]]:
        """All legs and their regrets, a batch at a time."""
        for frame in self.frames:
            if len((batch := self.legs(frame))[0]):
                yield batch

    def belief(self, round: int | None = None) -> Belief:
        """The belief after the legs that had ended by `round`; by default, after all."""
        round = self.totals.rounds if round is None else round
        belief = self.mission.new_belief(self.start)
        last = self.frame_at(round)
        first = 0
        for index in range(last, -1, -1):
            frame = self.frames[index]
            if frame.sizes[Section.CHECKPOINT] and frame.after.rounds <= round:
                checkpoint = self._read(frame, Section.CHECKPOINT, unpack_arrays)
                # Some of a team's robots may be further on than the frame's totals.
                if checkpoint["counts"][LAST_VISIT].max() <= round:
                    # A real robot's map may have grown since, and its range may have changed.
                    belief = carried(checkpoint, self.mission)
                    first = index + 1
                    break
        for frame in self.frames[first : last + 1]:
            observation = self.observation(frame)
            ended = last_rounds(observation.legs) <= round
            if ended.any():
                belief.update(observation if ended.all() else observation.of_legs(ended))
        return belief

    def observation(self, frame: Frame) -> Observation:
        """A frame's legs and sightings."""
        return Observation(self.legs(frame)[0], self.sightings(frame))

    def _read(
        self, frame: Frame, section: Section, unpack: Callable[[bytes], _Content]
    ) -> _Content:
        with self._reading(RECORD) as path, path.open("rb") as file:
            return unpack(frame.read(file, section))

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        path = self.folder / name
        try:
            yield path
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; copy the run's whole folder") from None
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise InputError(f"{path} is damaged ({error}); restore it from a copy") from None
