import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_gb import Controller, ControllerError, InputError, Plan
from robot_gb.control.choice import ControllerChoice
from worlds import legs_of, random_graph, session_on, sightings_of

NAMES = ["ucb-gg", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb", "q-learning", "random", "scout"]
seeds = st.integers(0, 10**6)


@given(seeds, st.sampled_from(NAMES))
def test_the_belief_is_the_sum_of_what_was_seen(seed, name):
    rewards = {"range": [10, 30], "sigma": 4}
    graph = random_graph(seed, 9)
    session = session_on(graph, controller=name, horizon=400, seed=seed, rewards=rewards)
    legs, seen, belief = legs_of(session), sightings_of(session), session.node.belief
    count, total, squares = (
        np.bincount(seen["node"], seen[key], 9) for key in seen.dtype.names[1:]
    )
    assert belief.count.tolist() == count.tolist()
    assert belief.unobserved == (count == 0).sum()
    known = count > 0
    assert belief.estimates()[known] == pytest.approx(total[known] / count[known])
    assert belief.deviations * 20**2 == pytest.approx(squares - total**2 / count.clip(1), abs=1e-6)
    assert belief.visits.tolist() == np.bincount(legs["node"], legs["rounds"], 9).tolist()
    assert belief.own_count.tolist() == belief.visits.tolist()
    assert (belief.own_mean * 20 + 10) @ belief.visits == pytest.approx(legs["reward"].sum())
    assert belief.top_mean == belief.mean.max()


@given(seeds, st.sampled_from(NAMES), st.sampled_from(NAMES), st.integers(1, 600))
def test_a_swap_by_hand_in_a_paced_run_is_the_scheduled_swap(seed, first, second, round):
    graph, settings = random_graph(seed, 6), {"controller": first, "horizon": 600, "seed": seed}
    scheduled = session_on(graph, swaps=[{"round": round, "controller": second}], **settings)
    paced = session_on(graph, **settings)
    for until in [*range(0, round, 37), round - 1]:
        paced.advance(until)
        paced.preview()
    paced.swap(ControllerChoice(name=second), round)
    assert legs_of(paced).tolist() == legs_of(scheduled).tolist()
    assert round in legs_of(paced)["round"]


def test_a_preview_is_the_leg_that_follows():
    session = session_on(nx.path_graph(3), controller="ucb-gg", horizon=5000)
    session.advance(3000)
    preview, done = session.preview(), len(session.heard)
    assert session.rounds < 3000 < session.rounds + preview.legs["rounds"][0]
    session.advance()
    assert session.heard[done].legs[:1].tolist() == preview.legs.tolist()


def test_a_refused_swap_changes_nothing():
    plain, tried = (session_on(nx.path_graph(4), controller="ucb-gg", horizon=300) for _ in "ab")
    tried.advance(50)
    with pytest.raises(InputError, match="scale"):
        tried.swap(ControllerChoice(name="ucb-gg", scale=-1), 100)
    assert legs_of(tried).tolist() == legs_of(plain).tolist()


@pytest.mark.parametrize("name", NAMES)
def test_units_never_change_a_route(name):
    """Powers of two, so that not even rounding differs."""
    common = {"controller": name, "horizon": 2000}
    unit = session_on(random_graph(1, 12), switching={"per_move": 0.25}, **common)
    rewards, switching = {"range": [0, 1024]}, {"per_move": 256}
    large = session_on(random_graph(1, 12), rewards=rewards, switching=switching, **common)
    assert legs_of(large)[["node", "rounds"]].tolist() == legs_of(unit)[["node", "rounds"]].tolist()


def test_lp_gg_picks_up_its_quotas_after_a_restart():
    settings = {"controller": "lp-gg", "horizon": 10_000, "rewards": {"noise": "none"}}
    whole = session_on(nx.complete_graph(8), sensor={"model": "none"}, **settings)
    swaps = [{"round": round, "controller": "lp-gg"} for round in (100, 400, 900)]
    restarted = session_on(nx.complete_graph(8), sensor={"model": "none"}, swaps=swaps, **settings)
    whole.advance()
    restarted.advance()
    assert restarted.node.belief.visits == pytest.approx(whole.node.belief.visits, abs=12)


def test_without_the_tour_the_nearest_unobserved_node_goes_first():
    controller = {"name": "ucb-gg", "tour": False}
    graph, sensor = nx.path_graph(7), {"p": 1}
    legs = legs_of(session_on(graph, controller=controller, sensor=sensor, start="2", horizon=40))
    assert legs["node"][:8].tolist() == [2, 1, 0, 0, 1, 2, 3, 4]


def test_the_belief_and_the_mission_cannot_be_written():
    node = session_on(nx.path_graph(3), controller="ucb-gg").node
    mission = node.mission
    for array in (node.belief.mean, mission.detection.data, mission.world.moves.indices):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


FAULTS = {
    "Plan([0, 1, 3])": "round 3: controller .*Bad planned an illegal move, from node 1 to 3",
    "Plan([])": "use no time",
    "(0, 1)": "is no Plan",
    "1 / 0": r"raised ZeroDivisionError.*bad.py, line 6",
    "Plan([0], [0.5])": "whole numbers",
    "Plan.stay(0, -1)": "at least 1",
}


@pytest.mark.parametrize("plan", FAULTS)
def test_a_faulty_controller_is_named(plan, tmp_path):
    (tmp_path / "bad.py").write_text(
        "from robot_gb import Controller, Plan\n\n"
        "class Bad(Controller):\n"
        "    def plans(self, mission, belief):\n"
        "        while True:\n"
        f"            yield {plan}\n"
    )
    session = session_on(nx.path_graph(4), controller=f"{tmp_path}/bad.py:Bad")
    with pytest.raises(ControllerError, match=FAULTS[plan]):
        session.advance()


def test_a_plan_is_cut_by_rounds():
    part = Plan([4, 5, 6], [2, 5, 3]).between(3, 8)
    assert (part.nodes.tolist(), part.rounds.tolist(), part.duration) == ([5, 6], [4, 1], 5)


def test_a_controller_needs_plans():
    with pytest.raises(TypeError, match="plans"):
        Controller()


@given(seeds, st.sampled_from(NAMES), st.integers(1, 400))
def test_playing_in_batches_changes_neither_the_run_nor_the_belief(seed, name, pause):
    swaps = [{"round": 150, "controller": "local-ucb"}]
    plain, batched = (
        session_on(random_graph(seed, 9), controller=name, horizon=400, seed=seed, swaps=swaps)
        for _ in range(2)
    )
    batched.may_batch = True
    batched.advance(pause)
    assert legs_of(batched).tolist() == legs_of(plain).tolist()
    assert sightings_of(batched).tolist() == sightings_of(plain).tolist()
    assert len(batched.heard) <= 2 < len(plain.heard)
    for key, array in plain.node.belief.snapshot().items():
        assert batched.node.belief.snapshot()[key].tolist() == array.tolist()


def test_batches_go_on_past_a_full_buffer():
    plain, batched = (
        session_on(nx.complete_graph(4), controller="local-ucb", horizon=40_000) for _ in range(2)
    )
    batched.may_batch = True
    assert legs_of(batched).tobytes() == legs_of(plain).tobytes()
    assert 1 < len(batched.heard) < 10
