"""The table and the picture that a race leaves beside its runs' folders."""

from collections.abc import Sequence
from pathlib import Path

from robot_gb.base.wording import aligned, duration, figure, percent
from robot_gb.files.output import new_file
from robot_gb.files.rows import csv_line
from robot_gb.runs.figures import figures_of
from robot_gb.runs.reader import Run
from robot_gb.runs.summary import length_in_words

TABLE, PICTURE = "race.csv", "race.png"


def write_race(runs: Sequence[Run], folder: Path, picture: bool = True) -> None:
    rows = [_row(run) for run in runs]
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in names] for row in rows]
    with new_file(folder / TABLE) as draft:
        draft.write_bytes(csv_line(names) + b"".join(map(csv_line, cells)))
    if picture:
        from robot_gb.pictures.race import draw_race

        draw_race(runs, folder / PICTURE)


def race_table(runs: Sequence[Run]) -> str:
    """The lines that close a race, with the lowest score first."""
    model = runs[0].mission.model
    ranked = sorted(runs, key=lambda run: model.shown(run.totals.regret, run.totals.rounds))
    rows = [_in_words(run) for run in ranked]
    titles = [title for title in rows[0] if all(title in row for row in rows)]
    lines = aligned([titles, *([row[title] for title in titles] for row in rows)])
    return "\n".join(filter(None, [*lines, runs[0].caveat, f"files: {runs[0].folder.parent}"]))


def _in_words(run: Run) -> dict[str, str]:
    model, totals, period = run.mission.model, run.totals, run.mission.fleet.clock.period
    row = {
        "controller": ", then ".join(run.controllers()),
        model.words.score: figure(model.shown(totals.regret, totals.rounds)),
        model.words.reward: figure(totals.reward),
        "time" if period else "rounds": length_in_words(run) if period else figure(totals.rounds),
        "moves": figure(totals.switches),
    }
    if run.world.points is not None:
        row["metres"] = figure(totals.distance)
    if (share := run.summary.get("informed_share")) is not None:
        row["of informed best"] = percent(share)
    if period and "worst_idleness" in run.summary:
        row["longest wait"] = duration(run.summary["worst_idleness"])
    return row


def _row(run: Run) -> dict[str, object]:
    """With each of the run's figures that is a single number."""
    figures = run.summary if run.finished else figures_of(run)
    numbers = {name: value for name, value in figures.items() if type(value) in (int, float)}
    numbers.pop("format", None)
    return {"controller": ", then ".join(run.controllers()), "folder": run.folder.name, **numbers}
