"""Show a stored run: what `robot-gb replay` does."""

import os
from dataclasses import replace
from os import PathLike
from pathlib import Path

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.extras import require
from robot_gb.files.output import new_file
from robot_gb.files.run_names import SUMMARY
from robot_gb.runs.reader import Run
from robot_gb_sim.viewer import UNSEEN_DRIVERS, display_available
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import DEFAULT_SIZE, Screen
from robot_gb_sim.viewer.style import LANES
from robot_gb_sim.viewer.video import FRAMES_A_SECOND, write_video
from robot_gb_sim.viewer.window import show

SIDES = range(64, 8193)
MOST_SECONDS = 3600
_FOLLOWING_ZOOM = 2.0


def replay(
    run: Run | str | PathLike[str],
    video: str | PathLike[str] | None = None,
    *,
    size: tuple[int, int] | None = None,
    seconds: float = 20.0,
    layer: str | None = None,
    follow: int | None = None,
    force: bool = False,
) -> None:
    """Open a stored run, or a race's folder, in the window; or write it as a `.gif` or `.mp4`.

    `size` is in pixels, `seconds` is the video's length, and `layer` names the layer to show.
    `follow` is a robot's number: its plan is shown, and the camera stays close to it.
    Only with `force` does a video replace a file.
    """
    if size and not (size[0] in SIDES and size[1] in SIDES):
        raise InputError(f"--size: each side takes {SIDES[0]} to {SIDES[-1]} pixels")
    if not 0 < seconds <= MOST_SECONDS:
        raise InputError(f"--seconds: give a length above 0 and up to {MOST_SECONDS}")
    ending = None if video is None else Path(video).suffix.lower()
    if ending not in (None, *FRAMES_A_SECOND):
        raise InputError(f"{video}: unknown kind of video; end its name in .gif or .mp4")
    if ending == ".mp4":
        require("imageio_ffmpeg", "video", "An MP4 video")
    playhead = Playhead(
        [Playback(each) for each in ([run] if isinstance(run, Run) else _runs(Path(run)))]
    )
    screen = Screen(playhead, size or DEFAULT_SIZE, interactive=video is None)
    if layer is not None:
        layers = {each.name.lower(): each for each in screen.layers}
        if layer.lower() not in layers:
            raise InputError(f"--layer: this run has no layer '{layer}'; {suggest(layer, layers)}")
        screen.layer = layers[layer.lower()]
    if follow is not None:
        if follow not in range(count := playhead.lanes[0].run.mission.fleet.count):
            raise InputError(f"--follow: this run has no robot {follow}; give 0 to {count - 1}")
        screen.robot, screen.following = follow, True
        screen.map.camera = replace(screen.map.camera, zoom=_FOLLOWING_ZOOM)
    if video is not None:
        with new_file(video, force) as draft:
            write_video(screen, draft, seconds)
    elif display_available():
        show(screen, closes_itself=os.environ.get("SDL_VIDEODRIVER") in UNSEEN_DRIVERS)
    else:
        raise InputError("no display to replay on; write a file with --video run.gif")


def _runs(folder: Path) -> list[Run]:
    entrants = sorted(path.parent for path in folder.glob(f"[1-{len(LANES)}]-*/{SUMMARY}"))
    if (folder / SUMMARY).exists() or not 2 <= len(entrants) <= len(LANES):
        return [Run(folder)]
    runs = [Run(entrant) for entrant in entrants]
    if any(other.world.ids != runs[0].world.ids for other in runs):
        raise InputError(f"{folder}: its runs are on different maps; give one run's folder")
    if any(other.mission.fleet != runs[0].mission.fleet for other in runs):
        raise InputError(f"{folder}: its runs have different robots; give one run's folder")
    return runs
