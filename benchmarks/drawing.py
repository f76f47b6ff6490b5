"""Frames a second and seek times of the window at 1280 by 720, and the time that a video takes.

Run `python benchmarks/drawing.py [WORD]`. All of California and the Berlin grid need the folder of
public maps in ROBOT_GB_TEST_MAPS. A frame is everything but the copy to the display: the step in
time, reading the record and drawing the whole window. Times are CPU times.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from made_maps import warehouse
from measure import apart, print_table, public_map, seconds

from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.runner import play
from robot_gb_sim.viewer.live import Driven
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.replaying import replay
from robot_gb_sim.viewer.screen import Screen

_HALL = "generated"
CASES: dict[str, tuple[str | None, dict[str, Any]]] = {
    "house": ("house", {"horizon": 100_000}),
    "house, 10^6 moves": ("house", {"horizon": 10**6, "controller": "random"}),
    "100 m warehouse, 100 robots": (
        _HALL,
        {
            "controller": "patrol",
            "rewards": {"dynamics": "regrow"},
            "robot": {"count": 100, "speed": 0.3, "battery": "90min", "recharge": "45min"},
            "horizon": "3h",
        },
    ),
    "all of California": (
        public_map("roads/cal.cnode"),
        {"horizon": 10**6, "sensor": {"radius": 4000}, "rewards": {"field": "uniform"}},
    ),
    "Berlin grid": (public_map("grids/Berlin_1_256.map"), {"horizon": 10**6}),
}
HEADER = (
    *("run", "replay, frames/s", "live, frames/s", "panning, frames/s"),
    *("seek, ms", "20 s GIF, s", "20 s MP4, s", "peak MB"),
)


class Row(NamedTuple):
    run: str
    replay: float
    """Frames a second over the whole run at auto speed, 30 to each second of it."""
    live: float
    """The same while it is simulated and recorded."""
    panning: float
    seek_ms: float
    """The mean of 40 seeks to random rounds, each with its picture."""
    gif_seconds: float
    mp4_seconds: float
    """By the wall clock, since FFmpeg is a process of its own."""
    megabytes: float


def rows(word: str = "") -> Iterator[Row]:
    for name, (map, settings) in CASES.items():
        if map and word in name:
            with TemporaryDirectory() as scratch:
                warehouse(hall := Path(scratch, "hall.yaml"), 100)
                figures, megabytes = apart(_measure, str(hall) if map is _HALL else map, settings)
            yield Row(name, *figures, megabytes)


def frames_a_second(map: str, **settings: Any) -> float:
    """Over a whole run as the window shows it, simulating and recording included."""
    session = Session(build_scenario(_launch(map, settings)))
    with TemporaryDirectory() as folder, closing(session):
        session.record(Path(folder))
        return _play_through(Screen(Playhead([Driven(session)])))


def _launch(map: str, settings: dict[str, Any]) -> Launch:
    return load_map_launch(map, {"controller": "ucb-ggmax", "seed": 17, **settings})[0]


def _play_through(screen: Screen) -> float:
    screen.playhead.tick(1 / 60)  # compiles what needs it
    screen.draw()
    began, frames = time.process_time(), 0
    while not screen.playhead.over:
        screen.playhead.tick(1 / 30)
        screen.draw()
        frames += 1
    return frames / (time.process_time() - began)


def _measure(map: str, settings: dict[str, Any]) -> tuple[float, ...]:
    def pan() -> None:
        screen.map.camera = screen.map.camera.panned(1, 1)
        screen.draw()

    def seek() -> None:
        screen.playhead.seek(int(rng.integers(screen.playhead.end)))
        screen.playhead.tick(0)
        screen.draw()

    rng = np.random.default_rng(0)
    with TemporaryDirectory() as scratch:
        (run,) = play(_launch(map, settings), out=Path(scratch, "run"), picture=False)
        screen = Screen(Playhead([Playback(run)]))
        replayed = _play_through(screen)
        panning, seeking = 1 / _mean_seconds(pan, 40), 1000 * _mean_seconds(seek, 40)
        gif = _mean_seconds(lambda: replay(run, Path(scratch, "run.gif")), 1)
        mp4 = seconds(lambda: replay(run, Path(scratch, "run.mp4")))
    return replayed, frames_a_second(map, **settings), panning, seeking, gif, mp4


def _mean_seconds(job: Callable[[], None], repeats: int) -> float:
    began = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - began) / repeats


if __name__ == "__main__":
    print_table(HEADER, rows(*sys.argv[1:]))
