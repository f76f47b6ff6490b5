import re
from pathlib import Path

import pytest

from robot_gb.base.settings import Settings
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.settings import Launch

ROOT = Path(__file__).parent.parent.parent
SETTINGS = (ROOT / "docs/settings.md").read_text()
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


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


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def anchors(page):
    """Those that GitHub makes of the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_pages_that_the_source_names_exist():
    folders = "robot_gb", "sim", "controllers", "benchmarks"
    source = "".join(file.read_text() for name in folders for file in (ROOT / name).rglob("*.py"))
    named = set(re.findall(r"docs/[\w-]+\.md", source))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
