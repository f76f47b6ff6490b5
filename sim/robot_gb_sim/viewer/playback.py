"""A stored run, as a scene at any instant. Playing on reads only what is new."""

import math

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import DOCK, new_legs
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.reader import Run
from robot_gb.runs.record import Section
from robot_gb.runs.totals import Curve
from robot_gb_sim.viewer.history import History
from robot_gb_sim.viewer.scene import Robots, Scene
from robot_gb_sim.viewer.stretch import Stretch
from robot_gb_sim.viewer.tails import Tails

_CURVE_POINTS = 800


class Playback:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.history = History(run)
        self.has_regret = not math.isnan(run.totals.regret)
        self._schedule = Schedule.of(run.truth) if run.truth else None
        self._means: tuple[int, Floats] | None = None
        self._belief, self._believed = run.belief(0), 0
        self._best = self._belief.best_place()
        self._tails = Tails(run)
        self._stretches: list[Stretch] = []
        horizon = run.mission.horizon
        spread = np.geomspace(1, horizon, _CURVE_POINTS), np.linspace(0, horizon, _CURVE_POINTS)
        self._curve = Curve(np.unique(np.concatenate(spread).round().astype(np.int64)))
        self._curve_frames, self._curve_values = 0, self._curve.values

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

    def rest(self, round: int) -> tuple[int, int] | None:
        """If no robot is out in this round, the round before that rest and the last of it."""
        if not (0 < round <= self.known and "state" in self.run.mission.fleet.columns):
            return None
        stretch = self.stretch(round)
        legs = stretch.legs_at(round)
        if stretch.legs["state"][legs].min() < DOCK:
            return None
        return int(stretch.begins[legs].max()), int(stretch.ends[legs].min())

    def scene(self, time: float, robot: int = 0) -> Scene:
        """With this robot's plan and detections. Its belief is only good until the next call."""
        time = min(time, self.known)
        round, history = math.ceil(time), self.history
        belief = self._belief_after(min(int(time), self.run.totals.rounds))
        scene = Scene(belief, self._robots(time), robot, time=time, best=self._best)
        if schedule := self._schedule:
            period = int(schedule.after.searchsorted(time))
            if self._means is None or self._means[0] != period:
                self._means = period, schedule.means_at(time)
            scene.means = self._means[1]
            model, first = self.run.mission.model, self.run.truth.get("stock")
            scene.stock = model.true_stock(schedule, belief.last_visit, time, first)
        if round:
            stretch = self.stretch(round)
            legs = stretch.legs_at(round)
            number = int(legs[robot])
            leg = stretch.legs[number]
            if scene.state < DOCK:
                scene.route = history.route(stretch, robot, number, round)
                scene.notes = history.notes(stretch, robot, round)
            if round >= leg["round"]:
                seen = stretch.sightings(number)
                scene.detected, scene.detected_share = seen["node"], seen["count"] / leg["rounds"]
                scene.stay_left = int(stretch.ends[number]) - round
            scene.reward, scene.regret = stretch.reward_and_regret(legs, time)
            scene.distance = stretch.distance(round)
        scene.controller = history.controller(round)
        return scene

    def curve(self, scene: Scene) -> tuple[Floats, Floats]:
        """Rounds up to the scene, and the regret by each; without regret, the reward."""
        run, rounds = self.run, self._curve.rounds
        name = "regret" if self.has_regret else "reward"
        frames = run.frames[self._curve_frames : run.frame_at(math.ceil(scene.time)) + 1]
        for frame in frames:
            before, after = frame.before, frame.after
            first, stop = rounds.searchsorted([before.rounds, after.rounds], "right")
            # A team's totals hold legs that end long after the frame.
            if stop - first > 1 or run.mission.fleet.count > 1:
                legs, regrets = self._tails.legs(frame)
                self._curve.add(legs, regrets if self.has_regret else legs["reward"])
            elif after.rounds > before.rounds:
                whole = new_legs(round=before.rounds + 1, rounds=after.rounds - before.rounds)
                self._curve.add(whole, np.array([getattr(after, name) - getattr(before, name)]))
        if frames:
            self._curve_frames += len(frames)
            self._curve_values = np.nan_to_num(self._curve.values)
        latest = getattr(scene, name)
        count = rounds.searchsorted(min(scene.time, run.totals.rounds), "right")
        return (
            np.append(rounds[:count], scene.time),
            np.append(self._curve_values[:count], 0.0 if math.isnan(latest) else latest),
        )

    def _robots(self, time: float) -> Robots:
        battery = self.run.mission.fleet.battery
        if not time:
            starts = self._tails.before(0).legs
            return Robots.standing(starts["node"][:, None], starts["charge"] if battery else None)
        stretch = self.stretch(math.ceil(time))
        numbers = stretch.legs_at(math.ceil(time))
        legs = stretch.legs.take(numbers)
        return Robots(
            stretch.trails(numbers, self._tails.length),
            np.minimum(1.0, (time - stretch.begins[numbers]) / (legs["travel"] + 1)),
            legs["state"],
            self._charges(stretch, numbers, legs, time) if battery else None,
        )

    def _charges(self, stretch: Stretch, numbers: Ints, legs: Records, time: float) -> Floats:
        before, recharge = stretch.legs["charge"][numbers - 1], self.run.mission.fleet.recharge
        # A battery is full long before a night at the dock is over.
        gained = (time - stretch.begins[numbers]) / max(1, recharge)
        drained = before + (legs["charge"] - before) * stretch.shares(numbers, time)
        charged = np.minimum(before + gained, legs["charge"])
        return np.asarray(np.where(legs["state"] == DOCK, charged, drained))

    def _read(self, index: int) -> Stretch:
        run, frame, tail = self.run, self.run.frames[index], self._tails.before(index)
        span, legs = (frame.before, frame.after.rounds), self._tails.legs(frame)
        return Stretch(run.world, index, *span, tail, legs, lambda: run.sightings(frame))

    def _belief_after(self, round: int) -> Belief:
        run, done = self.run, self._believed
        skipped = run.frames[run.frame_at(done + 1) + 1 : max(0, run.frame_at(round))]
        changed = round < done or any(frame.sizes[Section.CHECKPOINT] for frame in skipped)
        if changed:
            done = self.stretch(round).start if round else 0
            self._belief = run.belief(done)
        while done < round:
            stretch = self.stretch(done + 1)
            observation = stretch.observation(done, done := min(round, stretch.end))
            if len(observation.legs):
                self._belief.update(observation)
                changed = True
        if changed:
            self._best = self._belief.best_place()
        self._believed = done
        return self._belief
