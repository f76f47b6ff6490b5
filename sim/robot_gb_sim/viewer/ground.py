"""The map without the robot: floor or roads, coloured by a layer."""

from functools import cached_property

import numpy as np
from scipy.sparse import triu

from robot_gb.base.arrays import Floats, Indices, Ints, Mask, Sparse, row_of_entries
from robot_gb.control.mission import Mission
from robot_gb.graph.courses import Courses, Nodes, Pieces
from robot_gb.graph.geography import to_points
from robot_gb.layout import drawing_points
from robot_gb_sim.viewer.camera import Camera
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.floor_tiles import PLAIN_TILES, FloorTiles, paint_tiles
from robot_gb_sim.viewer.layers import CHANCES, MOVES, SENSING, Layer
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.style import (
    BACKGROUND,
    KEPT_OUT,
    KEPT_OUT_EDGE,
    MUTED,
    NO_VALUE,
    ROAD,
    SKY,
    YELLOW,
    faded,
)
from robot_gb_sim.viewer.symbols import draw_arrowheads

_MOST_EDGE_PIXELS = 500_000
_MOST_SIGHT_LINES = 300_000


class Ground:
    """What does not depend on the camera."""

    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.world = world = mission.world
        self.points = drawing_points(world)
        self.courses = Courses(world, self.points)
        self.tiles = world.floor and FloorTiles(world.floor, self.points, world.cell)
        self.tiled = bool(world.floor and world.cell)
        self.spacing = world.cell or self._typical_gap()
        """How far apart neighbouring nodes are drawn."""

    @cached_property
    def roads(self) -> tuple[Indices, Indices, Indices]:
        """The tails and heads of G_c with each two-way edge once, and which are one-way."""
        moves = self.world.moves
        ways = (moves + 2 * moves.T).tocoo()  # 1 is one-way, 2 its reverse, and 3 two-way
        twice = (ways.data == 3) & (ways.row > ways.col)
        twice[twice] = self.courses.retraced(ways.row[twice], ways.col[twice])
        kept = (ways.data != 2) & ~twice
        return ways.row[kept], ways.col[kept], (ways.data[kept] == 1).astype(np.int32)

    @cached_property
    def pieces(self) -> Pieces:
        """The straight pieces of `roads`."""
        return self.courses.pieces(*self.roads[:2])

    @property
    def extent(self) -> Floats:
        """The points that the whole map's view must hold."""
        return self.points if self.world.bends is None else self.pieces.corners

    @cached_property
    def keepouts(self) -> list[list[Floats]]:
        """The rings of each zone, unless the floor's tiles show them."""
        zones = () if self.tiled else self.world.keepouts
        return [[to_points(self.world, ring) for ring in zone] for zone in zones]

    @cached_property
    def sight_lines(self) -> tuple[Indices, Indices, Floats]:
        """The edges of G_r, the surest last. Of very many, those of evenly chosen nodes."""
        detection: Sparse = self.mission.detection
        every = 1 + detection.nnz // _MOST_SIGHT_LINES
        chosen = detection[::every]
        if every == 1:  # one line serves both ways, with the better chance
            chosen = triu(detection.maximum(detection.T), 1, "csr")
        order = np.argsort(chosen.data, kind="stable")
        return row_of_entries(chosen)[order] * every, chosen.indices[order], chosen.data[order]

    def _typical_gap(self) -> float:
        from scipy.spatial import KDTree

        if self.world.size > 50_000:
            tails, heads, _ = self.roads
            gaps = np.hypot(*(self.points[tails] - self.points[heads]).T)
        else:
            gaps = np.asarray(KDTree(self.points).query(self.points, 2)[0])[:, 1]
        gaps = gaps[np.isfinite(gaps) & (gaps > 0)]
        return float(np.median(gaps)) if len(gaps) else 1.0


