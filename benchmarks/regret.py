"""Scout's regret beside the paper's controllers, on seeds that it was not developed on.

`python benchmarks/regret.py [table] [misleading] [growth] [ablation] [picture]`
"""

import argparse
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from measure import print_table, public_map

from robot_gb_controllers.scout.tactics import BROWSE, SWEEP
from robot_gb_sim import compare
from robot_gb_sim.experiments.plots import draw_lines, new_figure
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground
from robot_gb_sim.truth.fields import distances_from, hotspots, span

FIRST_SEED = 30_000
RUNS, BASELINE_RUNS = 200, 40
PAPER = "ucb-gg", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb"
TUNED = [{"name": "ucb-ggmax", "scale": s, "label": f"scale {s}"} for s in (0.3, 0.1, 0.03)]
HOPS = {"model": "hops", "hops": 1, "p": 0.7}
PICTURE = Path(__file__).parents[1] / "docs/pictures/regret.png"


def worlds():
    """The name and launch settings of each row. Bundled maps stand in for the public ones."""
    line = {"map": {"file": "line", "size": 20}, "horizon": 10_000}
    house = {"file": public_map("house/map.yaml") or "house", "cell": 0.4}
    roads = {"map": "california", "sensor": {"radius": 60_000}}
    if file := public_map("roads/cal.cnode"):
        roads = {"map": {"file": file, "around": [-121.49, 38.58], "keep": 500}}
        roads["sensor"] = {"radius": 4000}
    snap_roads = public_map("roads/roadNet-CA-head.txt") or "california"
    products = public_map("products/amazon0302-head.txt") or {"file": "grid", "size": 40}
    both = "uniform", "hotspots"
    for name, settings, fields in (
        ("line, star", line | {"sensor": {"model": "star"}}, both[:1]),
        ("line, cliques", line | {"sensor": {"model": "clique-groups"}}, both[:1]),
        ("house", {"map": house, "sensor": {"radius": 1.2}}, both),
        ("Sacramento", roads, both),
        ("roadNet-CA", {"map": snap_roads, "sensor": HOPS}, both[:1]),
        ("Amazon", {"map": products, "sensor": HOPS}, both[:1]),
    ):
        for field in fields:
            for sigma in 0.1, 0.316:
                rewards = {"field": field, "sigma": sigma}
                yield f"{name}, {field}, {sigma}", settings | {"rewards": rewards}


def regrets(settings, controllers, runs, **options):
    """Each controller's regret in every run."""
    options = {"jobs": JOBS, "seed": FIRST_SEED} | options
    comparison = compare(settings, controllers=controllers, runs=runs, **options)
    if comparison.failures:
        raise RuntimeError(comparison.failures[0])
    found = defaultdict(list)
    for row in comparison.results:
        found[row["controller"]].append(row["regret"])
    return {label: np.array(values) for label, values in found.items()}


def least(found):
    return min(found.items(), key=lambda item: item[1].mean())


def error(values):
    """Half the width of the mean's 95% interval."""
    return 1.96 * values.std(ddof=1) / len(values) ** 0.5


def shown(values):
    return f"{values.mean():,.0f} ± {error(values):,.0f}"


def overall(pairs):
    """The geometric mean of the ratios of means, with a 95% interval that resamples the seeds."""
    shares = np.random.default_rng(0).exponential(size=(2000, RUNS))

    def resampled(values):
        return shares[:, : len(values)] @ values / shares[:, : len(values)].sum(axis=1)

    ratio = np.exp(np.mean([np.log(a.mean() / b.mean()) for a, b in pairs]))
    draws = np.exp(np.mean([np.log(resampled(a) / resampled(b)) for a, b in pairs], axis=0))
    return "{:.2f} ({:.2f} to {:.2f})".format(ratio, *np.percentile(draws, [2.5, 97.5]))


def table():
    against_paper, against_tuned = [], []

    def rows():
        for name, settings in worlds():
            ours = regrets(settings, ["scout"], RUNS)["scout"]
            best, paper = least(regrets(settings, PAPER, BASELINE_RUNS))
            scale, tuned = least(regrets(settings, TUNED, BASELINE_RUNS))
            against_paper.append((paper, ours))
            against_tuned.append((tuned, ours))
            means = f"{shown(paper)} ({best})", f"{shown(tuned)} ({scale})", shown(ours)
            yield name, *means, paper.mean() / ours.mean(), tuned.mean() / ours.mean(), ours.max()

    header = "world, field, sigma", "paper's best", "tuned", "scout", "paper / scout"
    print_table((*header, "tuned / scout", f"scout's worst of {RUNS}"), rows())
    print(f"\nGeometric means: paper / scout {overall(against_paper)},", end=" ")
    print(f"tuned / scout {overall(against_tuned)}.")


def valley(world, rng):
    node = rng.integers(world.size)
    away = distances_from(world, node)
    return np.where(away == 0, 0.9, 0.1 + 0.5 * (away / away.max()) ** 2)


def corridor(world, rng):
    return np.r_[rng.uniform(0.4, 0.6, 20), [0.05] * (world.size - 30), rng.uniform(0.8, 0.95, 10)]


