"""One combination of swept settings, with all that its runs need on any machine."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from robot_gb.base.seeds import Stream
from robot_gb.base.settings import IS_PATH, Settings
from robot_gb.control.plugins import ControllerChoice, controller_class
from robot_gb.files.text import read_bytes
from robot_gb.graph.world import World
from robot_gb.maps import load
from robot_gb.maps.settings import MapSettings
from robot_gb.sensors import detection
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.experiments.entrants import GIVEN, place_class
from robot_gb_sim.launch_file.building import Ground, build_ground
from robot_gb_sim.launch_file.settings import Launch


@dataclass(frozen=True, eq=False)
class Case:
    launch: Launch
    choices: list[ControllerChoice]
    loaded: tuple[World, int]
    """The world and start of the first seed. They stand in for the map's files."""
    files: dict[str, bytes]
    """The other files that the settings name, as they were when the comparison began."""
    classes: dict[str, type]
    """The controllers that were given as classes."""

    @classmethod
    def gather(
        cls,
        launch: Launch,
        choices: list[ControllerChoice],
        loaded: tuple[World, int],
        files: dict[str, bytes],
    ) -> "Case":
        given = [name for name in _names(launch, choices) if name.startswith(GIVEN)]
        return cls(launch, choices, loaded, files, {name: controller_class(name) for name in given})

    def packed(self) -> bytes:
        """With any class or function that another process could not import."""
        from joblib import wrap_non_picklable_objects

        return pickle.dumps(wrap_non_picklable_objects(self, keep_wrapper=False))


class Stage:
    """A case set up in this process."""

    def __init__(self, case: Case) -> None:
        self.case, launch = case, case.launch
        self._copies: list[TemporaryDirectory[str]] = []
        self._places = {path: self._local(path, data) for path, data in case.files.items()}
        for name, kind in case.classes.items():
            place_class(name, kind)
        self.choices = [self._pinned(choice) for choice in case.choices]
        swaps = [
            swap.model_copy(update={"controller": self._pinned(swap.controller)})
            for swap in launch.swaps
        ]
        moved: Launch = _with_paths(launch, self._places.get)
        self.launch = moved.model_copy(update={"swaps": tuple(swaps)})
        self._last: Scenario | None = None
        self._first_ground = self._sensed(self.launch)

    def scenario(self, seed: int, entrant: int) -> Scenario:
        """For one seed, every entrant meets the same world and means."""
        last = self._last
        if last is None or last.launch.seed != seed:
            launch = self.launch.model_copy(update={"seed": seed})
            ground = self._ground(launch)
            # Means from a table are the same for every seed, so it is read once.
            alike = (
                launch.rewards.file and not launch.rewards.changes and ground is self._first_ground
            )
            if last is None or not alike:
                last = self._last = build_scenario(launch, ground)
        update = {"seed": seed, "controller": self.choices[entrant]}
        return replace(last, launch=last.launch.model_copy(update=update))

    def _ground(self, launch: Launch) -> Ground:
        if launch.seed == self.launch.seed:
            return self._first_ground
        if load.depends_on_seed(launch.map):
            return build_ground(launch)
        return (
            self._sensed(launch) if detection.depends_on_seed(launch.sensor) else self._first_ground
        )

    def _sensed(self, launch: Launch) -> Ground:
        (world, start), rng = self.case.loaded, Stream.SENSOR.generator(launch.seed)
        return Ground(world, start, detection.detection_matrix(launch.sensor, world, rng))

    def _local(self, path: str, data: bytes) -> str:
        """The file itself where this machine has it unchanged, and otherwise a copy."""
        try:
            if Path(path).read_bytes() == data:
                return path
        except OSError:
            pass
        self._copies.append(TemporaryDirectory(prefix="robot-gb-"))
        copy = Path(self._copies[-1].name, Path(path).name)
        copy.write_bytes(data)
        return str(copy)

    def _pinned(self, choice: ControllerChoice) -> ControllerChoice:
        """A file's controller by its loaded module, so that an edit in mid-run changes nothing."""
        path, _, kind = str(choice.name).rpartition(":")
        if path not in self._places:
            return choice
        loaded = controller_class(f"{self._places[path]}:{kind}")
        return choice.model_copy(update={"name": f"{loaded.__module__}:{loaded.__name__}"})


def load_world(launch: Launch, graph: Any) -> tuple[World, int]:
    return load.load_map(
        launch.map, launch.start, rng=Stream.MAP.generator(launch.seed), graph=graph
    )


def files_named(launch: Launch, choices: list[ControllerChoice]) -> list[str]:
    """All but the map's."""
    places = [name.rpartition(":")[0] for name in _names(launch, choices)]
    paths = [place for place in places if place.endswith(".py")]
    _with_paths(launch, paths.append)
    return paths


def _names(launch: Launch, choices: list[ControllerChoice]) -> list[str]:
    return [str(each.name) for each in (*choices, *(swap.controller for swap in launch.swaps))]


def _with_paths(value: Any, change: Callable[[str], object]) -> Any:
    """Settings with `change` applied to every file that they name, the map's aside."""
    if isinstance(value, tuple):
        return tuple(_with_paths(item, change) for item in value)
    if not isinstance(value, Settings) or isinstance(value, MapSettings):
        return value
    update = {
        key: change(item) if IS_PATH in field.metadata else _with_paths(item, change)
        for key, field in type(value).model_fields.items()
        if (item := getattr(value, key)) is not None
    }
    return value.model_copy(update=update)


def read_raw(path: str) -> bytes:
    read_bytes(path)  # for its errors and limits; it would decompress
    return Path(path).read_bytes()
