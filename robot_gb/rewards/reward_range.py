"""Learns the range of a real sensor's readings, which controllers take as their unit."""

import numpy as np

from robot_gb.rewards.belief import Belief

Range = tuple[float, float]

_OVERSHOOT = 0.25  # of the range, by which a mean may pass it
_DEVIATIONS = 5
_HEADROOM = 2.0  # better places than any seen so far must still seem possible
_HIGHEST = 0.75  # of a learned range; a controller would not look beyond a place at its top
_NARROWEST = 0.02  # of the range; means that differ by less are not on its scale


def contradicts(bounds: Range, belief: Belief, overshoot: float = _OVERSHOOT) -> bool:
    """Whether some node's mean lies further outside `bounds` than noise can explain."""
    (low, high), seen = bounds, belief.count > 0
    means = belief.estimates()[seen]
    repeats = belief.count.sum() - len(means)
    noise = belief.noise() * belief.span if repeats >= 10 else high - low
    margin = overshoot * (high - low) + _DEVIATIONS * noise / np.sqrt(belief.count[seen])
    return bool(((means > high + margin) | (means < low - margin)).any())


def learned_range(usual: Range, belief: Belief) -> Range:
    """The range to go on with: `usual` while that suits, and changes in few, large steps."""
    present = belief.low, belief.low + belief.span
    means = belief.estimates()[belief.count > 0]
    if not len(means):
        return present
    least, most = float(means.min()), float(means.max())
    spread = most - least
    if spread <= 1e-9 * max(abs(least), abs(most)):
        spread = 0.0
    if not contradicts(usual, belief, 0) and not 0 < spread < _NARROWEST * (usual[1] - usual[0]):
        return usual
    span = _HEADROOM * (spread or abs(most) or 1.0)
    lowest, highest = (belief.low + share * belief.span for share in (-_OVERSHOOT, _HIGHEST))
    holds = lowest <= least and most <= highest
    return present if holds and belief.span < 4 * span else (least, least + span)
