"""The viewer's colours, and how it writes numbers. A colour is 0xRRGGBB."""

import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Colours: TypeAlias = NDArray[np.uint32]

BACKGROUND, PANEL, RAISED, RULE = 0x0E1218, 0x171D26, 0x283140, 0x394456
TEXT, MUTED, WHITE, BLACK = 0xE9EDF2, 0x97A3B4, 0xFFFFFF, 0x000000
BARE_FLOOR, WALLS, ROAD, NO_VALUE = 0x1A212B, 0xAAB4C2, 0x6C7583, 0x323C4B
KEPT_OUT, KEPT_OUT_EDGE, NEVER_CLEANED = 0x45302E, 0x96605A, 0x82401F
# After Okabe and Ito's palette for colour-blind readers. Marks differ in shape as well.
ORANGE, SKY, PINK, GREEN, YELLOW = 0xFF9E2C, 0x62C4FF, 0xFF7AC0, 0x2BD9A5, 0xF5E94F
# Of a race's lanes and a team's robots. Marks are pink, yellow or white, which no robot is.
ROBOTS = (ORANGE, SKY, GREEN, 0xA98BFF, 0xFF5545, 0x9BDB3A, 0x3D7BFF, 0xC9A27A)
LANES = ROBOTS[:4]
FRESHNESS = "freshness"
_FRESHNESS = ("#3cb4ac", "#24648f", "#222a55")  # dark enough for white signs


def robot_colours(count: int, lane: int = 0) -> Colours:
    """A lone robot has its lane's."""
    return np.resize(np.array(ROBOTS if count > 1 else LANES[lane], np.uint32), count)


def faded(colour: ArrayLike, opacity: ArrayLike) -> Colours:
    """Colours that let some of the background through, which their top byte says."""
    if isinstance(colour, int) and isinstance(opacity, float):  # as most signs are
        return np.array(colour | int(255 * (1 - opacity)) << 24, np.uint32)
    clear = (255 * (1 - np.asarray(opacity, np.float64))).astype(np.uint32)
    return np.asarray(np.asarray(colour, np.uint32) | clear << 24)


def within(value: float, low: float, high: float) -> float:
    """`np.clip` is slow for a single number."""
    return min(max(value, low), high)


@cache
def rgb(colour: int) -> tuple[int, int, int]:
    return colour >> 16 & 255, colour >> 8 & 255, colour & 255


@cache
def ramp(name: str) -> Colours:
    """256 steps of a Matplotlib scale, without its darkest, which the background would swallow."""
    from matplotlib import colormaps
    from matplotlib.colors import LinearSegmentedColormap

    own = name == FRESHNESS
    scale = LinearSegmentedColormap.from_list(name, _FRESHNESS) if own else colormaps[name]
    steps: NDArray[Any] = scale(np.linspace(0 if own else 0.12, 1, 256), bytes=True)
    return np.asarray(steps[:, :3] @ np.array([1 << 16, 1 << 8, 1]), np.uint32)


def brief(value: float) -> str:
    """For an axis: 25k, 1.5M."""
    for size, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size * 0.9995:
            return f"{value / size:.3g}{letter}"
    return f"{value:.3g}"


def round_up(value: float, steps: tuple[float, ...] = (1, 2, 5)) -> float:
    """The least of `steps` times a power of ten that reaches a positive `value`."""
    power = 10.0 ** math.floor(math.log10(value))
    return next((step * power for step in steps if step * power >= value), 10 * power)
