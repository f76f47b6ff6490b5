"""A robot that is slow, fast, wayward or stuck."""

from itertools import pairwise

import hypothesis
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_gb import Controller, Plan
from robot_gb.base.errors import IllegalMoveError, InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.tf import Pose
from robot_gb.ros.navigator import Outcome
from robot_gb.ros.settings import SECOND
from robot_gb_controllers.lap import shortest_lap
from ros.rig import Rig, go_and_stay

NEAR_GOALS = {"ros.lookahead": 0.5}  # so that every node is one
IMPATIENT = {"ros.goal_timeout": 5, "ros.retry": 60}
STOCK = {"map": "house", "ros.speed": 0.26}
LINKS = [{}, {"action": False}, {"action": False, "tf": False}]
every_link = pytest.mark.parametrize("link", LINKS, ids=["action", "topic", "topic and AMCL"])


class Cornered(Controller):
    """Parks at the house's node 41, which has walls just a radius away, or else beside it."""

    first_stay: int = 0

    def plans(self, mission, belief):
        goal = mission.world.index.get("41", mission.world.index["42"])
        yield mission.route(belief, goal, 0 if self.first_stay else 50)
        while True:
            yield Plan.stay(goal, 50)


class Leaper(Controller):
    def plans(self, mission, belief):
        yield Plan([35])


@pytest.mark.parametrize("speed", [0.26, 1.5])
def test_a_tour_is_logged_where_the_robot_was_and_misses_no_cell(rig, speed):
    settings = {"ros.speed": speed, "ros.pose_noise": 0, "map.keep": 60}
    house = rig(map="house", controller="ucb-gg", **settings)
    house.rounds(150)
    assert house.belief.visits.all()
    assert house.route == house.truth
    legal = [a == b or b in house.world.neighbours(a) for a, b in pairwise(house.route)]
    assert np.mean(legal) > 0.9


@every_link
@pytest.mark.parametrize("goal", [20, 22, 45, 81, 96])
def test_the_robot_parks_in_the_cell_that_the_log_names(rig, link, goal):
    house = rig(controller=go_and_stay(goal, 100), seed=goal, **STOCK, **link)
    house.rounds(45)
    assert house.route[-10:] == house.truth[-10:] == [goal] * 10


@pytest.mark.parametrize("first_stay", [0, 1])
def test_a_corner_that_the_robot_can_barely_enter_is_no_place_to_park(rig, first_stay):
    house = rig(controller={"name": f"{__file__}:Cornered", "first_stay": first_stay}, **STOCK)
    house.rounds(40)
    assert house.node.closed == {41}
    assert house.route[-10:] == house.truth[-10:]


@pytest.mark.parametrize("tolerance", [0.0, 0.1, 0.5])
def test_another_tolerance_than_the_stated_one_is_learned(rig, tolerance):
    house = rig(controller=go_and_stay(96, 100), **STOCK)
    house.robot._settings = house.settings.model_copy(update={"goal_tolerance": tolerance})
    house.rounds(60)
    assert house.truth[-10:] == [96] * 10


@every_link
def test_a_robot_that_never_moves_logs_no_move(rig, link):
    stuck = rig(controller="ucb-gg", **STOCK, **link, **IMPATIENT)
    stuck.freeze()
    stuck.carry(*stuck.world.points[[22, 23]].mean(axis=0))
    noise = np.random.default_rng(0)
    stuck.track.__init__(stuck.settings)
    for _ in range(100):
        stuck.robot.error = noise.normal(0, 0.02, 2)
        stuck.tell(stuck.robot.pose)
        stuck.wait(1)
    totals = stuck.stored().totals
    assert (totals.switches, totals.distance) == (0, 0)
    assert bool(totals.rounds) == (not link)


@pytest.mark.parametrize("controller", ["ucb-gg", go_and_stay(0)])
def test_a_subscriber_is_no_navigator_until_the_robot_moves(rig, controller):
    watched = rig(action=False, controller=controller, **IMPATIENT)
    watched.navigator.obey = lambda goal: None
    watched.wait(40)
    assert (watched.belief.rounds, watched.node.closed) == (0, frozenset())
    assert watched.follower.state == "waiting for the robot to take a goal"
    watched.navigator.obey = watched.robot.send
    watched.rounds(5)
    assert watched.route == watched.truth


