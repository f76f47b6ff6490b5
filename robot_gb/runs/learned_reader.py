"""Starts a belief from what an earlier run learned and exported."""

import logging

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.control.mission import Mission
from robot_gb.files.tables import Table
from robot_gb.rewards.ages import past_rounds, stated_number
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.knowledge import (
    COUNT,
    DEVIATIONS,
    LAST_VISIT,
    MEAN,
    OWN_COUNT,
    OWN_MEAN,
    VISITS,
)
from robot_gb.runs.learned_marks import marks_of
from robot_gb.runs.learned_rows import match_rows

LEARNED = ("node", "estimate", "count")
_NEEDED = (*LEARNED, "spread", "visits", "own_estimate", "own_count", "model")
_MOST_SAMPLES = 2.0**62


def read_learned(table: Table, mission: Mission, belief: Belief) -> None:
    """Fill a fresh belief from an export of the same reward model, on this map or an edition."""
    needed = (*_NEEDED, "x", "y") if mission.world.points is not None else _NEEDED
    if lacking := [f"'{name}'" for name in needed if not table.has(name.replace("_", ""))]:
        raise InputError(
            f"{table.path}: as a learned map it lacks the columns {', '.join(lacking)}; export it "
            "again with --belief, or give plain readings as x,y,value, lon,lat,value or node,value"
        )
    if not len(table):
        raise InputError(f"{table.path}: has no rows; get a whole copy")
    _refuse_other_model(table, mission)
    rows, clock = match_rows(table, mission.world), mission.fleet.clock
    if rows.min() < 0 or len(table) > mission.size + len(mission.world.left_out):
        logging.getLogger("robot_gb").info(
            "Editing a map moves made-up rewards, unless rewards.drawn_on names the earlier run."
        )
    kept, theirs = rows >= 0, stated_number(table, "period")
    # One of this run's rounds, in the file's.
    stretch = clock.period / theirs if clock.period and theirs else 1.0
    # A rate grows with the round, and is measured over fewer of them.
    growth = stretch if mission.model.words.stock else 1.0
    per = (stated_number(table, "per") or theirs or 1) / (theirs or 1)

    def whole(column: str, longer: float) -> Ints:
        values = table.numbers(column, 0, _MOST_SAMPLES)
        if len(bad := np.flatnonzero(values % 1)):
            raise table.error(bad[0], f"'{column}' should be a whole number, not {values[bad[0]]}")
        values = np.maximum(values > 0, (values / longer).round().clip(0, _MOST_SAMPLES))
        return np.asarray(values.astype(np.int64)[rows] * kept)

    def where(needed: Mask, column: str, low: float = -np.inf) -> Floats:
        empty = np.array([not cell for cell in table.text(column, required=False)])
        if len(bad := rows[needed & empty[rows]]):
            raise table.error(bad[0], f"'{column}' is empty; fill it in, or set the count to 0")
        return table.numbers(column, low, 1e150, empty=0.0)[rows] * needed

    fresh = mission.new_belief(belief.node)  # so that a fault in the file changes nothing
    snapshot = fresh.snapshot()
    counts, moments = snapshot["counts"], snapshot["moments"]
    counts[VISITS] = whole("visits", stretch)
    for prefix, count, mean in ("", COUNT, MEAN), ("own", OWN_COUNT, OWN_MEAN):
        counts[count] = whole(prefix + "count", growth)
        seen = counts[count] > 0
        estimates = where(seen, prefix + "estimate") * growth / per
        moments[mean] = seen * (estimates - belief.low) / belief.span
    spread = where(whole("count", 1) > 1, "spread", 0) / belief.span
    moments[DEVIATIONS] = spread**2 * growth / per * (counts[COUNT] - 1).clip(0)
    if table.has("waited"):
        counts[LAST_VISIT] = past_rounds(table, "waited", clock)[rows] * kept
    fresh.restore(snapshot)
    mission.model.read_learned_columns(fresh.knowledge, clock, table, rows)
    belief.knowledge.restore(fresh.knowledge.snapshot())


def _refuse_other_model(table: Table, mission: Mission) -> None:
    if mission.world.xy is None and not table.has("map"):
        raise InputError(f"{table.path}: was learned on a map with coordinates, not this one")
    ours = marks_of(mission)["model"]
    for theirs in set(table.text("model")):
        # The range need not agree: estimates are in the user's units, and robots learn theirs.
        if theirs.lower().split()[:1] != ours.lower().split()[:1]:
            raise InputError(
                f"{table.path}: was learned under the reward model {theirs!r:.60}, not '{ours}'; "
                "use the rewards.dynamics of that run, or remove `belief`"
            )
