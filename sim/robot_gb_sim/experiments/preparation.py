"""From settings to a study, with every mistake refused that can be found quickly."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from hashlib import sha256
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.given import Given, checksum
from robot_gb.base.settings import Settings, checked
from robot_gb.control.choice import CONTROLLERS, make_controller
from robot_gb.control.controller import Controller
from robot_gb.rewards.model import RewardModel
from robot_gb_sim.experiments.case import Case, Stage, plugins_named
from robot_gb_sim.experiments.entrants import choices_of, entrants_of
from robot_gb_sim.experiments.robot_sweeps import for_swept_count
from robot_gb_sim.experiments.study import Cases, CaseSettings, Stages, Study
from robot_gb_sim.experiments.sweep import Sweep
from robot_gb_sim.launch_file import (
    Tree,
    anchored,
    find_launch_file,
    overridden,
    read_launch_tree,
)
from robot_gb_sim.launch_file.building import build_node
from robot_gb_sim.launch_file.compare_settings import MOST_RUNS, CompareSettings, flattened
from robot_gb_sim.launch_file.either import is_only_a_map
from robot_gb_sim.launch_file.python_objects import with_nodes_named
from robot_gb_sim.launch_file.settings import Launch

# Before the first run, this many combinations are checked, and this many numbers for each key.
_MOST_CHECKED = 400
# The first cases are built too, until there are this many, or their P has had this many entries.
_MOST_TRIED, _MOST_TRIED_ENTRIES = 25, 200_000


def plan_study(source: Any, overrides: Mapping[str, Any]) -> Study:
    """`source` and `overrides` are as `compare` takes them."""
    path, tree, given, graph = _read(source, overrides)
    origin = str(path or "")
    compare = checked(CompareSettings, tree.get("compare", {}), origin, "compare")
    tree = overridden(tree, {"compare.sweep": None, "checksums": None})
    from_file = {key for key in compare.sweep if f"compare.sweep.{key}" not in given}
    # A value given outright takes the place of the file's sweep of it.
    sweep = Sweep({k: v for k, v in compare.sweep.items() if not (k in from_file and k in given)})

    def launch_of(point: Tree) -> Launch:
        swept = overridden({}, {key: point[key] for key in point if key in from_file})
        swept = anchored(swept, path.parent) if path and swept else swept
        return checked(Launch, overridden(for_swept_count(tree, point), point | swept), origin)

    first = launch_of(sweep[0])
    model, entrants = first.rewards.model_class, entrants_of(first)
    if (runs := compare.runs * sweep.size * len(entrants)) > MOST_RUNS:
        raise InputError(f"compare.runs: {runs:,} runs in all is over {MOST_RUNS:,}; ask for fewer")
    for label, entrant in entrants.items():
        if both := _controller_settings(sweep[0]).keys() & (entrant.model_extra or {}):
            raise InputError(f"compare.sweep: {label} sets {min(both)} itself; remove one")
    kinds = [CONTROLLERS.find(entrant.name) for entrant in entrants.values()]

    @lru_cache(_MOST_CHECKED)
    def settings(case: int) -> CaseSettings:
        launch = launch_of(point := sweep[case])
        if _scoring(launch.rewards.model_class) != _scoring(model):
            raise InputError(
                "compare.sweep: these models keep different scores; keep one rewards.dynamics"
            )
        shared = _controller_settings(point if "controller.name" in given else given | point)
        choices = choices_of(list(entrants.values()), kinds, launch, shared)
        for kind, choice in zip(kinds, choices, strict=True):
            checked(kind, choice.model_extra or {}, section="controller")
        return launch, choices

    rewards = [settings(case)[0].rewards for case in range(min(sweep.size, _MOST_CHECKED))]
    caveat = "" if all(each.file or each.means for each in rewards) else "The rewards are made up."
    points = Sweep({key: _checked_values(sweep, key, settings, kinds) for key in sweep.axes})
    cases = Cases(settings, graph, points)
    digests, plugins = _read_files(sweep, cases)
    _try_first_cases(stages := Stages(cases), sweep.size)
    name = (path or Path(first.map.file or "graph")).stem
    seeds = range(first.seed, first.seed + compare.runs)
    return Study(
        name,
        list(entrants),
        seeds,
        points,
        cases,
        stages,
        settings(0),
        model,
        caveat,
        digests,
        plugins,
    )


def _read(source: Any, overrides: Mapping[str, Any]) -> tuple[Path | None, Tree, Tree, Any]:
    """The launch file, all settings, those that no file gave, and a graph given as the map."""
    path, tree, graph = None, {}, None
    given: Tree = {}
    if isinstance(source, str | PathLike) and not is_only_a_map(fspath(source)):
        path = find_launch_file(fspath(source))
        tree, source = read_launch_tree(path), None
    base = {} if source is None else source if isinstance(source, Mapping) else {"map": source}
    layers = dict(base), dict(overrides)
    for layer in layers:
        if not isinstance(layer.get("map"), str | PathLike | Mapping | None):
            graph, tree = layer.pop("map"), {**tree, "map": {}}
    for layer in (with_nodes_named(layer, graph) for layer in layers):
        tree, given = overridden(tree, layer), overridden(given, layer)
    return path, tree, flattened(given), graph


def _scoring(model: type[RewardModel]) -> object:
    return model.words.score, model.averaged, model.figure_names


def _controller_settings(flat: Tree) -> Tree:
    own = {key: value for key, value in flat.items() if key.lower().startswith("controller")}
    return dict(overridden({}, own).get("controller", {}))


def _checked_values(
    sweep: Sweep, key: str, settings: Callable[[int], CaseSettings], kinds: list[type[Controller]]
) -> list[Any]:
    """A key's values for its column: a number as it was understood, and the rest as text."""
    shown: dict[Any, None] = {}
    for case, value in zip(sweep.along(key), sweep.axes[key], strict=True):
        if len(shown) < _MOST_CHECKED or not isinstance(value, int | float):
            value = _shown(settings(case), kinds, key, value)
        if value in shown:
            raise InputError(f"compare.sweep: {key} has {value} twice; remove one")
        shown[value] = None
    return list(shown)


