"""Which instant is shown, and how fast time passes."""

import math
from collections.abc import Sequence

from robot_gb_sim.viewer.live import Followed
from robot_gb_sim.viewer.pace import SLOWEST_MOVES, SPARE_SECONDS, Pace
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.style import brief

RUN_SECONDS = 58.0
FLAT_OUT = math.inf
SPEEDS = (*(step * 10.0**power for power in range(6) for step in (1, 3)), 1e6, FLAT_OUT)

# The longest that is spent on hours in which no robot is out, and on all of them together.
_REST_SECONDS, _ALL_RESTS_SECONDS = 1.0, 10.0
_FOLLOWING_LAG = 0.6  # seconds; a record grows twice a second


class Playhead:
    """One time for all lanes. At auto speed, a run takes about `seconds`."""

    def __init__(self, lanes: Sequence[Playback], seconds: float = RUN_SECONDS) -> None:
        self.lanes = lanes
        self.time = 0.0
        self.paused = False
        self.speed: float | None = None
        """Rounds a second, or None for auto speed."""
        self.goal: float | None = None
        """Where a seek leads, until the simulation has got there."""
        self._pace = Pace(lanes, seconds)
        self._furthest = 0.0
        self._recent_speed = SLOWEST_MOVES

    @property
    def end(self) -> int:
        return max(lane.end for lane in self.lanes)

    @property
    def over(self) -> bool:
        waiting = any(isinstance(lane, Followed) and lane.running for lane in self.lanes)
        return self.time >= self.end and not (waiting or self.thinking)

    @property
    def thinking(self) -> bool:
        return any(lane.thinking for lane in self.lanes)

    @property
    def label(self) -> str:
        if self.over or self.paused:
            return "the end" if self.over else "paused"
        if self.speed is None:
            return "auto speed"
        if self.speed == FLAT_OUT:
            return "flat out"
        if period := self.lanes[0].run.mission.fleet.clock.period:
            return f"{brief(self.speed * period)}\N{MULTIPLICATION SIGN} real time"
        return f"{brief(self.speed)} round{'s' * (self.speed > 1)}/s"

    def change_speed(self, faster: bool) -> None:
        now = self.speed or self._recent_speed
        if faster:
            self.speed = min((speed for speed in SPEEDS if speed > now), default=FLAT_OUT)
        else:
            self.speed = max((speed for speed in SPEEDS if speed < now), default=SPEEDS[0])

    def seek(self, time: float) -> None:
        self.goal = min(max(time, 0), self.end)

    def step(self, direction: int, whole_leg: bool = False, robot: int = 0) -> None:
        """Pause, one round or one of a robot's legs on or back."""
        now = self.time if self.goal is None else self.goal
        goal = math.floor(now) + 1 if direction > 0 else math.ceil(now) - 1
        lane, round = self.lanes[0], goal + (direction < 0)
        if whole_leg:
            lane.reach(round)
            if 0 < round <= lane.known:
                stretch = lane.stretch(round)
                limits = stretch.ends if direction > 0 else stretch.begins
                goal = int(limits[stretch.legs_at(round)[robot]])
        self.paused = True
        self.seek(goal)

    def tick(self, seconds: float) -> None:
        followed = any(isinstance(lane, Followed) for lane in self.lanes)
        for lane in self.lanes:
            lane.poll()
        if self.goal is not None:
            self._go(self.goal)
            self.goal = None if self.time == self.goal else self.goal
        elif not self.paused and self.time < self.end and seconds > 0:
            before = self.time
            if (later := self._after_rest(seconds)) is not None:
                self._go(later)
                self._pace.skip(before, self.time, seconds)
                return
            if self.speed is not None:
                speed = max(self.end, SPEEDS[-2]) if self.speed == FLAT_OUT else self.speed
                self._go(before + speed * seconds, speed * SPARE_SECONDS)
            elif followed and before >= self._furthest:
                self._go(before + max(self.end - before, 1) * min(1, seconds / _FOLLOWING_LAG))
            else:
                self._go(self._pace.after(before, seconds, self.end))
            self._recent_speed += ((self.time - before) / seconds - self._recent_speed) * 0.1

    def _after_rest(self, seconds: float) -> float | None:
        """If no robot is out, where so many seconds lead; unless the chosen speed is higher."""
        rests = [lane.rest(math.floor(self.time) + 1) for lane in self.lanes]
        if len(spans := [rest for rest in rests if rest]) < len(rests):
            return None
        began, ends = max(span[0] for span in spans), min(span[1] for span in spans)
        speed = max((ends - began) / _REST_SECONDS, self.end / _ALL_RESTS_SECONDS)
        return min(ends, self.time + speed * seconds) if speed > (self.speed or 0) else None

    def _go(self, time: float, spare: float = 0.0) -> None:
        time = min(time, self.end)
        for lane in self.lanes:
            lane.reach(time, spare)
        self.time = min([time, *(lane.known for lane in self.lanes if lane.known < lane.end)])
        self._furthest = max(self._furthest, self.time)
