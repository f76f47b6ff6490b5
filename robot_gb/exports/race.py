"""The table and the picture that a race leaves beside its runs' folders."""

from collections.abc import Sequence
from pathlib import Path

from robot_gb.base.wording import figure
from robot_gb.files.output import new_file
from robot_gb.files.rows import text_cell
from robot_gb.runs.reader import Run

TABLE, PICTURE = "race.csv", "race.png"


def write_race(runs: Sequence[Run], folder: Path, picture: bool = True) -> None:
    rows = [_row(run) for run in runs]
    lines = [rows[0], *(map(_cell, row.values()) for row in rows)]
    with new_file(folder / TABLE) as draft:
        draft.write_text("".join(",".join(line) + "\n" for line in lines), "utf-8")
    if picture:
        from robot_gb.pictures.race import draw_race

        draw_race(runs, folder / PICTURE)


def race_table(runs: Sequence[Run]) -> str:
    """The lines that close a race, with the lowest score first."""
    model, measured = runs[0].mission.model, runs[0].world.points is not None
    rows = [["controller", model.words.score, model.words.reward, "rounds", "moves", "metres"]]
    for run in sorted(runs, key=lambda run: model.shown(run.totals.regret, run.totals.rounds)):
        _, rounds, reward, regret, switches, distance = run.totals
        figures = model.shown(regret, rounds), reward, rounds, switches, distance
        rows.append([", then ".join(run.controllers()), *map(figure, figures)])
    columns = list(zip(*rows, strict=True))[: None if measured else -1]
    first, *others = (max(map(len, column)) for column in columns)
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in rows]
    return "\n".join(filter(None, [*lines, runs[0].caveat, f"files: {runs[0].folder.parent}"]))


def _row(run: Run) -> dict[str, object]:
    totals = run.totals._asdict()
    del totals["node"]
    figures = run.mission.model.figures(run.truth, run.totals.regret, run.totals.rounds)
    names = {"controller": ", then ".join(run.controllers()), "folder": run.folder.name}
    return {**names, **totals, **figures}


def _cell(value: object) -> str:
    return text_cell(value) if isinstance(value, str) else str(value)
