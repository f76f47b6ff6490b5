import networkx as nx
import numpy as np
import pytest

from robot_gb_controllers.scout import controller
from worlds import legs_of, random_graph, session_on

HOPS = {"model": "hops", "hops": 1, "p": 0.7}


@pytest.fixture
def run(tmp_path):
    """Plays on the given means, and returns the legs and their regret before switching costs."""

    def run(graph, means, rewards=(), **settings):
        table = tmp_path / "means.csv"
        table.write_text("node,mean\n" + "".join(f"{n},{m}\n" for n, m in enumerate(means)))
        rewards = {"file": str(table), **dict(rewards)}
        settings = {"controller": "scout", "sensor": HOPS, "horizon": 20_000} | settings
        legs = legs_of(session_on(graph, rewards=rewards, **settings))
        assert legs["rounds"].sum() == settings["horizon"]
        return legs, legs["rounds"] @ (np.max(means) - np.array(means)[legs["node"]])

    return run


def home(legs):
    return np.bincount(legs["node"], legs["rounds"]).argmax()


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli", "none"])
@pytest.mark.parametrize("seed", range(8))
def test_it_settles_on_the_best_node_of_any_graph(run, seed, noise):
    rng = np.random.default_rng(seed)
    means = rng.uniform(0, 0.6, rng.integers(2, 40))
    means[best := rng.integers(len(means))] = 0.85
    graph = random_graph(seed, len(means), one_way=seed % 2)
    sensor = HOPS | {"own": 0.2 if seed % 4 > 1 else 1}
    legs, _ = run(graph, means, {"noise": noise}, sensor=sensor, seed=seed, horizon=100_000)
    assert home(legs) == best


@pytest.mark.parametrize("horizon", [1, 2, 1000])
def test_one_node(run, horizon):
    assert run(nx.path_graph(1), [0.3], horizon=horizon)[1] == 0


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli", "none"])
@pytest.mark.parametrize("mean", [0, 0.5, 1])
def test_equal_means_take_few_legs_however_long_the_run(run, mean, noise):
    legs, _ = run(nx.path_graph(8), [mean] * 8, {"noise": noise}, horizon=10**9)
    assert len(legs) < 10_000


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_one_high_node_in_a_smooth_valley(run, seed):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    means = 0.1 + np.hypot(*(np.mgrid[:12, :12] - 7)).ravel() ** 2 / 200
    means[7 * 12 + 7] = 0.9
    assert home(run(graph, means, seed=seed, horizon=100_000)[0]) == 7 * 12 + 7


def test_it_tells_apart_two_sharp_peaks_in_far_corners(run):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(10, 10))
    means = np.full(100, 0.05)
    means[[0, 1, 10, 99, 98, 89]] = 0.8, 0.42, 0.42, 0.77, 0.42, 0.42
    homes = [home(run(graph, means, seed=seed, horizon=100_000)[0]) for seed in range(40)]
    assert set(homes) == {0}


def test_it_crosses_a_poor_corridor_only_with_time_to_gain_by_it(run):
    means = [0.5] * 10 + [0.05] * 100 + [0.9] * 5
    assert home(run(nx.path_graph(115), means)[0]) >= 110
    assert run(nx.path_graph(115), means, horizon=100)[0]["node"].max() < 50


def test_switching_costs_cut_the_moves(run):
    means = np.random.default_rng(0).random(60)

    def moves(cost):
        legs, _ = run(nx.path_graph(60), means, switching={"per_move": cost}, horizon=2000)
        return np.count_nonzero(np.diff(legs["node"]))

    assert moves(1e6) == 0
    assert moves(50) < moves(0) / 2


def test_it_has_far_less_regret_than_ucb_ggmax(run):
    def regret(name, seed):
        means = np.random.default_rng(seed).random(50)
        return run(random_graph(seed, 50), means, controller=name, seed=seed)[1]

    ours, theirs = (sum(regret(c, seed) for seed in range(8)) for c in ("scout", "ucb-ggmax"))
    assert ours < theirs / 8


def test_it_takes_over_a_belief_without_starting_again(run):
    means = np.r_[np.linspace(0.1, 0.5, 29), 0.9]
    swaps = [{"round": 10_001, "controller": "scout"}]
    legs, _ = run(nx.path_graph(30), means, controller="ucb-gg", swaps=swaps)
    later = legs[legs["round"] > 10_000]
    assert later["rounds"][later["node"] != 29].sum() < 30


def test_units_do_not_change_the_route(run):
    means = np.random.default_rng(1).integers(64, size=30) / 64
    plain, _ = run(nx.cycle_graph(30), means)
    scaled, _ = run(nx.cycle_graph(30), means * 128, {"range": [0, 128]})
    assert plain[["node", "rounds"]].tolist() == scaled[["node", "rounds"]].tolist()


def test_it_finds_a_peak_beyond_its_widest_free_search(run, monkeypatch):
    monkeypatch.setattr(controller, "TUNING", controller.TUNING._replace(near=2))
    means = np.full(400, 0.1)
    means[[3, 390]] = 0.5, 0.9
    legs, regret = run(nx.path_graph(400), means, horizon=10**6)
    assert home(legs) == 390
    assert regret < 20_000


def test_it_keeps_the_best_node_of_a_skewed_bernoulli_field(run):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    means = np.random.default_rng(0).beta(1, 30, 144).clip(0, 0.15)
    means[[5, 130]] = 0.16, 0.2
    plays = (run(graph, means, {"noise": "bernoulli"}, seed=s, horizon=100_000) for s in range(8))
    assert {home(legs) for legs, _ in plays} == {130}
