"""Download the paper's data sets into the user's cache."""

import logging
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from robot_gb.base.errors import InputError, RobotGbError, StorageError, suggest
from robot_gb.base.extras import require
from robot_gb.maps.datasets import DATASETS, Dataset
from robot_gb.maps.formats import read_map_file
from robot_gb.maps.settings import MapSettings

_log = logging.getLogger("robot_gb")
_SILENT_SECONDS = 30


class DownloadError(RobotGbError):
    """A data set did not arrive whole. Nothing of it is kept."""


def fetch_dataset(name: str, *, mirror: str | None = None) -> Path:
    """Return the map file of `cal`, `roadNet-CA` or `amazon0302`, downloading it if need be.

    From then on its name works as a map. `mirror` is the address of another folder that serves the
    publisher's files. A set enters the cache only once it reads as a map of the published size.
    """
    if (dataset := DATASETS.get(name.lower())) is None:
        names = (known.name for known in DATASETS.values())
        raise InputError(f"{name}: no such data set; {suggest(name, names)}")
    folder = dataset.path.parent
    if not dataset.is_fetched():
        require("pooch", "fetch", "robot-gb fetch")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".partial-", dir=folder.parent) as partial:
                address = (mirror or dataset.address).rstrip("/")
                for file in dataset.files:
                    _download(f"{address}/{file}", Path(partial, file))
                _check_whole(dataset, Path(partial), address)
                folder.mkdir(exist_ok=True)
                for file in dataset.files:
                    Path(partial, file).replace(folder / file)
        except OSError as error:
            cure = "make room there, or set XDG_CACHE_HOME to another folder"
            raise StorageError(f"{folder}: cannot be written ({error.strerror}); {cure}") from None
    _log.info(f"{dataset.name}: {dataset.credit}.")
    return dataset.path


def _download(address: str, path: Path) -> None:
    from pooch import HTTPDownloader
    from requests import RequestException

    columns = *Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn()
    with Progress(*columns, console=Console(file=sys.__stderr__)) as progress:
        bar = _Bar(progress, path)
        downloader = HTTPDownloader(bar, chunk_size=2**16, timeout=_SILENT_SECONDS)
        try:
            downloader(address, path, None)
        except (RequestException, ValueError) as error:
            cure = "try again, or name another server with --mirror"
            raise DownloadError(f"{address}: download failed ({error}); {cure}") from None
    # Without a promised length, only the end of a text file shows that its last line is whole.
    ends_well = bar.total or path.suffix == ".gz" or path.read_bytes().endswith(b"\n")
    if path.stat().st_size < bar.total or not ends_well:
        raise DownloadError(f"{address}: the download was cut off; try again")


def _check_whole(dataset: Dataset, folder: Path, address: str) -> None:
    """The publishers give no checksums, and a server need not say how long a file is."""
    try:
        world = read_map_file(folder / dataset.files[0], MapSettings())
    except InputError as error:
        cause = str(error).removeprefix(f"{folder}{os.sep}").rpartition(";")[0]
    else:
        edges = world.moves.nnz // 2
        if world.size == dataset.nodes and dataset.edges in (None, edges):
            return
        cause = f"{world.size:,} nodes and {edges:,} edges is not its published size"
    raise DownloadError(f"{address}: {dataset.name} did not arrive whole ({cause}); try again")


class _Bar:
    """Rich's bar behind the few methods of tqdm's that pooch calls."""

    total = 0

    def __init__(self, progress: Progress, path: Path) -> None:
        self.progress, self.path = progress, path
        self.task = progress.add_task(path.name, total=None)

    def update(self, _bytes: int) -> None:
        done = self.path.stat().st_size
        self.progress.update(self.task, total=self.total or None, completed=done)

    def reset(self) -> None:
        pass

    close = reset
