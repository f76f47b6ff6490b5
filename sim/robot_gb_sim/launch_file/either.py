"""Settings from a name that may be a map's or a launch file's."""

import re
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robot_gb.base.bundled import bundled_launch_files
from robot_gb.files.run_names import SUMMARY
from robot_gb.files.text import ending, is_file, read_head
from robot_gb.files.yaml import read_yaml
from robot_gb.graph.families import FAMILIES
from robot_gb.maps.datasets import DATASETS
from robot_gb.maps.formats import RMF, format_of
from robot_gb.maps.load import BUNDLED_MAPS
from robot_gb_sim.launch_file import is_occupancy_map, load_launch, load_map_launch
from robot_gb_sim.launch_file.settings import Launch


def load_either(source: Any, overrides: Mapping[str, Any]) -> tuple[Launch, Any]:
    """As `load_map_launch`, but `source` may also be a launch file. A name of both is the map."""
    name = fspath(source) if isinstance(source, str | PathLike) else None
    if name and _is_launch_file(name) and (is_file(name) or name not in BUNDLED_MAPS):
        return load_launch(source, overrides), None
    return load_map_launch(source, overrides)


def is_only_a_map(name: str) -> bool:
    """False for what may be a launch file, even a misspelt one."""
    path = Path(name)
    if _is_launch_file(name):
        return False
    if ending(path) not in ("", ".yaml", ".yml"):
        return path.name != SUMMARY
    if not is_file(name):
        return name.lower() in {*BUNDLED_MAPS, *FAMILIES, *DATASETS}
    return format_of(path) == RMF or is_occupancy_map(read_yaml(path))


def _is_launch_file(name: str) -> bool:
    if not is_file(name):
        return name in bundled_launch_files()
    path = Path(name)
    # A long map in YAML is not parsed twice.
    if ending(path) not in (".yaml", ".yml") or not re.search(
        r"(?i)\bmap\b\S*\s*:", read_head(path)
    ):
        return path.name == SUMMARY
    keys = read_yaml(path)
    return isinstance(keys, dict) and any(key.lower().split(".")[0] == "map" for key in keys)