def _shown(settings: CaseSettings, kinds: list[type[Controller]], key: str, given: Any) -> Any:
    section, _, setting = key.partition(".")
    value: object = settings[0]
    for name in key.split("."):
        value = getattr(value, name, None)
    for kind, choice in zip(kinds, settings[1], strict=True):
        if section == "controller" and setting in kind.model_fields:
            value = getattr(checked(kind, choice.model_extra), setting)
    if isinstance(value, int | float):
        return value
    is_plain = isinstance(given, Mapping | list | tuple | None) and not isinstance(value, Given)
    return json.dumps(given, default=_described) if is_plain else _described(given)


def _described(given: Any) -> str:
    """The same in every process, so that a stopped comparison finds its folder."""
    if isinstance(given, str | PathLike):
        return str(fspath(given))
    if isinstance(given, Settings):
        return repr(given)
    name = getattr(given, "__name__", type(given).__name__)
    return name if inspect.isclass(given) else f"{name} {checksum(given)[:8]}"


def _read_files(sweep: Sweep, cases: Cases) -> tuple[dict[str, str], list[str]]:
    """Reads every file and map that the sweep names, one at a time, the first case's last.

    Returns their digests, and the names of the plug-ins.
    """
    naming = {
        case: key.lower().startswith("map")
        for key, values in sweep.axes.items()
        for case, value in zip(sweep.along(key), values, strict=True)
        if not isinstance(value, int | float)
    }
    maps, plugins = sha256(), set()
    for case, names_map in sorted((naming | {0: True}).items(), reverse=True):
        launch, choices = cases.settings(case)
        cases.read_files(launch, choices)
        if names_map:
            maps.update(_map_digest(cases[case]))
        plugins.update(plugins_named(launch, choices))
    return cases.digests | {"the map": maps.hexdigest()}, sorted(plugins)


def _map_digest(case: Case) -> bytes:
    world, start = case.site
    digest = sha256(repr((start, world.ids)).encode())
    arrays = [world.moves.indptr, world.moves.indices, world.lengths, world.costs, world.all_points]
    for array in [*arrays, *([world.floor.pixels] if world.floor else [])]:
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _try_first_cases(stages: Stages, count: int) -> None:
    entries = 0
    for case in range(min(count, _MOST_TRIED)):
        if (entries := entries + _try(stages[case])) > _MOST_TRIED_ENTRIES:
            return


def _try(stage: Stage) -> int:
    """Refuses what does not suit the map. Returns the number of entries in P."""
    launch = stage.launch
    for entrant in range(len(stage.choices)):
        scenario = stage.scenario(launch.seed, entrant)
        try:
            if launch.swaps or launch.belief:
                build_node(scenario.launch, scenario.mission, scenario.start)
            else:  # sooner, as it loads no kernel
                make_controller(scenario.launch.controller, scenario.mission)
        except InputError:
            raise
        except Exception:  # the controller's own fault, which costs it its own runs only
            continue
    return int(scenario.mission.detection.nnz)
