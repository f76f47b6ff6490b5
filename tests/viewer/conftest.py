import pytest

from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.runner import play


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """Runs headless, and gives the stored run."""

    def run(map="house", **settings):
        launch, graph = load_map_launch(map, {"controller": "ucb-ggmax", **settings})
        return play(launch, graph=graph, out=tmp_path_factory.mktemp("run"), picture=False)[0]

    return run


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """Gives a session that records and has not begun. The test closes it."""

    def begin(map="house", **settings):
        launch, _ = load_map_launch(map, {"controller": "ucb-ggmax", **settings})
        session = Session(build_scenario(launch))
        session.record(tmp_path_factory.mktemp("watched"))
        return session

    return begin
