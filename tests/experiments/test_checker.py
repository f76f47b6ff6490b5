import random
import re
import shlex
from pathlib import Path
from threading import Event

import pytest

from robot_gb import Controller, InputError, Plan
from robot_gb.control.choice import CONTROLLERS
from robot_gb_sim.experiments import checker
from robot_gb_sim.experiments.checker import check_controller

MANUAL = (Path(__file__).parents[2] / "docs/controllers.md").read_text()


def faults(choose):
    """By world, for a controller whose every plan is `choose(mission, belief)`."""

    class Trial(Controller):
        def plans(self, mission, belief):
            while True:
                yield choose(mission, belief)

    return {world: why for world, outcome, why in check_controller(Trial) if outcome == "failed"}


@pytest.mark.parametrize("name", CONTROLLERS.installed())
def test_the_built_in_controllers_pass(name):
    assert {verdict.outcome for verdict in check_controller(name)} == {"passed"}


def test_taking_an_edge_backwards_fails_only_where_edges_are_one_way():
    def there_and_back(mission, belief):
        return Plan([*mission.world.neighbours(belief.node)[:1], belief.node])

    found = faults(there_and_back)
    assert list(found) == ["one-way edges", "one-way edges and a shift"]
    assert "illegal move" in found["one-way edges"]


def test_plans_that_use_no_time():
    found = faults(lambda mission, belief: mission.route(belief, int(belief.count.argmin())))
    assert "use no time" in found["one node"]


def test_chance_from_elsewhere():
    dice = random.Random(0)
    found = faults(lambda mission, belief: mission.route(belief, dice.randrange(mission.size), 9))
    assert "routes differ for one seed" in found["a plain grid"]


def test_a_controller_that_never_yields(monkeypatch):
    monkeypatch.setattr(checker, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("robot_gb_sim.engine.worker._PARTING_SECONDS", 0.1)
    release = Event()
    found = faults(lambda mission, belief: release.wait())
    release.set()
    assert "made no plan" in found["a plain grid"]


def test_a_world_that_the_controller_refuses_is_no_fault():
    class Geometric(Controller):
        def check(self, mission):
            if mission.world.points is None:
                raise InputError("needs coordinates")

        def plans(self, mission, belief):
            yield Plan.stay(belief.node, mission.horizon)

    odd = [verdict for verdict in check_controller(Geometric) if verdict.outcome != "passed"]
    assert odd == [("a hub, no coordinates", "declined", "needs coordinates")]


def test_the_exit_status_tells_a_fault_from_a_mistake(cli, tables):
    assert cli("check", f"{tables.parent}/own.py:Fragile")[0] == 1
    status, _, error = cli("check", "ucb-gg", "controller.scale:=wide")
    assert (status, "controller.scale" in error) == (2, True)


def test_the_tutorial_works_as_printed(cli):
    code, commands = (
        re.search(f"```{kind}\n(.*?)```", MANUAL, re.S)[1] for kind in ("python", "sh")
    )
    assert len(code.splitlines()) < 25
    Path("thompson.py").write_text(code)
    endings = [cli(*shlex.split(command)[1:]) for command in commands.splitlines()]
    assert [status for status, _, _ in endings] == [0] * 4
    assert "spread = 0.2  How far" in endings[0][1]
    assert re.search(r"Thompson +5 .* -[\d,]+ ±", endings[3][1]), "it should beat ucb-ggmax"


def test_taking_team_mates_for_granted_fails_only_where_one_is_away():
    def after_the_leader(mission, belief):
        assert belief.team.working[0]
        return Plan.stay(belief.node, 5)

    assert list(faults(after_the_leader)) == ["a team with docks, one lost"]


def test_the_team_example_works_as_printed(cli):
    section = MANUAL[MANUAL.index("## Batteries and teams") :]
    code, commands = (re.search(f"```{x}\n(.*?)```", section, re.S)[1] for x in ("python", "sh"))
    assert len(code.splitlines()) < 30
    Path("spread.py").write_text(code)
    lines = commands.replace("\\\n", " ").splitlines()
    (checked, _, _), (compared, table, _) = (cli(*shlex.split(line)[1:]) for line in lines)
    assert (checked, compared) == (0, 0)
    assert re.search(r"Spread +3 .* -[\d,]+ ±", table), "it should beat ucb-gg"
