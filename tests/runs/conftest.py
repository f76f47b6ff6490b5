import itertools

import pytest

from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.runner import play


@pytest.fixture
def simulate(tmp_path):
    numbers = itertools.count()

    def run(map, **settings):
        launch, graph = load_map_launch(map, settings)
        return play(launch, graph=graph, out=tmp_path / f"sim-{next(numbers)}", picture=False)[0]

    return run
