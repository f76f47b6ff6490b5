"""The reward model of cleaning."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import model_validator

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import Clock
from robot_gb.base.wording import figure
from robot_gb.files.tables import Table
from robot_gb.graph.world import World
from robot_gb.rewards.ages import ages, past_rounds
from robot_gb.rewards.dirt_bound import lower_bound
from robot_gb.rewards.dirt_knowledge import DirtKnowledge
from robot_gb.rewards.hour_columns import hour_columns, read_hour_columns
from robot_gb.rewards.knowledge import Knowledge
from robot_gb.rewards.model import RewardModel, Words
from robot_gb.rewards.schedule import Schedule

MOST_DIRT_A_ROUND = 1e9
MOST_DIRT = 1e18  # at a node; NumPy draws no more


class Regrow(RewardModel):
    """Dirt falls at the field's rates, and lies there until the robot sweeps it up."""

    like: ClassVar[str] = "regrow"
    words: ClassVar[Words] = Words(
        score="mean dirt",
        score_meaning="left lying, averaged over the rounds",
        reward="dirt collected",
        quantity="dirt rate",
        truth="True dirt rate",
        best="dirtiest place",
        estimate="{} a round",
        sample="round",
        stock="dirt",
    )
    averaged: ClassVar[bool] = True
    controllers: ClassVar[tuple[str, ...]] = ("sweep", "patrol")
    knowledge: ClassVar[type[Knowledge]] = DirtKnowledge
    refuses: ClassVar[Mapping[str, str]] = {
        "noise": "its dirt is Poisson",
        "sigma": "its dirt is Poisson",
        "switching": "its only cost is the dirt left lying",
    }
    figure_names: ClassVar[tuple[str, ...]] = ("mean_dirt", "lower_bound")

    @classmethod
    def usual_field(cls, world: World) -> str:
        return "patches"

    @classmethod
    def new_knowledge(cls, size: int, reward_range: tuple[float, float], clock: Clock) -> Knowledge:
        assert issubclass(cls.knowledge, DirtKnowledge)
        return cls.knowledge(size, reward_range, clock)

    @classmethod
    def figures(cls, truth: Mapping[str, Any], total: float, rounds: int) -> dict[str, float]:
        bound = {"lower_bound": lower_bound(truth, rounds)} if truth else {}
        return {"mean_dirt": float(cls.shown(total, rounds)), **bound}

    @classmethod
    def score_remark(cls, truth: Mapping[str, Any], rounds: int) -> str:
        return f"lower bound {figure(lower_bound(truth, rounds))}"

    @classmethod
    def first_stock(cls, knowledge: Knowledge, means: Floats, rng: np.random.Generator) -> Floats:
        """What was last read at each node, and what has fallen there since."""
        assert isinstance(knowledge, DirtKnowledge)
        due = -knowledge.last_seen * means
        return np.asarray(knowledge.lying + rng.poisson(due.clip(0, MOST_DIRT)))

    @classmethod
    def true_stock(
        cls, schedule: Schedule, last_visit: Ints, round: float, first: Floats | None = None
    ) -> Floats:
        fallen = schedule.sums_since(last_visit.clip(0), round)
        return fallen if first is None else fallen + first * (last_visit <= 0)

    @classmethod
    def learned_columns(
        cls, knowledge: Knowledge, world: World, clock: Clock, round: int
    ) -> dict[str, Any]:
        """The last reading of each node and how old it is, and the dirt that falls each hour."""
        assert isinstance(knowledge, DirtKnowledge)
        columns = {"dirt": knowledge.lying, "dirt_age": ages(knowledge.last_seen, round, clock)}
        hours = knowledge.hours()
        return columns | (hour_columns(hours, round) if hours else {})

    @classmethod
    def read_learned_columns(
        cls, knowledge: Knowledge, clock: Clock, table: Table, rows: Ints
    ) -> None:
        """Without those columns, a node was clean at its last visit."""
        snapshot = dict(knowledge.snapshot())
        snapshot["last_seen"] = knowledge.last_visit
        if table.has("dirt") and table.has("dirtage"):
            lying = table.numbers("dirt", -MOST_DIRT, MOST_DIRT, empty=0.0).clip(0)
            snapshot["lying"] = lying[rows] * (rows >= 0)
            snapshot["last_seen"] = past_rounds(table, "dirtage", clock)[rows] * (rows >= 0)
        knowledge.restore(snapshot)
        if (hours := knowledge.hours()) and table.has("hour0"):
            read_hour_columns(hours, table, rows)

    @model_validator(mode="after")
    def _refuse_other_than_rates(self) -> "Regrow":
        if self.range[0] < 0 or self.range[1] > MOST_DIRT_A_ROUND:
            raise ValueError(
                "under `dynamics: regrow`, `range` holds rates of dirt; keep it within 0 and "
                f"{MOST_DIRT_A_ROUND:g}"
            )
        return self
