"""Random draws inside kernels. Each takes the generator's state and returns the next one first.

A leg's draws depend only on the seed and the leg's first round. So a leg can be looked at ahead of
time, or cut and drawn again, and no other leg changes.
"""

import math
from typing import TypeAlias

import numpy as np

from robot_gb.base.jit import subkernel

State: TypeAlias = np.uint64

# SplitMix64 (Steele, Lea and Flood, 2014).
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@subkernel
def _mix(bits: State) -> State:
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@subkernel
def state_at(key: int, round: int) -> State:
    return _mix(np.uint64(key) + np.uint64(round) * _STEP)


@subkernel
def uniform(state: State) -> tuple[State, float]:
    """Strictly between 0 and 1."""
    state += _STEP
    return state, (float(np.int64(_mix(state) >> np.uint64(12))) + 0.5) * 2.0**-52


@subkernel
def normal(state: State) -> tuple[State, float]:
    """Marsaglia's polar method."""
    while True:
        state, x = uniform(state)
        state, y = uniform(state)
        x, y = 2 * x - 1, 2 * y - 1
        radius = x * x + y * y
        if radius < 1:
            return state, x * math.sqrt(-2 * math.log(radius) / radius)


@subkernel
def chi_square(state: State, degrees: int) -> tuple[State, float]:
    """Twice a gamma variate, by Marsaglia and Tsang (2000)."""
    if degrees == 1:
        state, x = normal(state)
        return state, x * x
    shape = degrees / 2 - 1 / 3
    while True:
        state, x = normal(state)
        state, u = uniform(state)
        root = 1 + x / math.sqrt(9 * shape)
        cube = root * root * root
        if cube > 0 and math.log(u) < x * x / 2 + shape * (1 - cube + math.log(cube)):
            return state, 2 * shape * cube


@subkernel
def binomial(state: State, trials: int, chance: float) -> tuple[State, int]:
    if chance >= 1:
        return state, trials
    if trials == 1:
        state, u = uniform(state)
        return state, int(u < chance)
    rare = min(chance, 1 - chance)
    if trials * rare < 10:
        state, hits = _binomial_by_waiting(state, trials, rare)
    else:
        state, hits = _binomial_by_rejection(state, trials, rare)
    return state, hits if rare == chance else trials - hits


@subkernel
def _binomial_by_waiting(state: State, trials: int, chance: float) -> tuple[State, int]:
    """Counts the geometric waits that fit into the trials."""
    hits, used, miss = -1, 0.0, math.log1p(-chance)
    while used <= trials:
        state, u = uniform(state)
        used += np.floor(math.log(u) / miss) + 1
        hits += 1
    return state, hits


@subkernel
def _binomial_by_rejection(state: State, trials: int, chance: float) -> tuple[State, int]:
    """Hörmann's transformed rejection (BTRS, 1993)."""
    spread = math.sqrt(trials * chance * (1 - chance))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * chance
    mode = np.floor((trials + 1) * chance)
    while True:
        state, u = uniform(state)
        state, v = uniform(state)
        edge = 0.5 - abs(u - 0.5)
        hits = np.floor((2 * a / edge + b) * (u - 0.5) + trials * chance + 0.5)
        if hits < 0 or hits > trials:
            continue
        if edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return state, int(hits)
        height = math.log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b))
        against_mode = math.lgamma(mode + 1) - math.lgamma(hits + 1)
        against_mode += math.lgamma(trials - mode + 1) - math.lgamma(trials - hits + 1)
        if height <= against_mode + (hits - mode) * math.log(chance / (1 - chance)):
            return state, int(hits)


@subkernel
def poisson(state: State, mean: float) -> tuple[State, float]:
    """By inversion, or for a large mean by Hörmann's transformed rejection (PTRS, 1993)."""
    if mean < 10:
        state, u = uniform(state)
        hits, chance = 0.0, math.exp(-mean)
        while u > chance > 0:
            u -= chance
            hits += 1
            chance *= mean / hits
        return state, hits
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = -0.059 + 0.02483 * b
    while True:
        state, u = uniform(state)
        state, v = uniform(state)
        edge = 0.5 - abs(u - 0.5)
        hits = np.floor((2 * a / edge + b) * (u - 0.5) + mean + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return state, hits
        if hits >= 0 and (edge >= 0.013 or v <= edge):
            height = math.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b))
            if height <= hits * math.log(mean) - mean - math.lgamma(hits + 1):
                return state, hits
