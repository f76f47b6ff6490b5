"""Follows a real robot along the node's plans: poses and samples in, rounds and goals out."""

import math

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import IllegalMoveError
from robot_gb.rewards.observation import DOCK, LOST, RETURN, WORK, Observation
from robot_gb.ros.closures import Closures
from robot_gb.ros.frames import Pose
from robot_gb.ros.logbook import Logbook
from robot_gb.ros.pilot import Navigator, Outcome, Pilot
from robot_gb.ros.places import OFF_MAP, Places, distance_to_line, gone_nodes
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.settings import SECOND, RosSettings, frame_name
from robot_gb.ros.track import Track
from robot_gb.ros.way import GLANCE, Way, planned_rounds, way_ahead

_UNANSWERED = Outcome.ASKED, Outcome.REFUSED, Outcome.UNKNOWN
_STATES = {RETURN: "going home", DOCK: "docked"}


class Follower:
    """Pass on what the robot reports. A `Crew` calls the rest.

    A round counts at the node where the robot was when it ended.
    """

    def __init__(
        self, run: RealRun, settings: RosSettings, navigator: Navigator, track: Track, robot: int
    ) -> None:
        self.run, self.node, self.track = run, run.nodes[robot], track
        self.paused = self.ended_plan = False
        self.state = "starting"
        self._settings, self._navigator = settings, navigator
        self._pilot = Pilot(navigator, track, settings)
        self._closures = Closures(self.node, settings)
        self._use_map()
        self._log = Logbook(run, self.node, self._places)
        run.unused.update(track.unused)
        track.unused, track.settings = run.unused, settings
        self._slack = settings.goal_tolerance + settings.pose_step + 5 * settings.pose_noise
        self._last_round = dict(self.node.mission.fleet.losses).get(robot, math.inf)
        self._now = self._round_end = 0
        self._way: Way | None = None
        self._target = 0  # its index in the way
        self._wary = False  # after a mishap, goals go a node at a time to find what is blocked
        self._reached = self.node.belief.node
        self._entered: tuple[int, Pose] | None = None
        self._unproven: tuple[int, Pose] | None = None
        self._proven = self._outran = self._was_lost = False
        self._docked = run.docked[robot]
        self._leaving: int | None = None
        self._stayed = 0  # rounds since the last move
        self._found: tuple[Pose, int] | None = None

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
        if self._docked and (self._way or self.paused):
            return DOCK
        return min(self._way.state, RETURN) if self._way else LOST

    def hear_cloud(self, stamp: int, frame: str, rows: Floats) -> None:
        """Rows of x, y, z and value."""
        points: Floats | None = rows[:, :2]
        if frame_name(frame) != self._settings.frame:
            points = self.track.on_map(frame, stamp, rows[:, :3])
        if self.paused:
            self.run.unused.count("samples in a pause", len(rows))
        elif points is None:
            self.track.count_foreign("samples", frame, len(rows))
        else:
            self._log.samples.add_cloud(stamp, rows, points)

    def hear_value(self, value: float) -> None:
        """A sample from where the robot is; under `regrow`, dirt that it has just collected."""
        here, pose, stock = self._here, self.track.pose, self.node.mission.model.words.stock
        if self.paused:
            self.run.unused.count("samples in a pause")
        elif pose and here != OFF_MAP and not stock and self._is_between_nodes(here, pose):
            self.run.unused.count("samples between nodes")
        else:
            self._log.add_value(here, value)

    def hear_charge(self, share: float, is_full: bool = False) -> None:
        if not self._log.gauge.hear(share, is_full):
            self.run.unused.count("battery states without a percentage")

    def stop(self) -> None:
        """Stop the robot. The round under way is dropped."""
        self._pilot.stop()
        self._way = self._unproven = None

    def forget_stamps(self) -> None:
        """The clock was set back."""
        self.track.forget_stamps()
        self._log.samples.forget_stamps()
        self.stop()

    def locate(self, now: int) -> int:
        """The robot's node. If it cannot be driven, it is stopped and that is `OFF_MAP`."""
        self._now = now
        here = self._here
        if obstacle := self._obstacle(here):
            self.state = obstacle
            self.stop()
            return OFF_MAP
        assert self.track.pose
        if not self._entered:
            self._entered, self._reached = (here, self.track.pose), self.node.belief.node
        return here

    def is_ready(self) -> bool:
        """After `locate` has found it."""
        if not self._way:
            self.node.allow_for(self._log.gauge.slowness, self._log.gauge.full)
        if self._is_proven():
            return True
        self.state = "waiting for the robot to take a goal"
        return False

    def tell_team(self) -> None:
        belief = self.node.belief
        belief.team.goals[belief.robot] = self.node.goal
        if self._way or self._was_lost:
            belief.team.states[belief.robot] = self.duty

    def pose_at(self, end: int) -> Pose | None:
        """When the round ended. None if that round cannot count."""
        if not self._way:
            return None
        pose = self._pilot.reckon(end, self.track.at(end))
        if self._node_at(pose) != OFF_MAP:
            return pose
        self._way = None
        return None

    def miss(self, rounds: int) -> Observation:
        """Rounds in which the robot could not be driven."""
        self._way = None
        node, state = self.node, self.duty
        observation = self._log.leg(node.belief.node, state, self._docked, rounds)
        node.observe_detour(observation, 0)
        if not self._was_lost:  # others take over its work
            node.close(node.closed)
        self._was_lost = True
        return observation

    def take_up_map(self) -> None:
        """After the run has."""
        self._pilot.stop()
        self._use_map(self._gone)
        self._log.samples.use(self._places)
        self._way = self._entered = self._found = None

    @property
    def _here(self) -> int:
        return OFF_MAP if self.track.is_lost(self._now) else self._node_at(self.track.pose)

    def _node_at(self, pose: Pose | None) -> int:
        assert pose
        if self._is_at_dock(pose):
            return self.node.mission.fleet.docks[self.node.belief.robot]
        if not self._found or self._found[0] != pose:
            self._found = pose, int(self._places.find(np.array([pose[:2]]), self._slack)[0])
        node = self._found[1]
        if self._entered is None or (self.track.has_driven and node == self._pilot.target):
            return node
        # The noise in the poses of a robot that stands on a cell's edge is no move.
        last, entry = self._entered
        return last if math.dist(pose[:2], entry[:2]) < self.track.doubt else node

    def _is_at_dock(self, pose: Pose) -> bool:
        """A charger stands at a wall, where the robot may end up outside the dock's own cell."""
        way, pilot = self._way, self._pilot
        if not (self._docked or (way and way.state != WORK and pilot.has_stopped)):
            return False
        dock = self.node.mission.fleet.docks[self.node.belief.robot]
        is_near = math.dist(pose[:2], self._places.points[dock]) <= self._slack
        return is_near and (self._docked or pilot.target == dock)

    def _is_between_nodes(self, place: int, pose: Pose) -> bool:
        """Only where a move may take several rounds."""
        if self.node.mission.travel is None or self._is_at_dock(pose):
            return False
        pilot = self._pilot
        is_parked = pilot.target == place and pilot.has_stopped and not pilot.blocked
        return not is_parked and math.dist(pose[:2], self._places.points[place]) > pilot.near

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
            self._proven = False
            return "waiting for a navigator, on navigate_to_pose or goal_pose"
        return ""

    def _is_proven(self) -> bool:
        """A subscriber may be anything. A navigator serves the action, or makes the robot move."""
        navigator, pose = self._navigator, self.track.pose
        assert pose
        if navigator.outcome is Outcome.REFUSED:
            self._proven, self._way = False, None
        elif navigator.answers and not self._unproven:
            self._proven = True
        if self._proven:
            return True
        if self.node.mission.fleet.docks and self.node.next_plan().state == DOCK:
            return True  # no trial may take it off its charger
        self._way = None
        since, start = self._unproven = self._unproven or (self._now, pose)
        moved = math.dist(pose[:2], start[:2]) > self.track.doubt
        if navigator.answers:
            moved = self._pilot.target is not None and navigator.outcome not in _UNANSWERED
        here = self._here
        beside = self.node.mission.world.neighbours(here).tolist()
        if moved or not beside:
            self._proven, self._unproven = True, None
            return True
        # Try the plan's way first and then the others, since any one of them may be blocked.
        ahead = self._way_ahead().nodes[1:2]
        trials = [*ahead, *beside]
        turn = int((self._now - since) / SECOND / (self._settings.goal_timeout / 4))
        self._pilot.steer(self._now, trials[turn % len(trials)], here, False, self.node.closed)
        return False

    def steer(self, round_end: int) -> None:
        self._round_end, node = round_end, self.node
        if self._was_lost:  # the work is shared out anew
            self._was_lost, node.belief.team.states[node.belief.robot] = False, WORK
            node.close(node.closed)
        if self._way is None:
            self._closures.reopen()
            self._way = self._way_with_room()
            self._target = self._choose_target(self._way)
        assert self.track.pose
        self._docked = self._way.state == DOCK and self._is_at_dock(self.track.pose)
        self.state = _STATES.get(self.duty, "running")
        self.tell_team()
        if self._docked:  # from here on, whatever docks it is in charge
            self._pilot.forget()
            return
        if self._pilot.blocked and self._target > 1:
            self._wary, self._target = True, 1
        nodes, stop, stays, *_ = self._way
        target, via = nodes[self._target], nodes[max(self._target - 1, 0)]
        if self._leaving is not None:
            beside = self.node.mission.world.neighbours(target).tolist()
            target = next((node for node in beside if node not in self.node.closed), target)
        self._pilot.steer(self._now, target, via, stays and self._target == stop, self.node.closed)

    def _way_with_room(self) -> Way:
        """A long stay on a cell's very edge might all be spent next door, and nobody would know."""
        belief = self.node.belief
        if self._leaving is not None and self._leaving != belief.node:
            self._closures.close(self._leaving)
        self._leaving = None
        while True:
            way = self._way_ahead()
            if way.state != WORK:
                return way
            place, lingers = way.nodes[-1], not way.stop and self._stayed > GLANCE
            # If nothing is sensed of its own node, the robot is all the more likely elsewhere.
            deviations = 4 if lingers and not belief.count[place] else 2
            if not (way.parks or lingers) or self._pilot.can_park(place, deviations):
                return way
            if place == belief.node:  # it cannot be closed with the robot in it
                self._leaving = place
                return way
            self._closures.close(place)

    def _way_ahead(self) -> Way:
        try:
            return way_ahead(self.node, self._reached)
        except IllegalMoveError:
            if not self._outran:
                raise
        # The plan was cut at a swap or the horizon, and the robot got to the cut too soon.
        self._outran = False
        self.node.close(self.node.closed)
        return way_ahead(self.node, self._reached)

    def _choose_target(self, way: Way) -> int:
        """Some way ahead, but not so far that the robot would pass a node between two rounds."""
        nodes, points = way.nodes, self._places.points
        pose = self._pilot.reckon(self._now, self.track.latest)
        target = min(1, way.stop)
        if self._wary:
            return target
        if self._pilot.target in nodes[1 : way.stop + 1]:
            target = nodes.index(self._pilot.target)
        seconds, speed = max(0, self._round_end - self._now) / SECOND, self.track.speed
        stride, margin = speed * self._settings.period, 2 * self._settings.pose_noise
        for index in range(1, way.stop):
            near, far = points[nodes[index : index + 2]]
            # How far short of the edge between them the robot will be when this round ends.
            short = math.dist(pose[:2], (near + far) / 2) - speed * seconds
            if short < (index - 1) * stride:
                break
            # A round that ended on the edge might be logged on the wrong side of it.
            if abs(math.remainder(short, stride)) < min(margin, stride / 6):
                break
            if math.dist(*points[[nodes[0], nodes[index]]]) >= self._settings.lookahead:
                break
            target = max(target, index + 1)
        return target

    def end_round(self, pose: Pose) -> Observation | None:
        """None if the robot is under way."""
        way, node, pilot, log = self._way, self.node, self._pilot, self._log
        assert way
        nodes, before, duration = way.nodes, node.belief.node, way.rounds
        place, self.ended_plan = self._node_at(pose), False
        log.gauge.drove(len(nodes) > 1, 0)
        if self._is_under_way(way, place, pose):
            if log.gauge.has_first_news:  # the move was planned for a full battery
                self._way = None
            log.pass_under_way()
            self._watch(nodes[min(1, way.stop)], pose, False)
            return None
        if not self._entered or self._entered[0] != place:
            self._entered = place, pose
        self._stayed = (self._stayed + 1) * (place == before)
        observation, self._way = log.leg(place, self.duty, self._docked), None
        next_up = nodes[min(1, way.stop)]
        passed = 1 if self._docked else self._progress(way, place, pose)
        # A cell that the robot cannot enter does not hold up the nodes after it.
        if passed == 0 and pilot.beaten and pilot.target == next_up != nodes[0]:
            passed = int(duration > 1 and not (way.stays and way.stop == 1))
        node.observe_detour(observation, passed)
        if passed:
            self._outran |= passed > 1
            self._reached = nodes[min(passed, len(nodes) - 1)]
            self._closures.reached(next_up, is_goal=passed >= way.stop and way.stays)
            self._wary &= passed < way.stop
            self.ended_plan = passed >= duration
            log.gauge.drove(0, planned_rounds(node.mission, nodes[: passed + 1]))
        else:
            detour = passed is None and place != before
            if detour:
                self._reached, self._wary = place, True
            self._watch(next_up, pose, detour)
        node.allow_for(log.gauge.slowness, log.gauge.full)
        return observation

    def _is_under_way(self, way: Way, place: int, pose: Pose) -> bool:
        """A move is not broken off, so the robot keeps its way. The last round always counts."""
        mission, belief = self.node.mission, self.node.belief
        if mission.travel is None or belief.rounds + 1 >= mission.horizon:
            return False
        if self._is_between_nodes(place, pose):
            return True
        has_moved = self.track.stirred > self._round_end - self._settings.period * SECOND
        return place == belief.node == way.nodes[0] and len(way.nodes) > 1 and has_moved

    def _watch(self, next_up: int, pose: Pose, detour: bool) -> None:
        """After a round that brought the robot to no further node."""
        pilot, distance = self._pilot, math.dist(pose[:2], self._places.points[next_up])
        given_up = pilot.target == next_up and (pilot.blocked or pilot.beaten)
        if given_up or self._closures.is_overdue(next_up, distance, detour):
            self._give_up(next_up, self.node.belief.node)

    def _progress(self, way: Way, place: int, pose: Pose) -> int | None:
        """How many of the plan's rounds the robot has now done. None if it has left the way."""
        nodes, points = way.nodes[: max(way.stop, self._target) + 1], self._places.points
        distances = np.hypot(*(points[nodes] - pose[:2]).T)
        if place == nodes[-1] and distances[-1] <= self._pilot.near:
            return max(1, len(nodes) - 1)
        if len(nodes) == 1:
            return 0 if distances[0] <= self._reach or place == nodes[0] else None
        if place not in nodes and distance_to_line(np.array(pose[:2]), points[nodes]) > self._reach:
            return None
        return nodes.index(place) if place in nodes[:-1] else int(distances[:-1].argmin())

    def _give_up(self, place: int, here: int) -> None:
        if self._target > 1:  # the goal further on may be what holds the robot back
            self._wary = True
        elif place != here:
            self._closures.close(place)
            self._wary = False
        self.stop()

    def _use_map(self, gone_before: frozenset[int] = frozenset()) -> None:
        node = self.node
        self._places = Places(node.mission.world)
        self._reach = self._places.near(self._settings.goal_tolerance) + self._settings.pose_step
        self._pilot.use(self._places, self.run.radius)
        self._gone = frozenset(gone_nodes(node.mission.world).tolist())
        self._closures.forget(self._gone)
        if node.belief.node in self._gone:
            node.belief.node = self._places.nearest(self._places.points[node.belief.node])
        if self._gone or gone_before:
            node.close((node.closed - gone_before) | self._gone)
