"""The public data sets of the paper, and where `robot-gb fetch` keeps them."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Dataset:
    name: str
    address: str
    """The folder on the publisher's server."""
    files: tuple[str, ...]
    """The first one is the map."""
    nodes: int
    edges: int | None
    """Two-way edges, where the publisher's count is one of those."""
    credit: str

    @property
    def path(self) -> Path:
        return cache_folder() / self.name / self.files[0]

    def is_fetched(self) -> bool:
        return all(self.path.with_name(file).is_file() for file in self.files)


_SNAP = "https://snap.stanford.edu/data"
_BY_SNAP = "from the Stanford Large Network Dataset Collection (SNAP), by Leskovec and Krevl"
DATASETS = {
    dataset.name.lower(): dataset
    for dataset in (
        Dataset(
            "cal",
            "https://www.cs.utah.edu/~lifeifei/research/tpq",
            ("cal.cnode", "cal.cedge"),
            21_048,
            21_693,
            "California's road network, published by Li et al. (SSTD 2005)",
        ),
        Dataset(
            "roadNet-CA",
            _SNAP,
            ("roadNet-CA.txt.gz",),
            1_965_206,
            None,
            f"California's roads, {_BY_SNAP}",
        ),
        Dataset(
            "amazon0302",
            _SNAP,
            ("amazon0302.txt.gz",),
            262_111,
            None,
            f"Amazon products bought together, {_BY_SNAP}",
        ),
    )
}


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "robot-gb"
