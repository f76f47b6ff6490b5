import re
from pathlib import Path

import pytest

from robot_gb.base.settings import Settings
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.settings import Launch

ROOT = Path(__file__).parent.parent.parent
SETTINGS = (ROOT / "docs/settings.md").read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_every_setting_is_documented():
    keys = set()
    for name, value in Launch():
        whole = name == "controller" or not isinstance(value, Settings)
        keys |= {name} if whole else {f"{name}.{key}" for key, _ in value}
    assert {key for key in keys if f"`{key}`" not in SETTINGS} == set()


def test_the_sample_launch_file_works(tmp_path):
    (tmp_path / "sample.yaml").write_text(blocks(SETTINGS, "yaml")[0])
    scenario = build_scenario(load_launch(tmp_path / "sample.yaml"))
    assert scenario.mission.world.rooms[scenario.start] == "kitchen"


def test_the_python_in_the_readme_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks((ROOT / "README.md").read_text(), "python")[0], {})
    assert "runs/" in capsys.readouterr().out


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=str)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
