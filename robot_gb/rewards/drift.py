"""The reward model of places whose means change."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import Clock
from robot_gb.files.tables import Table
from robot_gb.graph.edges import Edges
from robot_gb.graph.world import World
from robot_gb.rewards.forecast.diary import DatedKnowledge
from robot_gb.rewards.forecast.forecaster import Forecaster
from robot_gb.rewards.forecast.timetable import forecast_columns, read_forecast_columns
from robot_gb.rewards.knowledge import Knowledge
from robot_gb.rewards.model import RewardModel, Words
from robot_gb.rewards.schedule import Schedule


class Changing(RewardModel):
    """Subclass this if your means change, and runs get `tracker` and its forecast."""

    controllers: ClassVar[tuple[str, ...]] = ("discounted-ucb", "tracker")
    knowledge: ClassVar[type[Knowledge]] = DatedKnowledge

    @classmethod
    def forecaster(cls, knowledge: Knowledge, edges: Edges, clock: Clock) -> Forecaster:
        assert isinstance(knowledge, DatedKnowledge)
        return Forecaster(knowledge.diary, edges, clock, knowledge.earlier_habits)

    @classmethod
    def learned_columns(
        cls, knowledge: Knowledge, world: World, clock: Clock, round: int
    ) -> dict[str, Any]:
        assert isinstance(knowledge, DatedKnowledge)
        return forecast_columns(knowledge, world, clock, round)

    @classmethod
    def read_learned_columns(
        cls, knowledge: Knowledge, clock: Clock, table: Table, rows: Ints
    ) -> None:
        assert isinstance(knowledge, DatedKnowledge)
        read_forecast_columns(knowledge, clock, table, rows)


class Drift(Changing):
    """A place pays for ever, but how much depends on the time."""

    words: ClassVar[Words] = Words(
        score_meaning="reward lost against each round's best place",
        truth="True mean reward now",
        best="best when seen",
    )
    hindsight: ClassVar[bool] = True
    refuses: ClassVar[Mapping[str, str]] = {"per": "only rates of dirt have one"}
    moving_field: ClassVar[str | None] = "wandering"


def best_sums(schedule: Schedule, robots: int, bottom: float) -> Floats:
    """The most that so many robots can earn in a round of each period."""
    placed = min(robots, len(schedule.columns))

    def best(means: Floats) -> Floats:
        if placed > 1:
            return np.asarray(np.partition(means, -placed)[:, -placed:].sum(axis=1))
        return np.asarray(means.max(axis=1))

    return schedule.for_each_period(best) + bottom * (robots - placed)
