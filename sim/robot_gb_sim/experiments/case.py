"""One combination of swept settings, with all that its runs need on any machine."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName, is_ours, place_class
from robot_gb.base.settings import IS_PATH, IS_PLUGIN
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.text import opened
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.experiments.entrants import own_name
from robot_gb_sim.experiments.robot_sweeps import neglect
from robot_gb_sim.launch_file.building import Site, build_ground, ground_for_seed
from robot_gb_sim.launch_file.paths import with_marked
from robot_gb_sim.launch_file.plugin_kinds import KINDS
from robot_gb_sim.launch_file.settings import Launch

_MOST_HELD_BYTES = 128 * 2**20

# A file's bytes or, for what is too much to hold and to send, a digest.
Contents = bytes | str


@dataclass(frozen=True, eq=False)
class Case:
    launch: Launch
    choices: list[ControllerChoice]
    site: Site
    """That of the first seed. It stands in for the map's files."""
    files: dict[str, Contents]
    """The other files that the settings name, as they were when the comparison began."""
    classes: dict[str, type]
    """The plug-ins that were given as classes."""
    sweeps_robots: bool
    """Whether other cases have other robots, which may reach other places."""

    def packed(self) -> bytes:
        """As a pickle that holds any class or function which another process could not import."""
        import cloudpickle

        return bytes(cloudpickle.dumps(self))


class Stage:
    """A case set up in this process."""

    def __init__(self, case: Case) -> None:
        self._copies: list[TemporaryDirectory[str]] = []
        self._places = {path: self._local(path, data) for path, data in case.files.items()}
        for name, kind in case.classes.items():
            place_class(name, kind)
        self.choices = [with_marked(choice, IS_PLUGIN, self._pinned) for choice in case.choices]
        moved = with_marked(case.launch, IS_PATH, self._places.get)
        self.launch: Launch = with_marked(moved, IS_PLUGIN, self._pinned)
        self._ground = build_ground(self.launch, site=case.site)
        self._sweeps_robots = case.sweeps_robots
        self._last: Scenario | None = None

    def scenario(self, seed: int, entrant: int) -> Scenario:
        """For one seed, every entrant meets the same world, start and means."""
        if (last := self._last) is None or last.launch.seed != seed:
            last = self._last = self._for_seed(seed)
        update = {"controller": self.choices[entrant]}
        model = last.model if is_ours(last.model) else deepcopy(last.model)  # it may keep state
        return replace(last, launch=last.launch.model_copy(update=update), model=model)

    def neglect(self, scenario: Scenario, rounds: Ints) -> Floats:
        """What the places out of this case's reach add to its score by each of `rounds`."""
        if not (self._sweeps_robots and scenario.mission.model.words.stock):
            return np.zeros(len(rounds))
        return neglect(scenario, ground_for_seed(scenario.launch, self._ground), rounds)

    def _for_seed(self, seed: int) -> Scenario:
        launch, last = self.launch.model_copy(update={"seed": seed}), self._last
        ground = self._ground if seed == self.launch.seed else ground_for_seed(launch, self._ground)
        same_means = launch.rewards.file and not launch.rewards.changes
        if last is None or ground.detection is not last.mission.detection or not same_means:
            return build_scenario(launch, ground)
        seeded = last.launch.model_copy(update={"seed": seed})
        mission = replace(last.mission, fleet=ground.fleet)
        return replace(last, launch=seeded, mission=mission, start=ground.start)

    def _local(self, path: str, data: Contents) -> str:
        """The file itself where this machine has it unchanged, and otherwise a copy."""
        with suppress(InputError):
            if contents_of(path) == data:
                return path
        if isinstance(data, str):
            raise InputError(
                f"{path}: is missing here or has changed; put it at that path on every machine, as "
                f"folders, patterns and files of over {_MOST_HELD_BYTES >> 20} MB are not sent"
            )
        self._copies.append(TemporaryDirectory(prefix="robot-gb-"))
        copy = Path(self._copies[-1].name, Path(path).name)
        copy.write_bytes(data)
        return str(copy)

    def _pinned(self, name: str) -> str:
        """A file's plug-in by its loaded class, so that an edit in mid-run changes nothing."""
        path, attribute = PluginName.of(name)
        if path not in self._places:
            return name
        kind = classes_called(f"{self._places[path]}:{attribute}")[0]
        return own_name(kind, kind.__module__)


def plugins_named(launch: Launch, choices: list[ControllerChoice]) -> list[str]:
    names: list[str] = []
    with_marked((launch, *choices), IS_PLUGIN, names.append)
    return names


def classes_given(launch: Launch, choices: list[ControllerChoice]) -> dict[str, type]:
    given = [name for name in plugins_named(launch, choices) if PluginName.of(name).is_given]
    return {name: classes_called(name)[0] for name in given}


def classes_called(name: str) -> list[type]:
    """Of any kind: `random` is a controller and a sensor. A name with a place must be found."""
    found, errors = [], []
    for kind in KINDS:
        try:
            found.append(kind.find(name))
        except InputError as error:
            errors.append(error)
    if not found and PluginName.of(name).place:
        raise errors[0]
    return found


def files_named(launch: Launch, choices: list[ControllerChoice]) -> list[str]:
    """All but the map's."""
    paths = [file for name in plugins_named(launch, choices) if (file := PluginName.of(name).file)]
    with_marked(launch, IS_PATH, paths.append)
    return paths


def contents_of(name: str) -> Contents:
    """Of a file, or of a folder or a pattern, as `belief` takes them."""
    path = Path(name)
    found = [path] if path.exists() or "*" not in path.name else path.parent.glob(path.name)
    files = sorted(x for each in found for x in [each, *each.rglob("*")] if x.is_file())
    if not files:
        raise InputError(f"{name}: no such file; check the path")
    for file in files:
        with opened(file):  # for its errors; it would decompress
            pass
    if files == [path] and path.stat().st_size <= _MOST_HELD_BYTES:
        return path.read_bytes()
    digests = (_streamed_digest(x, x.stat().st_size, x.stat().st_mtime_ns) for x in files)
    return sha256(b"".join(digests)).hexdigest()


@cache
def _streamed_digest(path: Path, *_version: int) -> bytes:
    digest = sha256()
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            digest.update(part)
    return digest.digest()
