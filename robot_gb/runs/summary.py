"""The few lines that close a run."""

import math

from robot_gb.base.wording import counted, figure, metres
from robot_gb.graph.geography import position
from robot_gb.graph.world import World
from robot_gb.runs.reader import Run


def summarise(run: Run) -> str:
    ending = "Finished" if run.finished else "Stopped after"
    played = f"{counted(run.totals.rounds, 'round')} of {', then '.join(run.controllers())}"
    lines = [f"{ending} {played}: {', '.join(totals_in_words(run))}"]
    belief, words = run.belief(), run.mission.model.words
    if (best := belief.best_place()) is not None:
        estimate = words.estimate.replace("{}", f"{belief.estimates()[best]:.4g}")
        evidence = counted(belief.count[best], words.sample)
        lines.append(f"{words.best}: {_place_name(run.world, best)}, {estimate} over {evidence}")
    if run.caveat:
        lines.append(f"{run.caveat} Give your own with rewards.file:=FILE.")
    lines.append(f"files: {run.folder}")
    return "\n".join(lines)


def totals_in_words(run: Run) -> list[str]:
    """`reward 812`, `regret 88.4`, `52 moves`, `20.8 m`: those that the run has."""
    totals, model = run.totals, run.mission.model
    words = [f"{model.words.reward} {figure(totals.reward)}"]
    if not math.isnan(totals.regret):
        words.append(f"{model.words.score} {figure(model.shown(totals.regret, totals.rounds))}")
        if remark := model.score_remark(run.truth, totals.rounds):
            words[-1] += f" ({remark})"
    words.append(counted(totals.switches, "move"))
    return words if run.world.points is None else [*words, metres(totals.distance)]


def _place_name(world: World, node: int) -> str:
    """`kitchen, node 12 at (1.20, 3.40)`, with as much as the map knows."""
    name = f"node {world.ids[node]}"
    if world.xy is not None:
        name += f" at ({position(world, node)})"
    return f"{world.rooms[node]}, {name}" if world.rooms and world.rooms[node] else name
