import pytest

OWN = """
import time
from robot_gb import Controller, Plan

class Hop(Controller):
    pause: float = 0.0

    def plans(self, mission, belief):
        time.sleep(self.pause)
        while True:
            yield mission.route(belief, int(mission.rng.integers(mission.size)), 20)

class Fragile(Controller):
    def plans(self, mission, belief):
        yield Plan.stay(belief.node, 5)
        if belief.mean[belief.node] > 0.5:
            raise RuntimeError("too rich")
        yield Plan.stay(belief.node, mission.horizon)
"""


@pytest.fixture
def tables(tmp_path):
    """A launch file whose map, sensor, means and one controller are all files beside it."""
    folder = tmp_path / "problem"
    folder.mkdir()
    files = {
        "own.py": OWN,
        "edges.csv": "source,target,cost\na,b,0.1\nb,c,0\nc,d,0.2\n",
        "detect.csv": "source,target,p\na,d,0.5\nb,c,0.9\n",
        "means.csv": "node,mean\na,0.1\nb,0.5\nc,0.3\nd,0.9\n",
        "study.yaml": "map: {file: edges.csv}\n"
        "sensor: {model: table, file: detect.csv}\n"
        "rewards: {field: table, file: means.csv}\n"
        "horizon: 300\nseed: 7\n"
        "compare: {controllers: [ucb-gg, own.py:Hop], runs: 4}\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / "study.yaml"


@pytest.fixture
def untimed():
    """A comparison's rows without the one column that differs from call to call."""
    return lambda rows: [{k: v for k, v in row.items() if k != "seconds"} for row in rows]
