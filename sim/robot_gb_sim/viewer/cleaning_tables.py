"""A cleaning run's figures by room and by shift, up to the instant shown."""

from functools import lru_cache

from robot_gb.base.time_axis import moment_in_words
from robot_gb.base.wording import figure, percent, square_metres, time_or_rounds
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import last_rounds
from robot_gb.runs.upkeep import Upkeep

Table = tuple[str, list[tuple[str, ...]]]
_MOST_ROOMS, _MOST_SHIFTS = 10, 14


@lru_cache(1)
def cleaning_tables(run: Run, round: int) -> list[Table]:
    """Tables with their titles. Each one's first row names its columns."""
    upkeep = Upkeep(run.mission, run.belief(0).last_visit, run.truth)
    for frame in run.frames[: run.frame_at(round) + 1]:
        legs = run.legs(frame)[0]
        upkeep.add(legs[last_rounds(legs) <= round])
    figures, clock = upkeep.figures(round), run.mission.fleet.clock
    period = clock.period or 1
    rooms = figures.get("rooms") or {"the whole map": figures}
    worst = sorted(rooms.items(), key=lambda room: -room[1].get("dirt_left", 0))[:_MOST_ROOMS]
    rows: list[tuple[str, ...]] = [("", "area", "cleaned", "dirt lying", "longest wait")]
    for name, room in worst:
        area = square_metres(room["area"]) if "area" in room else ""
        lying = figure(room["dirt_left"]) if "dirt_left" in room else ""
        wait = time_or_rounds(room["worst_idleness"] / period, clock.period)
        rows.append((name or "(no room)", area, percent(room["cleaned"]), lying, wait))
    tables = [("By room" if len(rooms) <= _MOST_ROOMS else "The dirtiest rooms", rows)]
    if shifts := figures.get("shifts"):
        rows = [("from", "cleaned", "area", "dirt left")]
        for shift in shifts[-_MOST_SHIFTS:]:
            area = square_metres(shift["cleaned"] * figures["area"]) if "area" in figures else ""
            left = figure(shift["dirt_left"]) if "dirt_left" in shift else ""
            began = moment_in_words(clock, shift["from"] / period)
            rows.append((began, percent(shift["cleaned"]), area, left))
        tables.append(("By shift" if len(shifts) <= _MOST_SHIFTS else "The latest shifts", rows))
    return [(title, _without_empty_columns(rows)) for title, rows in tables]


def _without_empty_columns(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return list(
        zip(*(column for column in zip(*rows, strict=True) if any(column[1:])), strict=True)
    )
