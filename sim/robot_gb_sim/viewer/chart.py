"""The curves of regret, or of what stands for it, up to the instant shown."""

from collections.abc import Sequence

import numpy as np
from pygame import Rect

from robot_gb.base.arrays import Floats
from robot_gb.base.time_axis import round_time
from robot_gb.base.wording import duration
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.style import LANES, MUTED, RAISED, TEXT, brief, round_up

_STEPS = (1, 2, 3, 4, 6, 8)


def draw_chart(
    canvas: Canvas,
    rect: Rect,
    curves: Sequence[tuple[Floats, Floats]],
    swaps: Sequence[Sequence[int]],
    last_round: int,
    period: float | None,
) -> None:
    unit = canvas.unit
    left, right = rect.left + 36 * unit, rect.right - 6 * unit
    top, bottom = rect.top + 6 * unit, rect.bottom - 18 * unit
    width = max(10, *(rounds[-1] for rounds, _ in curves))
    width = 2 * round_time(width * period / 2) / period if period else round_up(width, _STEPS)
    width = min(width, last_round or 1)
    most = max(float(values.max()) for _, values in curves)
    least = min(float(values.min()) for _, values in curves)
    low = -round_up(-least, _STEPS) if least < 0 else 0
    high = round_up(most, _STEPS) if most > 0 else float(low == 0)
    for share in (0, 0.5, 1):
        x, y = left + share * (right - left), bottom + share * (top - bottom)
        canvas.box(Rect(left, y, right - left, 1), RAISED)
        canvas.text(brief(low + share * (high - low)), (left - 5 * unit, y), 10, MUTED, "midright")
        label = f"{brief(width)} rounds" if share == 1 else brief(share * width)
        if period and share:
            label = duration(share * width * period)
        anchor = "topright" if share == 1 else "midtop"
        canvas.text(label, (x, bottom + 4 * unit), 10, MUTED, anchor)
    for (rounds, values), swapped, colour in zip(curves, swaps, LANES, strict=False):
        across = left + rounds * ((right - left) / width)
        down = bottom + (values - low) * ((top - bottom) / (high - low))
        kept = np.diff(across.astype(np.int64) // 2, prepend=-1) > 0
        kept[-1] = True
        canvas.path(np.column_stack([across[kept], down[kept]]), colour, 2)
        canvas.discs((across[-1], down[-1]), colour, 3.5)
        for round in swapped:
            if round <= rounds[-1]:
                place = [np.interp(round, rounds, axis) for axis in (across, down)]
                canvas.rings(place, TEXT, 3.5, 1.5)
