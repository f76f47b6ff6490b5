"""Every sensor, controller and command, on a floor and on one ten times as large, through the
command line and through Python: `python benchmarks/breadth.py [WORD]`."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from made_maps import warehouse
from measure import apart, command, print_table, seconds

SIDES = 20, 63  # metres, so that the second floor has ten times the area
ROUNDS = 20_000, 200_000
FIXED = "scout", "ucb-gg", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb", "q-learning", "random"
REGROW = "patrol", "sweep", "random"


def jobs(floor: Path, rounds: int) -> dict[str, tuple[str, dict[str, Any]]]:
    """By name: the command, and its settings."""
    run = {"map": str(floor), "horizon": rounds, "seed": 4711}
    regrow = run | {"rewards.dynamics": "regrow"}
    table = {"sensor.file": str(floor.with_suffix(".csv"))}
    return {
        "`map`, radius sensor": ("map", {"map": str(floor)}),
        "`map`, hops sensor": ("map", {"map": str(floor), "sensor.hops": 3}),
        "`map`, table sensor": ("map", {"map": str(floor), **table}),
        **{f"`run`, `{name}`": ("run", run | {"controller": name}) for name in FIXED},
        **{f"`run`, `{name}`, regrow": ("run", regrow | {"controller": name}) for name in REGROW},
        "`compare`, 2 by 5 runs": (
            "compare",
            run | {"compare.controllers": "ucb-ggmax,g-ucb", "compare.runs": 5},
        ),
    }


def make_inputs(floor: Path, side: int) -> None:
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.launch_file.building import build_ground

    warehouse(floor, side)
    ground = build_ground(load_launch(None, {"map": floor}))
    ids, seen = ground.world.ids, ground.detection.tocoo()
    lines = (f"{ids[a]},{ids[b]},{p}\n" for a, b, p in zip(*seen.coords, seen.data, strict=True))
    floor.with_suffix(".csv").write_text("source,target,p\n" + "".join(lines))


def through_python(verb: str, settings: dict[str, Any]) -> float:
    """The better of two calls, so without imports or compiling."""
    import robot_gb_sim

    place, number = settings.pop("map"), count()
    with TemporaryDirectory() as folder:
        calls = {
            "map": partial(robot_gb_sim.describe_map, place, **settings),
            "run": lambda: robot_gb_sim.run(place, out=f"{folder}/{next(number)}", **settings),
            "compare": partial(robot_gb_sim.compare, map=place, jobs=1, **settings),
        }
        return seconds(calls[verb], 2)


def through_command(verb: str, settings: dict[str, Any]) -> tuple[float, float]:
    words = [f"{key}:={json.dumps(value)}" for key, value in settings.items()]
    first = {"map": [settings["map"]], "run": [settings["map"], "--headless"]}
    if verb == "compare":
        return command(verb, "house", *words, "--jobs", 1)
    return command(verb, *first[verb], *words[1:])


def rows(word: str = "") -> Iterator[tuple[object, ...]]:
    with TemporaryDirectory() as folder:
        floors = [Path(folder, f"hall{side}.yaml") for side in SIDES]
        for floor, side in zip(floors, SIDES, strict=True):
            apart(make_inputs, floor, side)
        small, large = map(jobs, floors, ROUNDS)
        for name in small:
            if word in name:
                pair = small[name], large[name]
                calls = [apart(through_python, *job)[0] for job in pair]
                (quick, light), (slow, heavy) = (through_command(*job) for job in pair)
                yield name, *calls, quick, slow, light, heavy


if __name__ == "__main__":
    header = ["work", "Python s", "10x", "command s", "10x", "peak MB", "10x"]
    print_table(header, rows(*sys.argv[1:]))
