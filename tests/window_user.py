"""Someone at the keys and mouse of a screen that no window shows."""

import pygame

from robot_gb_sim.viewer.controls import Controls
from robot_gb_sim.viewer.live import Driven
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import Screen


class User:
    def __init__(self, *sessions, patience=None):
        self.playhead = Playhead([Driven(session, patience) for session in sessions])
        self.screen = Screen(self.playhead, (550, 340))
        self.controls = Controls(self.screen)
        self.screen.draw()

    def send(self, kind, **facts):
        self.controls.handle(pygame.event.Event(kind, facts))
        while self.playhead.goal is not None:
            self.playhead.tick(0)
        self.screen.draw()

    def press(self, *keys, mod=0):
        for key in keys:
            self.send(pygame.KEYDOWN, key=getattr(pygame, f"K_{key}"), mod=mod, unicode="")
            self.controls.handle(pygame.event.Event(pygame.KEYUP))

    def drag(self, start, end):
        self.send(pygame.MOUSEBUTTONDOWN, button=1, pos=start)
        self.send(pygame.MOUSEMOTION, pos=end)
        self.send(pygame.MOUSEBUTTONUP, button=1, pos=end)

    def choose(self, name):
        self.press("c")
        if menu := self.screen.menu:
            row = menu.rows[menu.names.index(name)].center
            self.drag(row, row)


def route(folder):
    return (folder / "route.csv").read_text()
