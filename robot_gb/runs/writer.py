"""Writes the files of a run's folder, a batch of legs at a time."""

import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from robot_gb.control.mission import Mission
from robot_gb.files.run_names import RECORD, ROUTE, SUMMARY, WORLD
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import Observation
from robot_gb.runs import record
from robot_gb.runs.carry import carried, ranged_snapshot
from robot_gb.runs.figures import FigureLog
from robot_gb.runs.folder import FORMAT
from robot_gb.runs.further_columns import further_columns
from robot_gb.runs.packing import Arrays, pack_arrays
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Event
from robot_gb.runs.robot_runs import robot_runs
from robot_gb.runs.route_csv import RouteRows
from robot_gb.runs.stored_model import model_facts
from robot_gb.runs.totals import Scorer, Tally, Totals, starting_totals
from robot_gb.runs.world_file import pack_world

# A seek replays about this many sightings after loading a checkpoint. A large belief is stored less
# often, so that checkpoints stay a small part of the record.
CHECKPOINT_SIGHTINGS = 500_000
_BELIEF_BYTES_A_SIGHTING = 5
_HEAD = ("format", "settings", "versions", "model", "unused", "ros_origin")


class RunWriter:
    """Make one with `create` or `resume`. After any failure the files hold whole batches."""

    def __init__(
        self,
        folder: Path,
        mission: Mission,
        belief: Belief,
        robots: Sequence[Totals],
        summary: Mapping[str, Any],
        score: Scorer | None,
        figures: FigureLog,
    ) -> None:
        self.folder, self._figures = folder, figures
        self._tally = Tally(mission.world, robots, score)
        self.totals, self._robots = self._tally.totals, robots
        self._leg_fields = record.leg_fields(mission.fleet.columns)
        self.summary = dict(summary)
        self.horizon = mission.horizon
        # A belief of its own, since the node's is ahead of what has been written.
        self._belief = belief
        self._rows = RouteRows(mission.world, further_columns(mission))
        self._since_checkpoint = 0
        self._belief_bytes = sum(array.nbytes for array in belief.snapshot().values())

    @classmethod
    def create(
        cls,
        folder: Path,
        mission: Mission,
        belief: Belief,
        settings: Mapping[str, Any],
        truth: Arrays | None = None,
        score: Scorer | None = None,
    ) -> "RunWriter":
        """Begin a run in an empty folder. A real robot has no `truth` and no `score`."""
        versions = {name: version(name) for name in ("robot-gb", "numpy", "scipy", "numba")}
        versions["python"] = platform.python_version()
        summary = {"format": FORMAT, "settings": settings, "versions": versions}
        if facts := model_facts(mission.model):
            summary["model"] = facts
        copy = mission.new_belief(belief.node)
        copy.restore(belief.snapshot())
        totals = starting_totals(mission, belief.node, 0.0 if score else float("nan"))
        # The figures are made on the writer's thread, so they share no searches with the robots.
        figures = FigureLog(replace(mission), belief.node, belief.last_visit, truth or {})
        writer = cls(folder, mission, copy, totals, summary, score, figures)
        with (folder / WORLD).open("xb") as file:  # of two runs given one folder, one fails here
            file.write(pack_world(mission, belief.node, truth or {}))
        (folder / ROUTE).write_bytes(writer._rows.header)
        knows = bool(belief.count.any() or belief.last_visit.any())
        writer.append(Observation.nothing(), [], checkpoint=knows)
        writer.write_summary(finished=False)
        return writer

    @classmethod
    def resume(cls, run: Run) -> "RunWriter":
        """Go on with a real robot's run where its record ends."""
        robots = [each.totals for each in robot_runs(run)]
        belief = run.belief(run.mission.horizon)  # some robots may be ahead of the totals
        writer = cls(run.folder, run.mission, belief, robots, run.summary, None, FigureLog.of(run))
        with (run.folder / RECORD).open("r+b") as file:
            file.truncate(run.frames[-1].end if run.frames else 0)
        draft = run.folder / f"{ROUTE}.new"
        with draft.open("wb") as file:
            file.write(writer._rows.header)
            file.writelines(writer._rows(*batch) for batch in run.route())
        draft.replace(run.folder / ROUTE)
        writer.append(Observation.nothing(), [], checkpoint=True)
        return writer

    def append(
        self, observation: Observation, events: Sequence[Event], checkpoint: bool = False
    ) -> None:
        legs = observation.legs
        regrets, totals = self._tally.add(legs), self._tally.totals
        if len(legs):
            self._belief.update(observation)
        self._since_checkpoint += len(legs) + len(observation.sightings)
        spacing = max(CHECKPOINT_SIGHTINGS, self._belief_bytes // _BELIEF_BYTES_A_SIGHTING)
        if checkpoint or self._since_checkpoint > spacing:
            checkpoint, self._since_checkpoint = True, 0
        sections = [
            record.pack_events(events),
            record.pack_legs(legs, regrets, self._leg_fields),
            record.pack_sightings(observation.sightings),
            pack_arrays(ranged_snapshot(self._belief)) if checkpoint else b"",
        ]
        self._append_all_or_nothing(
            {
                RECORD: [record.pack_header(totals, sections), *sections],
                ROUTE: [self._rows(legs, regrets)],
            }
        )
        self.totals, self._robots = totals, self._tally.robots
        self._figures.add(legs)

    def change_mission(self, mission: Mission, start: int) -> None:
        """Go on with another range, or on a map whose first nodes are those of the map so far."""
        draft = self.folder / f"{WORLD}.new"
        draft.write_bytes(pack_world(mission, start, {}))
        draft.replace(self.folder / WORLD)
        self._rows = RouteRows(mission.world, further_columns(mission))
        self._tally = Tally(mission.world, self._robots, None)
        self._belief = carried(ranged_snapshot(self._belief), mission)
        self._figures = FigureLog.of(Run(self.folder))

    def write_summary(self, finished: bool, closing: bool = False) -> None:
        """The figures that take a pass over the map wait until it is `finished` or `closing`."""
        figures = self._figures.figures(self.totals, self._robots, finished or closing)
        self.summary = {key: self.summary[key] for key in _HEAD if key in self.summary}
        self.summary |= {"finished": finished}
        self.summary |= {
            name: figures[name] for name in figures if name not in (*_HEAD, "finished")
        }
        draft = self.folder / f"{SUMMARY}.new"
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        try:
            draft.write_bytes(orjson.dumps(self.summary, option=options))
            draft.replace(self.folder / SUMMARY)
        finally:
            draft.unlink(missing_ok=True)

    def _append_all_or_nothing(self, additions: Mapping[str, Sequence[bytes | memoryview]]) -> None:
        sizes = {}
        try:
            for name, parts in additions.items():
                with (self.folder / name).open("ab") as file:
                    sizes[name] = file.tell()
                    file.writelines(parts)
        except OSError:
            for name, size in sizes.items():
                with suppress(OSError), (self.folder / name).open("r+b") as file:
                    file.truncate(size)
            raise
