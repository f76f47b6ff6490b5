"""How a map was read: what `robot-gb map` prints."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.sensors.detection import resolve_sensor
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.launch_file.building import build_ground


def describe_map(
    map: Any,
    /,
    *,
    picture: str | PathLike[str] | None = None,
    theory: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """A map's figures. `map` and `settings` are as for `run`.

    `picture` is a file to draw G_c and G_r in. `theory` adds the quantities of the theorems.
    """
    launch, graph = load_map_launch(map, settings)
    ground = build_ground(launch, graph)
    world, xy = ground.world, ground.world.xy
    two_way = int(world.moves.multiply(world.moves.T).nnz)
    report: dict[str, Any] = {
        "nodes": world.size,
        "edges": world.moves.nnz - two_way // 2,
        "one_way_edges": world.moves.nnz - two_way,
        "frame": "none" if xy is None else "geographic" if world.projection else "metres",
        "bounds": None if xy is None else np.r_[xy.min(axis=0), xy.max(axis=0)].tolist(),
        "cell": world.cell,
        "start": world.ids[ground.start],
        "sensor": resolve_sensor(launch.sensor, world).model_dump(exclude_none=True),
        "in_view": ground.detection.nnz / world.size,
        "p_star": float(ground.detection.data.min()),
    }
    if theory:
        from robot_gb_sim.map_report.theory import theory_figures

        report["theory"] = theory_figures(build_scenario(launch, ground))
    if picture is not None:
        from robot_gb_sim.map_report.picture import draw_map

        draw_map(world, ground.detection, ground.start, Path(picture))
    return report
