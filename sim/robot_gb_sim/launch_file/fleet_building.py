"""From the `robot:` settings and a map to the fleet, and to the part of the map in its reach."""

import logging
from collections import defaultdict
from dataclasses import replace

import numpy as np

from robot_gb.base.arrays import Floats, Indices
from robot_gb.base.clock import SLACK, Clock, Shift
from robot_gb.base.errors import InputError
from robot_gb.base.seeds import Stream
from robot_gb.base.wording import counted
from robot_gb.control.fleet import Fleet
from robot_gb.control.homing import Ways
from robot_gb.graph.world import World
from robot_gb.maps.places import find_node
from robot_gb_sim.launch_file.settings import Launch

# Of the time for all edges together. A long route's share stays under twice this.
MOST_ROUNDING = 0.05


def first_place(launch: Launch) -> tuple[str, str | tuple[float, float] | None]:
    """Where robot 0 begins, if the settings say, and the key that says it."""
    robot = launch.robot
    if robot.starts and launch.start is not None:
        raise InputError("start: robot.starts takes its place; give only one of them")
    if robot.starts:
        return "robot.starts", robot.starts[0]
    if launch.start is not None and not launch.starts_anywhere:
        return "start", launch.start
    return ("robot.docks", robot.docks[0]) if robot.docks else ("robot.dock", robot.dock)


def build_fleet(launch: Launch, world: World, start: int) -> Fleet:
    """`start` is the node of `first_place`, or the map's own choice."""
    robot = launch.robot
    has_lengths = world.points is not None or (world.lengths != 1).any()
    for key in ("speed", "battery"):
        if getattr(robot, key) and not has_lengths:
            raise InputError(
                f"robot.{key}: the map has no lengths; give its nodes coordinates (map.nodes), "
                "or remove it"
            )
    shift = Shift.parse(robot.shift) if robot.shift else None
    period = robot.period or (robot.speed and usual_period(world, robot.speed))
    for key, value in ("robot.shift", shift), ("begin", launch.begin):
        if value and not period:
            raise InputError(f"{key}: rounds have no length; set robot.speed or robot.period")
    if shift and period and shift.length < 2 * period:
        raise InputError("robot.shift: it is shorter than two rounds; lower robot.period")
    clock = Clock(period, launch.begin or _time_of_day(shift.start if shift else 0))
    docks, starts = _places(launch, world, start)
    return Fleet(
        count=robot.count,
        clock=clock,
        speed=robot.speed,
        battery=clock.rounds(robot.battery, "robot.battery") if robot.battery else None,
        recharge=clock.exact_rounds(robot.recharge or 0, "robot.recharge"),
        reserve=Fleet.reserve if robot.reserve is None else robot.reserve,
        shift=shift,
        docks=docks,
        starts=starts,
        losses=tuple((x.robot, clock.rounds(x.at, "robot.losses")) for x in robot.losses or ()),
    )


def usual_period(world: World, speed: float) -> float:
    """The time to cross a floor's cell, or else a round figure at which rounding adds little."""
    lengths = world.lengths[world.lengths > 0]
    if not len(lengths):
        return (world.cell or speed) / speed
    typical = world.cell or float(np.median(lengths))
    for step in typical / np.array([1, 2, 3] if world.cell else [1]):
        if rounding_is_slight(lengths, step):
            return float(step / speed)
    power = int(np.ceil(np.log10(lengths.mean() / speed)))
    periods = [float(f"{digit}e{power - lower}") for lower in range(4) for digit in (5, 2, 1)]
    return next(each for each in periods if rounding_is_slight(lengths, each * speed))


def rounding_is_slight(lengths: Floats, step: float) -> bool:
    """Whether whole rounds of `step` metres add little to the time of all these edges."""
    return bool(np.ceil(lengths / step - SLACK).sum() * step <= (1 + MOST_ROUNDING) * lengths.sum())


def within_reach(world: World, fleet: Fleet) -> tuple[Indices | None, Fleet]:
    """The nodes from which some robot could come home within one sortie, or None for all of them.

    The fleet's places become indices into those.
    """
    if not (fleet.battery or fleet.shift):
        return None, fleet
    rounds, longest = fleet.move_rounds(world.lengths), fleet.longest_sortie
    key = "robot.battery" if longest == fleet.rounds_in(1.0) else "robot.shift"
    ways, reached = Ways(world.moves, rounds), np.zeros(world.size, bool)
    nearby, starts_by_dock = min(longest, 2 * int(rounds.max(initial=0))), defaultdict(list)
    for start, dock in zip(fleet.starts, fleet.docks, strict=True):
        starts_by_dock[dock].append(start)
    for dock, starts in starts_by_dock.items():
        if reached.all() and set(starts) == {dock} and ways.in_reach(dock, nearby).sum() > 1:
            continue
        own = ways.in_reach(dock, longest)
        if longest < 1 or own.sum() == 1 < world.size:
            raise InputError(
                f"{key}: a sortie is too short to reach any place from the dock and come back; "
                "give more time, or a higher robot.speed"
            )
        if far := [start for start in starts if not own[start]]:
            raise InputError(
                f"start: node {world.ids[far[0]]} is out of a sortie's reach of the dock; "
                f"start nearer to it, or raise {key}"
            )
        reached |= own
    if reached.all():
        return None, fleet
    logging.getLogger("robot_gb").info(
        f"Left out {counted(int((~reached).sum()), 'place')} of {world.size:,}, from which a robot "
        f"could not come home within {key}."
    )
    index = np.cumsum(reached) - 1
    docks, moved = (tuple(index[list(nodes)].tolist()) for nodes in (fleet.docks, fleet.starts))
    return np.flatnonzero(reached).astype(np.int32), replace(fleet, docks=docks, starts=moved)


def with_random_starts(launch: Launch, world: World, fleet: Fleet) -> Fleet:
    """For `start: random`. A place that has this very name comes first."""
    if not launch.starts_anywhere:
        return fleet
    if (named := world.index.get(str(launch.start))) is not None:
        return replace(fleet, starts=(named,) * fleet.count)
    rng, starts = Stream.START.generator(launch.seed), []
    nodes, ways = np.arange(world.size), None
    if len(set(fleet.docks)) > 1 and (fleet.battery or fleet.shift):
        ways = Ways(world.moves, fleet.move_rounds(world.lengths))
    for robot in range(fleet.count):
        if ways:
            nodes = np.flatnonzero(ways.in_reach(fleet.docks[robot], fleet.longest_sortie))
        starts.append(int(nodes[rng.integers(len(nodes))]))
    return replace(fleet, starts=tuple(starts))


def _places(launch: Launch, world: World, start: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The docks and the starts."""
    robot = launch.robot
    starts = [find_node(world, place, "robot.starts") for place in robot.starts or ()]
    docks = [find_node(world, place, "robot.docks") for place in robot.docks or ()]
    if robot.dock is not None:
        docks = [find_node(world, robot.dock, "robot.dock")] * robot.count
    if not starts:
        at_docks = launch.start is None or launch.starts_anywhere
        starts = docks if docks and at_docks else [start] * robot.count
    if robot.needs_dock and not docks and launch.starts_anywhere:
        raise InputError("start: a robot that starts at random needs a robot.dock; give one")
    return tuple(docks or starts if robot.needs_dock else ()), tuple(starts)


def _time_of_day(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest:02}"
