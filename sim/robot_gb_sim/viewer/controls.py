"""What keys and the mouse do."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

import pygame
from pygame.event import Event

from robot_gb.base.errors import InputError
from robot_gb.base.time_axis import moment_in_words
from robot_gb.control.choice import CONTROLLERS
from robot_gb.control.mission import Mission
from robot_gb_sim.viewer.captions import short_name
from robot_gb_sim.viewer.live import Driven
from robot_gb_sim.viewer.popups import SwapMenu
from robot_gb_sim.viewer.screen import Screen

_ZOOM_STEP = 1.25
_REPEATING = (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN)
_REPEAT_DELAY, _REPEAT_SECONDS = 0.35, 0.03


class Controls:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.playhead = screen, screen.playhead
        self.quit = False
        self.touched = False
        """Whether anyone has pressed a key or a button, or turned the wheel."""
        self._dragging: str | None = None
        self._held: Event | None = None
        self._next_repeat = 0.0
        self._message, self._message_ends = "", 0.0

    @property
    def message(self) -> str:
        return self._message if monotonic() < self._message_ends else ""

    @property
    def holding_time(self) -> bool:
        screen = self.screen
        return self._dragging == "timeline" or screen.menu is not None or screen.showing_tables

    def handle(self, event: Event) -> None:
        self.touched |= event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL)
        if event.type == pygame.QUIT:
            self.quit = True
        elif event.type == pygame.KEYDOWN:
            repeats = event.key in _REPEATING or event.unicode in ("+", "=", "-", "[", "]")
            self._held, self._next_repeat = event if repeats else None, monotonic() + _REPEAT_DELAY
            self._press(event)
        elif event.type == pygame.KEYUP:
            self._held = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._dragging = None
        elif event.type == pygame.MOUSEMOTION:
            self._move(event.pos)
        elif event.type == pygame.MOUSEWHEEL:
            self._zoom(event.y)
        elif event.type == pygame.WINDOWLEAVE and not self._dragging:
            self.screen.pointer = None

    def repeat_held_key(self) -> list[Event]:
        """Call it once the events so far are handled. Returns the press that it repeated, if any.

        pygame's own repeat runs on a timer, and would multiply a tap during a slow picture.
        """
        if self._held is None or monotonic() < self._next_repeat:
            return []
        self._next_repeat = monotonic() + _REPEAT_SECONDS
        self._press(self._held)
        return [self._held]

    def _press(self, event: Event) -> None:
        screen, playhead, key, letter = self.screen, self.playhead, event.key, event.unicode.lower()
        shifted = bool(event.mod & pygame.KMOD_SHIFT)
        if screen.menu and key != pygame.K_q:
            self._press_in_menu(screen.menu, key)
        elif key == pygame.K_ESCAPE and (screen.showing_keys or screen.showing_tables):
            screen.showing_keys = screen.showing_tables = False
        elif key in (pygame.K_q, pygame.K_ESCAPE):
            self.quit = True
        elif key == pygame.K_SPACE:
            self._play_or_pause()
        elif key in (pygame.K_LEFT, pygame.K_RIGHT):
            playhead.step(1 if key == pygame.K_RIGHT else -1, shifted, screen.robot)
        elif key in (pygame.K_UP, pygame.K_DOWN):
            playhead.change_speed(faster=key == pygame.K_UP)
        elif key == pygame.K_a:
            playhead.speed = None
        elif key in (pygame.K_HOME, pygame.K_END):
            playhead.seek(playhead.end if key == pygame.K_END else 0)
        elif pygame.K_1 <= key < pygame.K_1 + len(screen.layers):
            screen.layer = screen.layers[key - pygame.K_1]
        elif key == pygame.K_l:
            screen.layer = screen.layers[screen.layers.index(screen.layer) + 1 - len(screen.layers)]
        elif key == pygame.K_n:
            screen.map.showing_notes = not screen.map.showing_notes
        elif key == pygame.K_t and "tables" in screen.buttons:
            screen.showing_tables = not screen.showing_tables
        elif key == pygame.K_c:
            self._open_menu()
        elif key == pygame.K_TAB and len(screen.lanes) > 1:
            screen.chosen = (screen.chosen + 1) % len(screen.lanes)
        elif key in (pygame.K_r, pygame.K_TAB):
            count = screen.lanes[0].run.mission.fleet.count
            screen.robot = (screen.robot + (-1 if shifted else 1)) % count
        elif letter in ("+", "=", "-"):
            self._zoom(-1 if letter == "-" else 1)
        elif letter in ("[", "]") and screen.layer.shift:
            screen.layer.shift(1 if letter == "]" else -1)
        elif key == pygame.K_f:
            screen.following = not screen.following
        elif key == pygame.K_0:
            screen.following = False
            screen.map.fit()
        elif key in (pygame.K_h, pygame.K_F1) or letter == "?":
            screen.showing_keys = not screen.showing_keys

    def _press_in_menu(self, menu: SwapMenu, key: int) -> None:
        if key in (pygame.K_UP, pygame.K_DOWN):
            menu.chosen = (menu.chosen + (1 if key == pygame.K_DOWN else -1)) % len(menu.names)
        elif key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self._swap(menu)
        elif key in (pygame.K_ESCAPE, pygame.K_c):
            self.screen.menu = None

    def _click(self, pixel: tuple[int, int]) -> None:
        screen = self.screen
        self._move(pixel)
        button = next((name for name, at in screen.buttons.items() if at.collidepoint(pixel)), "")
        if menu := screen.menu:
            screen.menu = None
            if any(row.collidepoint(pixel) for row in menu.rows):
                self._swap(menu)
        elif screen.showing_keys or button == "keys":
            screen.showing_keys = not screen.showing_keys
        elif screen.showing_tables or button == "tables":
            screen.showing_tables = not screen.showing_tables
        elif button == "swap":
            self._open_menu()
        elif button:
            screen.layer = next(layer for layer in screen.layers if layer.name == button)
        elif screen.timeline.button.collidepoint(pixel):
            self._play_or_pause()
        elif screen.timeline.track.inflate(20, 0).collidepoint(pixel):
            self._dragging = "timeline"
            self._move(pixel)
        else:
            if (robot := screen.robot_at(pixel)) is not None:
                screen.robot = robot
            if spot := screen.pane_at(pixel):
                screen.chosen, self._dragging = spot[0], "map"

    def _move(self, pixel: tuple[int, int]) -> None:
        screen = self.screen
        before, screen.pointer = screen.pointer or pixel, pixel
        if screen.menu:
            for index, row in enumerate(screen.menu.rows):
                if row.collidepoint(pixel):
                    screen.menu.chosen = index
        elif self._dragging == "timeline":
            self.playhead.seek(screen.timeline.round_at(pixel[0]))
        elif self._dragging == "map":
            screen.following = False
            screen.map.camera = screen.map.camera.panned(pixel[0] - before[0], pixel[1] - before[1])

    def _zoom(self, steps: float) -> None:
        view, spot = self.screen.map, self.screen.pane_at(self.screen.pointer)
        pixel = spot[1] if spot else view.canvas.rect.center
        view.camera = view.camera.zoomed(_ZOOM_STEP**steps, pixel)

    def _play_or_pause(self) -> None:
        playhead = self.playhead
        if playhead.over:
            playhead.seek(0)
            playhead.paused = False
        else:
            playhead.paused, playhead.goal = not playhead.paused, None

    def _open_menu(self) -> None:
        lane = self.screen.lanes[self.screen.chosen]
        if not isinstance(lane, Driven):
            self._say("Only a run that this window simulates can change its controller.")
        elif lane.thinking:
            self._say("The controller is making a plan, and can be swapped once it has one.")
        elif (round := lane.swap_round(self.playhead.time)) > lane.end:
            self._say("The run has reached its horizon, so no rounds are left to change.")
        else:
            # What has been simulated stays as it is. To show more of it, a team would play on.
            self.playhead.seek(min(round - 1, lane.known))
            names = sorted({*_suited_to(lane.run.mission), *lane.controllers()})
            now = short_name(lane.history.controller(round)).lower()
            chosen = max(range(len(names)), key=lambda row: short_name(names[row]).lower() == now)
            self.screen.menu = SwapMenu(names, round, _when(lane.run.mission, round), chosen)

    def _swap(self, menu: SwapMenu) -> None:
        lane, name = self.screen.lanes[self.screen.chosen], menu.names[menu.chosen]
        assert isinstance(lane, Driven)
        self.screen.menu = None
        try:
            lane.swap(name, menu.round)
        except InputError as refusal:
            self._say(str(refusal), seconds=10)
        else:
            self._say(f"{short_name(name)} takes over {menu.when}.")

    def _say(self, message: str, seconds: float = 4) -> None:
        self._message, self._message_ends = message, monotonic() + seconds


def _when(mission: Mission, round: int) -> str:
    clock = mission.fleet.clock
    return f"from {moment_in_words(clock, round - bool(clock.period))}"


def _suited_to(mission: Mission) -> Iterator[str]:
    for name in CONTROLLERS.installed():
        with suppress(InputError):  # one broken plugin must not hide the others
            if CONTROLLERS.find(name).suits(mission):
                yield name
