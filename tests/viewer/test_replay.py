"""`robot-gb replay`, and its videos read back."""

import shutil

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from robot_gb.base.errors import StorageError
from robot_gb_sim.viewer import display_available
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.replaying import replay
from robot_gb_sim.viewer.screen import Screen


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("sys.platform", "linux")


@pytest.fixture(scope="module")
def run(stored):
    return stored(horizon=2000)


def error_against_the_screen(picture, run, time):
    screen = Screen(Playhead([Playback(run)]), (333, 201), interactive=False)
    screen.playhead.time = time
    return np.abs(screen.draw().to_rgb() - np.asarray(picture, int)).mean()


def test_a_gif_runs_from_start_to_end(cli, run):
    status, out, _ = cli("replay", run.folder, "--video=a.GIF", "--size=333x201", "--seconds=0.75")
    assert (status, out) == (0, "a.GIF\n")
    with Image.open("a.GIF") as gif:
        assert (gif.size, gif.n_frames, gif.info["duration"]) == ((333, 201), 15, 50)
        assert error_against_the_screen(gif.convert("RGB"), run, 0) < 4
        gif.seek(14)
        assert error_against_the_screen(gif.convert("RGB"), run, 2000) < 4
        assert error_against_the_screen(gif.convert("RGB"), run, 0) > 6


def test_an_mp4_of_odd_size_keeps_it(run, tmp_path):
    replay(run, tmp_path / "a.mp4", size=(333, 201), seconds=0.5)
    facts, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    assert (facts["size"], len(frames)) == ((333, 201), 15)
    last = np.frombuffer(frames[-1], np.uint8).reshape(201, 333, 3)
    assert error_against_the_screen(last, run, 2000) < 6 < error_against_the_screen(last, run, 0)


def test_a_race_and_a_run_of_no_rounds_replay(recording, run, tmp_path):
    session = recording()
    session.close()
    shutil.copytree(run.folder, tmp_path / "race/1-a")
    shutil.copytree(session.recorder.writer.folder, tmp_path / "race/2-b")
    for name in ("race", "race/2-b"):
        replay(tmp_path / name, tmp_path / f"{name}.gif", size=(200, 120), seconds=0.5)
        with Image.open(tmp_path / f"{name}.gif") as gif:
            assert gif.n_frames == 10


def test_a_file_is_replaced_only_by_force_and_only_by_a_whole_video(
    cli, run, tmp_path, monkeypatch
):
    (tmp_path / "a.mp4").write_text("mine")
    status, _, error = cli("replay", run.folder, "--video=a.mp4")
    assert status == 2
    assert "--force" in error
    with monkeypatch.context() as patch:
        patch.setattr("imageio_ffmpeg.get_ffmpeg_exe", lambda: shutil.which("false"))
        with pytest.raises(StorageError, match="status 1"):
            replay(run, tmp_path / "a.mp4", force=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.mp4", "mine")]
    cli("replay", run.folder, "--video=a.mp4", "--force", "--size=64x64", "--seconds=0.1")
    assert (tmp_path / "a.mp4").read_bytes()[4:8] == b"ftyp"


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("--video=a.avi", ".gif or .mp4"),
        ("--video=a.gif --size=big", "1280x720"),
        ("--video=a.gif --size=10x99999", "64 to 8192"),
        ("--video=a.gif --seconds=nan", "above 0"),
        ("--video=a.gif --layer=visit", "did you mean 'visits'"),
        ("", "--video"),
    ],
)
def test_bad_input_names_its_cure(cli, run, tmp_path, words, cure):
    status, _, error = cli("replay", run.folder, *words.split())
    assert status == 2
    assert cure in error
    assert not list(tmp_path.iterdir())


def test_without_a_display_none_is_available():
    assert not display_available()
