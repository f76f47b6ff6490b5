"""`robot-gb replay`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robot_gb.base.errors import InputError


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="The folder that a run or a race left.")],
    video: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .gif or .mp4, and open no window.")
    ] = None,
    size: Annotated[
        str | None, Option(metavar="WxH", help="In pixels; by default 1280x720.")
    ] = None,
    seconds: Annotated[float, Option(metavar="S", help="How long the video lasts.")] = 20.0,
    layer: Annotated[
        str | None,
        Option(metavar="NAME", help="A tab of the window, such as belief, visits or dirt."),
    ] = None,
    follow: Annotated[
        int | None, Option(metavar="N", help="Keep close to this robot; the first is 0.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace the video if it exists.")] = False,
) -> None:
    """Show a stored run in the window, or write it as a video."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[x,]\s*(\d{1,9})\s*", size or "", re.IGNORECASE)
    if size is not None and not sides:
        raise InputError(f"--size: '{size}' is no size; give width and height, as in 1280x720")
    from robot_gb_sim.viewer import replaying

    pixels = (int(sides[1]), int(sides[2])) if sides else None
    replaying.replay(
        run, video, size=pixels, seconds=seconds, layer=layer, follow=follow, force=force
    )
    if video:
        print(video)