class GroundView:
    """The ground through one camera. All that stays the same between frames is worked out once."""

    def __init__(self, ground: Ground, camera: Camera, unit: float) -> None:
        self.ground, self.camera, self.unit = ground, camera, unit
        self.places = camera.to_screen(ground.points)
        """Each node's pixel."""
        self.gap = ground.spacing * camera.scale / unit
        # Along roads, nodes are close though the map is empty, and their discs may overlap.
        roomy = 0 if ground.tiled else min(5, 90 * camera.zoom / ground.world.size**0.5)
        self.radius = float(np.clip(max(0.42 * self.gap, roomy), 1.3, 13))
        """That of a node's disc, in units like `gap`."""
        self.thinned: set[Layer] = set()
        """The layers that have too many edges in view to draw them all."""
        self._tiles = ground.tiles.seen_by(camera) if ground.tiles else None
        self._backdrops: dict[Layer | None, Canvas] = {}

    @cached_property
    def shown(self) -> Ints:
        """The nodes in view; of those that share a pixel, one."""
        return self.visible(np.arange(len(self.places)))

    @cached_property
    def corners(self) -> Floats:
        """`places`, then the pixel of each bend of a road."""
        bends = self.ground.pieces.corners[len(self.places) :]
        return np.r_[self.places, self.camera.to_screen(bends)] if len(bends) else self.places

    def visible(self, nodes: Ints, apart: float = 1.0) -> Ints:
        """Those of `nodes` that are in view, and only one in each square of `apart` pixels."""
        margin, places = 20 * self.unit, self.places.take(nodes, 0)
        inside = self.camera.sees(places, places, margin)
        nodes, places = nodes[inside], places.compress(inside, 0)
        if len(nodes) < 2000:
            return nodes
        columns, rows = ((places + margin) / apart).astype(np.int64).T
        squares = np.full((rows.max() + 1, columns.max() + 1), -1, np.int32)
        squares[rows, columns] = nodes
        return squares[squares >= 0].astype(np.int64)

    @cached_property
    def inked(self) -> Mask:
        """The pixels of roads, walls and the middles of nodes, by row and column."""
        inked = self._backdrop(None).pixels & 0xFF > KEPT_OUT & 0xFF  # the bluest plain ground
        places = self.places[self.shown]
        columns, rows = places[self.camera.sees(places, places)].astype(np.int64).T
        inked[rows, columns] = True
        return inked

    def node_at(self, pixel: tuple[int, int]) -> int | None:
        if self.ground.tiled and self._tiles is not None:
            node = int(self._tiles[pixel[1], pixel[0]]) - len(PLAIN_TILES)
            return node if node >= 0 else None
        distances = np.hypot(*(self.places[self.shown] - pixel).T)
        near = distances.min(initial=np.inf) <= (self.radius + 8) * self.unit
        return int(self.shown[distances.argmin()]) if near else None

    def draw(self, canvas: Canvas, layer: Layer, scene: Scene) -> None:
        if layer.values is None or layer.scale is None:
            canvas.surface.blit(self._backdrop(layer).surface, (0, 0))
        elif self.ground.tiled and self._tiles is not None:
            colours = layer.scale(scene).colours(layer.values(scene, slice(None)))
            paint_tiles(canvas.pixels, self._tiles, np.append(PLAIN_TILES, colours))
        else:
            canvas.surface.blit(self._backdrop(None).surface, (0, 0))
            scale, (nodes, starts, middles) = layer.scale(scene), self._half_roads
            colours = scale.colours(layer.values(scene, nodes))
            canvas.lines(
                starts, middles, faded(colours, 0.8 * (colours != NO_VALUE)), self.radius / 1.7
            )
            colours = scale.colours(layer.values(scene, self.shown))
            places, known = self.places.take(self.shown, 0), colours != NO_VALUE
            canvas.discs(places.compress(~known, 0), ROAD, max(1.3, 0.55 * self.radius))
            canvas.discs(places.compress(known, 0), colours[known], self.radius)

    @cached_property
    def _half_roads(self) -> tuple[Ints, Floats, Floats]:
        """Where roads are few, each half takes its node's colour: nodes, their places, middles."""
        _, nodes, tails, heads, _ = self.ground.pieces
        sparse = len(self.ground.roads[0]) < 2.5 * len(self.places) and len(self.shown) < 4000
        kept = self._edges_to_draw(None, tails, heads) if sparse else np.zeros(0, np.int64)
        ends, others = np.r_[tails[kept], heads[kept]], np.r_[heads[kept], tails[kept]]
        starts = self.corners[ends]
        return nodes[ends].astype(np.int64), starts, (starts + self.corners[others]) / 2

    def _backdrop(self, layer: Layer | None) -> Canvas:
        if layer in self._backdrops:
            return self._backdrops[layer]
        canvas = self._backdrops[layer] = Canvas(self.camera.size, self.unit)
        if self._tiles is None:
            canvas.box(canvas.rect, BACKGROUND)
        else:
            bare = np.where(self._tiles < len(PLAIN_TILES), self._tiles, 0)
            paint_tiles(canvas.pixels, bare, PLAIN_TILES)
        for zone in self.ground.keepouts:
            canvas.polygon(rings := [self.camera.to_screen(ring) for ring in zone], KEPT_OUT)
            for ring in rings:
                canvas.path(ring, KEPT_OUT_EDGE, 1)
        width = float(np.clip(self.gap / 14, 0.8 if layer else 1.1, 2))
        if layer is SENSING:
            tails, heads, chances = self.ground.sight_lines
            if self.ground.mission.detection.nnz >= _MOST_SIGHT_LINES:
                self.thinned.add(layer)
            kept = self._edges_to_draw(layer, tails, heads)
            colours = faded(CHANCES.colours(chances[kept]), 0.22 if self.ground.tiled else 0.6)
            canvas.lines(self.places[tails[kept]], self.places[heads[kept]], colours, 0.7 * width)
        else:
            pieces, one_way = self.ground.pieces, self.ground.roads[2]
            kept = self._edges_to_draw(layer, pieces.starts, pieces.ends)
            starts, ends = self.corners[pieces.starts[kept]], self.corners[pieces.ends[kept]]
            arrows = one_way[pieces.moves[kept]] > 0
            crowded = len(one_way) > 5 * len(self.places)
            colours = np.where(arrows, YELLOW, SKY) if layer else np.asarray(ROAD)
            canvas.lines(starts, ends, faded(colours, 0.4 if crowded else 0.9), width)
            if layer is MOVES:
                draw_arrowheads(canvas, starts[arrows], ends[arrows], YELLOW)
        if layer is not None:
            colour = SKY if layer is MOVES and self.gap < 4 else MUTED
            canvas.discs(self.places[self.shown], colour, float(np.clip(self.gap / 9, 0.3, 5)))
        return canvas

    def _edges_to_draw(self, layer: Layer | None, tails: Nodes, heads: Nodes) -> Ints:
        starts, ends = self.corners.take(tails, 0), self.corners.take(heads, 0)
        across, down = np.abs(ends - starts).T
        lengths = np.minimum(np.maximum(across, down), max(self.camera.size))
        # A node's own disc covers the shortest, but a bend has none.
        bent = np.maximum(tails, heads) >= len(self.places)
        long = bent | (lengths > (0.5 if layer else 2))
        kept = np.flatnonzero(self.camera.sees(starts, ends) & long)
        share = _MOST_EDGE_PIXELS / max(1, (lengths[kept] + 3).sum())
        if share < 1:
            kept = kept[np.random.default_rng(0).random(len(kept)) < share]
            self.thinned |= {layer} if layer else set()
        return kept