def test_no_round_counts_while_nav2_refuses_goals(rig):
    early = rig(controller=go_and_stay(5), **IMPATIENT)
    early.navigator.obey = lambda goal: setattr(early.robot, "outcome", Outcome.REFUSED)
    early.wait(20)
    assert (early.belief.rounds, early.node.closed) == (0, frozenset())
    assert len(early.goals) <= 21
    early.navigator.obey = early.robot.send
    early.rounds(8)
    assert early.route[-1] == 5


@every_link
@pytest.mark.parametrize("after", [3.0, 3.3, 3.7, 4.2])
def test_a_pause_stops_the_robot_and_never_drives_it_back(rig, link, after):
    line = rig(controller=go_and_stay(5), **{"ros.speed": 0.26, "ros.lookahead": 5}, **link)
    line.wait(after)
    line.follower.paused, xs = True, [line.robot.position[0]]
    for _ in range(40):
        line.wait(0.1)
        xs.append(line.robot.position[0])
    assert xs == sorted(xs)
    assert xs[-1] - xs[0] < (0.4 if link else 0.03)


@every_link
def test_a_dropped_goal_is_soon_sent_again(rig, link):
    quick = {"ros.period": 0.05, "ros.speed": 15, "ros.lookahead": 2}
    hurried = rig(controller=go_and_stay(5), **quick, **link)
    hurried.rounds(12)  # in less than the second after which Nav2 reads a new goal
    assert 5 in hurried.truth


@pytest.mark.parametrize("link", [LINKS[0], LINKS[2]], ids=["TF", "AMCL"])
@pytest.mark.parametrize("cells", [1, 0.65], ids=["a round a cell", "short rounds"])
def test_a_sweeping_robot_is_logged_truly_and_leaves_little_more_dirt(rig, link, cells):
    settings = {"rewards.dynamics": "regrow", "map.keep": 120, "ros.period": 1.54 * cells}
    house = rig(controller="sweep", **settings, **STOCK, **link)
    lap = shortest_lap(house.world)
    house.rounds(round(300 / cells))

    def mean_wait(route):
        last, total = np.zeros(120), 0
        for round, node in enumerate(route, 1):
            last[node] = round
            total += (round - last).sum()
        return total / len(route)

    assert cells * mean_wait(house.truth) < 1.2 * mean_wait(np.resize(lap, 300))
    assert np.mean(np.equal(house.route, house.truth)) >= 0.95


def test_without_tf_a_tolerance_that_was_learned_too_small_grows_again(rig):
    line = rig(controller="ucb-gg", **STOCK, **LINKS[2])
    line.robot._settings = line.settings.model_copy(update={"goal_tolerance": 0.05})
    line.rounds(30)
    assert line.follower._pilot.shortfall < 0.1
    line.robot._settings = line.settings
    line.rounds(60)
    assert line.follower._pilot.shortfall == pytest.approx(0.25, abs=0.03)


def test_goals_lie_some_way_ahead_and_a_stay_sends_none(rig):
    line = rig(controller=go_and_stay(5, stay=20), **{"ros.lookahead": 1.8})
    line.rounds(20)
    assert [goal.x for goal in line.goals] == [2, 3, 4, 5]
    assert line.route[-10:] == [5] * 10


def test_a_slow_robot_still_has_its_whole_stay(rig):
    slow = rig(controller=go_and_stay(3), **{"ros.speed": 0.125})
    slow.rounds(100)
    assert slow.belief.visits[1] > 7  # the rounds on the way count where they were spent
    assert slow.belief.visits[3] >= 6
    assert slow.belief.node == 0
    assert not slow.node.closed


def test_a_carried_robot_returns_and_finishes_the_stay(rig):
    carried = rig(controller=go_and_stay(2, stay=9))
    carried.rounds(5)
    before = carried.belief.visits[2]
    carried.freeze()
    carried.carry(5, 5)
    carried.rounds(1)
    carried.thaw()
    carried.rounds(40)
    assert 0 < before < 10
    assert carried.route[5] == 35
    assert 10 <= carried.belief.visits[2] <= 12  # it is also nearest as it comes and goes
    assert carried.route[-1] == 0


