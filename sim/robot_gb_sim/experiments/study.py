"""The runs that a comparison makes. Each case is built when its turn comes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.rewards.model import RewardModel
from robot_gb_sim.experiments.case import (
    Case,
    Contents,
    Stage,
    classes_given,
    contents_of,
    files_named,
)
from robot_gb_sim.experiments.robot_sweeps import with_common_period
from robot_gb_sim.experiments.sweep import Sweep
from robot_gb_sim.launch_file.building import Site, load_site
from robot_gb_sim.launch_file.fleet_building import first_place
from robot_gb_sim.launch_file.robot_settings import RobotSettings
from robot_gb_sim.launch_file.settings import Launch

CaseSettings = tuple[Launch, list[ControllerChoice]]


class Cases:
    """Builds any case, and keeps only the latest, so that memory does not grow with the sweep."""

    def __init__(self, settings: Callable[[int], CaseSettings], graph: Any, points: Sweep) -> None:
        self.settings = settings
        """Those of a case, checked."""
        self.digests: dict[str, str] = {}
        """Of each file that has been read."""
        self.sweeps_robots = any(key.partition(".")[0] == "robot" for key in points.axes)
        self._speeds = [x for x in points.axes.get("robot.speed", ()) if not isinstance(x, str)]
        self._graph = graph
        self._where: object = None
        self._site: Site | None = None
        self._files: dict[str, Contents] = {}

    def __getitem__(self, case: int) -> Case:
        launch, choices = self.settings(case)
        where = launch.map, first_place(launch)[1]
        if self._site is None or self._where != where:
            self._site = None
            self._site, self._where = load_site(launch, self._graph), where
        launch = with_common_period(launch, self._site.world, self._speeds)
        files, classes = self.read_files(launch, choices), classes_given(launch, choices)
        return Case(launch, choices, self._site, files, classes, self.sweeps_robots)

    def read_files(self, launch: Launch, choices: list[ControllerChoice]) -> dict[str, Contents]:
        """As they were when first read. Those that the case before had are not read again."""
        files = {}
        for path in files_named(launch, choices):
            if (data := self._files.get(path)) is None:
                data = contents_of(path)
                digest = data if isinstance(data, str) else sha256(data).hexdigest()
                if self.digests.setdefault(path, digest) != digest:
                    raise InputError(f"{path}: changed during the comparison; put it back")
            files[path] = data
        self._files = files
        return files


class Stages:
    """`stages[case]` is that case set up in this process. Only the latest is kept."""

    def __init__(self, cases: Cases) -> None:
        self._cases = cases
        self._latest: dict[int, Stage] = {}

    def __getitem__(self, case: int) -> Stage:
        if case not in self._latest:
            self._latest.clear()
            self._latest[case] = Stage(self._cases[case])
        return self._latest[case]


@dataclass(frozen=True, eq=False)
class Study:
    """Its runs are numbered by case, then seed, then entrant."""

    name: str
    labels: list[str]
    seeds: range
    points: Sweep
    """The swept settings of each case, as tables show them."""
    cases: Cases
    stages: Stages
    first: CaseSettings
    model: type[RewardModel]
    caveat: str
    """A sentence that says so if rewards are made up, and else an empty one."""
    digests: dict[str, str]
    """Of the maps and files that the results depend on."""
    plugins: list[str]
    """The names of all that any case uses."""

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.points.size, len(self.seeds), len(self.labels)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def has_robot_settings(self) -> bool:
        """Whether there is any speed, battery, shift or team, which the paper's robot lacks."""
        return self.cases.sweeps_robots or self.first[0].robot != RobotSettings()

    @property
    def shows_reward(self) -> bool:
        """Regret hides what more time at work or more robots gain, and what could be earned."""
        return (self.has_robot_settings or self.model.hindsight) and not self.model.averaged

    def locate(self, run: int) -> tuple[int, int, int]:
        """A run's case, seed and entrant."""
        rest, entrant = divmod(run, len(self.labels))
        case, place = divmod(rest, len(self.seeds))
        return case, self.seeds[place], entrant
