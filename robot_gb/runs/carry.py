"""Carries a belief over to another edition of its map, or to another reward range."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.knowledge import COUNT, DEVIATIONS, MEAN, OWN_COUNT, OWN_MEAN, Snapshot

NEW = -1


def same_places(old: Floats, new: Floats, reach: float) -> Ints:
    """For each `new` point, the `old` one within `reach` that it stands for, or `NEW`.

    The two must be each other's nearest, so that no sample counts twice.
    """
    from scipy.spatial import KDTree

    distances, nearest = KDTree(old).query(new)
    mutual = KDTree(new).query(old[nearest])[1] == np.arange(len(new))
    return np.where(mutual & (distances <= reach), nearest, NEW)


def ranged_snapshot(belief: Belief) -> Snapshot:
    """A snapshot that says what its unit scale means."""
    return {**belief.snapshot(), "range": np.array([belief.low, belief.span])}


def carried(snapshot: Snapshot, mission: Mission, sources: Ints | None = None) -> Belief:
    """The same belief on `mission`, whose nodes were the snapshot's `sources`, or are `NEW`.

    By default the snapshot's nodes are the mission's first. A robot whose node is gone is put on
    node 0. A snapshot that names no range has the mission's.
    """
    belief = mission.new_belief(0)
    arrays, node = dict(belief.snapshot()), snapshot["place"][0]
    ours: slice | Mask = slice(min(mission.size, snapshot["counts"].shape[1]))
    theirs: slice | Ints = slice(mission.size)
    if sources is not None:
        ours, theirs, node = sources != NEW, sources[sources != NEW], np.argmax(sources == node)
    # An older run's checkpoint may lack an array, which then starts afresh.
    for name in (arrays.keys() & snapshot.keys()) - {"place"}:
        arrays[name][..., ours] = snapshot[name][..., theirs]
    arrays["place"] = np.array([node * (node < mission.size), snapshot["place"][1]])
    low, span = snapshot.get("range", (belief.low, belief.span))
    if (low, span) != (belief.low, belief.span):
        counts, moments = arrays["counts"], arrays["moments"]
        for count, mean in (COUNT, MEAN), (OWN_COUNT, OWN_MEAN):
            rescaled = (low - belief.low + span * moments[mean]) / belief.span
            moments[mean] = np.where(counts[count] > 0, rescaled, 0)
        moments[DEVIATIONS] *= (span / belief.span) ** 2
    belief.restore(arrays)
    return belief