def test_a_robot_on_another_way_is_logged_there_and_sent_on(rig):
    wayward = rig(controller=go_and_stay(5))
    wayward.rounds(1)
    wayward.navigator.obey = lambda goal: None
    wayward.robot.cancel()
    wayward.robot.send(Pose(1, 3))
    wayward.rounds(3)
    wayward.navigator.obey = wayward.robot.send
    wayward.rounds(30)
    assert 13 in wayward.route
    assert wayward.belief.visits[5] in (6, 7)


def test_a_detour_does_not_skip_the_rest_of_a_tour(rig):
    touring = rig(controller="ucb-gg")
    touring.rounds(3)
    touring.carry(3, 1)
    touring.rounds(1)
    assert len(set(touring.node.next_plan().nodes)) > 25


@every_link
def test_a_blocked_place_is_driven_round(rig, caplog, link):
    blocked = rig(controller=go_and_stay(5), **IMPATIENT, **NEAR_GOALS, **link)
    blocked.robot.blocked = {2}
    blocked.rounds(4)
    assert bool(blocked.node.closed) == (not link)  # the action tells of the failure at once
    blocked.rounds(20)
    assert blocked.node.closed == {2}
    assert "does not reach node 2" in caplog.text
    assert blocked.belief.visits[2] == 0


@pytest.mark.parametrize("controller", ["ucb-ggmax", "scout", "local-ucb", "sweep"])
def test_no_controller_waits_for_ever_and_the_place_is_tried_again(rig, controller):
    dynamics = "regrow" if controller == "sweep" else "fixed"
    settings = {"sensor.model": "none", "rewards.dynamics": dynamics, "horizon": 100_000}
    settings |= {"map": {"file": "grid", "size": 4}, "ros.goal_timeout": 5, "ros.retry": 20}
    blocked = rig(controller=controller, **settings)
    # Better towards the blocked place, so that every controller wants to know it.
    blocked.sense = lambda: blocked.value(0.9 - 0.1 * np.hypot(*(blocked.robot.position - 2)))
    blocked.robot.blocked = {10}
    blocked.rounds(110)
    assert blocked.belief.visits[10] <= 3  # the simulated robot may drive across it
    assert blocked.belief.visits[[6, 9, 11, 14]].all()
    blocked.robot.blocked = set()
    blocked.rounds(170)
    assert blocked.belief.visits[10] > 0
    assert not blocked.node.closed


def test_notes_and_routes_of_a_smaller_map_name_the_whole_map_s_nodes(rig):
    node = rig(controller=go_and_stay(4)).node
    node.close({2})  # the part's node 4 is the map's node 5
    plan = node.next_plan()
    assert plan.notes["chosen"] == plan.nodes[-1] == 5
    assert 2 not in plan.nodes


def test_a_robot_that_keeps_turning_away_from_a_place_gives_it_up(rig):
    shy = rig(controller=go_and_stay(5, stay=100), **NEAR_GOALS, **{"ros.goal_timeout": 1000})
    shy.navigator.obey = lambda goal: shy.robot.send(Pose(0, 0) if goal[:2] == (2, 0) else goal)
    shy.rounds(25)
    assert shy.node.closed == {2}


def test_a_robot_that_cannot_move_waits_and_later_goes_on(rig):
    stuck = rig(controller="ucb-gg", **IMPATIENT)
    stuck.freeze()
    stuck.rounds(30)
    assert stuck.node.closed == {1, 6}
    stuck.thaw()
    stuck.rounds(200)
    assert stuck.belief.visits.all()


def test_a_robot_carried_into_a_closed_place_opens_it(rig):
    carried = rig(controller="ucb-gg")
    carried.rounds(1)
    carried.node.close({14, 15})
    carried.freeze()
    carried.carry(2, 2)
    carried.rounds(3)
    assert carried.node.closed == {15}


def test_no_round_counts_in_a_pause_or_off_the_map(rig):
    robot = rig()
    robot.rounds(2)
    robot.follower.paused = True
    robot.value(0.5)
    robot.wait(5)
    robot.follower.paused = False
    robot.carry(50, 50)
    robot.wait(5)
    assert robot.belief.rounds == 2
    assert robot.follower.state == "waiting for the robot to be on the map"
    robot.carry(3, 3)
    robot.rounds(1)
    assert robot.run.unused == {"samples in a pause": 1}


