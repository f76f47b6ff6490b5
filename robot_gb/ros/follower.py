"""Follows a real robot along the node's plans: poses and samples in, rounds and goals out."""

import math

from robot_gb.base.arrays import Ints
from robot_gb.files.tf import Pose
from robot_gb.graph.world import OFF_MAP
from robot_gb.rewards.observation import DOCK, LOST, RETURN, WORK, Observation
from robot_gb.ros.guide import Guide
from robot_gb.ros.intake import Intake
from robot_gb.ros.locator import Locator
from robot_gb.ros.logbook import Logbook
from robot_gb.ros.navigator import Navigator, Outcome
from robot_gb.ros.pilot import Pilot
from robot_gb.ros.places import Places
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.settings import SECOND, RosSettings
from robot_gb.ros.track import Track
from robot_gb.ros.trial import Trial
from robot_gb.ros.way import Way, planned_rounds

_STATES = {RETURN: "going home", DOCK: "docked"}


class Follower:
    """Pass what the robot reports to `track` and `intake`. A `Crew` calls the rest.

    A round counts at the node where the robot was when it ended.
    """

    def __init__(
        self, run: RealRun, settings: RosSettings, navigator: Navigator, track: Track, robot: int
    ) -> None:
        node = run.nodes[robot]
        self.run, self.node, self.track = run, node, track
        self.state, self.ended_plan = "starting", False
        run.unused.update(track.unused)
        track.unused, track.settings = run.unused, settings
        self._settings, self._navigator = settings, navigator
        self._way: Way | None = None
        self._pilot = pilot = Pilot(navigator, track, settings)
        self._trial = Trial(node, navigator, track, pilot)
        self._guide = Guide(node, track, pilot)
        self._locator = Locator(node, track, pilot, self._is_going_home)
        self._locator.docked = run.docked[robot]
        self._log = Logbook(run, node, self._use_map())
        self.intake = Intake(self._log, track, self._locator)
        self._last_round = dict(node.mission.fleet.losses).get(robot, math.inf)
        self._now = self._round_end = 0
        self._was_lost = False

    @property
    def paused(self) -> bool:
        return self.intake.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self.intake.paused = paused

    @property
    def has_way(self) -> bool:
        """Whether the controller has planned the round under way."""
        return self._way is not None

    @property
    def planned(self) -> Ints:
        """The nodes of the plan, if it `has_way`."""
        assert self._way
        return self._way.planned

    @property
    def duty(self) -> int:
        """The state that the round under way has in the log."""
        if self._locator.docked and (self._way or self.paused):
            return DOCK
        return min(self._way.state, RETURN) if self._way else LOST

    def stop(self) -> None:
        """Stop the robot. The round under way is dropped."""
        self._pilot.stop()
        self._trial.break_off()
        self._way = None

    def forget_stamps(self) -> None:
        """The clock was set back."""
        self.track.forget_stamps()
        self._log.samples.forget_stamps()
        self.stop()

    def locate(self, now: int) -> int:
        """The robot's node. If it cannot be driven, it is stopped and that is `OFF_MAP`."""
        self._now, here = now, self._locator.here(now)
        if obstacle := self._obstacle(here):
            self.state = obstacle
            self.stop()
            return OFF_MAP
        if not self._locator.has_entered:
            self._locator.enter(here, self.track.latest[1])
            self._guide.reached = self.node.belief.node
        return here

    def is_ready(self) -> bool:
        """Whether its navigator takes goals, once `locate` has found it."""
        if not self._way:
            self.node.allow_for(self._log.gauge.slowness, self._log.gauge.full)
        if self._navigator.outcome is Outcome.REFUSED:
            self._way = None
        if not self._trial.is_needed():
            return True
        self._way, here = None, self._locator.here(self._now)
        self._trial.go_on(self._now, here, lambda: self._guide.way_ahead().nodes[1:2])
        if not self._trial.has_passed:
            self.state = "waiting for the robot to take a goal"
        return self._trial.has_passed

    def tell_team(self) -> None:
        belief = self.node.belief
        belief.team.goals[belief.robot] = self.node.goal
        if self._way or self._was_lost:
            belief.team.states[belief.robot] = self.duty

    def steer(self, round_end: int) -> None:
        """Plan the round that ends then, unless that is done, and keep the robot going."""
        self._round_end, node, locator = round_end, self.node, self._locator
        if self._was_lost:  # the work is shared out anew
            self._was_lost, node.belief.team.states[node.belief.robot] = False, WORK
            node.close(node.closed)
        way = self._way = self._way or self._guide.next_way()
        locator.docked = way.state == DOCK and locator.is_at_dock(self.track.latest[1])
        self.state = _STATES.get(self.duty, "running")
        self.tell_team()
        if locator.docked:  # from here on, whatever docks it is in charge
            self._pilot.forget()
        else:
            self._guide.steer(way, self._now, round_end)

    def pose_at(self, end: int) -> Pose | None:
        """When the round ended. None if that round cannot count."""
        if not self._way:
            return None
        pose = self._locator.pose_at(end)
        if self._locator.node_at(pose) != OFF_MAP:
            return pose
        self._way = None
        return None

    def end_round(self, pose: Pose) -> Observation | None:
        """Log the round at that pose. None if the robot is under way."""
        way, node, log, docked = self._way, self.node, self._log, self._locator.docked
        assert way
        place, before, self.ended_plan = self._locator.node_at(pose), node.belief.node, False
        log.gauge.drove(len(way.nodes) > 1, 0)
        if self._is_under_way(way, place, pose):
            if log.gauge.has_first_news:  # the move was planned for a full battery
                self._way = None
            log.pass_under_way()
            self._watch(way, pose)
            return None
        self._locator.enter(place, pose)
        observation, self._way = log.leg(place, self.duty, docked), None
        passed = 1 if docked else self._guide.progress(way, place, pose)
        node.observe_detour(observation, passed)
        self._guide.note_round(way, passed, has_moved=place != before)
        if passed:
            self.ended_plan = passed >= way.rounds
            log.gauge.drove(0, planned_rounds(node.mission, way.nodes[: passed + 1]))
        else:
            self._watch(way, pose, is_detour=passed is None and place != before)
        node.allow_for(log.gauge.slowness, log.gauge.full)
        return observation

    def miss(self, rounds: int) -> Observation:
        """Log rounds in which the robot could not be driven."""
        self._way = None
        node, state = self.node, self.duty
        observation = self._log.leg(node.belief.node, state, self._locator.docked, rounds)
        node.observe_detour(observation, 0)
        if not self._was_lost:  # others take over its work
            node.close(node.closed)
        self._was_lost = True
        return observation

    def take_up_map(self) -> None:
        """After the run has."""
        self._pilot.stop()
        self._log.samples.use(self._use_map())
        self._way = None

    def _use_map(self) -> Places:
        places = Places(self.node.mission.world)
        self._pilot.use(places, self.run.radius)
        self._locator.use(places)
        self._guide.use(places)
        return places

    def _is_going_home(self) -> bool:
        return bool(self._way and self._way.state != WORK)

    def _obstacle(self, here: int) -> str:
        """Why no round can count, if so."""
        if self.paused or self.run.finished:
            return "paused" if self.paused else "finished"
        if self.node.belief.rounds >= self._last_round:
            return "lost, as robot.losses says"
        if self.track.is_lost(self._now):
            return f"waiting for a pose, from TF to {self._settings.base_frame} or on amcl_pose"
        if here == OFF_MAP:
            return "waiting for the robot to be on the map"
        if not self._navigator.listening:
            self._trial.has_passed = False
            return "waiting for a navigator, on navigate_to_pose or goal_pose"
        return ""

    def _watch(self, way: Way, pose: Pose, is_detour: bool = False) -> None:
        """A robot is not to blame for the rounds in which this node was too busy to steer it."""
        is_recent = self._now - self._round_end < self._settings.period * SECOND
        if is_recent and self._guide.gives_up(way, pose, is_detour):
            self.stop()

    def _is_under_way(self, way: Way, place: int, pose: Pose) -> bool:
        """A move is not broken off, so the robot keeps its way. The last round always counts."""
        mission, belief = self.node.mission, self.node.belief
        if mission.travel is None or belief.rounds + 1 >= mission.horizon:
            return False
        if self._locator.is_between_nodes(place, pose):
            return True
        has_moved = self.track.stirred > self._round_end - self._settings.period * SECOND
        return place == belief.node == way.nodes[0] and len(way.nodes) > 1 and has_moved
