"""`robot-gb compare`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from robot_gb_sim.commands import options


def compare(
    file: Annotated[
        str, Argument(metavar="FILE", help="A launch file, a map file, or a bundled name.")
    ],
    assignments: options.Assignments = None,
    controllers: Annotated[
        str | None, Option(metavar="A,B", help="The others are measured against the first.")
    ] = None,
    runs: Annotated[str | None, Option(metavar="N", help="Seeds per controller.")] = None,
    horizon: options.Horizon = None,
    seed: Annotated[str | None, Option(metavar="N", help="The first seed.")] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Processes; by default one a core.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A folder for the results; by default under runs/.")
    ] = None,
) -> None:
    """Compare controllers over seeds and swept settings."""
    from robot_gb_sim.experiments import running

    settings = options.overrides(assignments, horizon=horizon, seed=seed)
    try:
        comparison = running.compare(
            file,
            controllers=controllers,
            runs=runs,
            jobs=jobs,
            cluster=cluster,
            out=out or True,
            **settings,
        )
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        raise Exit(130) from None
    print(f"{comparison}\nfiles: {comparison.folder}")
    raise Exit(1 if comparison.failures else 0)
