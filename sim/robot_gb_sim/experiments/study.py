"""From settings to the checked list of runs that a comparison makes."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.base.settings import checked
from robot_gb.control.mission import Dynamics
from robot_gb.control.plugins import controller_class, make_controller
from robot_gb.files.run_names import SUMMARY
from robot_gb.files.yaml import read_yaml
from robot_gb.graph.families import FAMILIES
from robot_gb.maps.datasets import DATASETS
from robot_gb_sim.experiments.case import Case, Stage
from robot_gb_sim.experiments.entrants import choices_of, entrants_of
from robot_gb_sim.launch_file import (
    Tree,
    anchored,
    find_launch_file,
    is_occupancy_map,
    overridden,
    read_launch_tree,
)
from robot_gb_sim.launch_file.building import Ground, build_ground, build_node
from robot_gb_sim.launch_file.compare_settings import MOST_RUNS, CompareSettings, flattened
from robot_gb_sim.launch_file.settings import Launch


@dataclass(frozen=True, eq=False)
class Study:
    """Its runs are numbered by case, then seed, then entrant."""

    name: str
    labels: list[str]
    seeds: range
    points: list[dict[str, Any]]
    """The swept settings of each case."""
    stages: list[Stage]

    @cached_property
    def cases(self) -> list[Case]:
        return [stage.case for stage in self.stages]

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.cases), len(self.seeds), len(self.labels)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dynamics(self) -> Dynamics:
        return self.cases[0].launch.rewards.dynamics

    def locate(self, run: int) -> tuple[int, int, int]:
        """A run's case, seed and entrant."""
        rest, entrant = divmod(run, len(self.labels))
        case, place = divmod(rest, len(self.seeds))
        return case, self.seeds[place], entrant


def plan_study(source: Any, overrides: Mapping[str, Any]) -> Study:
    """Read and check everything, so that a mistake shows before the first run."""
    path, tree, graph = None, {}, None
    if isinstance(source, str | PathLike) and not _is_map(fspath(source)):
        path = find_launch_file(fspath(source))
        tree = read_launch_tree(path)
    elif isinstance(source, Mapping):
        overrides = {**source, **overrides}
    elif source is not None:
        overrides = {"map": source, **overrides}
    if not isinstance(overrides.get("map"), str | PathLike | Mapping | None):
        overrides = dict(overrides)
        graph, tree = overrides.pop("map"), {**tree, "map": {}}
    tree, given = overridden(tree, overrides), flattened(overridden({}, overrides))
    origin = str(path or "")
    settings = checked(CompareSettings, tree.get("compare", {}), origin, "compare")
    tree = overridden(tree, {"compare.sweep": None})
    from_file = {key for key in settings.sweep if f"compare.sweep.{key}" not in given}
    # A value given outright takes the place of the file's sweep of it.
    sweep = {k: v for k, v in settings.sweep.items() if not (k in from_file and k in given)}
    _check_size(settings.runs * math.prod(map(len, sweep.values())))

    grounds: dict[object, Ground] = {}
    points: dict[object, Tree] = {}
    stages = []
    for values in product(*sweep.values()):
        point = dict(zip(sweep, values, strict=True))
        swept = overridden({}, {key: point[key] for key in point if key in from_file})
        swept = anchored(swept, path.parent) if path and swept else swept
        launch = checked(Launch, overridden(tree, point | swept), origin)
        entrants = entrants_of(launch)
        _check_size(settings.runs * math.prod(map(len, sweep.values())) * len(entrants))
        shared = _controller_settings(point if "controller.name" in given else given | point)
        for label, entrant in entrants.items():
            if both := _controller_settings(point).keys() & (entrant.model_extra or {}):
                raise InputError(f"compare.sweep: {label} sets {min(both)} itself; remove one")
        choices = choices_of(list(entrants.values()), launch, shared)
        if (where := (launch.map, launch.start, launch.sensor)) not in grounds:
            grounds[where] = build_ground(launch, graph)
        case = Case.gather(launch, choices, grounds[where])
        stages.append(_tried(case))
        shown = {key: _shown(case, key, value) for key, value in point.items()}
        if points.setdefault(tuple(shown.values()), shown) is not shown:
            raise InputError(f"compare.sweep: {shown} is there twice; remove one")
    if len({stage.launch.rewards.dynamics for stage in stages}) > 1:
        raise InputError("compare.sweep: regret and dirt do not compare; keep one rewards.dynamics")
    name = (path or Path(launch.map.file or "graph")).stem
    return Study(
        name,
        list(entrants),
        range(launch.seed, launch.seed + settings.runs),
        list(points.values()),
        stages,
    )


def _is_map(name: str) -> bool:
    """A launch file is a bundled name, a run's summary, or YAML that is no ROS occupancy map."""
    path = Path(name)
    if path.suffix.lower() not in ("", ".yaml", ".yml") and path.name != SUMMARY:
        return True
    if not path.is_file():
        return name.lower() in {*FAMILIES, *DATASETS}
    return is_occupancy_map(read_yaml(path))


def _check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(f"compare.runs: {runs:,} runs in all is over {MOST_RUNS:,}; ask for fewer")


def _controller_settings(flat: Tree) -> Tree:
    return dict(overridden({}, flat).get("controller", {}))


def _tried(case: Case) -> Stage:
    stage = Stage(case)
    for entrant in range(len(case.choices)):
        scenario = stage.scenario(case.launch.seed, entrant)
        try:
            if case.launch.swaps or case.launch.belief:
                build_node(scenario.launch, scenario.mission, scenario.start)
            else:  # sooner, as it loads no kernel
                make_controller(scenario.launch.controller, scenario.mission)
        except InputError:
            raise
        except Exception:  # the controller's own fault, which costs it its own runs only
            continue
    return stage


def _shown(case: Case, key: str, given: Any) -> Any:
    """A swept value for its column: a number as it was understood, and the rest as text."""
    section, _, setting = key.partition(".")
    value: object = case.launch
    for name in key.split("."):
        value = getattr(value, name, None)
    for choice in case.choices if section == "controller" else ():
        if setting in (kind := controller_class(str(choice.name))).model_fields:
            value = getattr(checked(kind, choice.model_extra), setting)
    if isinstance(value, int | float):
        return value
    return fspath(given) if isinstance(given, str | PathLike) else json.dumps(given, default=str)
