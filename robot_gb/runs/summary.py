"""The few lines that close a run."""

import math

from robot_gb.base.wording import counted, figure, metres
from robot_gb.graph.geography import position
from robot_gb.graph.world import World
from robot_gb.rewards.cost import COSTS
from robot_gb.rewards.dirt import Dirtfall
from robot_gb.runs.reader import Run


def summarise(run: Run) -> str:
    world, belief, cleaning = run.world, run.belief(), run.mission.dynamics == "regrow"
    ending = "Finished" if run.finished else "Stopped after"
    played = f"{counted(run.totals.rounds, 'round')} of {', then '.join(run.controllers())}"
    lines = [f"{ending} {played}: {', '.join(totals_in_words(run))}"]
    if (best := belief.best_place()) is not None:
        place, mean, count = _place_name(world, best), belief.estimates()[best], belief.count[best]
        lines.append(
            f"dirtiest place: {place}, {mean:.4g} a round over {counted(count, 'round')}"
            if cleaning
            else f"best place: {place}, mean {mean:.4g} over {counted(count, 'sample')}"
        )
    lines.append(f"files: {run.folder}")
    return "\n".join(lines)


def totals_in_words(run: Run) -> list[str]:
    """`reward 812`, `regret 88.4`, `52 moves`, `20.8 m`: those that the run has."""
    totals, cost = run.totals, COSTS[run.mission.dynamics]
    cleaning = run.mission.dynamics == "regrow"
    words = [f"{'collected' if cleaning else 'reward'} {figure(totals.reward)}"]
    if not math.isnan(totals.regret):
        words.append(f"{cost.name} {figure(cost.shown(totals.regret, totals.rounds))}")
        if cleaning:
            words[-1] += f" (floor {figure(Dirtfall.of(run.truth).floor(totals.rounds))})"
    words.append(counted(totals.switches, "move"))
    return words if run.world.points is None else [*words, metres(totals.distance)]


def _place_name(world: World, node: int) -> str:
    """`kitchen, node 12 at (1.20, 3.40)`, with as much as the map knows."""
    name = f"node {world.ids[node]}"
    if world.xy is not None:
        name += f" at ({position(world, node)})"
    return f"{world.rooms[node]}, {name}" if world.rooms and world.rooms[node] else name
