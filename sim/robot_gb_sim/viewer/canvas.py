"""Smooth lines, discs and text on a pygame surface, thousands at a call."""

import math
from ctypes import c_uint32
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray
from pygame import Rect, Surface

from robot_gb.base.arrays import Floats
from robot_gb.base.jit import kernel
from robot_gb_sim.viewer.style import BLACK, TEXT, Colours, rgb

Size = tuple[int, int]
_FINE = 2  # text is set this much larger and then shrunk, which spaces small letters evenly


class Canvas:
    """Places are in pixels. Widths and text sizes are in units, which grow with the window."""

    def __init__(self, size: Size, unit: float = 1.0) -> None:
        self.surface = Surface(size, 0, 32, (0xFF0000, 0xFF00, 0xFF, 0))
        self.rect = self.surface.get_rect()
        self.unit = unit
        # By address, since pygame's own views lock the surface for as long as anything holds
        # them, and Numba's compiler holds a kernel's arguments until the next garbage collection.
        rows = c_uint32 * self.rect.w * self.rect.h
        self.pixels: Colours = np.asarray(rows.from_address(self.surface._pixels_address))
        """Rows of pixels to read and write, for as long as this canvas lives."""

    def to_rgb(self) -> NDArray[np.uint8]:
        data = bytearray(pygame.image.tobytes(self.surface, "RGB"))
        return np.frombuffer(data, np.uint8).reshape(self.rect.h, self.rect.w, 3)

    def box(self, rect: Rect, colour: int, corner: float = 0, outline: int = 0) -> None:
        pygame.draw.rect(self.surface, rgb(colour), rect, outline, round(corner * self.unit))

    def lines(self, starts: ArrayLike, ends: ArrayLike, colours: ArrayLike, width: float) -> None:
        """A single start, end or colour serves all the lines."""
        self._stroke(starts, ends, colours, width * self.unit / 2, -1.0)

    def path(self, points: ArrayLike, colours: ArrayLike, width: float) -> None:
        corners = np.asarray(points)
        self.lines(corners[:-1], corners[1:], colours, width)

    def polygon(self, rings: list[Floats], colour: int) -> None:
        """An outline and its holes, each closed."""
        import shapely

        # Close up, corners lie further off than pygame's whole numbers reach.
        area = shapely.make_valid(shapely.Polygon(rings[0], rings[1:]))
        seen = shapely.clip_by_rect(area, -2, -2, self.rect.w + 2, self.rect.h + 2)
        for part in shapely.get_parts(shapely.get_parts(seen)):
            if outlines := [shapely.get_coordinates(ring) for ring in shapely.get_rings(part)]:
                # There and back to each hole, so that the even-odd rule leaves it out.
                corners = np.vstack([np.r_[ring, outlines[0][:1]] for ring in outlines])
                pygame.draw.polygon(self.surface, rgb(colour), corners.tolist())

    def discs(self, centres: ArrayLike, colours: ArrayLike, radius: float) -> None:
        self._stroke(centres, centres, colours, radius * self.unit, -1.0)

    def rings(self, centres: ArrayLike, colours: ArrayLike, radius: float, width: float) -> None:
        outer, inner = (radius + width / 2) * self.unit, (radius - width / 2) * self.unit
        self._stroke(centres, centres, colours, outer, inner)

    def text(
        self,
        words: str,
        place: tuple[float, float],
        size: float = 13,
        colour: int = TEXT,
        anchor: str = "midleft",
        *,
        bold: bool = False,
        room: float = math.inf,
        halo: bool = False,
    ) -> Rect:
        """One line, cut short if it is wider than `room`. `anchor` names a point of a `Rect`."""
        picture = _written(words, self._points(size), colour, bold, room, halo)
        rect = picture.get_rect()
        setattr(rect, anchor, (round(place[0]), round(place[1])))
        self.surface.blit(picture, rect)
        return rect

    def width_of(self, words: str, size: float = 13, bold: bool = False) -> int:
        return _written(words, self._points(size), TEXT, bold, math.inf, False).get_width()

    def wrap(self, words: str, room: float, size: float = 13) -> tuple[str, ...]:
        return _wrapped(words, self._points(size), room)

    def _points(self, size: float) -> int:
        return max(4, round(size * self.unit * _FINE))

    def _stroke(
        self, starts: ArrayLike, ends: ArrayLike, colours: ArrayLike, outer: float, inner: float
    ) -> None:
        tails = np.array(starts, np.float64, order="C").reshape(-1, 2)
        if not len(tails):
            return
        heads = tails if ends is starts else np.array(ends, np.float64, order="C").reshape(-1, 2)
        paints = np.array(colours, np.uint32).reshape(-1)
        if len(heads) and len(paints):
            _stroke(self.pixels, tails, heads, paints, float(outer), float(inner))


