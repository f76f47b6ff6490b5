"""P from a user's table of `source,target,p`."""

from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Sparse, frozen_csr
from robot_gb.files.tables import read_table
from robot_gb.graph.node_tables import nodes_in
from robot_gb.graph.world import World
from robot_gb.sensors.sensor import Sensor


class FromTable(Sensor):
    """Takes its chances from a file."""

    file: str
    """A CSV file of one-way `source,target,p` rows."""

    def chances(self, world: World, rng: np.random.Generator) -> Sparse:
        return _read_detections(Path(self.file), world, self.own)


def _read_detections(path: Path, world: World, own: float) -> Sparse:
    """Rows are one-way. A node observes itself with chance `own` unless a row says otherwise."""
    table = read_table(path, ("source", "target", "p"))
    sources, targets = nodes_in(table, "source", world), nodes_in(table, "target", world)
    chances = table.numbers("p", 0, 1)
    kept = (sources >= 0) & (targets >= 0)
    keys = np.where(kept, sources * world.size + targets, -1)
    table.refuse_conflicts(keys, chances, "pair")
    if len(blind := np.flatnonzero(kept & (sources == targets) & (chances == 0))):
        raise table.error(blind[0], "a node must be able to observe itself; make 'p' more than 0")
    row_starts = np.arange(world.size + 1) * world.size
    diagonal = row_starts[:-1] + np.arange(world.size)
    keys, first = np.unique(np.r_[keys[kept], diagonal], return_index=True)
    chances = np.r_[chances[kept], np.full(world.size, own)][first]
    return frozen_csr(chances, keys % world.size, np.searchsorted(keys, row_starts))
