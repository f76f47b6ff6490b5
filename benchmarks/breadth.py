"""Each command and feature on a small input and on one ten times as large, through the command line
and through Python: `python benchmarks/breadth.py [WORD]`.

The small floor is 20 m wide and is run for 20,000 rounds. The large one has ten times the area and
ten times the rounds. Other rows say what grows.
"""

import json
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from made_maps import warehouse
from measure import apart, command, print_table, seconds

SCALES = 1, 10
FIXED = "scout", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb"
PLUGINS = Path(__file__).with_name("own_plugins.py").resolve()


class Job(NamedTuple):
    command: str
    source: str
    settings: dict[str, Any]


def jobs(folder: Path, scale: int) -> dict[tuple[str, str], Job]:
    """By the work and what grows in it. `folder` has the inputs of this `scale`."""

    def floor(command: str, more: dict[str, Any]) -> Job:
        length = {"horizon": 20_000 * scale} if command in ("run", "compare") else {}
        return Job(command, str(folder / "hall.yaml"), length | more)

    def launch(name: str, more: dict[str, Any]) -> Job:
        return Job("launch", name, more)

    regrow, readings = {"rewards.dynamics": "regrow"}, {"belief": str(folder / "readings.csv")}
    robots = {"robot.count": 3 * scale}
    cleaners = regrow | {"robot.speed": 0.3, "robot.battery": "90min", "robot.recharge": "45min"}
    shift = cleaners | {"robot.shift": "08:00-12:00"}
    sortie = {"robot.speed": 0.5, "robot.battery": "25min"}
    series = {"rewards.file": str(folder / "series.csv"), "horizon": f"{2 * scale}d"}
    plugins = {"sensor": f"{PLUGINS}:Neighbours", "rewards.field": f"{PLUGINS}:Slope"}
    tiring = {"rewards.dynamics": f"{PLUGINS}:Tiring", "horizon": 5000 * scale}
    two = {"compare.controllers": "ucb-ggmax,scout", "compare.runs": 2}
    counts = {"compare.sweep.robot.count": [scale, 2 * scale], "compare.runs": 2, "horizon": "2h"}
    return {
        ("`map`", "floor"): floor("map", {}),
        ("`map`, table sensor", "floor"): floor("map", {"sensor.file": str(folder / "p.csv")}),
        **{(f"`run`, `{name}`", "floor"): floor("run", {"controller": name}) for name in FIXED},
        ("`run`, `patrol`", "floor"): floor("run", regrow | {"controller": "patrol"}),
        ("`run`, `sweep`", "floor"): floor("run", regrow | {"controller": "sweep"}),
        ("`run`, own sensor and field", "floor"): floor("run", plugins),
        ("`run` from a learned map", "floor"): floor("run", {"belief": str(folder / "known.csv")}),
        ("`run`, own reward model", "5,000 rounds"): Job("run", "house", tiring),
        ("`sorties`", "2 days"): launch("sorties", {"horizon": f"{2 * scale}d"}),
        ("`sorties`", "3 robots"): launch("sorties", robots),
        ("`night-shift`", "3 days"): launch("night-shift", {"horizon": f"{3 * scale}d"}),
        ("`patrol` for 2 hours", "3 robots"): Job(
            "run", "warehouse", cleaners | robots | {"horizon": "2h"}
        ),
        ("`rush-hour` from a series", "2 days"): launch("rush-hour", series),
        ("`rush-hour` for 6 hours", "3 robots"): launch("rush-hour", robots | {"horizon": "6h"}),
        ("`plan` from readings", "floor, 10,000 rows"): floor("plan", sortie | readings),
        ("`plan` a survey", "3 robots"): Job("plan", "sorties", robots),
        ("`plan` a shift", "floor"): floor("plan", shift),
        ("`compare`, 2 by 2 runs", "floor"): floor("compare", two),
        ("`compare` over `robot.count`", "1 and 2 robots"): Job("compare", "sorties", counts),
        ("`replay`, 5 s GIF", "3 robots"): Job("replay", str(folder / "team"), {}),
    }


