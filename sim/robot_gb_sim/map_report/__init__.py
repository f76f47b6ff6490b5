"""How a map was read: what `robot-gb map` prints."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.graph.geography import crs_of, in_degrees
from robot_gb.graph.world import World
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.launch_file.building import build_ground
from robot_gb_sim.launch_file.either import load_either


def describe_map(
    map: Any,
    /,
    *,
    picture: str | PathLike[str] | None = None,
    theory: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Return a map's figures, as `robot-gb map --json` prints them.

    `map` and `settings` are as for `run`, or `map` is a launch file. `picture` is a file to draw
    G_c, G_r and the rewards in. `theory` adds the quantities of the theorems.
    """
    launch, graph = load_either(map, settings)
    ground = build_ground(launch, graph)
    world, xy = ground.world, ground.world.xy
    two_way = int(world.moves.multiply(world.moves.T).nnz)
    scenario = build_scenario(launch, ground)
    report: dict[str, Any] = {
        "nodes": world.size,
        "edges": world.moves.nnz - two_way // 2,
        "one_way_edges": world.moves.nnz - two_way,
        "frame": _frame(world),
        "crs": crs_of(world) if world.projection else None,
        "bounds": None if xy is None else np.r_[xy.min(axis=0), xy.max(axis=0)].tolist(),
        "cell": world.cell,
        "start": world.ids[ground.start],
        "sensor": scenario.launch.sensor.model_dump(exclude_none=True),
        "in_view": ground.detection.nnz / world.size,
        "p_star": float(ground.detection.data.min()),
        "rewards": _rewards(scenario),
    }
    if theory:
        from robot_gb_sim.map_report.theory import theory_figures

        report["theory"] = theory_figures(scenario)
    if picture is not None:
        from robot_gb_sim.map_report.picture import draw_map

        rewards = scenario.means, rewards_source(report["rewards"])
        draw_map(world, ground.detection, ground.start, Path(picture), rewards)
    return report


def rewards_source(rewards: dict[str, Any]) -> str:
    """Where the `rewards` of a report come from, in words."""
    if rewards["made_up"]:
        return f"made up ({rewards['field']})"
    return Path(rewards["file"]).name if rewards["file"] else "as given"


def _rewards(scenario: Scenario) -> dict[str, Any]:
    settings, means = scenario.launch.rewards, scenario.means
    return {
        "field": settings.field,
        "file": settings.file,
        "made_up": settings.field not in (None, "table"),
        "lowest": float(means.min()),
        "highest": float(means.max()),
        "best": scenario.mission.world.ids[int(means.argmax())],
    }


def _frame(world: World) -> str:
    if world.xy is None:
        return "none"
    if world.projection:
        return "geographic" if in_degrees(world) else "projected"
    return world.crs or "metres"
