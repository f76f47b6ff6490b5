"""The value of looking: what each node may add to the best, and how soon samples would tell."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel, subkernel
from robot_gb_controllers.scout.field import Commute, Field
from robot_gb_controllers.scout.laws import SURE, bernoulli_noise, density, mass_above
from robot_gb_controllers.scout.nearby import View
from robot_gb_controllers.scout.posterior import (
    CENTRE,
    CHANGED,
    DENSITY_AT_TOP,
    MASS_ABOVE_TOP,
    SURPRISE,
    WEIGHT,
    WIDTH,
    Posterior,
)
from robot_gb_controllers.scout.team import Claims


class Information(NamedTuple):
    """With an entry for each node."""

    values: Floats
    """The loss that knowing the node's mean is expected to avoid, over the rounds left."""
    rates: Floats
    """The share of that value which one sample resolves."""


class _Loss(NamedTuple):
    """Missing a mean that is x above the target loses `rounds` (x + `quadratic` x^2)."""

    target: float
    rounds: float
    quadratic: float
    follow_up: float
    high: float
    binary: bool
    leader: int
    """The target is a mean at this node. Where the commute differs, another mean equals it."""


class Appraiser:
    """`information` holds for the nodes and the target last appraised."""

    def __init__(self, mission: Mission, field: Field, curiosity: float, caution: float) -> None:
        self._field, self._curiosity, self._caution = field, curiosity, caution
        self._minimax_regret = math.sqrt(mission.size * mission.horizon) + mission.size
        self.information = Information(np.zeros(mission.size), np.zeros(mission.size))
        self.target = -math.inf
        """The mean that the robot expects to end up with."""

    def targets(self, nodes: Ints, left: int, claims: Claims) -> Iterator[float]:
        """Appraise `nodes` against the target, then against lower ones, down to the best known."""
        field, best = self._field, self._field.best
        if len(claims.taken):
            nodes = nodes[~field.taken[nodes]]
        if wide := len(nodes) > field.tuning.near:
            nodes = np.sort(nodes)  # the order in memory
        # A Newton step towards the target that exceeds the best by all that is to gain above it.
        target = min(max(self.target, best), field.prior.high)
        gain, slope = self._appraise(nodes, target, left)
        self.target = max(best, target + (best + gain - target) / (1 + slope))
        if abs(self.target - target) > (self.target - best) / 4:
            target = self.target
            self._appraise(nodes, target, left)
        self._leave_to_others(claims)
        yield target
        # A wide search is slow, so it has no step in between.
        for lower in [best] if wide else [(target + best) / 2, best]:
            self._appraise(nodes, lower, left)
            if lower == best:  # a stay there is what is left if no trip pays
                self.information.values[field.leader] = 0
            self._leave_to_others(claims)
            yield lower

    def highest(self, nodes: Ints | Indices, most: int) -> Ints:
        """Those of `nodes` that it is worth most to know."""
        values = self.information.values
        if len(nodes) > most:
            nodes = nodes[values[nodes].argpartition(-most)[-most:]]
        return np.sort(nodes[values[nodes] > 0]).astype(np.int64)

    def _appraise(self, nodes: Ints, target: float, left: int) -> tuple[float, float]:
        """Returns the value of all `nodes` for one round, and how fast it falls with the target."""
        field, prior, tuning = self._field, self._field.prior, self._field.tuning
        risk_aversion = self._caution / (self._minimax_regret * prior.span)
        quadratic = risk_aversion / 2 * left / self._curiosity
        loss = _Loss(
            target,
            self._curiosity * left,
            quadratic,
            tuning.follow_up,
            prior.high,
            prior.binary,
            field.leader,
        )
        return _appraise(nodes, field.posterior, field.commute, loss, self.information)

    def _leave_to_others(self, claims: Claims) -> None:
        if len(claims.nodes):
            _leave_to_others(claims, self._field.view, self.information)


@kernel
def _appraise(
    nodes: Ints, posterior: Posterior, commute: Commute, loss: _Loss, information: Information
) -> tuple[float, float]:
    """Fill in `information`. Returns what `Appraiser._appraise` does."""
    parts, expected, noises, alike = posterior
    values, rates = information
    total = slope = value = rate = own_total = own_slope = 0.0
    last = -1
    for node in nodes:
        # Most of a vast map is far from every sample, and all such nodes are alike.
        if (
            last >= 0
            and expected[node] == expected[last]
            and alike[node] == alike[last]
            and parts[node, SURPRISE, WIDTH] == parts[last, SURPRISE, WIDTH]
            and parts[node, CHANGED, WEIGHT] == parts[last, CHANGED, WEIGHT]
        ):
            values[node], rates[node] = value, rate
            total, slope = total + own_total, slope + own_slope
            continue
        last = -1 if len(commute.share) else node
        value = resolved = own_total = own_slope = 0.0
        target, share = loss.target, 1.0
        if len(commute.share):
            share = commute.share[node]
            worth = commute.share[loss.leader] * target + commute.earned[loss.leader]
            target = (worth - commute.earned[node]) / share
        for kind in range(CHANGED + 1 if target < loss.high else 0):
            centre, width = parts[node, kind, CENTRE], parts[node, kind, WIDTH]
            weight = parts[node, kind, WEIGHT]
            if weight < 1e-12 or target - centre > (SURE - 1) * width:
                continue
            z = (target - centre) / width
            top, at_top = (loss.high - centre) / width, parts[node, kind, DENSITY_AT_TOP]
            chance, at_z = mass_above(z) - parts[node, kind, MASS_ABOVE_TOP], density(z)
            gain = width * (at_z - at_top - z * chance)
            square = width**2 * ((1 + z * z) * chance - z * at_z + (2 * z - top) * at_top)
            if gain <= 0 or square <= 0:
                continue
            if kind < SURPRISE:
                weight /= alike[node]
            own_total += weight * (gain + loss.quadratic * square)
            own_slope += weight * (chance + 2 * loss.quadratic * gain)
            rival, noise = target + square / gain, noises[node]
            if loss.binary:
                noise = bernoulli_noise(expected[node], rival)
            part = weight * share * loss.rounds * (gain + loss.quadratic * square * share)
            rate = share_resolved((rival - expected[node]) ** 2 / (2 * noise))
            # A look that comes out well must still be told from the target, at the price of noise.
            part /= 1 + loss.follow_up * rate * noise * weight * at_z / (width * part)
            value += part
            resolved += part * rate
        rate = resolved / value if value else 0.0
        values[node], rates[node] = value, rate
        total, slope = total + own_total, slope + own_slope
    return total, slope


@subkernel
def share_resolved(evidence: float) -> float:
    """Nearly 1 - exp(-evidence), and several times faster."""
    return 1 - 1 / (1 + evidence * (1 + 0.5 * evidence))


@kernel
def _leave_to_others(claims: Claims, view: View, information: Information) -> None:
    """Take off the values what team-mates are about to resolve."""
    (indptr, indices), chances = view
    for index, node in enumerate(claims.nodes):
        for edge in range(indptr[node], indptr[node + 1]):
            evidence = claims.rounds[index] * chances[edge] * information.rates[indices[edge]]
            information.values[indices[edge]] *= 1 - share_resolved(evidence)
