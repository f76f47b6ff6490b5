"""How well a floor was kept: how long its places waited, and what each shift cleaned and left."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.jit import long_kernel, subkernel
from robot_gb.control.mission import Mission
from robot_gb.rewards.observation import DOCK
from robot_gb.rewards.schedule import Schedule

Figures = dict[str, Any]


class _Places(NamedTuple):
    last_visit: Ints
    idleness: Floats
    """Summed over the rounds up to the last visit."""
    longest: Ints
    collected: Floats


class Upkeep:
    """Give it every leg of a run, in order. Idleness counts from the end of round `after`."""

    def __init__(
        self, mission: Mission, last_visit: Ints, truth: Mapping[str, Any], after: int = 0
    ) -> None:
        self._mission, self._after, size = mission, after, mission.size
        self._places = _Places(
            last_visit.copy(), np.zeros(size), np.zeros(size, np.int64), np.zeros(size)
        )
        self._rates, self._first = Schedule.of(truth) if truth else None, truth.get("stock")
        self._shift: tuple[int, int] | None = None
        self._shifts: list[Figures] = []
        self._shifts_cleaned = np.zeros(size, np.int64)

    def add(self, legs: Records) -> None:
        fleet = self._mission.fleet
        while fleet.shift and len(legs):
            self._shift = self._shift or fleet.clock.shift_at(fleet.shift, int(legs["round"][0]))
            within = int(np.searchsorted(legs["round"], self._shift[1], "right"))
            if within == len(legs):
                break
            _visit(self._places, read_only(legs[:within]), self._after)
            figures, cleaned = self._of_shift(*self._shift)
            self._shifts.append(figures)
            self._shifts_cleaned += cleaned
            self._shift, legs = None, legs[within:]
        _visit(self._places, read_only(legs), self._after)

    def figures(self, rounds: int) -> Figures:
        """After so many rounds. Times are seconds, or rounds if those have no length."""
        world, period = self._mission.world, self._mission.fleet.clock.period or 1
        last, idleness, longest, collected = self._places
        idleness, longest = idleness.copy(), longest.copy()
        _wait_until(_Places(last, idleness, longest, collected), rounds, self._after)
        idleness *= period / max(1, rounds - self._after)
        shifts, cleaned, left = self._shifts, last > 0, self._stock(rounds)
        if self._shift and self._shift[0] <= rounds:
            figures, lately = self._of_shift(self._shift[0], min(rounds, self._shift[1]))
            shifts, in_shifts = [*shifts, figures], self._shifts_cleaned + lately
        else:
            in_shifts = self._shifts_cleaned
        each: dict[str, tuple[Any, np.ufunc | None]] = {
            "area": (np.full(world.size, (world.cell or 0) ** 2), np.add),
            "cleaned": (cleaned, None),
            "cleaned_a_shift": (in_shifts / max(1, len(shifts)), None),
            "dirt_collected": (collected, np.add),
            "dirt_left": (left, np.add),
            "mean_idleness": (idleness, None),
            "worst_idleness": (longest * period, np.maximum),
        }
        lacking = {"area": not world.cell, "cleaned_a_shift": not shifts, "dirt_left": left is None}
        each = {name: how for name, how in each.items() if not lacking.get(name)}
        whole = _grouped(each, np.zeros(world.size, np.intp))[0]
        del whole["dirt_collected"]  # it is the run's reward
        whole["longest_wait_at"] = world.ids[int(longest.argmax())]
        if self._mission.fleet.shift:
            whole["shifts"] = shifts
        if world.rooms and any(world.rooms):
            names, groups = self._mission.once("rooms", lambda: _room_numbers(self._mission))
            whole["rooms"] = dict(zip(names, _grouped(each, groups), strict=True))
        return whole

    def _of_shift(self, first: int, last: int) -> tuple[Figures, Any]:
        period = self._mission.fleet.clock.period or 1
        cleaned = self._places.last_visit >= max(1, first)
        figures = {
            "from": round(max(0, first - 1) * period, 6),
            "until": round(last * period, 6),
            "cleaned": float(cleaned.mean()),
        }
        if (left := self._stock(last)) is not None:
            figures["dirt_left"] = float(left.sum())
        return figures, cleaned

    def _stock(self, round: int) -> Floats | None:
        model, visits = self._mission.model, self._places.last_visit
        return self._rates and model.true_stock(self._rates, visits, round, self._first)


def _room_numbers(mission: Mission) -> tuple[list[str], Ints]:
    numbers: dict[str, int] = {}
    groups = [numbers.setdefault(room, len(numbers)) for room in mission.world.rooms or ()]
    return list(numbers), np.array(groups)


def _grouped(each: Mapping[str, tuple[Any, np.ufunc | None]], groups: Ints) -> list[Figures]:
    """A figure without a way to combine it is averaged."""
    sizes, columns = np.bincount(groups), {}
    for name, (values, combine) in each.items():
        column = np.zeros(len(sizes))
        (combine or np.add).at(column, groups, np.asarray(values, np.float64))
        columns[name] = (column.round(9) if combine else column / sizes).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@subkernel
def _wait(places: _Places, node: int, last_idle: int, until: int, after: int) -> None:
    """The node was left alone up to round `last_idle`, and its wait ended with round `until`."""
    since = places.last_visit[node]
    if until > after:
        skipped, rounds = float(max(0, after - since)), float(last_idle - since)
        places.idleness[node] += max(0.0, rounds * (rounds + 1) - skipped * (skipped + 1)) / 2
        places.longest[node] = max(places.longest[node], until - since)


@long_kernel
def _visit(places: _Places, legs: Records, after: int) -> None:
    for leg in legs:
        if leg["state"] < DOCK:
            node, round = leg["node"], leg["round"]
            if round > places.last_visit[node]:
                _wait(places, node, round - 1, round, after)
            places.last_visit[node] = max(places.last_visit[node], round + leg["rounds"] - 1)
            places.collected[node] += leg["reward"]


@long_kernel
def _wait_until(places: _Places, round: int, after: int) -> None:
    for node in range(len(places.last_visit)):
        if round > places.last_visit[node]:
            _wait(places, node, round, round, after)
