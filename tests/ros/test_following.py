"""A robot that is slow, fast, wayward or stuck."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_gb import Controller, Plan
from robot_gb.base.errors import IllegalMoveError, InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.ros.follower import Pose
from ros.rig import Rig, go_and_stay

IMPATIENT = {"ros.goal_timeout": 5, "ros.retry": 60}


class Leaper(Controller):
    def plans(self, mission, belief):
        yield Plan([35])


@pytest.mark.parametrize("speed", [0.26, 1.5])
def test_a_stock_nav2_robot_tours_the_house_on_legal_moves(rig, speed, caplog):
    house = rig(map="house", controller="ucb-gg", **{"ros.speed": speed})
    caplog.clear()
    house.sense = lambda: house.follower.hear_value(0.5)
    house.rounds(1400)
    assert house.belief.visits.all()
    assert all(a == b or b in house.world.neighbours(a) for a, b in pairwise(house.route))
    assert max(house.errors) < 0.7
    assert not caplog.records


def test_a_sweeping_robot_cuts_no_corners(rig):
    exact = {"ros.speed": 0.4, "ros.goal_tolerance": 0.1, "ros.pose_step": 0.05}
    house = rig(map="house", controller="sweep", **{"rewards.dynamics": "regrow"}, **exact)
    swept = set()
    house.sense = lambda: swept.add(house.robot.node)
    house.rounds(300)
    assert len(set(house.route) - swept) <= 3


def test_goals_lie_some_way_ahead_and_a_stay_sends_none(rig):
    line = rig(controller=go_and_stay(5, stay=20), **{"ros.lookahead": 2})
    line.rounds(20)
    assert [goal.x for goal in line.goals] == [2, 3, 4, 5]
    assert line.route[-10:] == [5] * 10


def test_a_slow_robot_still_has_its_whole_stay(rig):
    slow = rig(controller=go_and_stay(3), **{"ros.speed": 0.125})
    slow.rounds(100)
    assert slow.belief.visits[1] > 10  # the rounds on the way count where they were spent
    assert slow.belief.visits[3] >= 6
    assert slow.belief.node == 0
    assert not slow.node.closed


def test_a_carried_robot_returns_and_finishes_the_stay(rig):
    carried = rig(controller=go_and_stay(2, stay=9))
    carried.rounds(5)
    before = carried.belief.visits[2]
    carried.obey, obey = (lambda goal: None), carried.obey
    carried.carry(5, 5)
    carried.rounds(1)
    carried.obey = obey
    carried.rounds(40)
    assert 0 < before < 10
    assert carried.route[5] == 35
    assert carried.belief.visits[2] == 10
    assert carried.route[-1] == 0


def test_a_robot_on_another_way_is_logged_there_and_sent_on(rig):
    wayward = rig(controller=go_and_stay(5))
    wayward.rounds(1)
    wayward.obey, obey = (lambda goal: wayward.robot.head_for(1, 3)), wayward.obey
    wayward.rounds(3)
    wayward.obey = obey
    wayward.rounds(30)
    assert 13 in wayward.route
    assert wayward.belief.visits[5] == 6


def test_a_detour_does_not_skip_the_rest_of_a_tour(rig):
    touring = rig(controller="ucb-gg")
    touring.rounds(3)
    touring.carry(3, 1)
    touring.rounds(1)
    assert len(set(touring.node.next_plan().nodes)) > 25


def test_a_robot_that_stops_short_is_sent_its_goal_again(rig):
    short = rig(controller=go_and_stay(5), **{"ros.lookahead": 9})
    obey = short.obey
    short.obey = lambda goal: short.robot.head_for(3, 0) if len(short.goals) == 1 else obey(goal)
    short.rounds(22)
    assert [goal.x for goal in short.goals[:2]] == [5, 5]
    assert short.belief.visits[5] == 6
    assert not short.node.closed


def test_a_blocked_place_is_driven_round(rig, caplog):
    blocked = rig(controller=go_and_stay(5), **IMPATIENT)
    blocked.block(2)
    blocked.rounds(5)
    assert not blocked.node.closed
    blocked.rounds(20)
    assert blocked.node.closed == {2}
    assert "does not reach node 2" in caplog.text
    assert blocked.belief.visits[2] == 0


@pytest.mark.parametrize("controller", ["ucb-ggmax", "scout", "local-ucb", "sweep"])
def test_no_controller_waits_for_ever_and_the_place_is_tried_again(rig, controller):
    dynamics = "regrow" if controller == "sweep" else "fixed"
    settings = {"sensor.model": "none", "rewards.dynamics": dynamics, "horizon": 100_000}
    blocked = rig(controller=controller, **settings, **IMPATIENT)
    # Better towards the blocked place, so that every controller wants to know it.
    blocked.sense = lambda: blocked.follower.hear_value(
        0.9 - 0.1 * np.hypot(*(blocked.robot.position - 2))
    )
    blocked.block(14)
    blocked.rounds(330)
    assert blocked.belief.visits[14] == 0
    assert blocked.belief.visits[[8, 13, 15, 20]].all()
    blocked.block()
    blocked.rounds(700)
    assert blocked.belief.visits[14] > 0
    assert not blocked.node.closed


def test_notes_and_routes_of_a_smaller_map_name_the_whole_map_s_nodes(rig):
    node = rig(controller=go_and_stay(4)).node
    node.close({2})  # the part's node 4 is the map's node 5
    plan = node.next_plan()
    assert plan.notes["chosen"] == plan.nodes[-1] == 5
    assert 2 not in plan.nodes


def test_a_robot_that_keeps_turning_away_from_a_place_gives_it_up(rig):
    shy = rig(controller=go_and_stay(5, stay=100), **{"ros.goal_timeout": 1000})
    shy.obey = lambda goal: shy.robot.head_for(*((0, 0) if goal[:2] == (2, 0) else goal[:2]))
    shy.rounds(25)
    assert shy.node.closed == {2}


def test_a_robot_that_cannot_move_waits_and_later_goes_on(rig):
    stuck = rig(controller="ucb-gg", **IMPATIENT)
    stuck.block(*range(36))
    stuck.rounds(30)
    assert stuck.node.closed == {1, 6}
    stuck.block()
    stuck.rounds(200)
    assert stuck.belief.visits.all()


def test_a_robot_carried_into_a_closed_place_opens_it(rig):
    carried = rig(controller="ucb-gg")
    carried.rounds(1)
    carried.node.close({14, 15})
    carried.block(*range(36))
    carried.carry(2, 2)
    carried.rounds(3)
    assert carried.node.closed == {15}


def test_no_round_counts_in_a_pause_or_off_the_map(rig):
    robot = rig()
    robot.rounds(2)
    robot.follower.pause()
    robot.follower.hear_value(0.5)
    robot.rounds(5)
    robot.follower.paused = False
    robot.tell(Pose(50, 50))
    robot.rounds(5)
    assert robot.belief.rounds == 2
    robot.tell(robot.robot.report())
    robot.rounds(1)
    assert robot.belief.rounds == 3
    assert robot.run.unused == {"samples in a pause": 1, "poses off the map": 1}


def test_late_and_bad_poses_do_not_move_the_robot(rig):
    robot = rig(controller=go_and_stay(0, stay=50))
    robot.follower.hear_pose(100, "/map", Pose(0, 0))
    robot.follower.hear_pose(99, "map", Pose(4, 4))
    robot.follower.hear_pose(101, "odom", Pose(4, 4))
    robot.follower.hear_pose(102, "map", Pose(np.nan, 4))
    robot.rounds(1)
    assert robot.route == [0]
    robot.follower.forget_stamps()
    robot.follower.hear_pose(1, "map", Pose(4, 4))
    robot.rounds(1)
    assert robot.route == [0, 28]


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


@given(st.lists(st.tuples(_MISHAPS, st.integers(0, 12)), max_size=8))
def test_whatever_happens_the_record_holds_every_sample_once(tmp_path_factory, mishaps):
    robot = Rig(tmp_path_factory.mktemp("run"), **{"ros.goal_timeout": 2, "ros.retry": 5})
    robot.sense = lambda: robot.cloud((*robot.robot.position, 0.5))
    for (kind, node), rounds in mishaps:
        if kind == "carry":
            robot.carry(node % 6, node // 6)
        elif kind == "block":
            robot.block(*range(node, 36, 3))
        else:
            choice = ControllerChoice(name=["lp-gg", "g-ucb", "q-learning"][node % 3])
            robot.run.swap(choice, robot.belief.rounds + 1)
        robot.rounds(rounds)
    robot.rounds(1)
    stored = robot.stored().belief()
    assert stored.count.sum() == stored.rounds == len(robot.route)
    assert stored.visits.tolist() == np.bincount(robot.route, minlength=36).tolist()
