"""The route as a table: CSV and JSON Lines."""

from pathlib import Path

from robot_gb.exports.batches import leg_batches
from robot_gb.exports.text import json_members
from robot_gb.files.rows import NodeText, fill
from robot_gb.runs.reader import Run
from robot_gb.runs.route_csv import RouteRows

_AVERAGES = b"average_reward", b"average_regret"


def write_csv(run: Run, path: Path, every_round: bool) -> None:
    rows = RouteRows(run.world)
    with path.open("wb") as file:
        averaged = rows.header.replace(b"reward,regret", b",".join(_AVERAGES))
        file.write(averaged if every_round else rows.header)
        file.writelines(rows(*batch) for batch in leg_batches(run, every_round))


def write_jsonl(run: Run, path: Path, every_round: bool) -> None:
    world = run.world

    def place(node: int) -> bytes:
        x, y = (None, None) if world.xy is None else world.xy[node].tolist()
        return json_members(node=world.ids[node], x=x, y=y)

    places = NodeText(world.size, place)
    names = _AVERAGES if every_round else (b"reward", b"regret")
    row = b'{"round":%%b,%%b,"rounds":%%b,"%b":%%b,"%b":%%b}\n' % names
    with path.open("wb") as file:
        for legs, regrets in leg_batches(run, every_round):
            place_cells = places(legs["node"])
            file.write(
                fill(row, legs["round"], place_cells, legs["rounds"], legs["reward"], regrets)
            )
