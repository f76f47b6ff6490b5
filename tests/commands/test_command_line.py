import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from robot_gb_sim.launch_file import load_launch, parse_assignments

QUICK = "--headless", "--horizon", "300"


def test_a_run_says_what_it_found_and_where_the_files_are(cli):
    status, out, _ = cli("run", "house", *QUICK, "--controller", "lp-gg", "sensor.radius:=0.8")
    (folder,) = Path("runs").iterdir()
    assert status == 0
    assert "best place: " in out
    assert f"files: {folder}" in out
    settings = json.loads((folder / "run.json").read_text())["settings"]
    assert (settings["sensor"]["radius"], settings["controller"]["name"]) == (0.8, "lp-gg")


def test_without_a_display_it_says_so_and_runs(cli, monkeypatch, caplog):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    if sys.platform != "linux":
        pytest.skip("this system always has a display")
    assert cli("launch", "california", "horizon:=300")[0] == 0
    assert "headless" in caplog.text


def test_a_faulty_controller_keeps_the_rounds_before_its_fault(cli):
    Path("short.py").write_text(
        "from robot_gb import Controller, Plan\n"
        "class Short(Controller):\n"
        "    def plans(self, mission, belief):\n"
        "        yield Plan.stay(belief.node, 7)\n"
    )
    status, _, error = cli("run", "line", *QUICK, "--controller", "short.py:Short", "--out", "r")
    assert status == 1
    assert "round 8: controller short.py:Short ran out of plans" in error
    assert error.endswith("are in r\n")
    summary = json.loads(Path("r/run.json").read_text())
    assert (summary["rounds"], summary["finished"]) == (7, False)


def test_a_stored_run_is_never_overwritten(cli):
    cli("run", "line", *QUICK, "--out", "kept")
    before = Path("kept/route.csv").read_bytes()
    status, _, error = cli("run", "line", *QUICK, "--seed", "1", "--out", "kept")
    assert (status, Path("kept/route.csv").read_bytes()) == (2, before)
    assert "kept is in use" in error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run nowhere.yaml", "nowhere.yaml"),
        ("launch hose", "did you mean 'house'"),
        ("run house sensor.raduis:=2", "sensor.raduis: unknown setting; did you mean 'radius'"),
        ("run house horizn:=2", "did you mean 'horizon'"),
        ("run house --controller ucb-gmax", "did you mean 'ucb-ggmax'"),
        ("run house --controller ucb-gg controller.scal:=2", "controller.scal: unknown"),
        ("run house --controller missing.py:Mine", "missing.py"),
        ("run house start:=[0,0]", "start"),
        ("run house start:=[1,2,3]", "start"),
        ("run house sensor.near:=1.5", "sensor.near"),
        ("run house rewards.sigma:=.nan", "rewards.sigma"),
        ("run house rewards.sigma:=nan", "rewards.sigma"),
        ("run house rewards.noise:=bernoulli rewards.sigma:=1", "does not apply"),
        ("run house --horizon -5", "horizon"),
        ("run house horizon:=2.5", "horizon"),
        ("run house horizon:=true", "horizon"),
        ("run house horizon=5", "key:=value"),
        ("run house sensor:=3", "sensor"),
        ("run house swaps:=[{round:5}]", "swaps"),
        ("run house --race ucb-gg", "two to four"),
        ("run line switching.per_metre:=-1", "switching.per_metre"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(cli, words, message):
    status, out, error = cli(*words.split(), "--headless")
    assert (status, out, error.count("robot-gb:")) == (2, "", 1)
    assert message in error
    assert list(Path().iterdir()) == []


def test_a_problem_given_outright_is_read_beside_its_launch_file(cli, tmp_path):
    files = {
        "edges.csv": "source,target,cost\nb,a,0.5\nb,c,0.5\n",
        "nodes.csv": "id,x,y\nc,0,0\nb,3,4\na,6,8\n",
        "detect.csv": "source,target,p\nc,a,1\n",
        "means.csv": "node,mean\na,0.9\nb,0.1\nc,0.4\n",
        "problem.yaml": "map: {file: edges.csv, nodes: nodes.csv}\n"
        "sensor: {model: table, file: detect.csv}\n"
        "rewards: {field: table, file: means.csv, noise: none}\n"
        "controller: ucb-gg\nhorizon: 3\n",
    }
    (tmp_path / "elsewhere").mkdir()
    for name, text in files.items():
        (tmp_path / "elsewhere" / name).write_text(text)
    assert cli("launch", "elsewhere/problem.yaml", "--headless", "--out", "run")[0] == 0
    assert Path("run/route.csv").read_text().splitlines() == [
        "round,node,x,y,rounds,reward,regret",
        "1,c,0.0,0.0,1,0.4,0.5",
        "2,b,3.0,4.0,1,0.1,1.3",
        "3,a,6.0,8.0,1,0.9,0.5",
    ]


def test_another_choice_drops_the_settings_of_the_one_in_the_file(tmp_path):
    file = tmp_path / "a.yaml"
    file.write_text(
        "map: house\ncontroller: {name: ucb-gg, scale: 2}\nsensor: {radius: 2}\n"
        "rewards: {sigma: 0.3}\n"
    )

    def launch(*words):
        return load_launch(file, parse_assignments(words))

    assert launch("controller.name:=lp-gg").controller.model_extra == {}
    assert launch("controller:=ucb-gg").controller.model_extra == {"scale": 2}
    assert launch("sensor.model:=hops").sensor.radius is None
    assert launch("sensor.model:=radius").sensor.radius == 2
    assert launch("rewards.noise:=bernoulli").rewards.model().sigma is None
    assert launch("rewards.noise:=gaussian").rewards.model().sigma == 0.3
    assert launch("start:=007", "horizon:=1e6").start == "007"


def test_map_json_is_one_object(cli):
    status, out, _ = cli("map", "grid", "map.size:=3", "sensor.p:=0.4", "--json")
    report = json.loads(out)
    assert (status, report["nodes"], report["edges"], report["p_star"]) == (0, 9, 12, 0.4)
    assert report["bounds"] == [0, 0, 2, 2]


def test_list_shows_settings_with_their_defaults(cli):
    out = cli("list")[1]
    assert "ucb-ggmax" in out
    assert "scale = 1  " in out
    assert "cannot load" not in out


def test_help_loads_nothing_heavy():
    code = "import sys, robot_gb_sim.cli; print({'numpy', 'pydantic', 'pygame'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_default_is_listed_as_it_is_typed(cli):
    assert "max_wait = null  The most" in cli("list", "patrol")[1]
    assert "tour = true  Begin" in cli("list", "g-ucb")[1]


def test_the_version_is_the_installed_one(cli):
    assert cli("--version")[1].split() == ["robot-gb", version("robot-gb")]
