"""A comparison's three tables, worked out from its outcomes a row at a time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.sweep import Row
from robot_gb_sim.experiments.trial import curve_rounds

_TOTALS = ("regret", "reward", "switches", "distance", "seconds")


def run_row(study: Study, run: int, figures: Row) -> Row:
    case, seed, entrant = study.locate(run)
    return {"controller": study.labels[entrant], "seed": seed, **figures, **study.points[case]}


def result_columns(study: Study) -> list[str]:
    own = study.model.figure_names
    return ["controller", "seed", *_TOTALS, *study.points.axes, *own, "episodes", *_terms(study)]


def result_rows(study: Study, outcomes: Records) -> Iterator[Row]:
    for outcome in outcomes:
        row = run_row(study, int(outcome["run"]), {key: outcome[key].item() for key in _TOTALS})
        row |= zip(study.model.figure_names, outcome["figures"].tolist(), strict=True)
        yield row | {key: outcome[key].item() for key in ("episodes", *_terms(study))}


def summary_rows(study: Study, outcomes: Records) -> Iterator[Row]:
    for point, groups in _by_case(study, outcomes):
        baseline = None
        for label, mine in groups:
            seeds = mine["run"] // len(study.labels)
            scores = study.model.shown(mine["regret"], mine["rounds"])
            if baseline is None:
                baseline, differences = (label, seeds, scores), np.empty(0)
            else:
                _, ours, theirs = np.intersect1d(seeds, baseline[1], return_indices=True)
                differences = scores[ours] - baseline[2][theirs]
            row = {"controller": label, "runs": len(mine)}
            row |= zip(("mean", "ci95"), map(float, interval(scores)), strict=True)
            keys = "difference", "difference_ci95"
            row |= zip(keys, map(float, interval(differences)), strict=True)
            row |= {"against": baseline[0], "seconds": float(mine["seconds"].mean())}
            row |= point | _lower_bound(study, mine)
            spread = np.quantile(scores, [0.5, 0.9, 1]).tolist()
            row |= zip(("median", "p90", "worst"), spread, strict=True)
            row["worst_seed"] = study.locate(int(mine["run"][scores.argmax()]))[1]
            row["episodes"] = float(mine["episodes"].mean())
            if study.shows_reward:
                keys = "reward", "reward_ci95"
                row |= zip(keys, map(float, interval(mine["reward"])), strict=True)
            yield row | {key: _typical(mine[key]) for key in _terms(study)}


def curve_rows(study: Study, outcomes: Records) -> Iterator[Row]:
    is_timed = (outcomes["period"] > 0).any()
    for point, groups in _by_case(study, outcomes):
        for label, mine in groups:
            rounds, columns = np.unique(curve_rounds(int(mine["rounds"][0])), return_index=True)
            means, halves = interval(study.model.shown(mine["curve"][:, columns], rounds))
            rest, period = point | _lower_bound(study, mine), _typical(mine["period"])
            for round, mean, half in zip(
                rounds.tolist(), means.tolist(), halves.tolist(), strict=True
            ):
                row = {"controller": label, "round": round, "mean": mean, "ci95": half} | rest
                yield row | {"time": round * period} if is_timed else row


def interval(samples: Floats) -> tuple[Any, Any]:
    """The mean down the rows, and half the width of its 95% interval by Student's t."""
    from scipy.special import stdtrit

    count, unknown = len(samples), np.full(samples.shape[1:], np.nan)
    if count < 2:
        return samples[0] if count else unknown, unknown
    error = samples.std(axis=0, ddof=1) / math.sqrt(count)
    return samples.mean(axis=0), stdtrit(count - 1, 0.975) * error


def _by_case(study: Study, outcomes: Records) -> Iterator[tuple[Row, list[tuple[str, Records]]]]:
    """Each case's swept settings, and the outcomes of each controller that has any."""
    _, seeds, entrants = study.shape
    cases, firsts = np.unique(outcomes["run"] // (seeds * entrants), return_index=True)
    for case, first, end in zip(cases, firsts, np.r_[firsts, len(outcomes)][1:], strict=True):
        whose = (of_case := outcomes[first:end])["run"] % entrants
        groups = [(label, of_case[whose == place]) for place, label in enumerate(study.labels)]
        yield study.points[int(case)], [group for group in groups if len(group[1])]


def _lower_bound(study: Study, outcomes: Records) -> Row:
    """On the score, if the reward model gives one."""
    means = zip(study.model.figure_names, outcomes["figures"].mean(axis=0).tolist(), strict=True)
    return {name: mean for name, mean in means if name == "lower_bound"}


def _terms(study: Study) -> list[str]:
    """The columns that only the robots' settings or changing means call for."""
    terms = ["period", "places"] if study.has_robot_settings else []
    if study.model.hindsight:
        return [*terms, "best_fixed", "clairvoyant"]
    return [*terms, "informed_best", "informed_share"] if terms and study.model.steady else terms


def _typical(values: Floats) -> Any:
    """The mean, which is exact where all are equal."""
    return (values[0] if (values == values[0]).all() else values.mean()).item()
