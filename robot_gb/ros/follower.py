"""Follows a real robot along the node's plans: poses and samples in, rounds and goals out."""

import math

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.rewards.observation import Observation, new_legs
from robot_gb.ros.closures import Closures
from robot_gb.ros.frames import Pose
from robot_gb.ros.pilot import Navigator, Outcome, Pilot
from robot_gb.ros.places import OFF_MAP, Places, distance_to_line, gone_nodes
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.samples import Samples
from robot_gb.ros.settings import SECOND, RosSettings, frame_name
from robot_gb.ros.track import Track
from robot_gb.ros.way import GLANCE, Way, way_ahead

STEPS_A_ROUND = 10
_GRACE = 0.1  # of a round, in which its last samples arrive
_MOST_BEHIND = 1000  # rounds; beyond that, the clock has jumped
_MOST_MAP_DELAY = 30  # rounds for which a new map waits for the plan to end
_UNANSWERED = Outcome.ASKED, Outcome.REFUSED, Outcome.UNKNOWN


class Follower:
    """Pass on what the robot reports, and call `step` about `STEPS_A_ROUND` times a period.

    A round ends at each multiple of the period, and counts at the node where the robot then was.
    """

    def __init__(
        self, run: RealRun, settings: RosSettings, navigator: Navigator, track: Track
    ) -> None:
        self.run, self.node, self.track = run, run.node, track
        self.paused = False
        self.state = "starting"
        self._settings, self._navigator = settings, navigator
        self._period = round(settings.period * SECOND)
        self._pilot = Pilot(navigator, track, settings)
        self._closures = Closures(run.node, settings)
        self._use_map()
        self._samples = Samples(self._places, run.unused, run.heard)
        run.unused.update(track.unused)
        track.unused = run.unused
        self._slack = settings.goal_tolerance + settings.pose_step + 5 * settings.pose_noise
        self._now = 0
        self._round_end: int | None = None
        self._way: Way | None = None
        self._target = 0  # its index in the way
        self._wary = False  # after a mishap, goals go a node at a time to find what is blocked
        self._reached = run.node.belief.node
        self._entered: tuple[int, Pose] | None = None
        self._unproven: tuple[int, Pose] | None = None
        self._proven = self._outran = False
        self._leaving: int | None = None
        self._stayed = 0  # rounds since the last move
        self._map_waited = 0
        self._collected: float | None = None

    @property
    def has_way(self) -> bool:
        """Whether the controller has planned the round under way."""
        return self._way is not None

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
            self._samples.add_cloud(stamp, rows, points)

    def hear_value(self, value: float) -> None:
        """A sample from where the robot is; under `regrow`, dirt that it has just collected."""
        if self.paused:
            self.run.unused.count("samples in a pause")
        elif not self.node.mission.model.words.stock:
            self._samples.add_value(self._here, value)
        elif self._samples.is_usable(self._here, value):
            self._collected = (self._collected or 0.0) + value

    def stop(self) -> None:
        """Stop the robot. The round under way is dropped."""
        self._pilot.stop()
        self._way = self._round_end = self._unproven = None

    def step(self, now: int) -> None:
        if now < self._now:
            self.track.forget_stamps()
            self._samples.forget_stamps()
            self.stop()
        self._now = now
        if self.run.new_map and not self._way:
            self._take_up_map()
        here = self._here
        if obstacle := self._obstacle(here):
            self.state = obstacle
            self.stop()
            return
        assert self.track.pose
        self._entered = self._entered or (here, self.track.pose)
        self.run.begin(here)
        if not self._is_proven():
            self.state = "waiting for the robot to take a goal"
            return
        self.state = "running"
        if self._round_end is None or now - self._round_end > _MOST_BEHIND * self._period:
            self._round_end = (now // self._period + 1) * self._period
        end = self._round_end
        if self._way and now >= end + _GRACE * self._period and self.track.knows(end):
            self._end_round(self._way, self.track.at(end))
            self._round_end, self._way = end + self._period, None
        if self.run.finished:
            self.stop()
        else:
            self._steer()

    @property
    def _here(self) -> int:
        return OFF_MAP if self.track.is_lost(self._now) else self._node_at(self.track.pose)

    def _node_at(self, pose: Pose | None) -> int:
        assert pose
        node = int(self._places.find(np.array([pose[:2]]), self._slack)[0])
        if self._entered is None or (self.track.has_driven and node == self._pilot.target):
            return node
        # The noise in the poses of a robot that stands on a cell's edge is no move.
        last, entry = self._entered
        return last if math.dist(pose[:2], entry[:2]) < self.track.doubt else node

    def _obstacle(self, here: int) -> str:
        """Why no round can count, if so."""
        if self.paused or self.run.finished:
            return "paused" if self.paused else "finished"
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
            self._proven, self._way, self._round_end = False, None, None
        elif navigator.answers and not self._unproven:
            self._proven = True
        if self._proven:
            return True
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

    def _steer(self) -> None:
        if self._way is None:
            self._closures.reopen()
            self._way = self._way_with_room()
            self._target = self._choose_target(self._way)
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
        nodes, points, pose = way.nodes, self._places.points, self.track.pose
        assert pose
        assert self._round_end is not None
        target = min(1, way.stop)
        if self._wary:
            return target
        if self._pilot.target in nodes[1 : way.stop + 1]:
            target = nodes.index(self._pilot.target)
        seconds, speed = max(0, self._round_end - self._now) / SECOND, self.track.speed
        for index in range(1, way.stop):
            edge = (points[nodes[index]] + points[nodes[index + 1]]) / 2
            if speed * (seconds + (index - 1) * self._settings.period) > math.dist(pose[:2], edge):
                break
            if math.dist(*points[[nodes[0], nodes[index]]]) >= self._settings.lookahead:
                break
            target = max(target, index + 1)
        return target

    def _end_round(self, way: Way, pose: Pose) -> None:
        node, pilot, nodes = self.node, self._pilot, way.nodes
        before, duration = node.belief.node, way.rounds
        if (place := self._node_at(pose)) == OFF_MAP:
            return
        if not self._entered or self._entered[0] != place:
            self._entered = place, pose
        self._stayed = (self._stayed + 1) * (place == before)
        observation = self._book(place)
        next_up = nodes[min(1, way.stop)]
        passed = self._progress(way, place, pose)
        # A cell that the robot cannot enter does not hold up the nodes after it.
        if passed == 0 and pilot.beaten and pilot.target == next_up != nodes[0]:
            passed = int(duration > 1 and not (way.stays and way.stop == 1))
        node.observe_detour(observation, passed)
        if passed:
            self._outran |= passed > 1
            self._reached = nodes[min(passed, len(nodes) - 1)]
            self._closures.reached(next_up, is_goal=passed >= way.stop and way.stays)
            self._wary &= passed < way.stop
        else:
            distance = math.dist(pose[:2], self._places.points[next_up])
            detour = passed is None and place != before
            if detour:
                self._reached, self._wary = place, True
            given_up = pilot.target == next_up and (pilot.blocked or pilot.beaten)
            if given_up or self._closures.is_overdue(next_up, distance, detour):
                self._give_up(next_up, place)
        self._map_waited += bool(self.run.new_map)
        if self.run.new_map and ((passed or 0) >= duration or self._map_waited > _MOST_MAP_DELAY):
            self._take_up_map()
        self.run.fit_range()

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
        self._pilot.stop()

    def _book(self, place: int) -> Observation:
        sightings, clouds = self._samples.take()
        round, reward = self.node.belief.rounds + 1, self._reward(place, sightings)
        leg = new_legs(round=round, node=place, sightings=len(sightings), reward=reward)
        observation = Observation(leg, sightings)
        recorder = self.run.begin(place)
        if clouds:  # before their samples, so that no restart counts them again
            recorder.note(round, "clouds", clouds=clouds)
        recorder.add(observation)
        return observation

    def _reward(self, place: int, sightings: Records) -> float:
        if self._collected is not None:
            collected, self._collected = self._collected, 0.0
            return collected
        own = sightings[sightings["node"] == place]
        return float((own["total"] / own["count"]).sum())

    def _take_up_map(self) -> None:
        self._map_waited, gone = 0, self._gone
        if not self.run.take_up_map(self.track.pose):
            return
        self._pilot.stop()
        self._use_map(gone)
        self._samples.use(self._places)
        self._entered, self._reached = None, self.node.belief.node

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
