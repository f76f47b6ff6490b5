"""Tries a plug-in on awkward worlds: what `robot-gb check` does."""

import inspect
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import closing
from typing import Any, Literal, NamedTuple

import numpy as np

from robot_gb.base.errors import InputError, RobotGbError, describe
from robot_gb.base.plugins import Plugins, name_for
from robot_gb.base.settings import Settings, checked
from robot_gb.control.choice import CONTROLLERS
from robot_gb.graph.world import World
from robot_gb.rewards.model import REWARD_MODELS, RewardModel
from robot_gb.rewards.observation import Observation
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.engine.worker import Worker
from robot_gb_sim.launch_file import load_launch, overridden
from robot_gb_sim.launch_file.building import build_ground
from robot_gb_sim.launch_file.plugin_kinds import kind_of

PATIENCE_SECONDS = 30.0

_RING = World.from_edges(
    list("abcdefg"),
    [0, 1, 2, 3, 4, 5, 6, 1],
    [1, 2, 3, 4, 5, 6, 0, 5],
    two_way=False,
    xy=np.array([(np.cos(turn), np.sin(turn)) for turn in 0.9 * np.arange(7)]),
)
_USUAL = {"map": {"file": "grid", "size": 4}, "horizon": 2000, "rewards": "uniform"}
_EQUAL = {"rewards.means": lambda rng, world: np.full(world.size, 0.5)}
_SORTIES = {"speed": 0.5, "period": 1, "battery": 45, "recharge": 20}
# Settings laid over the usual ones. The maps try every kind of plug-in.
_MAPS: dict[str, dict[str, Any]] = {
    "a plain grid": {},
    "one node": {"map.size": 1},
    "one-way edges": {"map": None},
    "a hub, no coordinates": {"map": {"file": "star", "size": 30}, "start": "7"},
}
_TERMS: dict[str, dict[str, Any]] = {
    "no side observations": {"sensor.model": "none"},
    "rare detections": {"sensor": {"hops": 1, "p": 0.002, "own": 0.01}},
    "T shorter than the tour": {"map.size": 8, "horizon": 10},
    "one round": {"horizon": 1},
    "equal means": _EQUAL,
    "taking over in mid-run": {"controller": "random"},
    "equal means, no noise": _EQUAL | {"rewards.noise": "none"},
    "switching costs, other units": {"switching.per_move": 40, "rewards.range": [-50, 50]},
    "real time and a battery": {"robot": _SORTIES, "horizon": 400},
    "one-way edges and a shift": {
        "map": None,
        "robot": {"speed": 0.001, "period": "10min", "shift": "22:00-04:00"},
        "begin": "12:00",
        "horizon": "3d",
    },
    "a team": {"robot.count": 3, "horizon": 150},
    "more robots than nodes": {"map.size": 2, "robot.count": 5, "horizon": 30},
    # Robot 2's reach is not the others', and robot 0 is lost early.
    "a team with docks, one lost": {
        "robot": _SORTIES
        | {"count": 3, "battery": 24, "docks": ["5", "5", "15"], "losses": {"robot": 0, "at": 12}},
        "horizon": 200,
    },
}


class Verdict(NamedTuple):
    world: str
    outcome: Literal["passed", "failed", "declined"]
    """`declined`: the plug-in refused the world, by raising `InputError`."""
    detail: str = ""


def check_plugin(plugin: Any, /, **settings: Any) -> list[Verdict]:
    """Run a controller, reward model, sensor or field twice on each awkward world.

    `plugin` is a name, a class or an instance, and `settings` are its own. A controller is tried
    under each reward model that it claims. Returns a verdict for each world.
    """
    if isinstance(plugin, Settings):
        own = {key: getattr(plugin, key) for key in plugin.model_fields_set}
        plugin, settings = type(plugin), own | settings
    name = name_for(plugin) if inspect.isclass(plugin) else str(plugin)
    kind = kind_of(name)
    section, key = kind.key.split(".")
    checked(kind.find(name), settings, section=section)
    verdicts = []
    for label, world in _worlds(kind, name, {section: {key: name, **settings}}):
        try:
            verdicts.append(_verdict(label, world))
        except _HangError as hang:
            return [*verdicts, Verdict(label, "failed", str(hang))]
    return verdicts


def check_controller(controller: Any, /, **settings: Any) -> list[Verdict]:
    """`check_plugin` for a controller, which may also be a dict with its `name` and settings."""
    if isinstance(controller, dict):
        settings = controller | settings
        controller = settings.pop("name")
    return check_plugin(controller, **settings)


class _HangError(Exception):
    pass


def _worlds(
    kind: Plugins[Any], name: str, choice: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The label and the whole settings of each."""
    usual = overridden(overridden({}, _USUAL), choice)
    models = [usual["rewards"].get("dynamics", "fixed")]
    if kind is CONTROLLERS:
        models = list(CONTROLLERS.find(name).dynamics)
    worlds = _MAPS | _TERMS if kind in (CONTROLLERS, REWARD_MODELS) else _MAPS
    for dynamics in models:
        # One that is named only by its class cannot be found, so `check` that model instead.
        if not REWARD_MODELS.has(dynamics):
            continue
        for seed, (label, settings) in enumerate(worlds.items()):
            if _makes_sense(settings, REWARD_MODELS.find(dynamics)):
                swaps = [{"round": 25, "controller": usual.get("controller", {})}]
                more = {"seed": seed, "swaps": swaps if "controller" in settings else []}
                whole = overridden(usual, settings | more | {"rewards.dynamics": dynamics})
                yield label if dynamics == models[0] else f"{label} ({dynamics})", whole


def _makes_sense(settings: dict[str, Any], model: type[RewardModel]) -> bool:
    return all(set(key.split(".")).isdisjoint(model.refuses) for key in settings)


def _verdict(world: str, settings: dict[str, Any]) -> Verdict:
    try:
        try:
            sessions = _session(settings), _session(settings)
        except InputError as refusal:
            return Verdict(world, "declined", str(refusal))
        first, second = map(_history, sessions)
    except _HangError:
        raise
    except (Exception, SystemExit) as error:
        detail = str(error) if isinstance(error, RobotGbError) else describe(error)
        return Verdict(world, "failed", detail)
    if first == second:
        return Verdict(world, "passed")
    ours, theirs = next(pair for pair in zip(first, second, strict=False) if pair[0] != pair[1])
    what = "routes" if ours[:3] != theirs[:3] else "samples"
    cure = "draw only from the generator that you are given, and keep no state between runs"
    return Verdict(world, "failed", f"round {ours[0]}: {what} differ for one seed; {cure}")


def _session(settings: dict[str, Any]) -> Session:
    launch = load_launch(None, settings)
    return Session(build_scenario(launch, build_ground(launch, None if launch.map.file else _RING)))


def _history(session: Session) -> list[tuple[Any, ...]]:
    """Every leg. The last of each observation has its sightings too."""
    history: list[tuple[Any, ...]] = []

    def listen(seen: Observation) -> None:
        *legs, last = seen.legs.tolist()
        history.extend([*legs, (*last, seen.sightings.tobytes())])

    session.listen = listen
    with closing(Worker()) as worker:
        ended, reached = worker.submit(session.advance), 0
        while wait([ended], PATIENCE_SECONDS).not_done:
            if session.rounds == reached:
                raise _HangError(session.node.blame(f"made no plan in {PATIENCE_SECONDS:g} s"))
            reached = session.rounds
    ended.result()
    return history
