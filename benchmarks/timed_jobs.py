"""What `targets.py` times. Each job runs in a process of its own, some under 0.2.0 too."""

import time
from typing import Any

from measure import seconds

Settings = dict[str, Any]
_TRIES = 5


def grid(side: int) -> Settings:
    world = {"map": {"file": "grid", "size": side}, "sensor": {"model": "none"}}
    return world | {"rewards": {"field": "uniform"}, "horizon": 20_000}


def california(roads: str) -> Settings:
    world = {"map": roads, "sensor": {"radius": 4000}}
    return world | {"rewards": {"field": "uniform"}, "horizon": 10**6}


def day_of_traffic(roads: str) -> Settings:
    own = {"robot": {"speed": 25, "period": 15}, "horizon": "1d", "controller": "tracker"}
    return california(roads) | own | {"rewards": {"dynamics": "drift", "field": "daily"}}


def cumberland(graph: str, horizon: str) -> Settings:
    robot = {"count": 6, "starts": [0, 8, 16, 24, 32, 39], "speed": 1, "period": 0.1}
    rewards = {"dynamics": "regrow", "field": "even"}
    return {"map": graph, "robot": robot, "rewards": rewards, "horizon": horizon}


def rounds_a_second(settings: Settings | str, controller: str, runs: int, jobs: int = 1) -> float:
    """Of all robots, in all of a call to `compare`, reading the map included."""
    from joblib.externals.loky import get_reusable_executor

    from robot_gb_sim import compare

    def job() -> Any:
        return compare(settings, controllers=[controller], runs=runs, jobs=jobs)

    if isinstance(settings, str):
        rounds = int(job().outcomes["rounds"].sum())
    else:
        rounds = runs * settings["horizon"] * settings.get("robot", {}).get("count", 1)
    work = seconds(job, _TRIES if jobs == 1 and runs < 100 else 2)
    get_reusable_executor(reuse=True).shutdown()  # or this process waits for its idle workers
    return rounds / work


def arrivals_a_second(settings: Settings) -> float:
    from robot_gb_sim import compare

    def job() -> Any:
        return compare(settings, controllers=["sweep"], runs=1, jobs=1)

    return int(job().outcomes["switches"].sum()) / seconds(job, 3)


def longest_decision(settings: Settings) -> float:
    """In processor seconds, the simulator's share included."""
    import numpy as np

    from robot_gb_sim.engine.scenario import build_scenario
    from robot_gb_sim.engine.session import Session
    from robot_gb_sim.launch_file import load_launch

    scenario = build_scenario(load_launch(None, settings))
    for _ in range(2):  # the first loads the kernels
        session, times = Session(scenario), [time.process_time()]
        session.listen = lambda _, times=times: times.append(time.process_time())
        session.advance()
    return float(np.diff(times).max())


def gym_steps_a_second(steps: int) -> float:
    import gymnasium
    import numpy as np

    world = gymnasium.make("robot_gb_sim.gym:RobotGb-v0")
    actions = np.random.default_rng(0).integers(world.action_space.n, size=steps).tolist()

    def episode() -> None:
        world.reset(seed=0)
        for action in actions:
            world.step(action)

    return steps / seconds(episode, _TRIES)


def team_steps_a_second(settings: Settings) -> float:
    """Under random actions, with the resets."""
    import numpy as np

    from robot_gb_sim.gym import parallel_env

    world = parallel_env(**settings)
    agents = world.possible_agents
    draws = np.random.default_rng(0).integers(world.action_space(agents[0]).n, size=(10**4, 6))
    actions = [dict(zip(agents, row, strict=True)) for row in draws.tolist()]

    def episodes() -> None:
        for action in actions:
            if not world.agents:
                world.reset(seed=0)
            world.step(action)

    return len(actions) / seconds(episodes, _TRIES)


def frames_a_second(map: str) -> float:
    import drawing

    return drawing.frames_a_second(map)
