"""From settings to a stored run: what `robot-gb run` and `robot-gb launch` do."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

from robot_gb.base.errors import InputError, PluginError
from robot_gb.base.plugins import PluginName, same_plugin
from robot_gb.control.choice import ControllerChoice
from robot_gb.exports.race import write_race
from robot_gb.files.run_names import PICTURE
from robot_gb.runs.folder import new_folder, refuse_used_folder
from robot_gb.stored_run import Run
from robot_gb_sim.engine.progress import progress_bar
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch, load_map_launch
from robot_gb_sim.launch_file.building import build_ground
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.viewer import watch, window_can_open

Folder = str | PathLike[str] | None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after the runs so far were saved."""

    def __init__(self, runs: list[Run]) -> None:
        super().__init__()
        self.runs = runs


def run(map: Any, /, *, out: Folder = None, window: bool = False, **settings: Any) -> Run:
    """Run a robot on a map, and return the stored run.

    `map` is a path, a bundled name, a NetworkX graph, or a dict of `map:` settings. `settings`
    are those of a launch file: `run("house", controller="lp-gg", sensor={"radius": 2})`. `out` is
    a new folder for the run, by default under `runs/`, and `window` shows it as it goes.
    """
    checked, graph = load_map_launch(map, settings)
    return play(checked, graph=graph, out=out, window=window)[0]


def launch(
    file: str | PathLike[str], *, out: Folder = None, window: bool = False, **settings: Any
) -> Run:
    """Run a launch file, given by path or bundled name, and return the stored run.

    `settings` are laid over the file's. `out` and `window` are as for `run`.
    """
    return play(load_launch(file, settings), out=out, window=window)[0]


def play(
    launch: Launch,
    *,
    graph: Any = None,
    out: Folder = None,
    window: bool = False,
    race: Sequence[str] = (),
    picture: bool = True,
) -> list[Run]:
    """Run checked settings. With `race`, each of those controllers runs, in a folder of its own.

    Nothing is written until everything has been read and checked.
    """
    out = None if out is None else Path(out)
    if out is not None:
        refuse_used_folder(out)
    if race and not 2 <= len(race) <= 4:
        raise InputError("--race takes two to four controllers, as in --race ucb-ggmax,lp-gg")
    ground = build_ground(launch, graph)
    entries = [_with_controller(launch, name) for name in race] or [launch]
    sessions = [Session(build_scenario(entry, ground)) for entry in entries]
    window = window and window_can_open()
    names = [_file_name(session.node.choice.name) for session in sessions]
    place = _file_name(Path(launch.map.file or "graph").stem)
    folders = [new_folder(out, f"{place}-{'race' if race else names[0]}")]
    if race:
        folders = [new_folder(folders[0] / f"{i}-{name}", "") for i, name in enumerate(names, 1)]
    interrupted = _drive(sessions, folders, window)
    # A large map should not be in memory twice, and the progress bar still holds the list.
    sessions.clear()
    del ground
    runs = [Run(folder) for folder in folders]
    if picture:
        from robot_gb.pictures import draw_route

        for stored in runs:
            draw_route(stored, stored.folder / PICTURE)
    if race:
        write_race(runs, folders[0].parent, picture)
    if interrupted:
        raise Interrupted(runs)
    return runs


def _drive(sessions: list[Session], folders: list[Path], window: bool) -> bool:
    """Returns whether Ctrl-C ended it."""
    with ExitStack() as stack:
        for session, folder in zip(sessions, folders, strict=True):
            session.record(folder)
            stack.callback(session.close)
        try:
            if window:
                watch(sessions)
                return False
            total = sum(session.scenario.mission.horizon for session in sessions)
            with progress_bar("rounds", total, lambda: sum(each.rounds for each in sessions)):
                for session in sessions:
                    session.advance()
        except KeyboardInterrupt:
            return True
        except PluginError as error:
            kept = folders[0] if len(folders) == 1 else folders[0].parent
            raise type(error)(f"{error}. The rounds before that are in {kept}") from error
    return False


def _with_controller(launch: Launch, name: str) -> Launch:
    if same_plugin(name, launch.controller.name):
        return launch
    return launch.model_copy(update={"controller": ControllerChoice(name=name)})


def _file_name(name: str | None) -> str:
    return re.sub(r"[^\w.-]+", "-", PluginName.of(name).attribute)[:40]
