"""The forecast as columns of a learned map, and back into a diary."""

import math
from datetime import datetime
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import Clock
from robot_gb.files.tables import Table
from robot_gb.graph.edges import Edges
from robot_gb.graph.world import World
from robot_gb.rewards.forecast.diary import DatedKnowledge, note_each
from robot_gb.rewards.forecast.forecaster import Forecaster
from robot_gb.rewards.forecast.habits import STORED, Habits

_SLOTS, _MOST_SLOTS = 24, 168
_MONDAY = datetime(2000, 1, 3)
# Under one sample, which tells the filters that it is no reading to learn habits from.
_SLOT_WEIGHT, _MOST_WEIGHT = 0.99, 100
_FORMER_NAMES = {"fast": "drift", "fast_life": "life"}


def forecast_columns(
    knowledge: DatedKnowledge, world: World, clock: Clock, round: int
) -> dict[str, Any]:
    """`forecast` is for the next round, and `forecast_8` for the ninth slot of the cycle."""
    forecaster = Forecaster(knowledge.diary, Edges.of(world.moves), clock, knowledge.earlier_habits)
    forecaster.study(knowledge.count, round)
    habits = forecaster.habits
    means = np.where(knowledge.diary.used > 0, forecaster.means(round + 1), np.nan)
    columns = {"forecast": means}
    middles, length = _slots(habits, clock)
    drift_lasts = habits.life > length * len(middles)
    for slot, middle in enumerate(middles.tolist()):
        outlook = forecaster.outlook(round + 1, middle)
        # A slot stays empty unless more is known of it than is not.
        known = outlook.links < (habits.level + habits.swing + habits.second_swing) / 2
        means = outlook.means if drift_lasts else outlook.usual
        columns[f"forecast_{slot}"] = np.where(known, means, np.nan)
    numbers = zip(STORED, (habits.stored() * _units(knowledge, clock)).tolist(), strict=True)
    text = " ".join(f"{name}={number:.12g}" for name, number in numbers if number)
    low, span = knowledge.low, knowledge.span
    return {name: low + span * each.clip(0, 1) for name, each in columns.items()} | {
        "habits": [text] * world.size
    }


def read_forecast_columns(
    knowledge: DatedKnowledge, clock: Clock, table: Table, rows: Ints
) -> None:
    """The timetable becomes the diary of the last two cycles before the run."""

    def note(column: str, first: float, last: float, weights: Floats | float) -> None:
        given = np.array([bool(cell) for cell in table.text(column, required=False)])
        means = (table.numbers(column, empty=0.0)[rows] - knowledge.low) / knowledge.span
        weights = weights * (given[rows] & (rows >= 0))
        note_each(knowledge.diary, first, last, weights, weights * means)

    habits = _habits_in(table, _units(knowledge, clock))
    knowledge.earlier_habits = habits
    middles, length = _slots(habits, clock)
    for lap in range(-2 if len(middles) == _SLOTS else -1, 0):
        for slot in np.argsort(middles).tolist():
            middle = middles[slot] + lap * length * len(middles)
            half = max(0.0, length - 1) / 2
            note(f"forecast{slot}", middle - half, middle + half, _SLOT_WEIGHT)
    if not len(middles):
        note("forecast", 0.0, 0.0, knowledge.count.clip(1, _MOST_WEIGHT).astype(float))


def _slots(habits: Habits, clock: Clock) -> tuple[Floats, float]:
    """The round in the middle of each slot, within the run's first cycle, and a slot's rounds.

    Slots count from a Monday's midnight, so those of a day are its hours.
    """
    if not habits.cycles:
        return np.zeros(0), 0.0
    lengths = [length for _, length in habits.cycles]
    count = _SLOTS * round(ratio := max(lengths) / min(lengths))
    cycle = max(lengths)
    if count > _MOST_SLOTS or not math.isclose(ratio, round(ratio), rel_tol=1e-3):
        count, cycle = _SLOTS, max(habits.cycles)[1]
    begun = (clock.start.replace(tzinfo=None) - _MONDAY).total_seconds() / (clock.period or np.inf)
    return ((np.arange(count) + 0.5) * cycle / count - begun + 0.5) % cycle, cycle / count


def _units(knowledge: DatedKnowledge, clock: Clock) -> Floats:
    """Habits are written in the user's units squared, and in seconds if rounds have a length."""
    times = [name.endswith(("life", "cycle")) for name in STORED]
    return np.where(times, clock.period or 1.0, knowledge.span**2)


def _habits_in(table: Table, units: Floats) -> Habits:
    try:
        pairs = (pair.split("=") for pair in table.text("habits")[0].split())
        given = {_FORMER_NAMES.get(name, name): float(number) for name, number in pairs}
    except ValueError:
        given = {}
    habits = Habits.from_stored(([given.get(name, 0.0) for name in STORED] / units).tolist())
    needed = [*habits[:4], *(number for cycle in habits.cycles for number in cycle)]
    if not all(0 < number < math.inf for number in needed):
        raise table.error(0, "'habits' is damaged; export the learned map again")
    return habits.with_cycles(habits.cycles)
