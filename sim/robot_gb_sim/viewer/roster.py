"""The sidebar's list of robots: what each is at, and its charge."""

import numpy as np
from pygame import Rect

from robot_gb.rewards.observation import DOCK, LOST
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.scene import Robots, Scene
from robot_gb_sim.viewer.style import MUTED, RAISED, ROAD, TEXT, Colours
from robot_gb_sim.viewer.symbols import draw_charges

ROW = 18
_STATES = ("working", "going home", "docked", "lost")


def draw_roster(
    canvas: Canvas, rect: Rect, scene: Scene, colours: Colours, most_rows: int
) -> dict[int, Rect]:
    """From the top of `rect`, a page that holds the chosen robot. Returns where each row is."""
    robots, unit = scene.robots, canvas.unit
    first = scene.robot // most_rows * most_rows
    first = max(0, min(first, len(robots) - most_rows))
    rows = {
        robot: Rect(rect.left, rect.top + (robot - first) * ROW * unit, rect.w, ROW * unit)
        for robot in range(first, min(first + most_rows, len(robots)))
    }
    for robot, row in rows.items():
        left, y, lost = row.left, row.centery, robots.states[robot] == LOST
        if len(robots) > 1:
            if robot == scene.robot:
                canvas.box(row.inflate(10 * unit, 0), RAISED, 4)
            canvas.discs((left + 6 * unit, y), ROAD if lost else colours[robot], 5)
            canvas.text(f"robot {robot}", (left + 18 * unit, y), 12)
            left += round(88 * unit)
        canvas.text(_state(robots, robot), (left, y), 12, MUTED)
        if robots.charges is not None and not lost:
            charge = robots.charges[robot : robot + 1]
            draw_charges(canvas, np.array([(row.right - 66 * unit, y)]), charge, 44)
            canvas.text(f"{charge[0]:.0%}", (row.right, y), 12, TEXT, "midright")
    return rows


def head_count(robots: Robots) -> str:
    counts = np.bincount(robots.states, minlength=len(_STATES))
    return ", ".join(f"{n:,} {state}" for n, state in zip(counts, _STATES, strict=True) if n)


def _state(robots: Robots, robot: int) -> str:
    state = int(robots.states[robot])
    charging = state == DOCK and robots.charges is not None and robots.charges[robot] < 0.9995
    return "charging" if charging else _STATES[state]
