"""The pygame window and its loop."""

import gc
import math

import numpy as np
import pygame

from robot_gb.base.errors import InputError
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.controls import Controls
from robot_gb_sim.viewer.screen import Screen
from robot_gb_sim.viewer.style import LANES
from robot_gb_sim.viewer.symbols import draw_robots

FRAMES_A_SECOND = 60
HOLD_SECONDS = 5.0
_LONGEST_TICK = 0.25  # a slow picture must not make the picture jump


def show(screen: Screen, closes_itself: bool = True) -> None:
    """Return once the window is closed. If nobody touches it, that may be soon after the end."""
    gc.freeze()  # or each full collection walks through all of Numba, and drops five frames
    try:
        _open(screen)
        _loop(screen, closes_itself)
    finally:
        gc.unfreeze()
        pygame.display.quit()


def _open(screen: Screen) -> None:
    try:
        pygame.display.init()
        desktop = pygame.display.get_desktop_sizes()[0]
        size = screen.canvas.rect.clip((0, 0), desktop).size
        pygame.display.set_icon(_icon())
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise InputError(f"cannot open a window: {error}; use --headless or --video") from None


def _icon() -> pygame.Surface:
    canvas = Canvas((64, 64))
    draw_robots(canvas, np.array([32.0, 32.0]), np.array([1.0, -1.0]), 28, LANES[0])
    canvas.surface.set_colorkey(0)
    return canvas.surface


def _loop(screen: Screen, closes_itself: bool) -> None:
    playhead, controls, timer = screen.playhead, Controls(screen), pygame.time.Clock()
    _present(screen)
    # A pointer that the window opened under points at nothing.
    pygame.event.clear(pygame.MOUSEMOTION)
    held, shown = 0.0, None
    while True:
        seconds = min(timer.tick(FRAMES_A_SECOND) / 1000, _LONGEST_TICK)
        events = pygame.event.get()
        for event in events:
            controls.handle(event)
            if event.type == pygame.KEYDOWN and playhead.goal is not None:
                playhead.tick(0)  # the next key starts from where this one led
        events += controls.repeat_held_key()
        if controls.quit:
            return
        playhead.tick(0 if controls.holding_time else seconds)
        screen.message = controls.message or "Planning…" * playhead.thinking
        if playhead.over and closes_itself and not controls.touched:
            held = (
                0 if any(event.type == pygame.MOUSEMOTION for event in events) else held + seconds
            )
            if held >= HOLD_SECONDS:
                return
            screen.message = f"Closing in {math.ceil(HOLD_SECONDS - held)} s. Click to stay."
        state = playhead.time, playhead.end, playhead.over, screen.message
        if events or state != shown:
            _present(screen)
            shown = state


def _present(screen: Screen) -> None:
    display = pygame.display.get_surface()
    assert display is not None
    if display.get_size() != screen.canvas.rect.size:
        screen.resize(display.get_size())
    display.blit(screen.draw().surface, (0, 0))
    pygame.display.flip()
    playhead, caption = screen.playhead, f"robot-gb: {screen.title}"
    if playhead.paused or playhead.over:
        caption += f" ({playhead.label}, round {math.ceil(playhead.time)})"
    if (caption,) != pygame.display.get_caption()[:1]:
        pygame.display.set_caption(caption)