def make_inputs(folder: Path, scale: int) -> None:
    import numpy as np

    from robot_gb import export
    from robot_gb_sim import launch, run
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.launch_file.building import load_site

    def write_table(name: str, header: list[str], rows: Any) -> None:
        lines = (",".join(map(str, row)) + "\n" for row in (header, *rows))
        (folder / name).write_text("".join(lines))

    rng = np.random.default_rng(scale)
    folder.mkdir()
    warehouse(folder / "hall.yaml", isqrt(400 * scale))
    first = run(folder / "hall.yaml", horizon=20_000 * scale, seed=4711, out=folder / "first")
    export(first, folder / "known.csv", belief=True)
    ids, seen = np.array(first.world.ids), first.mission.detection.tocoo()
    pairs = zip(ids[seen.row], ids[seen.col], seen.data, strict=True)
    write_table("p.csv", ["source", "target", "p"], pairs)
    places = rng.choice(first.world.points, 10_000 * scale)
    values = rng.normal(30 + 10 * np.sin(places.sum(axis=1) / 5), 3)
    write_table("readings.csv", ["x", "y", "value"], np.c_[places, values].round(3))
    town = load_site(load_launch("rush-hour", {})).world
    phases, begin = rng.uniform(0, 7, town.size), datetime(2027, 3, 1)
    waves = (
        [begin + timedelta(minutes=5 * step), *(np.sin(phases + step * np.pi / 288) ** 2).round(3)]
        for step in range(2 * 288 * scale + 1)
    )
    write_table("series.csv", ["time", *town.ids], waves)
    launch("sorties", robot={"count": 3 * scale}, horizon="2h", out=folder / "team")


def through_python(small: Job, large: Job) -> tuple[float, float]:
    """The small job is done twice, so that neither time has imports or compiling in it."""
    import robot_gb_sim as sim
    from robot_gb_controllers import lap

    def call(job: Job) -> object:
        lap._found.clear()  # or a second try would not have to find its lap
        out, settings = Path(folder, str(next(number))), job.settings | {"seed": 4711}
        if job.command == "replay":
            return sim.replay(job.source, out.with_suffix(".gif"), seconds=5)
        functions = {
            "map": sim.describe_map,
            "run": partial(sim.run, out=out),
            "launch": partial(sim.launch, out=out),
            "plan": partial(sim.plan, to=out.with_suffix(".geojson")),
            "compare": partial(sim.compare, jobs=1),
        }
        return functions[job.command](job.source, **settings)

    number = count()
    with TemporaryDirectory() as folder:
        return seconds(partial(call, small), 2), seconds(partial(call, large))


def through_command(job: Job) -> tuple[float, float]:
    if job.command == "replay":
        return command("replay", job.source, "--video", "run.gif", "--seconds", 5)
    words = [f"{key}:={json.dumps(value)}" for key, value in job.settings.items()]
    options = {"map": [], "plan": ["--to", "next.geojson"], "compare": ["--jobs", 1]}
    return command(
        job.command, job.source, *words, "seed:=4711", *options.get(job.command, ["--headless"])
    )


def rows(word: str = "") -> Iterator[tuple[object, ...]]:
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(scale)) for scale in SCALES]
        for folder, scale in zip(folders, SCALES, strict=True):
            apart(make_inputs, folder, scale)
        small, large = map(jobs, folders, SCALES)
        for name in small:
            if word in " ".join(name):
                pair = small[name], large[name]
                (quick, light), (slow, heavy) = map(through_command, pair)
                yield *name, *apart(through_python, *pair)[0], quick, slow, light, heavy


if __name__ == "__main__":
    header = "work", "what grows", "Python s", "10x", "command s", "10x", "peak MB", "10x"
    print_table(header, rows(*sys.argv[1:]))
