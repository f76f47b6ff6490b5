"""Scout's regret beside the paper's controllers, on seeds that it was not developed on.

`python benchmarks/regret.py [table] [misleading] [hard] [smooth] [misled] [growth] [sorties]
[teams] [ablation] [picture]`
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from measure import print_table, public_map
from regret_fleets import sorties, teams
from regret_worlds import FIRST_SEED, HARD, HOUSE, MISLEADING, OPTIONS, SMOOTH, regrets, standard

from robot_gb.rewards.schedule import Schedule
from robot_gb_controllers.scout.tuning import TUNING
from robot_gb_sim import compare
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.experiments.plots import draw_lines, new_figure
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground
from robot_gb_sim.truth.fields import distances_from, span

RUNS, BASELINE_RUNS = 100, 40
MANY_RUNS = 400  # where rare runs make up much of the mean
PAPER = "ucb-gg", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb"
TUNED = [{"name": "ucb-ggmax", "scale": s, "label": f"scale {s}"} for s in (0.3, 0.1, 0.03)]
RUINOUS = 3000
PICTURE = Path(__file__).parents[1] / "docs/pictures/regret.png"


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
        for name, settings in standard():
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


def misleading():
    def rows():
        for name, settings in MISLEADING.items():
            ours = regrets(settings, ["scout"], RUNS)["scout"]
            rivals = (least(regrets(settings, each, BASELINE_RUNS))[1] for each in (PAPER, TUNED))
            yield name, *map(shown, rivals), shown(ours), ours.max()

    print_table(("field", "paper's best", "tuned", "scout", f"scout's worst of {RUNS}"), rows())


def hard():
    def rows():
        for name, settings in HARD.items():
            ours = regrets(settings, ["scout"], MANY_RUNS)["scout"]
            # Where the range is too wide, the scale is tuned to make up for that.
            top = settings["rewards"].get("range", [0, 1])[1]
            rivals = [rival | {"scale": rival["scale"] / top} for rival in TUNED]
            scale, tuned = least(regrets(settings, rivals, MANY_RUNS))
            figures = ours.mean() / tuned.mean(), int((ours > RUINOUS).sum()), ours.max()
            yield name, f"{shown(tuned)} ({scale})", shown(ours), *figures

    header = "world", "tuned", "scout", "scout / tuned", f"runs of {MANY_RUNS} above {RUINOUS:,}"
    print_table((*header, "worst"), rows())


def smooth():
    told = {"name": "scout", "surprises": 0, "label": "scout, `surprises: 0`"}

    def rows():
        for controller in "scout", told, "gp-ucb":
            ((label, on_smooth),) = regrets(SMOOTH, [controller], MANY_RUNS).items()
            on_hotspots = regrets(HOUSE, [controller], BASELINE_RUNS)[label]
            yield label, shown(on_smooth), on_smooth.max(), shown(on_hotspots), on_hotspots.max()

    print_table(("controller", "smooth, 40 by 40", "worst", "house, hotspots", "worst"), rows())


def misled():
    """Scout on the bundled house, when what it is told is wrong."""
    ground = build_ground(load_launch(None, HOUSE))

    def play(seed, earlier=None, rewards=(), means=None):
        scenario = build_scenario(
            load_launch(None, HOUSE | {"seed": seed, "rewards": dict(rewards)}), ground
        )
        if means is not None:
            scenario = replace(scenario, schedule=Schedule.of({"means": means}))
        session = Session(scenario)
        belief, means = session.node.belief, session.scenario.means
        if earlier:
            belief.restore({**earlier, "place": belief.snapshot()["place"]})
        before = belief.visits.copy()
        session.advance()
        return (belief.visits - before) @ (means.max() - means), belief.snapshot(), means

    found = defaultdict(list)
    for seed in range(FIRST_SEED, FIRST_SEED + RUNS, 2):
        regret, learned, means = play(seed)
        found["nothing wrong, and no belief"].append(regret)
        found["a belief that is still right"].append(play(seed + 1, learned, means=means)[0])
        found["a belief from other hotspots"].append(play(seed + 1, learned)[0])
        away = distances_from(ground.world, np.random.default_rng(seed).integers(len(means)))
        peak = np.exp(-0.5 * (away / 0.05 / span(ground.world)) ** 2)
        lower = 0.8 * means  # leaves room for a much better place
        stale, better = play(seed, means=lower)[1], np.maximum(lower, 0.95 * peak)
        found["a belief without a new, higher peak"].append(play(seed + 1, stale, means=better)[0])
        for name, stated in ("0.2 to 0.3", [0.2, 0.3]), ("80% of the best", [0, lower.max()]):
            narrow = {"range": stated, "sigma": 0.1}
            found[f"a range of {name}"].append(play(seed, rewards=narrow, means=means)[0])
    rows = ((name, shown(np.array(values)), max(values)) for name, values in found.items())
    print_table(("scout is given", "regret", f"worst of {RUNS // 2}"), rows)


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
    changes = {
        "nothing": ({}, {}),
        "smoothing": ({"smoothing": False}, {}),
        "caution": ({"caution": 0}, {}),
        "the heavy tail": ({}, {"tail": 1.0}),
        "the charge for doubtful trips": ({}, {"way_back": 1.0}),
        "the price of following up": ({}, {"follow_up": 0.0}),
    }

    def rows():
        whole = {}
        for part, (options, numbers) in changes.items():
            scout = [{"name": "scout", "label": "scout", **options}]
            # A patch holds in this process only.
            with patch("robot_gb_controllers.scout.controller.TUNING", TUNING._replace(**numbers)):
                ours = {n: regrets(s, scout, RUNS // 10, jobs=1)["scout"] for n, s in standard()}
            whole = whole or ours
            ratios = (
                overall([(ours[name], whole[name]) for name in ours if field in name])
                for field in ("uniform", "hotspots")
            )
            yield part, *ratios, max(values.max() for values in ours.values())

    print_table(("left out", "regret, uniform", "regret, hotspots", "worst run"), rows())


def picture():
    labels = ["scout", *PAPER[:4]]
    curves = compare("house", controllers=labels, runs=BASELINE_RUNS, **OPTIONS).curves
    figure, (axes,) = new_figure(1)
    draw_lines(axes, curves, "round", labels)
    axes.set(ylabel="regret", ylim=(0, None), title="The bundled house, hotspots")
    figure.legend(loc="outside right center", frameon=False)
    figure.set_figwidth(6.4)
    figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    usual = table, misleading, hard, smooth, misled, growth, sorties, teams
    parts = {part.__name__: part for part in (*usual, ablation, picture)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in usual])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{unknown.pop()} is none of {', '.join(parts)}")
    OPTIONS["jobs"] = arguments.jobs
    if not public_map(""):
        print("ROBOT_GB_TEST_MAPS is unset, so bundled maps stand in for the public ones.")
    for name in arguments.parts:
        parts[name]()
    print(f"\nScout has {len(TUNING)} tuned numbers.")
