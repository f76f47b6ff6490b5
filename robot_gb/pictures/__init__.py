"""Pictures of a map, and of a run over it."""

from robot_gb.pictures.ground import draw_world
from robot_gb.pictures.race import draw_race
from robot_gb.pictures.route import draw_route

__all__ = ["draw_race", "draw_route", "draw_world"]