def twins(world, rng):
    one = distances_from(world, rng.integers(world.size)).argmax()
    away = np.array([distances_from(world, one)] * 2)
    away[1] = distances_from(world, away[0].argmax())
    bumps = rng.permutation([[0.75], [0.73]]) * np.exp(-0.5 * (away / 0.06 / span(world)) ** 2)
    return 0.05 + bumps.max(axis=0)


def faint(world, rng):
    return 0.1 * rng.random(world.size)


def misleading():
    house, hall = {"map": "house"}, {"map": {"file": "line", "size": 200}, "sensor": HOPS}
    cases = {
        "one high node in a smooth valley": (house, valley, {}),
        "the same, sigma 0.316": (house, valley, {"sigma": 0.316}),
        "a better room behind a long poor corridor": (hall, corridor, {}),
        "hotspots, Bernoulli": (house, hotspots, {"noise": "bernoulli"}),
        "all means below 0.1": (house, faint, {}),
        "two far peaks, 0.02 apart": (house, twins, {}),
    }

    def rows(folder):
        for name, (settings, field, rewards) in cases.items():
            world = build_ground(load_launch(None, settings)).world
            found = defaultdict(list)
            for seed in range(FIRST_SEED, FIRST_SEED + RUNS, 10):  # ten seeds to a field
                file = Path(folder, f"{field.__name__}{seed}.csv")
                means = zip(world.ids, field(world, np.random.default_rng(seed)), strict=True)
                file.write_text("node,mean\n" + "".join(f"{i},{m}\n" for i, m in means))
                case = settings | {"rewards": rewards | {"file": str(file)}}
                for controllers, runs in (["scout"], 10), ([*PAPER, *TUNED], 1):
                    for label, new in regrets(case, controllers, runs, seed=seed, jobs=1).items():
                        found[label] = np.r_[found[label], new]
            ours = found.pop("scout")
            paper = least({label: found.pop(label) for label in PAPER})[1]
            yield name, shown(paper), shown(least(found)[1]), shown(ours), ours.max()

    with TemporaryDirectory() as folder:
        header = "field", "paper's best", "tuned", "scout", f"scout's worst of {RUNS}"
        print_table(header, rows(folder))


def growth():
    horizons = [10**power for power in range(2, 8)]

    def rows():
        for field in "uniform", "hotspots":
            for name in "ucb-ggmax", "scout":
                house = {"map": "house", "rewards": {"field": field}}
                runs = (regrets(house, [name], BASELINE_RUNS, horizon=t)[name] for t in horizons)
                yield f"{field}, {name}", *map(shown, runs)

    print_table(("bundled house", *(f"T = {horizon:,}" for horizon in horizons)), rows())


def ablation():
    def tactics(**weights):
        changed = {"BROWSE": BROWSE._replace(**weights), "SWEEP": SWEEP._replace(**weights)}
        return {}, patch.multiple("robot_gb_controllers.scout.field", **changed)

    changes = {
        "nothing": ({}, nullcontext()),
        "smoothing": ({"smoothing": False}, nullcontext()),
        "caution": ({"caution": 0}, nullcontext()),
        "the level hoped for": ({}, patch("robot_gb_controllers.scout.value._HOPE", 0.0)),
        "more caution at peaks and unseen nodes": tactics(peak=0.0, unseen=0.0),
        "thinning crowded stakes": tactics(crowd=np.inf),
        "the charge for the way back": tactics(way_back=0.0),
        "finishing near ground first": tactics(hop_discount=0.0),
        "deciding again on the way": tactics(glance=10**6),
    }

    def rows():
        whole = {}
        for part, (options, change) in changes.items():
            scout = [{"name": "scout", "label": "scout", **options}]
            with change:  # a patch holds in this process only
                ours = {n: regrets(s, scout, BASELINE_RUNS, jobs=1)["scout"] for n, s in worlds()}
            whole = whole or ours
            ratios = (
                overall([(ours[name], whole[name]) for name in ours if field in name])
                for field in ("uniform", "hotspots")
            )
            yield part, *ratios, max(values.max() for values in ours.values())

    print_table(("left out", "regret, uniform", "regret, hotspots", "worst run"), rows())


def picture():
    labels = ["scout", *PAPER[:4]]
    options = {"runs": BASELINE_RUNS, "seed": FIRST_SEED, "jobs": JOBS}
    curves = compare("house", controllers=labels, **options).curves
    figure, (axes,) = new_figure(1)
    draw_lines(axes, curves, "round", labels)
    axes.set(ylabel="regret", ylim=(0, None), title="The bundled house, hotspots")
    figure.legend(loc="outside right center", frameon=False)
    figure.set_figwidth(6.4)
    figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (table, misleading, growth, ablation, picture)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["table", "misleading", "growth"])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{unknown.pop()} is none of {', '.join(parts)}")
    JOBS = arguments.jobs
    if not public_map(""):
        print("ROBOT_GB_TEST_MAPS is unset, so bundled maps stand in for the public ones.")
    for name in arguments.parts:
        parts[name]()
