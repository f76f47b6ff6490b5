"""The model of the field: keeps every node's posterior in step with the belief."""

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel
from robot_gb_controllers.scout.posterior import EVIDENCE, Prior, infer
from robot_gb_controllers.scout.prior import fit_prior
from robot_gb_controllers.scout.tactics import BROWSE, SWEEP

# A refit passes over the whole map, so they grow ever rarer, and sooner so on a vast one.
_REFIT_GROWTH, _VAST_REFIT_GROWTH, _VAST = 1.3, 3.0, 100_000


class Field:
    """Call `update` after every plan. The arrays have an entry per node."""

    def __init__(self, mission: Mission, belief: Belief, surprises: float, smoothing: bool) -> None:
        self.parts = np.zeros((mission.size, 2, EVIDENCE + 1))
        self.expected = np.zeros(mission.size)
        self.noises = np.zeros(mission.size)
        self.updates = self.leader = 0
        self._mission, self.belief, self._options = mission, belief, (surprises, smoothing)
        self._scratch = np.zeros(mission.size, np.int64), np.empty(mission.size, np.int64)
        self._refit()

    @property
    def best(self) -> float:
        """The expected mean of `leader`, the best node known."""
        return float(self.expected[self.leader])

    def elect(self, nodes: Ints) -> None:
        """Let the best of `nodes` lead, if it is better."""
        rival = int(nodes[self.expected[nodes].argmax()])
        if self.expected[rival] > self.best:
            self.leader = rival

    def update(self, driven: Ints) -> None:
        """Take in what the belief has learned along these nodes."""
        self.updates += 1
        if self.updates >= self._refit_at:
            self._refit()
            return
        view, moves = self._mission.detection, self._mission.world.moves
        graphs = view.indptr, view.indices, moves.indptr, moves.indices
        changed = self._scratch[1][: _affected(driven, *graphs, *self._scratch)]
        self._infer(changed, self.prior)
        self.elect(changed)

    def _refit(self) -> None:
        self.prior = fit_prior(self.belief, self._evidence, *self._options)
        self.tactics = BROWSE if self.prior.surprise > 0.5 else SWEEP
        self._infer(np.arange(self._mission.size), self.prior)
        self.leader = int(self.expected.argmax())
        growth = _REFIT_GROWTH if self._mission.size < _VAST else _VAST_REFIT_GROWTH
        self._refit_at = self.updates * growth + 1

    def _evidence(self, nodes: Ints, prior: Prior) -> Floats:
        self._infer(nodes, prior)
        return self.parts[nodes, :, EVIDENCE]

    def _infer(self, nodes: Ints, prior: Prior) -> None:
        belief, moves = self.belief, self._mission.world.moves
        samples = belief.count, belief.mean, belief.deviations
        results = self.parts, self.expected, self.noises
        infer(nodes, moves.indptr, moves.indices, *samples, tuple(prior), *results)


@kernel
def _affected(
    driven: Ints,
    view_indptr: Indices,
    view_indices: Indices,
    move_indptr: Indices,
    move_indices: Indices,
    marks: Ints,
    found: Ints,
) -> int:
    """List what is in view of `driven`, then the neighbours of that; return how many.

    The tail of a one-way edge is missed, and catches up when it is seen or at the next refit.
    """
    size = 0
    for step in range(2):
        indptr, indices = (move_indptr, move_indices) if step else (view_indptr, view_indices)
        for node in found[:size] if step else driven:
            for edge in range(indptr[node], indptr[node + 1]):
                other = indices[edge]
                if not marks[other]:
                    marks[other], found[size] = 1, other
                    size += 1
    for index in range(size):
        marks[found[index]] = 0
    return size
