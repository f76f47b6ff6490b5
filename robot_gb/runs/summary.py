"""The few lines that close a run."""

import math
from collections.abc import Callable, Iterator

from robot_gb.base.clock import DAY
from robot_gb.base.wording import (
    aligned,
    counted,
    duration,
    figure,
    metres,
    percent,
    square_metres,
    time_or_rounds,
)
from robot_gb.graph.geography import position
from robot_gb.graph.world import World
from robot_gb.runs.figures import figures_of
from robot_gb.runs.hindsight import hindsight_lines
from robot_gb.runs.reader import Run
from robot_gb.runs.upkeep import Figures

_MOST_ROWS = 12
_ONCE_IN = {"1 s": "a second", "1 min": "a minute", "1 h": "an hour", "1 d": "a day"}


Table = list[list[str]]
"""Its first row has the titles."""


def summarise(run: Run) -> str:
    lines, tables = lines_and_tables(run)
    for table in tables:
        lines += (f"  {line}" for line in aligned(table[: 1 + _MOST_ROWS]))
        if (more := len(table) - 1 - _MOST_ROWS) > 0:
            lines.append(f"  and {more:,} more in run.json")
    if run.caveat:
        lines.append(f"{run.caveat} Give your own with rewards.file:=FILE.")
    return "\n".join([*lines, f"files: {run.folder}"])


def lines_and_tables(run: Run) -> tuple[list[str], list[Table]]:
    """What the summary says of the run itself. The tables are by room and by robot."""
    fleet, ending = run.mission.fleet, "Finished" if run.finished else "Stopped after"
    played = f"{length_in_words(run)} of {', then '.join(run.controllers())}"
    if fleet.count > 1:
        played += f" on {counted(fleet.count, 'robot')}"
    lines = [f"{ending} {played}: {', '.join(totals_in_words(run))}", *_best_place(run)]
    lines += hindsight_lines(run)
    if not fleet.columns:  # it is the paper's robot
        return lines, []
    figures = run.summary if run.finished else figures_of(run)
    lines += [*_sorties(run, figures), *_upkeep(run, figures)]
    return lines, [*_rooms(run, figures), *_robots(run, figures)]


def length_in_words(run: Run) -> str:
    """`14 d`, or `100,000 rounds`."""
    return time_or_rounds(run.totals.rounds, run.mission.fleet.clock.period)


def totals_in_words(run: Run) -> list[str]:
    """`reward 812`, `regret 88.4`, `52 moves`, `20.8 m`: those that the run has."""
    totals, model = run.totals, run.mission.model
    words = [] if math.isnan(totals.reward) else [f"{model.words.reward} {figure(totals.reward)}"]
    if not math.isnan(totals.regret):
        words.append(f"{model.words.score} {figure(model.shown(totals.regret, totals.rounds))}")
        if remark := model.score_remark(run.truth, totals.rounds):
            words[-1] += f" ({remark})"
    words.append(counted(totals.switches, "move"))
    return words if run.world.points is None else [*words, metres(totals.distance)]


def evidence_in_words(run: Run, samples: int) -> str:
    """`52 samples`. Where something piles up, a sample is a round of that, so it is a time."""
    words, period = run.mission.model.words, run.mission.fleet.clock.period
    return time_or_rounds(samples, period) if words.stock else counted(samples, words.sample)


def _best_place(run: Run) -> Iterator[str]:
    belief, words = run.belief(), run.mission.model.words
    if (best := belief.best_place()) is None:
        return
    per, period = run.mission.per, run.mission.fleet.clock.period
    estimate = words.estimate.replace("{}", f"{belief.estimates()[best] * per:.4g}")
    if per != 1:
        span = time_or_rounds(per, period)
        estimate = estimate.replace("a round", _ONCE_IN.get(span, f"every {span}"))
    evidence = evidence_in_words(run, belief.count[best])
    yield f"{words.best}: {_place_name(run.world, best)}, {estimate} over {evidence}"


def _sorties(run: Run, figures: Figures) -> Iterator[str]:
    if not (count := figures.get("sorties")):
        return
    fleet, out = run.mission.fleet, figures["rounds_out"]
    line = f"{counted(count, 'sortie')}, {time_or_rounds(out, fleet.clock.period)} in all"
    if count > 1:
        line += f" and {time_or_rounds(out / count, fleet.clock.period)} on average"
    yield line
    if (best := figures.get("informed_best")) is not None:
        who = "a robot that knew the means would earn"
        if fleet.count > 1:
            who = "robots that knew the means would earn at most"
        line = f"informed best: {who} {figure(best)} in the same sorties"
        share = figures["informed_share"]
        yield line + (f"; this run made {percent(share)} of that" if share and share > 0 else "")


