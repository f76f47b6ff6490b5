"""The few lines that close a run."""

import math

from robot_gb.cost import COSTS
from robot_gb.dirt import Dirtfall
from robot_gb.runs.reader import Run
from robot_gb.wording import counted
from robot_gb.world import World


def summarise(run: Run) -> str:
    totals, world, belief = run.totals, run.world, run.belief()
    ending = "Finished" if run.finished else "Stopped after"
    cost, cleaning = COSTS[run.mission.dynamics], run.mission.dynamics == "regrow"
    figures = [f"{'collected' if cleaning else 'reward'} {_figure(totals.reward)}"]
    if not math.isnan(totals.regret):
        figures.append(f"{cost.name} {_figure(cost.shown(totals.regret, totals.rounds))}")
        if cleaning:
            figures[-1] += f" (floor {_figure(Dirtfall.of(run.truth).floor(totals.rounds))})"
    figures.append(counted(totals.switches, "move"))
    if world.points is not None:
        figures.append(f"{totals.distance:,.0f} m")
    controllers = ", then ".join(run.controllers())
    lines = [f"{ending} {counted(totals.rounds, 'round')} of {controllers}: {', '.join(figures)}"]
    if (best := belief.best_place()) is not None:
        place, mean, count = _place_name(world, best), belief.estimates()[best], belief.count[best]
        lines.append(
            f"dirtiest place: {place}, {mean:.4g} a round over {counted(count, 'round')}"
            if cleaning
            else f"best place: {place}, mean {mean:.4g} over {counted(count, 'sample')}"
        )
    lines.append(f"files: {run.folder}")
    return "\n".join(lines)


def _figure(value: float) -> str:
    return f"{value:.3g}" if 0 < abs(value) < 1 else f"{value:,.1f}"


def _place_name(world: World, node: int) -> str:
    """`kitchen, node 12 at (1.20, 3.40)`, with as much as the map knows."""
    name = f"node {world.ids[node]}"
    if world.xy is not None:
        digits = 5 if world.projection else 2
        name += f" at ({world.xy[node, 0]:.{digits}f}, {world.xy[node, 1]:.{digits}f})"
    return f"{world.rooms[node]}, {name}" if world.rooms and world.rooms[node] else name
