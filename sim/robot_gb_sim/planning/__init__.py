"""`robot-gb plan`: the next sortie or shift, from what is known. It needs no true rewards."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from robot_gb.base.clock import MOST_ROUNDS
from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName, same_plugin
from robot_gb.base.wording import duration, percent
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.fleet import Fleet
from robot_gb.control.mission import Mission
from robot_gb.exports import export
from robot_gb.exports.formats import choose_format
from robot_gb.exports.missions import TooManyItemsError
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import SIGHTING, Observation
from robot_gb.runs.reader import Run
from robot_gb.runs.writer import RunWriter
from robot_gb_sim.launch_file.building import (
    build_ground,
    build_mission,
    in_rounds,
    with_defaults,
)
from robot_gb_sim.launch_file.either import load_either
from robot_gb_sim.launch_file.paths import saved_settings
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.planning.knowledge import known_before
from robot_gb_sim.planning.planned import Planned
from robot_gb_sim.planning.rehearsal import rehearse

_SCOUT_AHEAD = "robot_gb_controllers.scout.ahead:ScoutAhead"
_LEAST_LOOKING = 0.05


class _PlannedRun(Run):
    @property
    def caveat(self) -> str:
        if math.isnan(self.totals.reward):
            return "This is a plan, made without any readings."
        return "This is a plan: its rewards are those expected, not measured."


def plan(
    source: Any,
    /,
    *,
    to: str | PathLike[str] | None = None,
    every_round: bool = False,
    force: bool = False,
    **settings: Any,
) -> Planned:
    """Plan each robot's next sortie or shift, and write it to `to` in any format of `export`.

    `source` is a launch file, or a map as for `run`. `settings` are those of a launch file, and
    `belief` gives the readings so far: `plan("sorties", belief="readings.csv", to="next.gpx")`.
    `every_round` and `force` are as for `export`. Returns the legs, and what they should earn.
    """
    chosen = None if to is None else choose_format(fspath(to), every_round, belief=False)
    launch, graph = load_either(source, settings)
    ground = build_ground(launch, graph)
    if chosen and to is not None:
        chosen.check(ground.world, Path(to))
    mission = _next_outing(build_mission(launch, ground), launch)
    launch = launch.model_copy(update={"swaps": (), "controller": _planner(launch, mission)})
    mission, known = known_before(launch, mission, ground.start)
    while True:
        planned = Planned.of(mission, known, rehearse(launch, mission, known))
        if to is None:
            return planned
        try:
            with _as_run(planned, with_defaults(launch, ground.whole), known) as run:
                return replace(planned, path=export(run, to, every_round=every_round, force=force))
        except TooManyItemsError as error:
            launch = _looking_less(launch, error)


@contextmanager
def _as_run(planned: Planned, launch: Launch, known: Belief) -> Iterator[Run]:
    mission = planned.mission
    launch = in_rounds(launch, mission.fleet)
    settings = saved_settings(launch, Path()) | {"controller": {"name": "plan"}}
    with TemporaryDirectory(prefix="robot-gb-") as scratch:
        writer = RunWriter.create(Path(scratch), mission, known, settings)
        writer.append(Observation(planned.legs, np.empty(0, SIGHTING)), [])
        writer.write_summary(finished=True)
        yield _PlannedRun(scratch)


def _looking_less(launch: Launch, error: TooManyItemsError) -> Launch:
    """Looking takes many waypoints, and a stay only one."""
    looking = float(getattr(launch.controller, "looking", 1.0)) * min(error.share, 0.9)
    if launch.controller.name != _SCOUT_AHEAD or looking < _LEAST_LOOKING:
        raise error
    notice = f"For the autopilot's limit, at most {percent(looking)} of a sortie goes to looking."
    logging.getLogger("robot_gb").info(notice)
    choice = launch.controller.model_copy(update={"looking": looking})
    return launch.model_copy(update={"controller": choice})


def _next_outing(mission: Mission, launch: Launch) -> Mission:
    """The mission cut down to one shift, or else to one sortie, that ends at the docks."""
    fleet, is_limited = mission.fleet, "horizon" in launch.model_fields_set
    if not (fleet.shift or fleet.battery or is_limited):
        raise InputError(
            "a plan needs an end; give robot.battery, robot.shift or horizon, as in "
            "robot.speed:=10 robot.battery:=25min"
        )
    fleet = _less_the_climb(fleet, launch)
    horizon = fleet.clock.shift_at(fleet.shift, 1)[1] if fleet.shift else fleet.longest_sortie
    # A robot that is home with a few rounds to spare must not set out again.
    recharge = fleet.recharge if fleet.shift else MOST_ROUNDS
    fleet = replace(fleet, docks=fleet.docks or fleet.starts, recharge=recharge, losses=())
    horizon = min(horizon, mission.horizon) if is_limited else horizon
    return replace(mission, fleet=fleet, horizon=horizon)


def _less_the_climb(fleet: Fleet, launch: Launch) -> Fleet:
    """A route is flown level, so a drone's way up and down is added to its reserve."""
    seconds = launch.robot.climbing_seconds(fleet.count - 1)
    if not (seconds and fleet.battery and fleet.clock.period):
        return fleet
    fleet = replace(fleet, reserve=fleet.reserve + seconds / fleet.clock.period / fleet.battery)
    climb = duration(math.ceil(seconds))
    if fleet.rounds_in(1.0) < 2:
        raise InputError(
            f"robot.altitude: climbing and landing take {climb}, which leaves no time to fly; "
            "lower it, or raise robot.battery"
        )
    logging.getLogger("robot_gb").info(f"Of each battery, {climb} is kept to climb and to land.")
    return fleet


def _planner(launch: Launch, mission: Mission) -> ControllerChoice:
    """A cleaner can work blind. A seeker cannot, so scout's form that plans ahead stands in."""
    choice = launch.controller
    if mission.model.words.stock:
        return choice
    if choice.name is None or same_plugin(choice.name, "scout"):
        return choice.model_copy(update={"name": _SCOUT_AHEAD})
    shown = PluginName.of(choice.name).shown
    logging.getLogger("robot_gb").info(f"Planning with scout, since {shown} decides on the way.")
    return ControllerChoice(name=_SCOUT_AHEAD)