def _upkeep(run: Run, figures: Figures) -> Iterator[str]:
    if "cleaned" not in figures:
        return
    area, shifts = figures.get("area"), figures.get("shifts")
    whole = square_metres(area) if area else counted(run.world.size, "place")
    line = f"cleaned: {percent(figures['cleaned'])} of {whole}"
    if never := round((1 - figures["cleaned"]) * run.world.size):
        missed = square_metres(never * area / run.world.size) if area else f"{never:,}"
        line += f", and {missed} never"
    yield line
    if shifts:
        which = f"each of {counted(len(shifts), 'shift')}" if shifts[1:] else "the shift"
        shares = [shift["cleaned"] for shift in shifts]
        yield f"cleaned in {which}: {_spread(shares, percent)}"
        if "dirt_left" in shifts[0]:
            when = "after each shift" if shifts[1:] else "after it"
            ends = sum(run.mission.fleet.shift or ()) % DAY / 3600
            when = "each morning" if shifts[1:] and 3 <= ends <= 10 else when
            yield f"dirt left {when}: {_spread([each['dirt_left'] for each in shifts], figure)}"
    place = _place_name(run.world, run.world.index[figures["longest_wait_at"]])
    yield (
        f"time since a place's last visit (idleness): {_time(run, figures['mean_idleness'])} on "
        f"average; longest wait {_time(run, figures['worst_idleness'])}, in {place}"
    )


def _rooms(run: Run, figures: Figures) -> Iterator[Table]:
    rooms = figures.get("rooms", {})
    if len(rooms) < 2:
        return
    cleaned = "cleaned_a_shift" if "cleaned_a_shift" in figures else "cleaned"
    shown: dict[str, Callable[[float], str]] = {
        "area": square_metres,
        cleaned: percent,
        "dirt_collected": figure,
    }
    shown |= {"worst_idleness": lambda wait: _time(run, wait)}
    shown = {name: show for name, show in shown.items() if name in next(iter(rooms.values()))}
    titles = [name.replace("worst_idleness", "longest wait").replace("_", " ") for name in shown]
    rows = [
        [name or "(no room)", *(show(rooms[name][key]) for key, show in shown.items())]
        for name in sorted(rooms, key=lambda name: -rooms[name]["dirt_collected"])
    ]
    yield [["room", *titles], *rows]


def _robots(run: Run, figures: Figures) -> Iterator[Table]:
    if not (robots := figures.get("robots")):
        return
    fleet, rows = run.mission.fleet, []
    lost = {robot: round for robot, round in fleet.losses if round < run.totals.rounds}
    for number, robot in enumerate(robots):
        row = {"robot": str(number), run.mission.model.words.reward: figure(robot["reward"])}
        if number in lost:
            row["robot"] += f" (lost after {time_or_rounds(lost[number], fleet.clock.period)})"
        row["moves"] = f"{robot['switches']:,}"
        if run.world.points is not None:
            row["distance"] = metres(robot["distance"])
        if "sorties" in robot:
            row["sorties"] = f"{robot['sorties']:,}"
            row["at work"] = time_or_rounds(robot["rounds_out"], fleet.clock.period)
        rows.append(list(row.values()))
    yield [list(row), *rows]


def _spread(values: list[float], show: Callable[[float], str]) -> str:
    low, mean, high = map(show, (min(values), sum(values) / len(values), max(values)))
    return mean if low == high else f"{mean} on average, from {low} to {high}"


def _time(run: Run, amount: float) -> str:
    """Of one of the figures' times."""
    return duration(amount) if run.mission.fleet.clock.period else time_or_rounds(amount, None)


def _place_name(world: World, node: int) -> str:
    """`kitchen, node 12 at (1.20, 3.40)`, with as much as the map knows."""
    name = f"node {world.ids[node]}"
    if world.xy is not None:
        name += f" at ({position(world, node)})"
    return f"{world.rooms[node]}, {name}" if world.rooms and world.rooms[node] else name
