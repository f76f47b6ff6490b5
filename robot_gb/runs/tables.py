"""A stored run's route and learned map, as whole columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.rewards.ages import ages
from robot_gb.rewards.observation import LEG, joined
from robot_gb.runs.further_columns import further_columns
from robot_gb.runs.learned_marks import links_of, marks_of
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
    """Rates are in the user's `rewards.per`, and times in seconds if a round has a length."""
    world, mission, belief, rounds = run.world, run.mission, run.belief(), run.totals.rounds
    knowledge, clock, per = belief.knowledge, mission.fleet.clock, mission.per
    x, y = (np.full((world.size, 2), np.nan) if world.xy is None else world.xy).T
    low, high = (bound * per for bound in knowledge.intervals())
    own = np.where(belief.own_count > 0, belief.low + belief.span * belief.own_mean, np.nan)
    columns: Columns = {"node": world.ids, "x": x, "y": y}
    if world.rooms:
        columns["room"] = world.rooms
    columns |= {"estimate": belief.estimates() * per, "count": belief.count}
    columns |= {"low": low, "high": high, "spread": knowledge.spreads() * np.sqrt(per)}
    columns |= {"visits": belief.visits, "own_estimate": own * per, "own_count": belief.own_count}
    columns["waited"] = ages(belief.last_visit, rounds, clock)
    columns |= mission.model.learned_columns(knowledge, world, clock, rounds)
    if world.xy is None:
        columns["links"] = links_of(world)
    if clock.period:
        columns["period"] = np.full(world.size, clock.period)
    if per != 1:
        columns["per"] = np.full(world.size, round(per * (clock.period or 1), 9))
    return columns | {name: [text] * world.size for name, text in marks_of(mission, rounds).items()}
