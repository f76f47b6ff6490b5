"""Figures and words as people read them, alike in summaries, pictures and the window."""

import math

from robot_gb.cost import COSTS
from robot_gb.dirt import Dirtfall
from robot_gb.runs.reader import Run
from robot_gb.world import World


def figure(value: float) -> str:
    """Three digits or so, and all of a large number's whole ones."""
    if math.isnan(value):
        return "unknown"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def metres(length: float) -> str:
    return f"{figure(length / 1000)} km" if length >= 1000 else f"{figure(length)} m"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_paragraph(docstring: str | None) -> str:
    return " ".join((docstring or "").split("\n\n")[0].split())


def position(world: World, node: int) -> str:
    """To a centimetre, or in degrees to about a metre."""
    assert world.xy is not None
    return ", ".join(f"{axis:.{5 if world.projection else 2}f}" for axis in world.xy[node])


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
