"""Measures one peer and prints the figure. It runs in the peers' own environment."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

HOUSE = Path(__file__).parent.parent / "maps/house.png"


def minigrid() -> float:
    """M: steps a second under random actions."""
    import gymnasium
    import minigrid  # noqa: F401  (registers the environment)

    world = gymnasium.make("MiniGrid-Empty-16x16-v0")
    world.reset(seed=0)
    world.action_space.seed(0)
    actions = [world.action_space.sample() for _ in range(20_000)]
    began = time.perf_counter()
    for action in actions:
        _, _, ended, cut, _ = world.step(action)
        if ended or cut:
            world.reset()
    return len(actions) / (time.perf_counter() - began)


def irsim() -> float:
    """Frames a second of one robot on our house, at 1280 by 720."""
    import irsim
    import matplotlib.pyplot as plt

    with TemporaryDirectory() as folder:
        settings = Path(folder, "world.yaml")
        settings.write_text(
            f"world: {{width: 16, height: 11, obstacle_map: '{HOUSE}',"
            " collision_mode: unobstructed, plot: {figure_pixels: [1280, 720]}}\n"
            "robot: [{kinematics: {name: diff}, shape: {name: circle, radius: 0.15},"
            " state: [2, 2, 0], goal: [14, 9, 0], behavior: {name: dash}}]\n"
        )
        world = irsim.make(str(settings), display=False, log_level="ERROR")
    seconds, frames = 0.0, 60
    for _ in range(frames):
        world.step()
        began = time.perf_counter()
        world.render()
        plt.gcf().canvas.draw()
        seconds += time.perf_counter() - began
    assert plt.gcf().canvas.get_width_height() == (1280, 720)
    return frames / seconds


if __name__ == "__main__":
    print({"minigrid": minigrid, "irsim": irsim}[sys.argv[1]]())
