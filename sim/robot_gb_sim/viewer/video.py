"""A run as a GIF or MP4 file, drawn with no display."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from robot_gb.base.errors import StorageError
from robot_gb_sim.engine.progress import progress_bar
from robot_gb_sim.viewer.canvas import Size
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import Screen

FRAMES_A_SECOND = {".gif": 20, ".mp4": 30}
_UNCHANGED = 255  # the GIF's transparent colour


def write_video(screen: Screen, path: Path, seconds: float) -> None:
    """The format follows the ending, which is one of `FRAMES_A_SECOND`."""
    rate = FRAMES_A_SECOND[path.suffix.lower()]
    times = _instants(screen.playhead, seconds, rate)
    size, done = screen.canvas.rect.size, 0

    @lru_cache(1)
    def draw(time: float) -> bytes:
        """Four bytes a pixel: blue, green, red and a spare."""
        screen.playhead.time = time
        return screen.draw().pixels.tobytes()

    def pictures() -> Iterator[bytes]:
        nonlocal done
        for done, time in enumerate(times):  # noqa: B007
            yield draw(time)

    with progress_bar("frames", len(times), lambda: done):
        if path.suffix.lower() == ".gif":
            _write_gif(pictures(), path, rate, size, _palette(draw, times))
        else:
            _write_mp4(pictures(), path, rate, size)


def _instants(playhead: Playhead, seconds: float, rate: int) -> list[float]:
    """The time in each frame: auto speed, made to fit, and a rest at the end."""
    pacer, times = Playhead(playhead.lanes, seconds), [0.0]
    while not pacer.over:
        pacer.tick(1 / rate)
        times.append(pacer.time)
    count = max(2, round(seconds * rate))
    rest = min(rate, count // 10)
    steps = np.linspace(0, len(times) - 1, count - rest)
    return [*np.interp(steps, np.arange(len(times)), times).tolist(), *[times[-1]] * rest]


def _palette(draw: Callable[[float], bytes], times: Sequence[float]) -> Image.Image:
    """One set of colours for the whole GIF, so that what stands still does not flicker."""
    samples = [
        np.frombuffer(draw(times[len(times) * step // 6 - 1]), "<u4") for step in range(1, 7)
    ]
    colours, counts = np.unique(np.concatenate(samples), return_counts=True)
    # By the root of its area, or the background would crowd out the small, bright signs.
    weighted = np.repeat(colours, np.sqrt(counts).astype(np.int64))
    sheet = Image.frombytes("RGB", (len(weighted), 1), weighted.tobytes(), "raw", "BGRX")
    return sheet.quantize(_UNCHANGED, Image.Quantize.MEDIANCUT, kmeans=2)


def _write_gif(
    pictures: Iterator[bytes], path: Path, rate: int, size: Size, palette: Image.Image
) -> None:
    """A frame at a time, since `Image.save` keeps them all in memory."""
    with path.open("wb") as file:
        before = None
        for pixels in pictures:
            picture = Image.frombytes("RGB", size, pixels, "raw", "BGRX")
            frame = picture.quantize(palette=palette, dither=Image.Dither.NONE)
            now = np.asarray(frame)
            if before is None:
                frame.putpalette(bytes(palette.getpalette() or ()).ljust(768, b"\0"))
                file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0})[0])
            else:
                frame = Image.fromarray(np.where(now == before, np.uint8(_UNCHANGED), now))
            options = {"duration": 1000 // rate, "transparency": _UNCHANGED, "disposal": 1}
            chunks = GifImagePlugin.getdata(frame, (0, 0), **options)
            file.writelines(chunks)
            chunks.clear()  # Pillow leaves them in a cycle, which is collected late
            before = now
        file.write(b";")


def _write_mp4(pictures: Iterator[bytes], path: Path, rate: int, size: Size) -> None:
    from imageio_ffmpeg import get_ffmpeg_exe

    # More players take 4:2:0, but it needs even sides.
    width, height = size
    colour = "yuv444p" if width % 2 or height % 2 else "yuv420p"
    command = [
        *(get_ffmpeg_exe(), "-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "bgr0"),
        *("-s", f"{width}x{height}", "-r", str(rate), "-i", "-"),
        *("-pix_fmt", colour, "-c:v", "libx264"),
        *("-preset", "veryfast", "-crf", "20", "-movflags", "+faststart", f"file:{path}"),
    ]
    # imageio-ffmpeg's own writer ignores FFmpeg's exit status, and would pass off half a file.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        with suppress(BrokenPipeError):
            encoder.stdin.writelines(pictures)
        complaint = encoder.communicate()[1].decode(errors="replace").strip()
    if encoder.returncode or complaint:
        cause = complaint.partition("\n")[0] or f"FFmpeg ended with status {encoder.returncode}"
        raise StorageError(f"cannot write {path.name}: {cause}")
