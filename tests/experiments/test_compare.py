import re
import weakref
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from robot_gb import Controller, InputError, Plan
from robot_gb_sim import compare
from robot_gb_sim.engine import scorekeeper
from robot_gb_sim.experiments import preparation, workers
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play

LINE = {"map": {"file": "line", "size": 8}, "horizon": 400}


@pytest.mark.parametrize(
    "settings",
    [
        {"map": "grid", "switching.per_metre": 0.1},
        {"map": {"file": "random", "size": 12}, "sensor.p_min": 0.2},
        {"map": "line", "sensor.model": "perfect"},
        {"map": "grid", "rewards.dynamics": "regrow"},
        {"map": "grid", "rewards.dynamics": "regrow", "rewards.changes": [99], "start": "random"},
    ],
)
def test_a_row_is_the_stored_run_of_that_seed(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(scorekeeper, "_BATCH_BYTES", 1000)
    name = "random" if "rewards.dynamics" in settings else "ucb-ggmax"
    settings = settings | {"horizon": 500, "controller": name}
    found = compare(settings, runs=2, seed=3, jobs=1)
    launch = load_launch(None, settings | {"seed": 4})
    (stored,) = play(launch, out=tmp_path / "run", picture=False)
    for figure in ("regret", "reward", "switches", "distance"):
        assert found.results[1][figure] == getattr(stored.totals, figure)
    route = pd.read_csv(stored.folder / "route.csv")
    per_round = np.repeat(route.regret / route.rounds, route.rounds).to_numpy()
    assert found.outcomes["curve"][1] == pytest.approx(per_round.cumsum()[4::5])


def test_intervals_and_paired_differences_agree_with_scipy():
    found = compare(LINE, controllers="ucb-gg,lp-gg", runs=9, jobs=1)
    regrets = pd.DataFrame(found).pivot(index="seed", columns="controller", values="regret")
    row = found.summary[1]
    own = stats.ttest_1samp(regrets["lp-gg"], 0).confidence_interval()
    paired = stats.ttest_rel(regrets["lp-gg"], regrets["ucb-gg"]).confidence_interval()
    assert (row["mean"] - row["ci95"], row["mean"] + row["ci95"]) == pytest.approx(own)
    assert row["difference"] + row["difference_ci95"] == pytest.approx(paired.high)
    assert found.curves[-1]["mean"] == pytest.approx(row["mean"])


def test_a_sweep_runs_every_combination_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep = {"controller.scale": np.array([0.1, 1.0]), "horizon": ["1e2", 200]}
    graph = nx.cycle_graph(6)
    rows = pd.DataFrame(compare(graph, controllers="ucb-gg,lp-gg", sweep=sweep, runs=2, jobs=1))
    alone = compare(graph, controllers=[{"name": "ucb-gg", "scale": 0.1}], horizon=200, jobs=1)
    chosen = rows[(rows["controller.scale"] == 0.1) & (rows.horizon == 200)]
    assert len(rows) == 16
    assert chosen.regret.tolist()[::2] == [row["regret"] for row in alone.results[:2]]
    assert alone.results[0]["controller"] == "ucb-gg scale=0.1"
    assert not list(tmp_path.iterdir())


def test_swept_paths_are_relative_to_the_launch_file_and_a_given_value_replaces_a_sweep(tables):
    (tables.parent / "flat.csv").write_text("node,mean\na,1\nb,1\nc,1\nd,1\n")
    sweep = "sweep: {rewards.file: [means.csv, flat.csv], horizon: [1, 5]}, runs"
    tables.write_text(tables.read_text().replace("runs", sweep))
    found = compare(tables, controllers="ucb-gg", runs=1, jobs=1, horizon=1)
    assert [(row["rewards.file"], row["regret"]) for row in found] == [
        ("means.csv", pytest.approx(0.8)),
        ("flat.csv", 0),
    ]


def test_any_job_count_gives_the_same_results_even_for_a_class_made_on_the_spot(tables, untimed):
    class Sit(Controller):
        rounds: int = 7

        def plans(self, mission, belief):
            while True:
                yield Plan.stay(belief.node, self.rounds)

    controllers = ["ucb-gg", f"{tables.parent}/own.py:Hop", Sit, Sit(rounds=9)]
    one, two = (
        compare(tables, controllers=controllers, sweep={"rewards.sigma": [0, 0.3]}, jobs=jobs)
        for jobs in (1, 2)
    )
    assert [row["controller"] for row in one][:4] == ["ucb-gg", "own.py:Hop", "Sit", "Sit rounds=9"]
    assert (len(two), untimed(two), two.curves) == (32, untimed(one), one.curves)


def test_mean_dirt_is_shown_with_its_floor(tables):
    (tables.parent / "edges.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    found = compare(tables, controllers="random", rewards={"dynamics": "regrow"}, jobs=1)
    floor = np.sqrt([0.1, 0.5, 0.3, 0.9]).sum() ** 2 / 2
    assert found.summary[0]["mean"] == pytest.approx(pd.DataFrame(found).regret.mean() / 300)
    assert found.results[0]["lower_bound"] == pytest.approx(floor)
    assert re.search(rf"mean dirt.*\(lower bound\) +{floor:.2f}", str(found), re.DOTALL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"controllers": "ucb-gg,ucb-gg"}, "twice"),
        ({"controllers": "ucb-gmax"}, "did you mean 'ucb-ggmax'"),
        ({"controllers": []}, "compare.controllers"),
        ({"controllers": [dict]}, "subclass Controller"),
        ({"runs": 0}, "compare.runs"),
        ({"runs": 10**9}, "ask for fewer"),
        ({"jobs": 0}, "--jobs"),
        ({"cluster": "127.0.0.1:1"}, "not both"),
        ({"sweep": {"sensor.p": 0.5}}, "list of values"),
        ({"sweep": {"sensor.p": [0.5, 2]}}, "sensor.p"),
        ({"sweep": {"sensor.p": [0.5, "0.50"]}}, "twice"),
        ({"sweep": {"sensor.radios": [1]}}, "did you mean 'radius'"),
        ({"sweep": {"seed": [1, 2]}}, "cannot be swept"),
        ({"sweep": {"controller.scal": [1]}}, "did you mean 'scale'"),
        (
            {"controllers": [{"name": "g-ucb", "scale": 1}], "sweep": {"controller.scale": [2]}},
            "sets scale itself",
        ),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        compare(LINE, **{"controllers": "ucb-gg", "jobs": 1, "out": tmp_path / "out"} | arguments)
    assert not list(tmp_path.iterdir())


def test_a_long_comparison_hands_the_rest_to_all_cores(monkeypatch, untimed):
    handed = []

    def note(study, runs, jobs):
        handed.append((len(runs), jobs))
        return workers.run_here(study, runs)

    expected = compare(LINE, controllers="ucb-gg", jobs=1)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "_START_SECONDS", 0)
    monkeypatch.setattr(workers, "run_on_cores", note)
    assert untimed(compare(LINE, controllers="ucb-gg")) == untimed(expected)
    assert handed == [(19, 2)]


