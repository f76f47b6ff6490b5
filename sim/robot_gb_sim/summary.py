"""The few lines that close a run."""

from robot_gb.runs.reader import Run
from robot_gb.wording import counted, position, totals_in_words
from robot_gb.world import World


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


def _place_name(world: World, node: int) -> str:
    """`kitchen, node 12 at (1.20, 3.40)`, with as much as the map knows."""
    name = f"node {world.ids[node]}"
    if world.xy is not None:
        name += f" at ({position(world, node)})"
    return f"{world.rooms[node]}, {name}" if world.rooms and world.rooms[node] else name