@cache
def _font(points: int, bold: bool) -> pygame.font.Font:
    from matplotlib import get_data_path

    pygame.font.init()
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return pygame.font.Font(Path(get_data_path(), "fonts", "ttf", name), points)


def _printable(words: str) -> str:
    if (words := words[:600]).isprintable():
        return words
    return "".join(letter if letter.isprintable() else " " for letter in words)


@lru_cache(512)
def _written(words: str, points: int, colour: int, bold: bool, room: float, halo: bool) -> Surface:
    font, words = _font(points, bold), _printable(words)
    while len(words) > 1 and (width := font.size(words)[0] / _FINE) > room:
        words = words[: max(0, min(len(words) - 2, int(len(words) * room / width)))] + "…"
    if not font.size(words)[0]:  # SDL refuses to write text of no width
        words = " "
    large = font.render(words, True, rgb(colour))
    letters = pygame.transform.smoothscale(large, [-(-side // _FINE) for side in large.get_size()])
    if not halo:
        return letters
    shadow = letters.copy()
    shadow.fill(rgb(BLACK), special_flags=pygame.BLEND_RGB_MULT)
    shadow.set_alpha(150)
    picture = Surface(letters.get_rect().inflate(2, 2).size, pygame.SRCALPHA)
    picture.blits([(shadow, at) for at in ((0, 1), (2, 1), (1, 0), (1, 2), (2, 2))])
    picture.blit(letters, (1, 1))
    return picture


@lru_cache(64)
def _wrapped(words: str, points: int, room: float) -> tuple[str, ...]:
    lines: list[str] = []
    for word in _printable(words).split():
        if lines and _font(points, False).size(f"{lines[-1]} {word}")[0] <= room * _FINE:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return tuple(lines)


@kernel
def _stroke(
    pixels: Colours, starts: Floats, ends: Floats, colours: Colours, outer: float, inner: float
) -> None:
    """Paints what lies between `inner` and `outer` pixels from each line."""
    height, width = pixels.shape
    reach = outer + 0.5
    for index in range(max(len(starts), len(ends))):
        start, end = min(index, len(starts) - 1), min(index, len(ends) - 1)
        x, y = starts[start, 0] - 0.5, starts[start, 1] - 0.5
        across, down = ends[end, 0] - 0.5 - x, ends[end, 1] - 0.5 - y
        colour = np.int64(colours[min(index, len(colours) - 1)])
        opacity = (255 - (colour >> 24)) * (256 / 255)
        per_length = 1 / (across * across + down * down + 1e-12)
        top = int(min(max(y + min(down, 0.0) - reach + 1, 0.0), float(height)))
        bottom = int(min(max(y + max(down, 0.0) + reach + 1, 0.0), float(height)))
        for row in range(top, bottom):
            one, other = 0.0, across  # the part of the line that is near this row
            if abs(down) > 1:
                one = across * min(max((row - reach - y) / down, 0.0), 1.0)
                other = across * min(max((row + reach - y) / down, 0.0), 1.0)
            left = int(min(max(x + min(one, other) - reach + 1, 0.0), float(width)))
            right = int(min(max(x + max(one, other) + reach + 1, 0.0), float(width)))
            for column in range(left, right):
                along = ((column - x) * across + (row - y) * down) * per_length
                along = min(max(along, 0.0), 1.0)
                dx, dy = column - x - along * across, row - y - along * down
                if dx * dx + dy * dy >= reach * reach:
                    continue
                distance = math.sqrt(dx * dx + dy * dy)
                share = int(opacity * min(reach - distance, distance - inner + 0.5, 1.0))
                if share > 0:
                    old, rest = np.int64(pixels[row, column]), 256 - share
                    red_blue = ((colour & 0xFF00FF) * share + (old & 0xFF00FF) * rest) >> 8
                    green = ((colour & 0xFF00) * share + (old & 0xFF00) * rest) >> 8
                    pixels[row, column] = red_blue & 0xFF00FF | green & 0xFF00
