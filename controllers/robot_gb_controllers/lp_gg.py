"""LP-GG: Algorithm 2 of Gong and Zhang, AAAI 2025."""

import math
from collections.abc import Iterator

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb.control.plan import Notes
from robot_gb.graph.cover import solve_cover


class LpGG(Controller):
    """Samples from a few places that see the whole map, and drops candidates that fall behind."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        cover = solve_cover(mission.detection)
        method = (
            "exact" if cover.exact else f"at most {cover.total / cover.lower_bound:.3f} of best"
        )
        candidates = np.ones(mission.size, bool)
        credit = belief.visits.copy()  # rounds spent before this start count towards the quotas
        epoch = 1
        while candidates.sum() > 1 and 4**epoch <= mission.horizon / math.e:
            if cover.total <= candidates.sum() * 2.0 ** (1 - epoch):
                weights = cover.weights * (mission.detection @ candidates > 0)
            else:
                weights = candidates / mission.detection.diagonal()
            weights[weights <= 1e-9] = 0
            now, before = (np.ceil(weights * quota(m, mission.horizon)) for m in (epoch, epoch - 1))
            due = np.minimum(now - before, mission.horizon).astype(np.int64)
            stays, credit = np.maximum(0, due - credit), np.maximum(0, credit - due)
            notes: Notes = {
                "phase": f"epoch {epoch}",
                "LP": f"{cover.total:.6g}, {method}",
                "cover": np.flatnonzero(stays),
                "candidates": np.flatnonzero(candidates),
            }
            for index, node in enumerate(_nearest_first(mission, belief, stays)):
                yield mission.route(belief, node, int(stays[node]), None if index else notes)
            observed = belief.count > 0
            best = belief.mean[candidates & observed].max(initial=-np.inf)
            candidates &= ~observed | (belief.mean + 2.0**-epoch >= best)
            epoch += 1
        left = np.flatnonzero(candidates)
        chosen = int(left[belief.mean[left].argmax()])
        while True:
            notes = {"phase": "settled", "chosen": chosen, "candidates": left}
            yield mission.route(belief, chosen, mission.horizon, notes)


def quota(epoch: int, horizon: int) -> float:
    """The samples that every candidate should have after an epoch."""
    return 4.0**epoch * math.log(horizon / 4.0**epoch) if epoch else 0.0


def _nearest_first(mission: Mission, belief: Belief, stays: Ints) -> Iterator[int]:
    done = (stays == 0).astype(np.int64)
    while len(path := mission.hops.to_nearest_zero(belief.node, done)):
        done[path[-1]] = 1
        yield int(path[-1])
