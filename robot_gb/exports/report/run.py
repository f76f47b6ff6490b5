"""The page of a run."""

import math
from datetime import timezone
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from robot_gb.base.arrays import Floats
from robot_gb.base.wording import figure
from robot_gb.exports.report.heat_map import WIDTH, HeatMap, heat_map, names_on
from robot_gb.exports.report.page import embedded, setting_rows, write_page
from robot_gb.exports.report.playback import tracks
from robot_gb.graph.courses import Courses
from robot_gb.graph.world import World
from robot_gb.layout import drawing_points
from robot_gb.pictures.curves import draw_curves
from robot_gb.pictures.ground import close_up
from robot_gb.pictures.style import BEST, STYLE, any_script
from robot_gb.pictures.titles import controllers_of
from robot_gb.pictures.trace import Trace
from robot_gb.runs.rate_unit import per_unit
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import evidence_in_words, lines_and_tables
from robot_gb.runs.tables import belief_columns

# None of them is a colour of the heat map.
_ROBOT_COLOURS = ("#1463b0", "#00875f", "#7b3fbf", "#00a3c4", "#26303b", "#5b8c00")
_MOST_PLACES, _MOST_ROWS, _TOP = 25_000, 100, 10


def write_report(run: Run, path: Path) -> None:
    world, words = run.world, run.mission.model.words
    points = drawing_points(world)
    trace = Trace(run, courses := Courses(world, points))
    learned: dict[str, Any] = belief_columns(run)
    ground = heat_map(world, points, learned["estimate"], close_up(points, trace.passed()))
    lines, step = tracks(run, courses, ground)
    data = {"tracks": lines, "step": step, "colours": _ROBOT_COLOURS, **_clock(run)}
    data |= {"width": WIDTH, "height": ground.height}
    data["places"] = _places(world, ground, points, learned["estimate"])
    totals, tables = lines_and_tables(run)
    meaning = f"{words.score.capitalize()}: {words.score_meaning}. Less is better."
    write_page(
        "run.html",
        path,
        title=f"{controllers_of(run)} on {run.map_name}",
        caveat=run.caveat,
        totals=[line[:1].upper() + line[1:] for line in totals],
        tables=tables,
        most_rows=_MOST_ROWS,
        ground=ground.picture,
        names=names_on(world, points, ground),
        schematic=world.points is None,
        colours=ground.colours(),
        lowest=figure(ground.lowest),
        highest=figure(ground.highest),
        quantity=words.quantity,
        unit=per_unit(run.mission),
        top=_top_places(run, learned),
        meaning="" if math.isnan(run.totals.regret) else meaning,
        curve=_curve(trace),
        settings=list(setting_rows(run.summary["settings"])),
        data=data,
    )


def _clock(run: Run) -> dict[str, Any]:
    fleet = run.mission.fleet
    # The page shows the run's own wall clock, wherever its reader is.
    start, zone = fleet.clock.start, fleet.clock.zone
    begin = (start if zone else start.replace(tzinfo=timezone.utc)).timestamp()
    times: dict[str, Any] = {
        "period": fleet.clock.period,
        "begin": 1000 * begin,
        "dated": fleet.clock.is_dated,
    }
    times["zone"] = zone.key if zone else "UTC"
    states = {"docked": "state" in fleet.columns, "battery": bool(fleet.battery)}
    return {"rounds": run.totals.rounds, **times, **states}


def _name(world: World, node: int) -> str:
    room = world.rooms[node] if world.rooms else ""
    return f"{room[:40]}{', ' if room else ''}node {world.ids[node][:24]}"


def _places(world: World, ground: HeatMap, points: Floats, values: Floats) -> Any:
    """What a tap on the map tells, unless there are too many places to carry."""
    if world.size > _MOST_PLACES:
        return None
    x, y = ground.on_page(points).round().astype(int).T.tolist()
    names = [_name(world, node) for node in range(world.size)]
    # A page spells a letter outside ASCII in six.
    if sum(len(name) * (1 if name.isascii() else 6) for name in names) > 40 * _MOST_PLACES:
        return None
    shown = ["never observed" if math.isnan(value) else figure(value) for value in values.tolist()]
    return {"x": x, "y": y, "names": names, "values": shown}


def _top_places(run: Run, learned: dict[str, Any]) -> list[list[str]]:
    """By the low end of their intervals, so that one lucky sample does not lead."""
    estimates, low, high = learned["estimate"], learned["low"], learned["high"]
    order = np.argsort(-np.where(np.isnan(low), estimates, low), kind="stable")[:_TOP]
    return [
        [
            _name(run.world, node),
            figure(estimates[node]),
            "" if math.isnan(low[node]) else f"{figure(low[node])} to {figure(high[node])}",
            evidence_in_words(run, learned["count"][node]),
        ]
        for node in order.tolist()
        if learned["count"][node]
    ]


@any_script(STYLE)
def _curve(trace: Trace) -> str:
    chart = Figure((4.6, 2.6), layout="constrained")
    draw_curves(chart.add_subplot(), [trace], [BEST])
    return embedded(chart, 220)
