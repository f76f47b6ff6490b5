"""Speed beside the peers, as ratios within one run: `python benchmarks/targets.py`."""

import os
import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure import apart, command, print_table, public_map, seconds

PEERS = Path(__file__).resolve().parent.parent / ".venv-peers/bin/python"
NO_PYPLOT_WINDOW = {"MPLBACKEND": "Agg"}
# The controller, the grid's side, the target, and Graph-Bandit's rate as measured beside M.
GRIDS = [
    ("g-ucb", 10, 20, 2.1),
    ("g-ucb", 30, 12, 0.058),
    ("local-ucb", 10, 7, 3.0),
    ("q-learning", 10, 4, 1.3),
]


def peer(name: str) -> float:
    words = [PEERS, Path(__file__).with_name("peers.py"), name]
    said = subprocess.run(words, capture_output=True, check=True, env=os.environ | NO_PYPLOT_WINDOW)
    return float(said.stdout.split()[-1])


def grid(side: int) -> dict[str, Any]:
    world = {"map": {"file": "grid", "size": side}, "sensor": {"model": "none"}}
    return world | {"rewards": {"field": "uniform"}, "horizon": 20_000}


def california(roads: str) -> dict[str, Any]:
    world = {"map": roads, "sensor": {"radius": 4000}}
    return world | {"rewards": {"field": "uniform"}, "horizon": 10**6}


def rounds_a_second(settings: dict[str, Any], controller: str, runs: int, jobs: int = 1) -> float:
    """All of a call to `compare`, reading the map included."""
    from joblib.externals.loky import get_reusable_executor

    from robot_gb_sim import compare

    compare(settings, controllers=[controller], runs=jobs, jobs=jobs, horizon=50_000)
    work = seconds(lambda: compare(settings, controllers=[controller], runs=runs, jobs=jobs), 2)
    get_reusable_executor(reuse=True).shutdown()  # or this process waits for its idle workers
    return runs * settings["horizon"] / work


def writing_share(settings: dict[str, Any]) -> float:
    """The part of a stored run's time that the same run without a folder does not need."""
    from robot_gb_sim.engine.scenario import build_scenario
    from robot_gb_sim.engine.session import Session
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.runner import play

    launch, number = load_launch(None, settings | {"controller": "ucb-ggmax"}), count()
    with TemporaryDirectory() as folder:
        stored = seconds(lambda: play(launch, out=f"{folder}/{next(number)}", picture=False), 4)
    return 1 - seconds(lambda: Session(build_scenario(launch)).advance(), 4) / stored


def gym_steps_a_second() -> float:
    import gymnasium
    import numpy as np

    world = gymnasium.make("robot_gb_sim.gym:RobotGb-v0")
    actions = np.random.default_rng(0).integers(world.action_space.n, size=50_000).tolist()

    def episode() -> None:
        world.reset(seed=0)
        for action in actions:
            world.step(action)

    return len(actions) / seconds(episode, 3)


def frames_a_second(map: str) -> float:
    import drawing

    return drawing.frames_a_second(map)


def rows() -> Iterator[tuple[object, ...]]:
    yardstick = max(peer("minigrid") for _ in range(3))
    yield "M: Minigrid", f"{yardstick:,.0f} steps/s", "1 M", "", "", ""

    def rate(work: str, target: int, rival: str, *job: Any) -> tuple[object, ...]:
        speed, memory = apart(*job)
        return work, f"{speed:,.0f}/s", f"{speed / yardstick:.1f} M", f"{target} M", rival, memory

    for controller, side, target, rival in GRIDS:
        job = rounds_a_second, grid(side), controller, 30
        yield rate(f"`{controller}`, {side} by {side}", target, f"Graph-Bandit, {rival} M", *job)
    if roads := public_map("roads/cal.cnode"):
        job = rounds_a_second, california(roads), "ucb-ggmax", 3
        yield rate("`ucb-ggmax`, all of California", 14, "NumPy and SciPy, 1.4 M", *job)
        share, memory = apart(writing_share, california(roads))
        yield "writing that run's folder", f"{share:.0%} of the time", "", "", "", memory
    yield rate("a Gymnasium step", 3, "Minigrid, 1 M", gym_steps_a_second)

    theirs, (ours, memory) = peer("irsim"), apart(frames_a_second, "house")
    rival = f"IR-SIM, {theirs:.0f}/s"
    yield "drawing the house", f"{ours:.0f} frames/s", f"{ours / theirs:.0f}x", "5x", rival, memory
    if roads:
        ours, memory = apart(frames_a_second, roads)
        yield "drawing all of California", f"{ours:.0f} frames/s", "", "60/s", "", memory

    helping = min(command("--help") for _ in range(5))
    theirs = min(
        command("-c", "import irsim", program=PEERS, **NO_PYPLOT_WINDOW) for _ in range(5)
    )[0]
    figures = f"{helping.seconds:.2f} s", f"{helping.seconds / theirs:.2f}x", "0.5x"
    yield "`robot-gb --help`", *figures, f"importing IR-SIM, {theirs:.2f} s", helping.megabytes

    one, two = (apart(rounds_a_second, grid(30), "g-ucb", 300, jobs) for jobs in (1, 2))
    yield (
        "`compare` on two cores",
        f"{two[0]:,.0f}/s",
        f"{two[0] / one[0]:.2f}x",
        "1.8x",
        "one core",
        "",
    )

    with TemporaryDirectory() as cache:
        first, later = (command("run", "house", "--headless", NUMBA_CACHE_DIR=cache) for _ in "12")
    yield "the first run, compiling", f"{first.seconds:.1f} s", "", "15 s", "", first.megabytes
    yield "the same run later", f"{later.seconds:.1f} s", "", "", "", later.megabytes


if __name__ == "__main__":
    print_table(["work", "measured", "ratio", "target", "best peer", "peak MB"], rows())
