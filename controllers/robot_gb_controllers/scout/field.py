"""The model of the field: keeps every node's posterior in step with the belief."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.graph.breadth_first import Frontier
from robot_gb.graph.edges import Edges
from robot_gb.graph.ossp import HOP
from robot_gb_controllers.scout.nearby import FAR, Nearest, View, in_moves, spread
from robot_gb_controllers.scout.posterior import (
    CHANGED,
    MASS,
    TYPICAL,
    WEIGHT,
    Posterior,
    Prior,
    Survey,
    infer,
    suspect,
)
from robot_gb_controllers.scout.prior import fit_moments, fit_shares, refutes_range
from robot_gb_controllers.scout.samples import Memory
from robot_gb_controllers.scout.tuning import Tuning
from robot_gb_controllers.scout.variogram import fit_correlation


class Commute(NamedTuple):
    """Sorties to a node whose mean is m earn `share` m + `earned` a round. Empty with no dock."""

    share: Floats = np.zeros(0)
    """Of a sortie, that is left for the node after the way out and back."""
    earned: Floats = np.zeros(0)
    """On those ways."""


class Field:
    """Call `update` after every plan."""

    def __init__(
        self,
        mission: Mission,
        belief: Belief,
        tuning: Tuning,
        surprises: float,
        smoothing: bool,
        changed: float = 0.0,
    ) -> None:
        self.belief, self.tuning, self.memory = belief, tuning, Memory(belief, tuning)
        self.view = View(Edges.of(mission.detection), mission.detection.data)
        self.prior, self.posterior = Prior(), Posterior.empty(mission.size)
        self.expected = self.posterior.expected
        self.updates = self.leader = 0
        self.commute, self.taken = Commute(), np.zeros(mission.size, bool)
        # On the way to a dock and in a team, samples come from more than the plan's nodes.
        self._known = belief.count.copy() if mission.fleet.docks or belief.team.size > 1 else None
        self._robots = mission.fleet.count
        self._surprises, self._smoothing, self._changed = surprises, smoothing, changed
        self._switch_cost = mission.switch_costs.sum() / max(len(mission.switch_costs), 1) + HOP
        nearest = Nearest(np.zeros(mission.size, np.int32), np.full(mission.size, FAR, np.int32))
        moves, points = Edges.of(mission.world.moves), in_moves(mission.world)
        self._survey = Survey(self.memory.trusted, moves, nearest, points)
        self._frontier, self._in_view = Frontier.of(mission.size), mission.in_view
        self._refit(belief.rounds)

    @property
    def best(self) -> float:
        """The expected mean of `leader`, the best node known."""
        return float(self.expected[self.leader])

    @property
    def stride(self) -> float:
        """How many times longer than at first plans should now be."""
        return 1 + self.updates / (self.tuning.stride * self._robots)

    def elect(self, nodes: Ints) -> None:
        """Let the best of `nodes` lead, if it is better."""
        rival = int(nodes[self.expected[nodes].argmax()])
        if self.expected[rival] > self.best and not len(self.commute.share):
            self.leader = rival

    @contextmanager
    def without(self, taken: Ints) -> Iterator[None]:
        """For one robot's decision, in which the nodes that others have taken pay nothing."""
        if self._known is None:
            yield
            return
        means, (share, earned) = self.expected[taken], self.commute
        self.expected[taken], self.taken[taken] = min(0.0, self.prior.low), True
        worth = share * self.expected + earned if len(share) else self.expected
        self.leader = int(worth.argmax())
        yield
        self.expected[taken], self.taken[taken] = means, False

    def update(self, driven: Ints, now: int) -> None:
        """Take in what the belief has learned along these nodes, up to round `now`."""
        self.updates += 1
        if self._known is None:
            viewed = np.concatenate([self._in_view(node) for node in driven], dtype=np.int64)
        else:
            viewed = np.flatnonzero(self.belief.count != self._known)
            self._known[viewed] = self.belief.count[viewed]
        self.memory.update(viewed)
        if self.memory.drop_if_outdated(viewed, self.posterior.noises, self.prior.binary):
            self._survey = self._survey._replace(samples=self.memory.trusted)
            self.posterior.parts[:, CHANGED] = 0
            self.updates = self._refit_at_update = 0
        samples = self._survey.samples
        if (
            self.updates >= self._refit_at_update
            or now >= self._refit_at_round
            or refutes_range(viewed, samples, self.prior, self.tuning.significance)
        ):
            self._refit(now)
        elif len(changed := self._spread(viewed[samples.counts[viewed] > 0], self.prior)):
            self._infer(changed, self.prior)
            self.elect(changed)

    def _refit(self, now: int) -> None:
        size, updates = len(self.expected), self.updates
        if len(seen := np.flatnonzero(self._survey.samples.counts)):
            best = self.best  # the fit uses the posterior as scratch space
            self.prior = self._with_leeway(self._fit(seen), best, len(seen))
        # Most of a vast map is far from every sample, and all such nodes are alike.
        far = self._survey.nearest.hops == FAR
        self._infer(np.r_[np.flatnonzero(~far), far.argmax()], self.prior)
        for column in self.posterior:
            column[far] = column[far.argmax()]
        self.leader = int(self.expected.argmax())
        # A refit passes over the whole map, so on a vast one it waits for more decisions.
        wait = 1 + min(updates, size // self.tuning.near)
        self._refit_at_update = int(np.ceil(updates * self.tuning.refit)) + wait
        self._refit_at_round = 4 * (now + 1)  # a long stay takes few plans

    def _fit(self, seen: Ints) -> Prior:
        survey, tuning = self._survey, self.tuning
        prior = fit_moments(seen, survey.samples, self._switch_cost, tuning)
        if self._surprises:
            prior = prior._replace(roughness=tuning.roughness)
        patch = 1.0
        if self._smoothing:
            centres = seen[:: 1 + len(seen) // tuning.fitted].copy()
            correlation, patch = fit_correlation(
                centres, survey, self._frontier, prior, tuning.lags
            )
            # A patch hides one peak, and a route across it sees about the root of its nodes.
            prior = prior._replace(correlation=correlation, patch=patch**0.5)
        survey.nearest.hops.fill(FAR)
        self._spread(seen, prior)
        # This sample must grow with the nodes seen, to show that surprises are rare.
        some = seen[:: 1 + int((len(seen) / tuning.fitted) ** 0.5)].copy()
        # To have met no surprise among n nodes does not show that they are much rarer than 1 in n.
        rarest = self._surprises * (1 / len(seen) + 1 / len(self.expected)) / 2
        prior = prior._replace(shares=self._shares(some, prior, rarest))
        if not len(prior.correlation):
            return prior
        # A peak is no outlier among its own slopes, but it is one for a robot that is far away.
        typical = prior.shares[TYPICAL]
        alone = self._shares(some, prior._replace(correlation=np.zeros(0)), rarest)[TYPICAL]
        outlying = max(typical - alone, tuning.odd_patches * patch / len(seen))
        return prior._replace(outlying=min(outlying, typical))

    def _with_leeway(self, prior: Prior, best: float, seen: int) -> Prior:
        """A mean near the top hints that the range is short, unless chance explains it."""
        leeway = self.tuning.leeway
        by_chance = prior.uniform and not len(prior.correlation) and seen * leeway > 1
        if by_chance or prior.binary or not self._surprises:
            return prior
        return prior._replace(high=max(prior.high, best + leeway * prior.span))

    def _shares(self, nodes: Ints, prior: Prior, rarest: float) -> tuple[float, float, float]:
        self._infer(nodes, prior._replace(shares=(1.0, 1.0, 1.0)))
        parts = self.posterior.parts[nodes, :CHANGED]
        return fit_shares(parts[..., WEIGHT] * parts[..., MASS], rarest, self.tuning)

    def _spread(self, sampled: Ints, prior: Prior) -> Ints:
        moves, nearest = self._survey.moves, self._survey.nearest
        found = spread(sampled, len(prior.correlation) - 1, moves, nearest, self._frontier)
        return self._frontier.queue[:found].astype(np.int64)

    def _infer(self, nodes: Ints, prior: Prior) -> None:
        infer(nodes, self._survey, prior, self.best, self.posterior)
        if self._changed and self.memory.may_be_outdated:
            suspect(nodes, self.memory.fresh, prior, self._changed, self.posterior)
