"""A stored run, as a scene at any instant. Playing on reads only what is new."""

import math

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Section
from robot_gb_sim.viewer.history import History
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.stretch import Stretch

_CURVE_POINTS = 1200


class Playback:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.history = History(run)
        self.has_regret = not math.isnan(run.totals.regret)
        self._schedule = Schedule.of(run.truth) if run.truth else None
        self._belief = run.belief(0)
        self._best: tuple[int, int | None] = -1, None
        self._stretches: list[Stretch] = []
        spread = np.geomspace(1, run.mission.horizon, _CURVE_POINTS)
        self._curve_rounds = np.unique(np.r_[0, spread.round()])
        self._curve = np.zeros(len(self._curve_rounds))
        self._curve_frames = 0

    @property
    def known(self) -> int:
        """The last round that can be shown now."""
        return self.run.totals.rounds

    @property
    def end(self) -> int:
        """The last round that there will be, as far as one can tell."""
        return self.known

    @property
    def thinking(self) -> bool:
        """Whether its controller is at work on a plan that takes long."""
        return False

    def poll(self) -> None:
        """Take in what has happened since the last picture."""

    def reach(self, time: float, spare: float = 0.0) -> None:
        """Try for a moment to make `time` known, and `spare` more rounds if that takes work."""

    def stretch(self, round: int) -> Stretch:
        for stretch in self._stretches:
            if stretch.start < round <= stretch.end:
                return stretch
        self._stretches = [self._read(self.run.frame_at(round)), *self._stretches[:2]]
        return self._stretches[0]

    def scene(self, time: float) -> Scene:
        """Its belief is only good until the next call."""
        time = min(time, self.known)
        round, history = math.ceil(time), self.history
        belief = self._belief_after(min(int(time), self.run.totals.rounds))
        if self._best[0] != belief.rounds:
            self._best = belief.rounds, belief.best_place()
        scene = Scene(belief, np.array([self.run.start]), time=time, best=self._best[1])
        if schedule := self._schedule:
            scene.means = schedule.means_at(time)
            scene.stock = self.run.mission.model.true_stock(schedule, belief.last_visit, time)
        if round:
            stretch = self.stretch(round)
            leg = stretch.leg_at(round)
            began, ends = stretch.ends[leg : leg + 2].tolist()
            seen = stretch.sightings(leg)
            scene.trail, scene.arrived = history.trail(stretch, leg), min(1.0, time - began)
            scene.route = history.route(stretch, leg, round)
            scene.notes = history.notes(stretch, round)
            scene.detected, scene.detected_share = seen["node"], seen["count"] / (ends - began)
            scene.stay_left = ends - round
            scene.reward, scene.regret = stretch.reward_and_regret(leg, time)
            scene.distance = stretch.distance(leg + 1)
        scene.controller = history.controller(round)
        return scene

    def curve(self, scene: Scene) -> tuple[Floats, Floats]:
        """Rounds up to the scene, and the regret by each; without regret, the reward."""
        rounds, name = self._curve_rounds, "regret" if self.has_regret else "reward"
        for frame in self.run.frames[self._curve_frames :]:
            before, after = frame.before, frame.after
            first, stop = rounds.searchsorted([before.rounds, after.rounds], "right")
            ends = np.array([before.rounds, after.rounds])
            totals = np.array([getattr(before, name), getattr(after, name)])
            if stop - first > 1:
                legs, regrets = self.run.legs(frame)
                ends = np.cumsum(np.r_[ends[0], legs["rounds"]])
                totals = np.cumsum(np.r_[totals[0], regrets if self.has_regret else legs["reward"]])
            self._curve[first:stop] = np.interp(rounds[first:stop], ends, totals)
        self._curve_frames = len(self.run.frames)
        count = rounds.searchsorted(min(scene.time, self.run.totals.rounds), "right")
        return (
            np.append(rounds[:count], scene.time),
            np.append(self._curve[:count], getattr(scene, name)),
        )

    def _read(self, index: int) -> Stretch:
        run, frame = self.run, self.run.frames[index]
        return Stretch(
            run.world, index, frame.before, *run.legs(frame), lambda: run.sightings(frame)
        )

    def _belief_after(self, round: int) -> Belief:
        run, belief = self.run, self._belief
        skipped = run.frames[run.frame_at(belief.rounds + 1) + 1 : max(0, run.frame_at(round))]
        if round < belief.rounds or any(frame.sizes[Section.CHECKPOINT] for frame in skipped):
            belief = self._belief = run.belief(self.stretch(round).start if round else 0)
        while belief.rounds < round:
            stretch = self.stretch(belief.rounds + 1)
            first, stop = stretch.ended_by(belief.rounds), stretch.ended_by(round)
            if first == stop:
                break
            belief.update(stretch.observation(first, stop))
        return belief
