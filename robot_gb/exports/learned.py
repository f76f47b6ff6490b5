"""What a run learned of each node, as a table or as GeoJSON points."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats
from robot_gb.control.mission import Mission
from robot_gb.exports.batches import BATCH
from robot_gb.exports.geojson import point_feature, write_collection
from robot_gb.exports.text import fill, json_value
from robot_gb.rewards.belief import Belief
from robot_gb.runs.learned_marks import marks_of
from robot_gb.runs.reader import Run
from robot_gb.runs.route_csv import text_cell

Columns = dict[str, Sequence[str] | NDArray[Any]]


def write_csv(run: Run, path: Path) -> None:
    columns = _columns(run)
    row = b",".join([b"%b"] * len(columns)) + b"\n"
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")
        for cells in _batches(columns, lambda text: text_cell(text).encode()):
            file.write(fill(row, *cells, nan=b""))


def write_geojson(run: Run, path: Path) -> None:
    columns = _columns(run)
    position = {axis: columns.pop(axis) for axis in "xy"}
    feature = point_feature(b"[%b,%b]", ",".join(f'"{name}":%b' for name in columns).encode())
    batches = _batches(position | columns, json_value)
    write_collection(path, run.world, (fill(feature, *cells) for cells in batches))


def intervals(belief: Belief, mission: Mission) -> tuple[Floats, Floats]:
    """95% intervals of the estimates, in the user's units; NaN where nothing can be said."""
    from scipy.special import gammaincinv, stdtrit

    count, estimates = np.where(belief.count > 0, belief.count, np.nan), belief.estimates()
    if mission.dynamics == "regrow":  # the exact interval of a Poisson rate
        dirt = (estimates * count).clip(0)
        low = np.where(dirt > 0, gammaincinv(dirt, 0.025), 0)
        return low / count, gammaincinv(dirt + 1, 0.975) / count
    # A few samples say little of their own spread, and a noisy node is noisier than the pool.
    noise = np.fmax(belief.noise() * belief.span, _spreads(belief))
    repeats = int(belief.count.sum()) - np.count_nonzero(belief.count)
    margin = stdtrit(float(repeats), 0.975) * noise / np.sqrt(count)
    return estimates - margin, estimates + margin


def _spreads(belief: Belief) -> Floats:
    repeats = np.where(belief.count > 1, belief.count - 1, np.nan)
    return np.asarray(belief.span * np.sqrt(belief.deviations / repeats))


def _columns(run: Run) -> Columns:
    world, belief = run.world, run.belief()
    x, y = (np.full((world.size, 2), np.nan) if world.xy is None else world.xy).T
    low, high = intervals(belief, run.mission)
    own = np.where(belief.own_count > 0, belief.low + belief.span * belief.own_mean, np.nan)
    columns: Columns = {"node": world.ids, "x": x, "y": y}
    if world.rooms:
        columns["room"] = world.rooms
    columns |= {"estimate": belief.estimates(), "count": belief.count, "low": low, "high": high}
    columns |= {"spread": _spreads(belief), "visits": belief.visits}
    columns |= {"own_estimate": own, "own_count": belief.own_count}
    return columns | {name: [text] * world.size for name, text in marks_of(run.mission).items()}


def _batches(columns: Columns, encode: Callable[[str], bytes]) -> Iterator[list[Any]]:
    def cells(column: Sequence[str] | NDArray[Any]) -> Any:
        if isinstance(column, np.ndarray):
            return column
        encoded = {text: encode(text) for text in set(column)}
        return [encoded[text] for text in column]

    for first in range(0, len(columns["node"]), BATCH):
        yield [cells(column[first : first + BATCH]) for column in columns.values()]
