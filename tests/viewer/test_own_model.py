import pandas as pd

from robot_gb import export
from robot_gb.rewards.drift import Changing
from robot_gb_sim import run
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import Screen


class Fading(Changing):
    def means(self, field, rng):
        while True:
            yield (field := 0.99 * field)


def test_a_users_model_that_keeps_times_has_a_forecast_once_stored(tmp_path):
    rewards = {"dynamics": Fading}
    stored = run("grid", rewards=rewards, controller="random", horizon=200, out=tmp_path / "run")
    screen = Screen(Playhead([Playback(stored)]))
    assert screen.layer.name == "Forecast"
    learned = pd.read_csv(export(stored, tmp_path / "learned.csv", belief=True))
    assert learned["forecast"].notna().equals(learned["count"] > 0)
