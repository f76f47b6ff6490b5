import re
import shlex
import sys
from pathlib import Path
from typing import ClassVar

import networkx as nx
import numpy as np
import pytest

from robot_gb import (
    Controller,
    ControllerError,
    InputError,
    Plan,
    PluginError,
    RewardField,
    RewardModel,
    Run,
    Sensor,
    Words,
)
from robot_gb.rewards.fixed import Fixed
from robot_gb.rewards.observation import LEG, joined
from robot_gb_sim import check_plugin, run
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground
from worlds import legs_of, session_on

PAGE = (Path(__file__).parents[2] / "docs/controllers.md").read_text()
MANUAL = PAGE[PAGE.index("## Python objects") : PAGE.index("## Gymnasium")]
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.S)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in EXAMPLES[1:]:
        assert len(code.splitlines()) < 30
        Path(code.split()[1]).write_text(code)


def test_the_manual_works_as_printed(cli, examples):
    names = {}
    exec(EXAMPLES[0], names)
    assert names["result"].world.ids[names["result"].belief().best_place()] == "(5, 5)"
    for command in re.search(r"```sh\n(.*?)```", MANUAL, re.S)[1].splitlines():
        status, out, error = cli(*shlex.split(command)[1:])
        assert (status, "failed" in out) == (0, False), out + error
    assert "hotspots: A low floor" in cli("list")[1]


def test_a_users_model_is_scored_as_it_says_and_opens_without_its_file(examples):
    rewards = {"dynamics": "tiring.py:Tiring", "wear": 0.1, "noise": "none"}
    stored = run("grid", rewards=rewards, switching={"per_move": 2}, horizon=300)
    Path("tiring.py").unlink()
    stored = Run(stored.folder)
    strength, regret, legs = np.ones(100), 0.0, stored.to_pandas()
    for node, reward in zip(legs["node"].astype(int), legs["reward"], strict=True):
        means = stored.truth["means"] * strength
        assert reward == pytest.approx(means[node])
        regret += means.max() - means[node]
        strength += 0.001 * (1 - strength)
        strength[node] *= 0.9
    assert stored.totals.regret == pytest.approx(regret + 2 * stored.totals.switches)


def test_a_users_model_keeps_its_words_and_its_route_however_it_is_paced(tmp_path):
    class Heavy(RewardModel):
        words: ClassVar[Words] = Words(score="misses")

        def samples(self, nodes, means, rng):
            return means + rng.standard_t(3, len(means)) / 10

    settings = {"rewards": Heavy, "controller": "ucb-gg", "horizon": 400}
    paced = session_on(map="grid", **settings)
    for until in range(0, 400, 7):
        paced.advance(until)
    stored = run("grid", out=tmp_path / "run", **settings)
    assert joined((legs for legs, _ in stored.route()), LEG).tolist() == legs_of(paced).tolist()
    assert ", misses " in repr(Run(stored.folder))


def test_a_choice_drops_the_settings_of_the_one_that_it_replaces(examples):
    Path("a.yaml").write_text(
        "map: grid\nsensor: {model: 'beam.py:Beam', radius: 3}\n"
        "rewards: {dynamics: 'tiring.py:Tiring', wear: 0.5, field: 'slope.py:Slope', top: 0.5}"
    )
    assert build_scenario(load_launch("a.yaml")).means.max() == 0.5
    other = {"sensor": "hops", "rewards.dynamics": "regrow", "rewards.field": "even"}
    launch = load_launch("a.yaml", other)
    assert launch.sensor.model_extra == launch.rewards.model_extra == {}


class Dice(RewardField):
    def means(self, world, rng):
        return np.random.default_rng().random(world.size)


class Steep(RewardField):
    def means(self, world, rng):
        return np.full(world.size, 2)


class Narrow(Sensor):
    def chances(self, world, rng):
        return np.eye(16)


class Brief(RewardModel):
    def means(self, field, rng):
        yield from [field, field]


