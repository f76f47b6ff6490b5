"""The map settings of a run, with every default that applied written out."""

from pathlib import Path
from typing import Any

from robot_gb.graph.families import FAMILIES, USUAL_DENSITY, usual_groups
from robot_gb.graph.geography import crs_of
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import ROBOT_RADIUS
from robot_gb.maps.formats import EDGE_LIST, EDGE_TABLE, TEXT_GRID, Format, format_of
from robot_gb.maps.load import family_of, family_size, with_paths
from robot_gb.maps.settings import MapSettings


def resolved_map(settings: MapSettings, world: World) -> MapSettings:
    """`world` is what `settings` gave, and the result gives it again.

    A key stays unset where its default is a rule and no value, as for `outdoors` and `ways`.
    """
    if settings.file is None:
        return settings
    defaults: dict[str, Any] = {}
    if family := family_of(settings):
        size = family_size(family, settings)
        shape = {"groups": usual_groups(size), "density": USUAL_DENSITY}
        defaults = {"size": size} | {key: shape[key] for key in FAMILIES[family]}
    else:
        form = format_of(Path(str(with_paths(settings).file)))
        keys = form.keys if isinstance(form, Format) else ("resolution",)
        if world.cell is not None and world.floor is not None:
            defaults = {"cell": world.cell, "robot_radius": ROBOT_RADIUS * (form != TEXT_GRID)}
            if "resolution" in keys:
                defaults["resolution"] = world.floor.resolution
        if form in (EDGE_LIST, EDGE_TABLE):
            defaults["directed"] = False
        # Of GeoJSON files, a route graph takes no such setting; it is always in metres.
        if not isinstance(form, Format) and (world.cell or world.crs or world.projection):
            defaults["crs"] = crs_of(world)
    unset = {key: value for key, value in defaults.items() if getattr(settings, key) is None}
    return settings.model_copy(update=unset)
