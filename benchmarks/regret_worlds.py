"""The worlds of regret.py, as launch settings, and how to play them."""

from collections import defaultdict

import numpy as np
from measure import public_map

from robot_gb_sim import compare
from robot_gb_sim.truth.fields import Hotspots, distances_from, span

FIRST_SEED = 80_000
OPTIONS = {"seed": FIRST_SEED, "jobs": None}
HOPS = {"model": "hops", "hops": 1, "p": 0.7}
HOUSE = {"map": "house"}
BERNOULLI = {"noise": "bernoulli"}


def regrets(settings, controllers, runs, **options):
    """Each controller's regret in every run."""
    comparison = compare(settings, controllers=controllers, runs=runs, **OPTIONS | options)
    if comparison.failures:
        raise RuntimeError(comparison.failures[0])
    found = defaultdict(list)
    for row in comparison.results:
        found[row["controller"]].append(row["regret"])
    return {label: np.array(values) for label, values in found.items()}


def grid(size):
    return {"map": {"file": "grid", "size": size}}


def with_means(settings, means, **rewards):
    return settings | {"rewards": {"means": means, **rewards}}


def standard():
    """The name and settings of each of the 16 cases. Bundled maps stand in for the public ones."""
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


def hotspots(rng, world):
    return Hotspots().means(world, rng)


def uniform(rng, world):
    return rng.random(world.size)


def valley(rng, world):
    away = distances_from(world, rng.integers(world.size))
    return np.where(away == 0, 0.9, 0.1 + 0.5 * (away / away.max()) ** 2)


def corridor(rng, world):
    return np.r_[rng.uniform(0.4, 0.6, 20), [0.05] * (world.size - 30), rng.uniform(0.8, 0.95, 10)]


def twins(rng, world):
    one = distances_from(world, rng.integers(world.size)).argmax()
    away = np.array([distances_from(world, one)] * 2)
    away[1] = distances_from(world, away[0].argmax())
    bumps = rng.permutation([[0.75], [0.73]]) * np.exp(-0.5 * (away / 0.06 / span(world)) ** 2)
    return 0.05 + bumps.max(axis=0)


def faint(rng, world):
    return 0.1 * rng.random(world.size)


def click_rates(rng, world):
    return rng.beta(1, 30, world.size)


def needle(rng, world):
    return rng.permutation([0.55] + [0.5] * (world.size - 1))


def rare_needle(rng, world):
    return rng.permutation([0.05] + [0.01] * (world.size - 1))


def one_good_arm(rng, world):
    return rng.permutation([0.6] + [0.5] * (world.size - 1))


_HALL = {"map": {"file": "line", "size": 200}, "sensor": HOPS}
_ARMS = {"map": {"file": "line", "size": 20}, "sensor": "none"}
_LONG = grid(10) | {"horizon": 10**6}
_WIDE = {"range": [0, 10_000], "sigma": 0.1}

MISLEADING = {
    "one high node in a smooth valley": with_means(HOUSE, valley),
    "the same, sigma 0.316": with_means(HOUSE, valley, sigma=0.316),
    "a better room behind a long poor corridor": with_means(_HALL, corridor),
    "hotspots, Bernoulli": with_means(HOUSE, hotspots, **BERNOULLI),
    "all means below 0.1": with_means(HOUSE, faint),
    "two far peaks, 0.02 apart": with_means(HOUSE, twins),
}
HARD = {
    "click rates": with_means(grid(30), click_rates, **BERNOULLI),
    "rare needle": with_means(_LONG, rare_needle, **BERNOULLI),
    "needle": with_means(_LONG, needle, sigma=0.316),
    "one good arm": with_means(_ARMS, one_good_arm, **BERNOULLI),
    "hotspots, range 10,000 times too wide": with_means(HOUSE, hotspots, **_WIDE),
    "uniform, range 10,000 times too wide": with_means(HOUSE, uniform, **_WIDE),
}
SMOOTH = grid(40) | {"rewards": {"field": "smooth"}}
