"""The few lines that close a run."""

import math

from robot_gb.runs.reader import Run
from robot_gb.world import World


def summarise(run: Run) -> str:
    totals, world, belief = run.totals, run.world, run.belief()
    ending = "Finished" if run.finished else "Stopped after"
    figures = [f"reward {totals.reward:,.1f}"]
    if not math.isnan(totals.regret):
        figures.append(f"regret {totals.regret:,.1f}")
    figures.append(f"{totals.switches:,} moves")
    if world.points is not None:
        figures.append(f"{totals.distance:,.0f} m")
    controller = run.summary["settings"]["controller"]["name"]
    lines = [f"{ending} {totals.rounds:,} rounds of {controller}: {', '.join(figures)}"]
    if (best := belief.best_place()) is not None:
        evidence = f"mean {belief.estimates()[best]:.4g} over {belief.count[best]:,} samples"
        lines.append(f"best place: {place_name(world, best)}, {evidence}")
    lines.append(f"files: {run.folder}")
    return "\n".join(lines)


def place_name(world: World, node: int) -> str:
    """`kitchen, node 12 at (1.20, 3.40)`, with as much as the map knows."""
    name = f"node {world.ids[node]}"
    if world.xy is not None:
        digits = 5 if world.projection else 2
        name += f" at ({world.xy[node, 0]:.{digits}f}, {world.xy[node, 1]:.{digits}f})"
    return f"{world.rooms[node]}, {name}" if world.rooms and world.rooms[node] else name