def test_the_manual_s_example_runs(capsys, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    manual = (Path(__file__).parents[2] / "docs/compare.md").read_text()
    exec(re.search("```python\n(.*?)```", manual, re.S)[1], {})
    assert "ucb-ggmax scale=0.3" in capsys.readouterr().out


@pytest.mark.parametrize("map", ["maps/house.yaml", "maps/town-streets.csv", "grid", "town", "rmf"])
def test_a_map_is_compared_with_the_defaults_of_run(map, tmp_path):
    map = str(Path(__file__).parents[2] / map) if "/" in map else map
    if map == "rmf":
        level = "{vertices: [[0, 0, {}], [1, 0, {}]], lanes: [[0, 1, {}], [1, 0, {}]]}"
        (map := tmp_path / "lanes.yaml").write_text(f"levels: {{L1: {level}}}")
    found = compare(map, controllers="ucb-gg", runs=1, horizon=300, jobs=1)
    launch = load_launch(None, {"map": map, "controller": "ucb-gg", "horizon": 300})
    (stored,) = play(launch, out=tmp_path / "run", picture=False)
    assert found.results[0]["regret"] == stored.totals.regret


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_label_stays_text_and_is_plotted_quietly(tmp_path):
    label = "=1+1, $x^$ 東京"
    compare(LINE, controllers=[{"name": "ucb-gg", "label": label}], runs=1, out=tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/results.csv").controller.tolist() == [f"'{label}"]
    assert (tmp_path / "out/regret.pdf").is_file()


def test_a_file_controller_named_again_keeps_the_launch_file_s_settings(tables, monkeypatch):
    monkeypatch.chdir(tables.parent)
    tables.write_text("map: line\nhorizon: 50\ncontroller: {name: own.py:Hop, pause: 0.001}")
    found = compare(tables, controllers="ucb-gg,own.py:Hop", runs=1, jobs=1)
    assert found.study.first[1][1].model_extra == {"pause": 0.001}


def test_a_data_set_s_name_is_a_map(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match="robot-gb fetch roadNet-CA"):
        compare("roadNet-CA")


def test_the_summary_shows_the_spread_that_a_mean_hides():
    found = compare(LINE, controllers="ucb-gg,lp-gg", runs=9, seed=5, jobs=1)
    runs = found.to_pandas().set_index("seed").groupby("controller")
    summary = found.to_pandas("summary").set_index("controller").sort_index()
    for key, expected in {
        "median": runs.regret.median(),
        "p90": runs.regret.quantile(0.9),
        "worst": runs.regret.max(),
        "worst_seed": runs.regret.idxmax(),
        "episodes": runs.episodes.mean(),
    }.items():
        assert summary[key].tolist() == pytest.approx(expected.tolist())
    assert re.search("median +90th pct +worst .* episodes", str(found))


def test_an_episode_is_a_plan_that_ends_in_a_stay():
    class Script(Controller):
        def plans(self, mission, belief):
            yield Plan([1, 2])
            yield Plan.stay(2)  # 1
            yield Plan.stay(3)
            yield Plan([])
            yield Plan([4, 5], [3, 1])
            yield Plan([4, 4])  # 2
            yield Plan([3, 2], [1, 5])  # 3
            yield Plan.stay(1, mission.horizon)  # 4

    assert compare(LINE, controllers=[Script], runs=1).results[0]["episodes"] == 4
    # On one node that doubles its samples, the stays are 1, 1, 2, 4, ... 512 rounds long.
    alone = compare(nx.empty_graph(1), controllers="ucb-gg", horizon=1024, runs=1)
    assert alone.results[0]["episodes"] == 11


@pytest.mark.parametrize("source", ["grid", {"map": "grid"}, {"map": {"file": "grid", "size": 9}}])
def test_map_settings_are_laid_over_the_source(source, untimed):
    options = {"controllers": "ucb-gg", "runs": 1, "horizon": 99}
    expected = compare(map={"file": "grid", "size": 5}, **options)
    assert untimed(compare(source, map={"size": 5}, **options)) == untimed(expected)


def test_a_million_combinations_are_not_built_ahead():
    sweep = {"sensor.p": np.linspace(0.001, 1, 1000), "rewards.sigma": np.arange(1000) / 1000}
    study = preparation.plan_study(
        LINE, {"compare": {"controllers": "ucb-gg", "runs": 1, "sweep": sweep}}
    )
    first = weakref.ref(study.stages[0])
    runs = np.arange(999_970, 1_000_000)
    assert [type(report) for report in workers.run_here(study, runs)] == [bytes] * 30
    assert study.points[999_998] == {"sensor.p": 1, "rewards.sigma": 0.998}
    assert first() is None


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_combination_found_bad_later_loses_its_own_runs_only(jobs, monkeypatch, caplog):
    options = {"controllers": "ucb-gg", "runs": 2, "jobs": jobs}
    options["sweep"] = {"sensor.groups": [2, 30, 3], "map.size": [8, 10**10]}
    with pytest.raises(InputError, match=r"map\.size"):
        compare(LINE, sensor="clique-groups", **options)
    monkeypatch.setattr(preparation, "_MOST_TRIED", 1)
    monkeypatch.setattr(workers, "_MOST_SHARED_BYTES", 1)
    found = compare(LINE, sensor="clique-groups", **options)
    assert [row["sensor.groups"] for row in found] == [2, 2, 3, 3]
    assert "lost 8 of its 12 runs; sensor.groups 2, map.size 10000000000, seed 0" in caplog.text


def test_a_notebook_gets_a_table_and_figures_without_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    controllers = [{"name": "ucb-gg", "label": "<b>&"}]
    found = compare(LINE, controllers=controllers, runs=2, sweep={"sensor.p": [0.1, 0.9]}, jobs=1)
    assert "<td>0.9</td><td>&lt;b&gt;&amp;</td>" in found._repr_html_()
    drawn = [axes.lines[0].get_ydata()[-1] for axes in found.figure().axes]
    assert drawn == pytest.approx([row["mean"] for row in found.summary])
    assert found.figure("sweep")._repr_png_().startswith(b"\x89PNG")
    assert not list(tmp_path.iterdir())
    for call, name in (found.figure, "sweeps"), (found.to_pandas, "result"):
        with pytest.raises(InputError, match="did you mean"):
            call(name)
