"""The whole picture, the same for a window and a video: panes, tabs, sidebar and timeline."""

import math
from collections.abc import Sequence

from pygame import Rect

from robot_gb_sim.viewer import captions, popups, sidebar, timeline
from robot_gb_sim.viewer.canvas import Canvas, Size
from robot_gb_sim.viewer.cleaning import cleaned_layer
from robot_gb_sim.viewer.cleaning_tables import cleaning_tables
from robot_gb_sim.viewer.layers import Layer, layers_for
from robot_gb_sim.viewer.live import Driven
from robot_gb_sim.viewer.map_view import MapView
from robot_gb_sim.viewer.place_names import place_name
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.style import BACKGROUND, LANES, MUTED, PANEL, RAISED, RULE, TEXT

DEFAULT_SIZE = 1280, 720
_DESIGN_SIZE = 1100, 675  # at which a unit is a pixel
_HEADER, _CAPTION = 42, 24


class Screen:
    def __init__(
        self, playhead: Playhead, size: Size = DEFAULT_SIZE, interactive: bool = True
    ) -> None:
        self.playhead, self.lanes, self._interactive = playhead, playhead.lanes, interactive
        run = self.lanes[0].run
        settings = run.summary["settings"]
        self.title = run.map_name
        self.map = MapView(run.mission, size, settings.get("sensor", {}).get("radius"))
        self.layers = layers_for(run.mission, self.lanes[0].scene(0))
        if run.mission.model.words.stock:
            self.layers.insert(0, cleaned_layer(run.mission))
        self.layer = self.layers[0]
        self.chosen = 0
        """The lane whose reasons are shown, and whose controller a swap replaces."""
        self.robot = 0
        """Of a team, the one whose plan is shown, and which the camera can follow."""
        self.following = self.showing_keys = self.showing_tables = False
        self.pointer: tuple[int, int] | None = None
        self.menu: popups.SwapMenu | None = None
        self.message = ""
        self.buttons: dict[str, Rect] = {}
        """Where each layer's tab, `swap`, `tables` and `keys` were last drawn."""
        self.resize(size)

    def resize(self, size: Size) -> None:
        width, height = size
        unit = min(width / _DESIGN_SIZE[0], height / _DESIGN_SIZE[1])
        self.canvas = canvas = Canvas(size, unit)
        top, bottom = round(_HEADER * unit), height - round(timeline.HEIGHT * unit)
        self.stage = Rect(0, top, width - round(sidebar.WIDTH * unit), bottom - top)
        self._padding = (20 if len(self.layers) < 8 else 12) * unit  # round a button's label
        self._header = Rect(0, 0, self.stage.w, top)
        self._lit_tab: Layer | None = None
        side = Rect(self.stage.right, 0, width - self.stage.right, bottom)
        self._sidebar = sidebar.Sidebar(canvas, side, self.lanes)
        self.timeline = timeline.Timeline(
            canvas, Rect(0, bottom, width, height - bottom), self.playhead
        )
        self.panes = self._divide_stage()
        self.map.resize(self.panes[0].size, unit * (0.8 if len(self.panes) > 1 else 1))
        canvas.box(canvas.rect, BACKGROUND)

    def pane_at(self, pixel: tuple[int, int] | None) -> tuple[int, tuple[int, int]] | None:
        """The lane under a pixel of the screen, and that pixel within its pane."""
        for lane, pane in enumerate(self.panes):
            if pixel and pane.collidepoint(pixel):
                return lane, (pixel[0] - pane.left, pixel[1] - pane.top)
        return None

    def robot_at(self, pixel: tuple[int, int]) -> int | None:
        """The robot that is drawn or listed at a pixel of the screen."""
        if spot := self.pane_at(pixel):
            scene = self.lanes[spot[0]].scene(self.playhead.time, self.robot)
            return self.map.robot_at(scene, spot[1])
        return next((n for n, row in self._sidebar.rows.items() if row.collidepoint(pixel)), None)

    def draw(self) -> Canvas:
        canvas, view = self.canvas, self.map
        scenes = [lane.scene(self.playhead.time, self.robot) for lane in self.lanes]
        if self.following:
            view.camera = view.camera.centred(view.robot_point(scenes[self.chosen]))
        covered = self.menu or self.showing_keys or self.showing_tables
        spot = None if covered else self.pane_at(self.pointer)
        pointed = view.view.node_at(spot[1]) if spot else None
        self._draw_panes(scenes, pointed)
        self._draw_header()
        self._sidebar.draw(scenes, self.chosen, self.layer, self.layer in view.view.thinned)
        self.timeline.draw(self._interactive)
        if spot and pointed is not None:
            mission = view.ground.mission
            rows = captions.node_figures(mission, scenes[spot[0]], pointed)
            title = place_name(mission.world, pointed)
            popups.draw_table(canvas, title, rows, self.stage, self.pointer)
        if self.menu:
            popups.draw_menu(canvas, self.menu, self.stage)
        elif self.showing_keys:
            popups.draw_table(canvas, "Keys and mouse", popups.KEYS, self.stage)
        elif self.showing_tables:
            run = self.lanes[self.chosen].run
            tables = cleaning_tables(run, min(int(self.playhead.time), run.totals.rounds))
            popups.draw_tables(canvas, tables, self.stage)
        if self.message:
            popups.draw_message(canvas, self.message, self.stage)
        return canvas

    def _divide_stage(self) -> list[Rect]:
        """Equal panes, in as many columns as show the map largest."""
        count, stage, (wide, tall) = len(self.lanes), self.stage, self.map.camera.extent
        columns = max(
            range(count, 0, -1),
            key=lambda n: min(stage.w / n / wide, stage.h / math.ceil(count / n) / tall),
        )
        width, height = max(1, stage.w // columns), max(1, stage.h // math.ceil(count / columns))
        caption = min(round(_CAPTION * self.canvas.unit), height - 1) if count > 1 else 0
        left, top = stage.left, stage.top + caption
        return [
            Rect(
                left + lane % columns * width,
                top + lane // columns * height,
                width,
                height - caption,
            )
            for lane in range(count)
        ]

    def _draw_panes(self, scenes: Sequence[Scene], pointed: int | None) -> None:
        canvas, racing = self.canvas, len(scenes) > 1
        if racing:
            canvas.box(self.stage, BACKGROUND)
        for lane, (scene, pane) in enumerate(zip(scenes, self.panes, strict=True)):
            canvas.surface.blit(self.map.draw(scene, self.layer, lane, pointed).surface, pane)
            if racing:
                caption = round(_CAPTION * canvas.unit)
                frame = pane.union(pane.move(0, -caption))
                canvas.box(frame, LANES[lane] if lane == self.chosen else RAISED, outline=1)
                place = pane.left + 10 * canvas.unit, pane.top - 0.45 * caption
                name = captions.short_name(scene.controller)
                canvas.text(name, place, 14, LANES[lane], bold=True, room=pane.w * 0.9)

    def _draw_header(self) -> None:
        canvas, header, unit = self.canvas, self._header, self.canvas.unit
        if self._lit_tab is self.layer:  # nothing else in it changes, or is drawn over it
            return
        self._lit_tab = self.layer
        canvas.box(header, PANEL)
        left = 10 * unit
        for layer in self.layers:
            left = self._draw_button(layer.name, layer.name, left, layer is self.layer).right
        labels = {"keys": "H  keys"} if self._interactive else {}
        if self._interactive and self.map.ground.mission.model.words.stock:
            labels["tables"] = "T  tables"
        if isinstance(self.lanes[0], Driven):
            labels["swap"] = "C  swap"
        right = header.right - 4 * unit
        for name, label in labels.items():
            start = right - canvas.width_of(label, 12) - self._padding
            button = self._draw_button(name, label, start, lit=False)
            canvas.box(button, RULE, 6, outline=1)
            right = button.left - 6 * unit
        if (room := right - left - 24 * unit) > 40 * unit:
            place = right - 10 * unit, header.centery
            canvas.text(self.title, place, 12, MUTED, "midright", room=room)

    def _draw_button(self, name: str, label: str, left: float, lit: bool) -> Rect:
        canvas, unit = self.canvas, self.canvas.unit
        rect = Rect(left, 8 * unit, canvas.width_of(label, 12) + self._padding, 26 * unit)
        if lit:
            canvas.box(rect, RULE, 6)
        canvas.text(label, rect.center, 12, TEXT if lit else MUTED, "center")
        self.buttons[name] = rect
        return rect
