"""Redraws figures 1 to 6 of Gong and Zhang (AAAI 2025) from the files in launch/paper/."""

import argparse
import math
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from measure import print_table
from paper_bounds import bounds

from robot_gb.base.errors import RobotGbError
from robot_gb_sim import compare
from robot_gb_sim.experiments.plots import draw_lines, grouped, new_figure, save
from robot_gb_sim.fetch import fetch_dataset
from robot_gb_sim.map_report.theory import largest_route_cost, theory_figures

FAMILIES = ("star", "k-tree", "connected-stars", "perfect", "clique-groups", "random")
ORDER = ["ucb-gg", "ucb-ggmax", "lp-gg", "local-ucb", "q-learning"]


def run(name, options, **settings):
    """One launch file's comparison, made anew, with its tables in a folder beside the figures."""
    folder = options.out / name
    if (folder / "comparison.json").exists():
        shutil.rmtree(folder)
    comparison = compare(
        f"paper/{name}", runs=options.runs, jobs=options.jobs, out=folder, plots=False, **settings
    )
    if comparison.failures:
        raise RobotGbError(f"{len(comparison.failures)} runs of {name} failed")
    print(f"\n{name}\n{comparison}")
    return comparison


def scenarios(comparison, case=0):
    stage = comparison.study.stages[case]
    return [stage.scenario(seed, 0) for seed in comparison.study.seeds]


def second_half(curve):
    """The mean regret halfway, and at the end."""
    return curve[len(curve) // 2 - 1]["mean"], curve[-1]["mean"]


def draw_curves(axes, comparison, title):
    draw_lines(axes, comparison.curves, "round", ORDER)
    axes.set(title=title, ylabel="regret")
    powers = [
        f"{label} {-math.log2(np.divide(*second_half(curve))):.2f}"
        for (label,), curve in grouped(comparison.curves, ["controller"]).items()
    ]
    print("growth in the second half, as a power of t:", ", ".join(powers))


def against_bounds(comparison):
    """The medians of what is measured and of each bound, and how many runs are over their bound."""
    episodes, regret = (
        np.array([row[column] for row in comparison if row["controller"] == controller])
        for controller, column in (("ucb-ggmax", "episodes"), ("lp-gg", "regret"))
    )
    first, second, theorem = np.array([bounds(scenario) for scenario in scenarios(comparison)]).T
    medians = (f"{np.median(each):,.0f}" for each in (episodes, first, second, regret, theorem))
    over = (episodes > first).sum(), (episodes > second).sum(), (regret > theorem).sum()
    return [*medians, ", ".join(map(str, over))]


def figure1(options):
    figure, panels = new_figure(len(FAMILIES))
    rows = []
    for axes, family in zip(panels, FAMILIES, strict=True):
        comparison = run(f"figure1-{family}", options)
        draw_curves(axes, comparison, family.replace("-", " ").replace("k ", "k-"))
        axes.set_ylim(0, 1200)  # the baselines leave the frame, so that the rest can be told apart
        figures = [theory_figures(scenario) for scenario in scenarios(comparison)]
        for key in ("independence_number", "z_star_norm"):
            print(f"mean {key}: {np.mean([each[key] for each in figures]):.2f}")
        rows.append([family, *against_bounds(comparison)])
    measures = "episodes of ucb-ggmax", "Lemma 3.1", "Lemma 3.2", "regret of lp-gg", "Theorem 3.3"
    print_table(("G_r", *measures, "runs over each bound"), rows)
    return figure


def figure2(options):
    figure, panels = new_figure(4)
    for pair, name, key, title in (
        (panels[:2], "figure2", "sensor.p_min", "p between $p_*$ and 1"),
        (panels[2:], "figure2-same-p", "sensor.p", "p = $p_*$ on every edge"),
    ):
        summary = run(name, options).summary
        for axes, labels in zip(pair, (ORDER[:2], ["lp-gg"]), strict=True):
            draw_lines(axes, [row for row in summary if row["controller"] in labels], key, ORDER)
            axes.set(title=title, xlabel="$p_*$", ylabel="regret at round 10,000")
            axes.set_xticks(np.arange(1, 10, 2) / 10)
    return figure


def figure3(options):
    comparison = run("figure3", options)
    figure, panels = new_figure(2)
    by_controller = grouped(comparison.curves, ["controller"]).items()
    for axes, ((label,), curves) in zip(panels, by_controller, strict=True):
        rows = [row | {"nodes": f"{row['map.size']} nodes"} for row in curves]
        lines = grouped(rows, ["nodes"])
        draw_lines(axes, rows, "round", [nodes for (nodes,) in lines], by="nodes")
        axes.set(title=label, ylabel="regret")
        added = [f"{n} {np.diff(second_half(curve))[0]:.0f}" for (n,), curve in lines.items()]
        print(f"regret of {label} in the second half:", ", ".join(added))
    panels[1].sharey(panels[0])
    return figure


def figure4(options):
    comparison = run("figure4", options)
    costs = {
        point["switching.per_move"]: np.mean(
            [largest_route_cost(scenario)[0] for scenario in scenarios(comparison, case)]
        )
        for case, point in enumerate(comparison.study.points)
    }
    rows = [row | {"D": costs[row["switching.per_move"]]} for row in comparison.summary]
    print("mean D:", ", ".join(f"{cost:.1f}" for cost in costs.values()))
    for (label,), line in grouped(rows, ["controller"]).items():
        x, y = np.array([(row["D"], row["mean"]) for row in line]).T
        slope, fit = np.polyfit(x, y, 1)[0], np.corrcoef(x, y)[0, 1] ** 2
        print(f"{label}: {slope:.2f} more regret for each unit of D, R^2 {fit:.4f}")
    figure, (axes,) = new_figure(1)
    draw_lines(axes, rows, "D", ORDER)
    axes.set(xlabel="$D$", ylabel="regret at round 5,000")
    return figure


def on_public_map(name, path, title, options):
    comparison = run(name, options, map={"file": str(path)})
    figure, (axes,) = new_figure(1)
    draw_curves(axes, comparison, f"{title}, {comparison.study.cases[0].site.world.size} nodes")
    return figure


def figure5(options):
    path = options.roads or fetch_dataset("roadNet-CA")
    return on_public_map("figure5", path, "California roads", options)


def figure6(options):
    path = options.products or fetch_dataset("amazon0302")
    return on_public_map("figure6", path, "Amazon products", options)


FIGURES = dict(enumerate([figure1, figure2, figure3, figure4, figure5, figure6], 1))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=int, nargs="+", choices=FIGURES, default=list(FIGURES))
    parser.add_argument("--roads", default=os.environ.get("ROADS"), help="figure 5's map file")
    parser.add_argument("--products", default=os.environ.get("PRODUCTS"), help="figure 6's")
    parser.add_argument("--runs", type=int, help="in place of the launch files' own")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, default=Path("results/paper"))
    options = parser.parse_args(arguments)
    began, drawn = time.monotonic(), 0
    for number in options.only:
        try:
            save(FIGURES[number](options), options.out / f"figure{number}")
            drawn += 1
        except RobotGbError as error:
            print(f"Figure {number} was not drawn: {error}", file=sys.stderr)
            if number > 4:
                print("For maps on disk: make paper ROADS=FILE PRODUCTS=FILE", file=sys.stderr)
    print(f"\n{drawn} figures in {options.out}, after {time.monotonic() - began:.0f} s.")
    return 0 if drawn == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())
