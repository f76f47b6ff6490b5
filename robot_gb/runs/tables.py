"""A stored run's route and learned map, as whole columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.rewards.observation import LEG, joined
from robot_gb.runs.further_columns import further_columns
from robot_gb.runs.learned_marks import marks_of
from robot_gb.runs.reader import Run

Columns = dict[str, Sequence[str] | NDArray[Any]]


def route_columns(run: Run) -> Columns:
    world, batches = run.world, list(run.route())
    legs = joined((legs for legs, _ in batches), LEG)
    nodes = legs["node"]
    x, y = (np.full((len(legs), 2), np.nan) if world.xy is None else world.xy[nodes]).T
    columns: Columns = {"round": legs["round"], "node": np.array(world.ids, object)[nodes]}
    columns |= {"x": x, "y": y, "rounds": legs["rounds"], "reward": legs["reward"]}
    columns["regret"] = np.concatenate([np.zeros(0), *(each for _, each in batches)])
    for name, column in further_columns(run.mission).items():
        cells = column(legs)
        columns[name] = cells if isinstance(cells, np.ndarray) else np.array(cells, str)
    return columns


def belief_columns(run: Run) -> Columns:
    world, belief = run.world, run.belief()
    x, y = (np.full((world.size, 2), np.nan) if world.xy is None else world.xy).T
    low, high = belief.knowledge.intervals()
    own = np.where(belief.own_count > 0, belief.low + belief.span * belief.own_mean, np.nan)
    columns: Columns = {"node": world.ids, "x": x, "y": y}
    if world.rooms:
        columns["room"] = world.rooms
    columns |= {"estimate": belief.estimates(), "count": belief.count, "low": low, "high": high}
    columns |= {"spread": belief.knowledge.spreads(), "visits": belief.visits}
    columns |= {"own_estimate": own, "own_count": belief.own_count}
    return columns | {name: [text] * world.size for name, text in marks_of(run.mission).items()}
