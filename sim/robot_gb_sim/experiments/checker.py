"""Tries a controller on awkward worlds: what `robot-gb check` does."""

from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from robot_gb.base.arrays import read_only
from robot_gb.base.errors import InputError, RobotGbError, describe
from robot_gb.base.settings import checked
from robot_gb.control.choice import CONTROLLERS
from robot_gb.control.mission import Dynamics
from robot_gb.graph.world import World
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.engine.worker import Worker
from robot_gb_sim.experiments.entrants import as_settings
from robot_gb_sim.launch_file import load_launch, overridden
from robot_gb_sim.launch_file.building import build_ground

PATIENCE_SECONDS = 30.0

_RING = World.from_edges(
    list("abcdefg"),
    [0, 1, 2, 3, 4, 5, 6, 1],
    [1, 2, 3, 4, 5, 6, 0, 5],
    two_way=False,
    xy=np.array([(np.cos(turn), np.sin(turn)) for turn in 0.9 * np.arange(7)]),
)
# Settings laid over a 4 by 4 grid and 2,000 rounds.
_WORLDS: dict[str, dict[str, Any]] = {
    "a plain grid": {},
    "one node": {"map.size": 1},
    "one-way edges": {"map": None},
    "a hub, no coordinates": {"map": {"file": "star", "size": 30}, "start": "7"},
    "no side observations": {"sensor.model": "none"},
    "rare detections": {"sensor": {"hops": 1, "p": 0.002, "own": 0.01}},
    "T shorter than the tour": {"map.size": 8, "horizon": 10},
    "one round": {"horizon": 1},
    "equal means": {},
    "taking over in mid-run": {"controller": "random"},
}
_FIXED_ONLY: dict[str, dict[str, Any]] = {
    "equal means, no noise": {"rewards.noise": "none"},
    "switching costs, other units": {"switching.per_move": 40, "rewards.range": [-50, 50]},
}


class Verdict(NamedTuple):
    world: str
    outcome: Literal["passed", "failed", "declined"]
    """`declined`: the controller's own `check` refused the world."""
    detail: str = ""


def check_controller(controller: Any, /, **settings: Any) -> list[Verdict]:
    """Run a controller twice on each awkward world, under each reward model that it claims.

    `controller` is a name, a class or an instance, and `settings` are its own.
    """
    choice = overridden({}, {"controller": as_settings(controller, 0)})["controller"] | settings
    kind = CONTROLLERS.find(choice["name"])
    checked(kind, {k: v for k, v in choice.items() if k != "name"}, section="controller")
    verdicts = []
    for dynamics in kind.dynamics:
        for name, scenario in _scenarios(choice, dynamics):
            label = name if dynamics == "fixed" else f"{name} ({dynamics})"
            try:
                verdicts.append(_verdict(label, scenario))
            except _HangError as hang:
                return [*verdicts, Verdict(label, "failed", str(hang))]
    return verdicts


class _HangError(Exception):
    pass


def _scenarios(choice: dict[str, Any], dynamics: Dynamics) -> Iterator[tuple[str, Scenario]]:
    usual = {"map": {"file": "grid", "size": 4}, "horizon": 2000, "controller": choice}
    usual["rewards"] = {"field": "uniform", "dynamics": dynamics}
    worlds = _WORLDS | _FIXED_ONLY if dynamics == "fixed" else _WORLDS
    for seed, (name, settings) in enumerate(worlds.items()):
        swaps = [{"round": 25, "controller": choice}] if "controller" in settings else []
        launch = load_launch(None, overridden(usual, settings | {"seed": seed, "swaps": swaps}))
        scenario = build_scenario(launch, build_ground(launch, None if launch.map.file else _RING))
        if name.startswith("equal means"):
            scenario = replace(scenario, means=read_only(np.full(scenario.mission.size, 0.5)))
        yield name, scenario


def _verdict(world: str, scenario: Scenario) -> Verdict:
    try:
        try:
            sessions = Session(scenario), Session(scenario)
        except InputError as refusal:
            return Verdict(world, "declined", str(refusal))
        first, second = map(_route, sessions)
    except _HangError:
        raise
    except (Exception, SystemExit) as error:
        detail = str(error) if isinstance(error, RobotGbError) else describe(error)
        return Verdict(world, "failed", detail)
    if first == second:
        return Verdict(world, "passed")
    round = next(ours[0] for ours, theirs in zip(first, second, strict=False) if ours != theirs)
    cure = "draw only from mission.rng, and keep no state outside `plans`"
    return Verdict(world, "failed", f"round {round}: routes differ for one seed; {cure}")


def _route(session: Session) -> list[tuple[int, int, int]]:
    route: list[tuple[int, int, int]] = []
    session.listen = lambda seen: route.extend(seen.legs[["round", "node", "rounds"]].tolist())
    with closing(Worker()) as worker:
        ended, reached = worker.submit(session.advance), 0
        while wait([ended], PATIENCE_SECONDS).not_done:
            if session.rounds == reached:
                raise _HangError(session.node.blame(f"made no plan in {PATIENCE_SECONDS:g} s"))
            reached = session.rounds
    ended.result()
    return route
