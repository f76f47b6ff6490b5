"""What floats over the map: tables, the list of controllers, and messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from pygame import Rect

from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.captions import method, short_name
from robot_gb_sim.viewer.cleaning_tables import Table
from robot_gb_sim.viewer.style import MUTED, PANEL, RAISED, RULE, SKY, TEXT

KEYS = (
    ("Space", "pause, or play"),
    ("Left, Right", "step a round; with Shift, a leg"),
    ("Up, Down", "faster, slower"),
    ("A", "auto speed"),
    ("Home, End", "go to the start, the end"),
    ("1 to 9, L", "choose a layer, the next layer"),
    ("[, ]", "under drift, the forecast for an earlier, a later time"),
    ("N", "hide or show the controller's marks"),
    ("T", "under regrow, the figures by room and by shift"),
    ("C", "swap the controller"),
    ("Tab, click", "choose a controller in a race"),
    ("R, click", "choose a robot of a team; with Shift, the one before"),
    ("Wheel, +, -", "zoom"),
    ("Drag", "pan the map, or move along the timeline"),
    ("F", "follow the chosen robot"),
    ("0", "show the whole map"),
    ("Point", "see a node's figures"),
    ("H", "show or hide these keys"),
    ("Q, Esc", "quit"),
)
_ROW, _PAD = 20, 12


@dataclass
class SwapMenu:
    names: list[str]
    round: int
    when: str
    """That round in words."""
    chosen: int = 0
    rows: list[Rect] = field(default_factory=list)
    """Where each name was last drawn."""


def draw_table(
    canvas: Canvas,
    title: str,
    rows: Sequence[tuple[str, ...]],
    within: Rect,
    beside: tuple[int, int] | None = None,
    chosen: int | None = None,
) -> list[Rect]:
    """In the middle of `within`, or beside a pixel. Returns where each row is."""
    unit, pad = canvas.unit, _PAD * canvas.unit
    widths = [max(canvas.width_of(cell, 12) for cell in each) for each in zip(*rows, strict=True)]
    *indents, total = accumulate((width + 1.5 * pad for width in widths), initial=0.0)
    width = max(total - 1.5 * pad, canvas.width_of(title, 13, bold=True)) + 2 * pad
    step = min(_ROW * unit, (within.h - 2 * pad) / (len(rows) + 1.2))
    box = Rect(0, 0, min(width, within.w), (len(rows) + 1.2) * step + 1.5 * pad)
    box.center = within.center
    if beside:
        box.topleft = round(beside[0] + 1.5 * pad), round(beside[1] + 1.5 * pad)
        if box.right > within.right:
            box.right = round(beside[0] - 1.5 * pad)
    box.clamp_ip(within)
    _draw_card(canvas, box)
    left, top, room = box.left + pad, box.top + 0.75 * pad, box.w - 2 * pad + 2
    canvas.text(title, (left, top + step / 2), 13, bold=True, room=room)
    places = [
        Rect(box.left + pad / 2, top + (index + 1.2) * step, box.w - pad, step)
        for index in range(len(rows))
    ]
    for index, (place, row) in enumerate(zip(places, rows, strict=True)):
        if index == chosen:
            canvas.box(place, RAISED, 4)
        colours = (MUTED, TEXT) if chosen is None else (SKY if index == chosen else TEXT, MUTED)
        for indent, cell in zip(indents, row, strict=True):
            colour = colours[indent > 0] if index or len(row) == 2 else MUTED  # or it is a heading
            canvas.text(cell, (left + indent, place.centery), 12, colour, room=room - indent)
    return places


def draw_tables(canvas: Canvas, tables: Sequence[Table], within: Rect) -> None:
    """One below another."""
    top, lines = within.top, sum(len(rows) + 3 for _, rows in tables)
    for title, rows in tables:
        part = Rect(within.left, top, within.w, within.h * (len(rows) + 3) / lines)
        draw_table(canvas, title, rows, part)
        top = part.bottom


def draw_menu(canvas: Canvas, menu: SwapMenu, within: Rect) -> None:
    title = f"Swap the controller {menu.when}. The belief carries over."
    rows = [(short_name(name), method(name)) for name in menu.names]
    menu.rows = draw_table(canvas, title, rows, within.inflate(-20, -20), chosen=menu.chosen)


def draw_message(canvas: Canvas, message: str, within: Rect) -> None:
    pad, step = _PAD * canvas.unit, _ROW * canvas.unit
    lines = canvas.wrap(message, 0.8 * within.w)
    box = Rect(0, 0, max(map(canvas.width_of, lines)) + 2 * pad, len(lines) * step + pad)
    box.midbottom = within.centerx, round(within.bottom - pad)
    _draw_card(canvas, box)
    for index, line in enumerate(lines):
        canvas.text(line, (box.centerx, box.top + pad / 2 + (index + 0.5) * step), anchor="center")


def _draw_card(canvas: Canvas, box: Rect) -> None:
    canvas.box(box, PANEL, 8)
    canvas.box(box, RULE, 8, outline=1)