def test_when_tf_falls_silent_the_robot_is_stopped_and_no_round_counts(rig):
    robot = rig(controller=go_and_stay(35), **{"ros.speed": 0.1})
    robot.rounds(2)
    robot.tell = lambda pose: None
    robot.wait(20)
    assert (robot.belief.rounds, robot.robot.outcome) == (2, Outcome.ENDED)
    del robot.tell
    robot.rounds(3)
    assert robot.robot.outcome is Outcome.DRIVING


@every_link
def test_a_node_that_was_busy_for_long_logs_those_rounds_and_blames_nobody(rig, caplog, link):
    robot = rig(controller=go_and_stay(35, 99), **{"ros.speed": 0.5}, **IMPATIENT, **link)
    robot.rounds(3)
    nodes, queued = [], []
    for _ in range(200):
        robot.now += SECOND // 10
        if (report := robot.robot.drive(0.1)) or robot.tf:
            queued.append((robot.now, robot.robot.pose if robot.tf else report))
        nodes += [robot.robot.node] * (robot.now % SECOND == 0)
    robot.crew.step(robot.now)  # timers come before subscriptions
    for stamp, pose in queued:
        robot.tell(pose, stamp)
        robot.crew.step(robot.now)
    robot.wait(30)
    assert robot.route[3:23] == nodes
    assert (robot.belief.rounds, robot.belief.node) == (53, 35)
    assert not caplog.text


def test_late_and_bad_poses_do_not_move_the_robot(rig):
    robot = rig(tf=False)
    hear, now = robot.track.hear_pose, robot.now
    hear(now, now + 2, "/map", Pose(1, 0))
    hear(now, now + 1, "map", Pose(4, 4))
    hear(now, now + 3, "odom", Pose(4, 4))
    hear(now, now + 4, "map", Pose(np.nan, 4))
    assert robot.track.pose == (1, 0, 0)
    robot.track.forget_stamps()
    hear(1, 1, "map", Pose(4, 4))
    assert robot.track.pose == (4, 4, 0)


def test_a_run_starts_where_the_robot_is(rig):
    robot = rig(at=21, controller=go_and_stay(21))
    robot.rounds(3)
    run = robot.stored()
    assert (run.start, run.totals.switches) == (21, 0)


def test_a_bad_swap_changes_nothing(rig):
    robot = rig(controller=go_and_stay(5))
    robot.rounds(2)
    with pytest.raises(InputError, match="did you mean 'ucb-gg'"):
        robot.run.swap(ControllerChoice(name="ucb-g"), 3)
    robot.rounds(8)
    assert robot.route[-1] == 5


def test_an_illegal_move_names_the_controller(rig):
    with pytest.raises(IllegalMoveError, match="Leaper planned an illegal move"):
        rig(controller=f"{__file__}:Leaper").rounds(1)


def test_a_map_without_coordinates_is_refused(rig):
    with pytest.raises(InputError, match="no coordinates"):
        rig(map="line")


_MISHAPS = st.tuples(st.sampled_from(["carry", "block", "swap"]), st.integers(0, 35))


@hypothesis.settings(max_examples=10)
@given(st.lists(st.tuples(_MISHAPS, st.integers(0, 12)), max_size=8))
def test_whatever_happens_the_record_holds_every_sample_once(tmp_path_factory, mishaps):
    robot = Rig(tmp_path_factory.mktemp("run"), **{"ros.goal_timeout": 2, "ros.retry": 5})
    robot.sense = lambda: robot.cloud((*robot.robot.position, 0.5))
    for (kind, node), rounds in mishaps:
        if kind == "carry":
            robot.carry(node % 6, node // 6)
        elif kind == "block":
            robot.robot.blocked = set(range(node, 36, 3))
        else:
            choice = ControllerChoice(name=["lp-gg", "g-ucb", "q-learning"][node % 3])
            robot.run.swap(choice, robot.belief.rounds + 1)
        robot.rounds(rounds)
    robot.rounds(1)
    stored = robot.stored().belief()
    assert stored.count.sum() == stored.rounds == len(robot.route)
    assert stored.visits.tolist() == np.bincount(robot.route, minlength=36).tolist()
