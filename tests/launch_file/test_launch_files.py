import shutil

import pytest

from maps.networks.graph_helpers import SAMPLES
from robot_gb.base.errors import InputError
from robot_gb_sim import launch, run
from robot_gb_sim.launch_file import load_launch

CLEAN = """\
map:
  file: edges.csv
sensor: {model: hops, p: 0.5}  # weak
controller: {name: ucb-gg}
swaps:
- round: 5
  controller: lp-gg
start: Hall
horizon: 300
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "a.yaml").write_bytes(text.encode())
        return load_launch(tmp_path / "a.yaml")

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("map", "MAP").replace("file", "File").replace("name", "Name"),
        CLEAN.replace("round", "Round").replace("controller", "Controller"),
        "\nMy first launch file\n\n# a note\n" + CLEAN,
        CLEAN.replace("  ", "\t").replace(": ", ":\t").replace("- ", "-\t"),
        CLEAN.replace(": ", ":\t").replace("\n", "\t\n\t\n"),
        CLEAN.replace("sensor: {model: hops, p: 0.5}", "sensor: hops\nsensor.p: 0.5"),
    ],
)
def test_a_launch_file_as_people_type_it(read, text):
    assert read(text) == read(CLEAN)
    assert read(text).start == "Hall"


def test_a_controller_may_have_settings_that_differ_only_in_case(read):
    choice = read("map: house\nController: {Name: mine, T: 1, t: 2}").controller
    assert (choice.name, choice.model_extra) == ("mine", {"T": 1, "t": 2})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sensor: {radius: 1,5}", "line 1: a comma splits a number"),
        ("controller: {name: ucb-gg, scale: 1,5}", "a comma splits a number"),
        ("sensor:\n  radius: 1,5", "sensor.radius: .*like 1234.5"),
        ("horizon: 100.000", "horizon: .*decimals or thousands"),
        ("horizon 5000", "line 1: write `key: value`"),
        ("horizn:", "did you mean 'horizon'"),
        ("sensor: {radus: null}", "did you mean 'radius'"),
        ("seed: 1\nSeed: 2", "'seed' is set twice"),
        ("sensor.radius: 2\nsensor: {radius: 3}", "'sensor.radius' is set twice"),
        ("sensor:\n  own: 1\n\tradius: 2", "line 3: .*indent with spaces"),
        ("rewards: {sigma: 1e200}", "rewards.sigma: should lie within"),
        ("rewards: {range: [-1e308, 1e308]}", "rewards.range: should lie within"),
        ("rewards: {range: 5}", "rewards.range: should be a list"),
        ("map.cell: 1e-300", "map.cell: should be a length"),
        ("map.resolution: 1e30", "map.resolution: should be a length"),
    ],
)
def test_doubtful_settings_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text + "\nmap: house\n")


@pytest.mark.parametrize("name", ["x" * 5000, "~no-such-user.csv"], ids=["long", "tilde"])
def test_an_impossible_path_is_a_missing_file(tmp_path, name):
    (tmp_path / "a.yaml").write_text(f"map: {name}")
    with pytest.raises(InputError, match="no such file"):
        launch(tmp_path / "a.yaml", out=tmp_path / "run")


def test_a_launch_file_given_as_a_map_names_the_right_command(tmp_path):
    (tmp_path / "a.yaml").write_text("map: house")
    with pytest.raises(InputError, match="robot-gb launch"):
        run(tmp_path / "a.yaml")


def test_a_stored_run_can_be_launched_again(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "project"))
    files = {"map.nodes": "nodes.csv", "rewards.file": "means.csv"}
    run("edges.csv", out="runs/a", controller="ucb-gg", horizon=50, **files)
    monkeypatch.chdir(tmp_path)
    first = (tmp_path / "project").rename("moved") / "runs/a"
    assert str(tmp_path) not in (first / "run.json").read_text()
    second = launch(first / "run.json", out=tmp_path / "b").folder
    assert (second / "route.csv").read_text() == (first / "route.csv").read_text()


@pytest.mark.parametrize("noise", ["Gaussian", None])
def test_the_same_choice_spelled_otherwise_keeps_its_settings(tmp_path, monkeypatch, noise):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_text(
        "controller: {name: own.py:Own, spread: 3}\nrewards: {noise: gaussian, sigma: 0.4}"
    )
    again = load_launch("a.yaml", {"controller": "./own.py:Own", "rewards.noise": noise})
    assert (again.controller.spread, again.rewards.model().sigma) == (3, 0.4)
    other = load_launch("a.yaml", {"controller": "own.py:Other", "rewards.dynamics": "Regrow"})
    assert (other.controller.model_extra, other.rewards.model_extra.get("sigma")) == ({}, None)