class Broken(RewardModel):
    def samples(self, nodes, means, rng):
        return means * np.nan


@pytest.mark.parametrize(
    ("plugin", "fault"),
    [
        (Dice, "differ for one seed"),
        (Steep, "from 0 to 1"),
        (Narrow, "has the shape"),
        (Brief, "ran out of means"),
        (Broken, "NaN"),
    ],
)
def test_check_finds_a_plug_ins_faults(plugin, fault):
    failures = [why for _, outcome, why in check_plugin(plugin) if outcome == "failed"]
    assert fault in failures[0]


def test_a_failing_model_keeps_the_rounds_played(tmp_path):
    with pytest.raises(PluginError, match="rounds before that are in"):
        run("line", rewards=Brief, controller="local-ucb", out=tmp_path / "run")
    assert not Run(tmp_path / "run").finished


def test_no_controller_reaches_another_runs_data():
    class Vandal(Controller):
        def check(self, mission):
            mission.detection.data = np.zeros(mission.detection.nnz)

        def plans(self, mission, belief):
            np.add.at(mission.detection.data, [0], -1.0)
            mission.world.moves.indices = mission.world.moves.indices[::-1].copy()
            mission.world.ids.reverse()
            yield Plan.stay(belief.node, mission.horizon)

    def legs(controller):
        launch = load_launch(None, {"map": "grid", "controller": controller, "horizon": 500})
        session, heard = Session(build_scenario(launch, ground)), []
        session.listen = lambda seen: heard.append(seen.legs.tolist())
        session.advance()
        return heard

    ground = build_ground(load_launch(None, {"map": "grid"}))
    before = legs("ucb-ggmax")
    legs(Vandal)
    assert legs("ucb-ggmax") == before
    assert ground.world.ids[0] == "0"


def test_notes_are_kept_as_they_were_whatever_they_hold(tmp_path):
    class Chatty(Controller):
        def plans(self, mission, belief):
            marks, loop = np.zeros(1, np.int64), []
            loop.append(loop)
            odd = {"huge": 2**70, "half": "\ud800", "loop": loop, 3: np.float16(0.5)}
            while True:
                marks += 1
                yield Plan.stay(belief.node, 1, {"marks": marks, **odd})

    stored = run(nx.path_graph(9), controller=Chatty, horizon=5, out=tmp_path / "run")
    events = [event for frame in stored.frames for event in stored.events(frame)]
    notes = [event["notes"] for event in events if event["kind"] == "plan"]
    assert [note["marks"] for note in notes] == [[1], [2], [3], [4], [5]]
    assert (notes[0]["huge"], notes[0]["3"]) == (str(2**70), 0.5)


def test_a_controller_that_exits_has_failed():
    class Quitter(Controller):
        def plans(self, mission, belief):
            yield Plan.stay(belief.node)
            sys.exit(0)

    with pytest.raises(ControllerError, match="round 2: controller Quitter raised SystemExit"):
        session_on(map="line", controller=Quitter).advance()


def test_a_race_leaves_one_table_and_one_picture(cli):
    words = "--race=random,ucb-gg", "--horizon=900", "--headless", "--out=race"
    status, out, _ = cli("run", "grid", *words)
    assert (status, [line.split()[0] for line in out.splitlines()[:3]]) == (
        0,
        ["controller", "ucb-gg", "random"],
    )
    rows = [line.split(",") for line in Path("race/race.csv").read_text().splitlines()]
    regret = float(rows[2][rows[0].index("regret")])
    assert regret == Run("race/2-ucb-gg").totals.regret
    assert Path("race/race.png").stat().st_size > 10_000


def test_a_subclass_of_a_built_in_model_cannot_lose_its_own_methods_in_silence():
    class Fading(Fixed):
        def means(self, field, rng):
            while True:
                yield (field := field / 2)

    with pytest.raises(InputError, match="its own `means`"):
        session_on(map="line", rewards={"dynamics": Fading})
