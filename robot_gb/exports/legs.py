"""The route as a table: CSV and JSON Lines."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.exports.batches import Batch, leg_batches
from robot_gb.exports.rounds import places_in, single_rounds
from robot_gb.exports.stretches import Tracer
from robot_gb.exports.text import json_members
from robot_gb.files.rows import Column, NodeText, fill, text_cell
from robot_gb.runs.further_columns import further_columns
from robot_gb.runs.reader import Run
from robot_gb.runs.route_csv import RouteRows

_AVERAGES = b"average_reward", b"average_regret"


def write_csv(run: Run, path: Path, every_round: bool) -> None:
    further = further_columns(run.mission)
    rows = RouteRows(run.world, further)
    with path.open("wb") as file:
        if not every_round:
            file.write(rows.header)
            file.writelines(rows(*batch) for batch in leg_batches(run))
            return
        file.write(rows.header.replace(b"reward,regret", b",".join(_AVERAGES)))
        row = b",".join([b"%b"] * (7 + len(further))) + b"\n"
        for cells in _cells(run, True, lambda name: text_cell(name).encode()):
            file.write(fill(row, *cells, nan=b""))


def write_jsonl(run: Run, path: Path, every_round: bool) -> None:
    row = b'{"round":%b,%b,"x":%b,"y":%b,"rounds":%b,'
    row += b'"%b":%%b,"%b":%%b' % (_AVERAGES if every_round else (b"reward", b"regret"))
    row += further_members(run) + b"}\n"
    with path.open("wb") as file:
        for cells in _cells(run, every_round, lambda name: json_members(node=name)):
            file.write(fill(row, *cells))


def further_members(run: Run) -> bytes:
    """A template for the further columns as members of a JSON object, each after a comma."""
    return "".join(
        f',"{name}":"%b"' if name == "state" else f',"{name}":%b'
        for name in further_columns(run.mission)
    ).encode()


def _cells(
    run: Run, every_round: bool, node_cell: Callable[[str], bytes]
) -> Iterator[list[Column]]:
    world, further = run.world, further_columns(run.mission).values()
    nodes = NodeText(world.size, lambda node: node_cell(world.ids[node]))
    batches: Iterator[Batch] = leg_batches(run)
    if every_round:
        batches = single_rounds(run, run.route(), range(run.mission.fleet.count))
    positions = _positions(run, every_round)
    for legs, regrets in batches:
        usual: list[Column] = [legs["round"], nodes(legs["node"]), *positions(legs).T]
        yield [
            *usual,
            legs["rounds"],
            legs["reward"],
            regrets,
            *(column(legs) for column in further),
        ]


def _positions(run: Run, every_round: bool) -> Callable[[Records], Floats]:
    if (xy := run.world.xy) is None:
        return lambda legs: np.full((len(legs), 2), np.nan)
    if not every_round:
        return lambda legs: xy[legs["node"]]
    tracer = Tracer(run.world, lambda _, own: own)
    return lambda rounds: places_in(rounds, tracer.courses, tracer.metres)
