"""Keeps the rounds of a run's real robots, of which there may be just one."""

from collections.abc import Sequence

from robot_gb.graph.world import OFF_MAP
from robot_gb.rewards.observation import LEG, SIGHTING, Observation, joined
from robot_gb.ros.follower import Follower
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.settings import SECOND, RosSettings, namespaces

STEPS_A_ROUND = 10
_GRACE = 0.1  # of a round, in which its last samples arrive
_MOST_WAIT = 0.5  # of a round, for which one robot's late pose holds up its team
_MOST_BEHIND = 1000  # rounds; beyond that, the clock has jumped
_MOST_MAP_DELAY = 30  # rounds for which a new map waits for a plan to end


class Crew:
    """Call `step` about `STEPS_A_ROUND` times a period. A round ends at each multiple of it.

    If the mission's rounds have a length they follow the clock, whatever the robots do. Otherwise
    they count only while some robot can be driven. One that cannot is lost for that round.
    """

    def __init__(self, run: RealRun, settings: RosSettings, followers: Sequence[Follower]) -> None:
        self.followers, self._run, self._settings = followers, run, settings
        self._period = round(settings.period * SECOND)
        self._keeps_time = bool(run.node.mission.fleet.clock.period)
        self._now = self._map_waited = self._caught_up = 0
        self._was_away = False
        self._round_end: int | None = None
        self._first_heard: int | None = None

    @property
    def state(self) -> str:
        states = [each.state for each in self.followers]
        if len(set(states)) == 1:
            return states[0]
        return "; ".join(map(": ".join, zip(namespaces(len(states)), states, strict=True)))

    @property
    def free_round(self) -> int:
        """The first round that another controller can have."""
        return self._run.node.belief.rounds + 1 + any(each.has_way for each in self.followers)

    def pause(self, paused: bool) -> None:
        for each in self.followers:
            each.paused = paused

    def step(self, now: int) -> None:
        run, followers = self._run, self.followers
        if now < self._now:
            self._round_end, self._caught_up = None, 0
            for each in followers:
                each.forget_stamps()
        self._note_time(now)
        if run.new_map and not any(each.has_way for each in followers):
            self._take_up_map()
        places = [each.locate(now) for each in followers]
        self._release_samples()
        if not (run.recorder or self._begin(places)):
            return
        if self._round_end is None or now - self._round_end > _MOST_BEHIND * self._period:
            self._round_end = self._catch_up()
        if run.finished:
            return
        placed = [each for each, place in zip(followers, places, strict=True) if place != OFF_MAP]
        ready = [each for each in placed if each.is_ready()]
        if not (ready or self._keeps_time):
            self._round_end = None
            return
        if self._is_over(self._round_end, ready):
            self._end_round(self._round_end, ready)
            self._round_end += self._period
        for each in followers:
            each.tell_team()
        for each in ready:
            if run.finished:
                each.stop()
            else:
                each.steer(self._round_end)

    def _note_time(self, now: int) -> None:
        """While this node was busy, what the robots said has only queued up."""
        away = now - (self._now or now) - round(_MOST_WAIT * self._period)
        if away > 0:
            for each in self.followers:
                each.track.excuse(away, now)
            if not self._was_away:  # a node that is always busy must still end its rounds
                self._caught_up = now + self._period // STEPS_A_ROUND
        self._now, self._was_away = now, away > 0

    def _begin(self, places: list[int]) -> bool:
        """A run starts where its robots are, so the first waits a while for the others."""
        if set(places) == {OFF_MAP}:
            return False
        self._first_heard = min(self._first_heard or self._now, self._now)
        waited = (self._now - self._first_heard) / SECOND
        if OFF_MAP in places and waited < self._settings.goal_timeout:
            for each, place in zip(self.followers, places, strict=True):
                each.state = each.state if place == OFF_MAP else "waiting for the others"
            return False
        starts = [
            each.node.belief.node if place == OFF_MAP else place
            for each, place in zip(self.followers, places, strict=True)
        ]
        self._run.begin(*starts, origin=self._now // self._period * self._period)
        return True

    def _catch_up(self) -> int:
        """The end of the round under way. Those that passed while no node ran are lost."""
        run, begun = self._run, self._now // self._period * self._period
        done, horizon = run.node.belief.rounds, run.node.mission.horizon
        if run.origin is None or begun < run.origin + done * self._period:  # it was set back
            run.origin = begun - done * self._period
        elif self._keeps_time and (
            missed := min((begun - run.origin) // self._period, horizon) - done
        ):
            self._record([each.miss(missed) for each in self.followers])
        return begun + self._period

    def _release_samples(self, is_last_call: bool = False) -> None:
        if self._now < self._caught_up:
            return
        end = self._round_end
        until = self._now if end is None else end + round(_MOST_WAIT * self._period)
        for each in self.followers:
            each.intake.release(self._now, until, is_last_call)

    def _is_over(self, end: int, ready: list[Follower]) -> bool:
        if self._now < self._caught_up:
            return False
        late = (self._now - end) / self._period
        known = [each.track.knows(end) for each in ready]
        return late >= _GRACE and (all(known) or (any(known) and late >= _MOST_WAIT))

    def _end_round(self, end: int, ready: list[Follower]) -> None:
        run = self._run
        self._release_samples(is_last_call=True)
        poses = [each.pose_at(end) if each in ready else None for each in self.followers]
        if not (any(poses) or self._keeps_time):
            return
        pairs = zip(self.followers, poses, strict=True)
        self._record([each.end_round(pose) if pose else each.miss(1) for each, pose in pairs])
        self._map_waited += bool(run.new_map)
        between_plans = any(each.ended_plan for each in ready)
        if run.new_map and (between_plans or self._map_waited > _MOST_MAP_DELAY):
            self._take_up_map()
        run.fit_range()

    def _record(self, each: list[Observation | None]) -> None:
        """As one, so that no restart finds half of a round."""
        assert self._run.recorder
        if parts := [part for part in each if part]:
            legs = joined((part.legs for part in parts), LEG)
            sightings = joined((part.sightings for part in parts), SIGHTING)
            self._run.recorder.add(Observation(legs, sightings))

    def _take_up_map(self) -> None:
        self._map_waited = 0
        pose = next((each.track.pose for each in self.followers if each.track.pose), None)
        if self._run.take_up_map(pose):
            for each in self.followers:
                each.take_up_map()
