"""`robot-gb fetch`."""

from typing import Annotated

from typer import Argument, Option


def fetch(
    dataset: Annotated[str, Argument(metavar="DATASET", help="cal, roadNet-CA or amazon0302.")],
    mirror: Annotated[
        str | None, Option(metavar="URL", help="Another folder that serves the same files.")
    ] = None,
) -> None:
    """Download one of the paper's data sets. Its name then works as a MAP."""
    from robot_gb_sim.fetch import fetch_dataset

    print(fetch_dataset(dataset, mirror=mirror))
