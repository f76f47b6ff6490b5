"""A scene in words: what the robot is doing, and what is known of a node."""

from functools import cache

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.plugins import PluginName
from robot_gb.base.time_axis import moment_in_words
from robot_gb.base.wording import counted, figure, first_paragraph, time_or_rounds
from robot_gb.control.choice import CONTROLLERS
from robot_gb.control.mission import Mission
from robot_gb.graph.geography import position
from robot_gb.rewards.observation import DOCK, LOST, RETURN
from robot_gb.runs.rate_unit import per_unit
from robot_gb_sim.viewer.place_names import place_name
from robot_gb_sim.viewer.scene import Scene


def short_name(controller: str) -> str:
    return PluginName.of(controller).attribute


@cache
def method(controller: str) -> str:
    """How an installed controller works. A stored run's own files are never imported."""
    if controller not in CONTROLLERS.installed():
        return ""
    try:
        return first_paragraph(CONTROLLERS.find(controller).__doc__)
    except InputError:
        return ""


def doing(mission: Mission, scene: Scene) -> str:
    world, clock = mission.world, mission.fleet.clock
    here = place_name(world, scene.node)
    if not scene.time:
        return f"Starting at {here}."
    if scene.state == LOST:
        return f"Lost at {here}."
    if scene.state == DOCK:
        if not scene.stay_left or scene.time + scene.stay_left > mission.horizon - 1:
            return "At the dock."
        return f"At the dock for another {time_or_rounds(scene.stay_left, clock.period)}."
    if scene.state == RETURN:
        return f"Going back to the dock, {counted(len(scene.route) + 1, 'move')} away."
    if left := scene.tour_left:
        return f"Touring the map to see every place once: {left:,} to go."
    if moves := np.count_nonzero(np.diff(scene.route, prepend=scene.node)):
        return (
            f"Driving to {place_name(world, scene.route[-1])}, {counted(int(moves), 'move')} away."
        )
    if scene.robots.arrived[scene.robot] < 1 and mission.travel is not None:
        return f"Driving to {here}."
    if scene.stay_left:
        return f"Staying at {here} for another {time_or_rounds(scene.stay_left, clock.period)}."
    return f"At {here}."


def node_figures(mission: Mission, scene: Scene, node: int) -> list[tuple[str, str]]:
    world, belief, clock = mission.world, scene.belief, mission.fleet.clock
    samples = int(belief.count[node])

    def rate(value: float) -> str:
        return f"{figure(value * mission.per)} {per_unit(mission)}".strip()

    estimate = rate(belief.low + belief.span * belief.mean[node]) if samples else "not seen"
    rows = [("estimate", estimate)]
    if scene.means is not None:
        rows.append(("truth", rate(scene.means[node])))
    if scene.stock is not None:
        rows.append((f"{mission.model.words.stock} lying", figure(scene.stock[node])))
    rows += [
        ("samples", f"{samples:,}"),
        ("spent here", time_or_rounds(belief.visits[node], clock.period)),
    ]
    if belief.last_visit[node] > 0:
        rows.append(("last visit", moment_in_words(clock, int(belief.last_visit[node]))))
    rows.append(("chance of detection", figure(float(mission.detection[scene.node, node]))))
    if world.xy is not None:
        rows.append(("position", position(world, node)))
    if marks := [name for name, nodes in scene.notes.marks.items() if node in nodes]:
        rows.append(("noted as", ", ".join(marks)))
    return rows
