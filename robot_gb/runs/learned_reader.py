"""Starts a belief from what an earlier run learned and exported."""

from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.control.mission import Mission
from robot_gb.files.point_features import read_point_features
from robot_gb.files.tables import Table, read_table
from robot_gb.files.text import ending, read_text
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.knowledge import COUNT, DEVIATIONS, MEAN, OWN_COUNT, OWN_MEAN, VISITS
from robot_gb.runs.learned_marks import marks_of
from robot_gb.runs.learned_rows import match_rows

_NEEDED = ("node", "estimate", "count")
_MOST_SAMPLES = 2.0**62


def read_learned(path: str | Path, mission: Mission, belief: Belief) -> None:
    """Fill a fresh belief from an export of the same map and reward model."""
    path = Path(path)
    table = _read_points(path) if ending(path) == ".geojson" else read_table(path, _NEEDED)
    _refuse_other_model(table, mission)
    rows = match_rows(table, mission.world)

    def whole(column: str) -> Ints:
        values = table.numbers(column, 0, _MOST_SAMPLES)
        if len(bad := np.flatnonzero(values % 1)):
            raise table.error(bad[0], f"'{column}' should be a whole number, not {values[bad[0]]}")
        return values.astype(np.int64)[rows]

    def where(needed: Mask, column: str, low: float = -np.inf) -> Floats:
        empty = np.array([not cell for cell in table.text(column, required=False)])
        if len(bad := rows[needed & empty[rows]]):
            raise table.error(bad[0], f"'{column}' is empty; fill it in, or set the count to 0")
        return table.numbers(column, low, 1e150, empty=0.0)[rows] * needed

    snapshot = belief.snapshot()
    counts, moments = snapshot["counts"], snapshot["moments"]
    counts[VISITS] = whole("visits")
    for prefix, count, mean in ("", COUNT, MEAN), ("own", OWN_COUNT, OWN_MEAN):
        counts[count] = whole(prefix + "count")
        seen = counts[count] > 0
        moments[mean] = seen * (where(seen, prefix + "estimate") - belief.low) / belief.span
    spread = where(counts[COUNT] > 1, "spread", 0) / belief.span
    moments[DEVIATIONS] = spread**2 * (counts[COUNT] - 1).clip(0)
    belief.restore(snapshot)


def _read_points(path: Path) -> Table:
    if '"count"' not in read_text(path).lower():  # such as a route
        raise InputError(f"{path}: holds no learned map; write one with robot-gb export --belief")
    return read_point_features(path)


def _refuse_other_model(table: Table, mission: Mission) -> None:
    for column, ours in marks_of(mission).items():
        if column == "map" and not table.has(column):
            raise InputError(f"{table.path}: was learned on a map with coordinates, not this one")
        for theirs in set(table.text(column)):
            # The range need not agree: estimates are in the user's units, and robots learn theirs.
            if theirs.lower().split()[:1] == ours.split()[:1]:
                continue
            if column == "map":
                cause = "was learned on another map; use the map of that run"
            else:
                cause = (
                    f"was learned under the reward model {theirs!r:.60}, not '{ours}'; "
                    "use the rewards.dynamics of that run"
                )
            raise InputError(f"{table.path}: {cause}, or remove `belief`")
