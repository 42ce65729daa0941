"""The ground of a terrain that is a triangle soup: floors above floors, stairs, walls, roads and mud.

The triangles are classified first. The tiles in which a wall can be are rasterized into spans, which are
filtered into floors, sorted into layers and outlined. Heights always come from the triangles themselves.
"""

import math
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.geometry2d import Points, least_of_each
from ..geometry.grid import Grid
from ..geometry.level import Medium, NavigationSettings, TerrainMesh
from ..geometry.level_cache import level_cache
from ..geometry.walls import rim_walls
from . import tile_selection
from .column_cache import ColumnCache
from .edges import boundary, edges_of, joined
from .floors import FloorFinder, Floors
from .layering import Layering
from .outlines import Outlines, OutlineTracer
from .spans import CELLS_PER_RADIUS, TILE, SpanRaster
from .speed_map import SpeedMap
from .surfaces import FaceClassifier, FaceKind
from .triangle_index import TriangleIndex

COARSE_RADII, COARSE_CELLS = 4, 256  # the grid of zones: minimum cell side; maximum cells a side
SQUARE_RADII = 0.5  # the side of the squares whose floors are remembered
LATTICE_OFFSET = complex(0.3183098862, 0.2718281828)  # in cells, so that no authored edge lies on a tie


@level_cache(2)
def _index_of(mesh: TerrainMesh, radius: float) -> TriangleIndex:
    return TriangleIndex(mesh.vertices, mesh.triangles, radius / CELLS_PER_RADIUS / 2)


class MeshGround:
    """Answers the questions of `Ground` for a mesh. The walls are traced when they are first asked for."""

    grid_cell = math.inf

    def __init__(
        self,
        mesh: TerrainMesh,
        settings: NavigationSettings,
        radius: float,
        heights: tuple[float, ...],
        medium: Medium = Medium.LAND,
    ) -> None:
        """`radius` is the smallest unit's, and `heights` are the units' own, sorted.

        The faces of the other `medium`, land or water, are no-go.
        """
        self._radius, self._heights, self.least_height = radius, heights, heights[0]
        self.index = index = _index_of(mesh, radius)
        self.low = complex(index.low.real.min(), index.low.imag.min())
        self.high = complex(index.high.real.max(), index.high.imag.max())
        self.extent = max((self.high - self.low).real, (self.high - self.low).imag)
        speeds = np.ones(len(index.area), np.float32) if mesh.speeds is None else mesh.speeds
        self._water = None if mesh.water is None else mesh.water > 0  # by triangle
        if self._water is not None:
            speeds = speeds * (self._water == (medium == Medium.WATER))
        self.surfaces = surfaces = FaceClassifier(index, speeds, settings, radius)
        self.step_height = surfaces.step
        self._cache_error = min(self.step_height, self.least_height / 4)  # of a remembered floor's height
        self._finder = FloorFinder(surfaces, radius, heights[0], self._water)
        walkable = surfaces.kind == FaceKind.WALKABLE
        tops = index.highest[walkable & ~index.upright]
        self._usual_z = float(np.median(tops[:: len(tops) // 1000 + 1])) if len(tops) else 0.0
        self.is_level = bool((tops == self._usual_z).all() and not index.gradient[walkable].any())
        self.has_speeds = bool((speeds[walkable] != 1).any())
        self._outlines: dict[tuple[int, int], Outlines] = {}
        self._height_classes: dict[float, int] = {}
        self._speed_maps: dict[int, SpeedMap] = {}

    def floors_at(self, points: Points) -> Floors:
        """Return the floors over and under each point, for the shortest unit."""
        return self._finder.at(points)

    def height_at(self, points: Points, z: Floats | None = None) -> Floats:
        return self.stand_at(points, z)[0]

    def exact_height_at(self, points: Points, z: Floats) -> Floats:
        if self.is_level:
            return self.height_at(points, z)
        row, triangle = self.index.pierced(points)
        hits = self.index.plane_height(triangle, points[row])
        is_walkable = self._finder.surfaces.kind[triangle] == FaceKind.WALKABLE
        if np.array_equal(row, np.arange(len(points))) and is_walkable.all():  # open ground: one face each
            return hits.astype(float)
        floors = self._finder.in_spans(row, triangle, hits, hits)[0]
        floors = floors[self._nearest(floors.column, floors.z, z)]
        heights = np.full(len(points), np.nan)
        heights[floors.column] = floors.z
        if (missed := np.isnan(heights)).any():
            heights[missed] = self.height_at(points[missed], z[missed])
        return heights

    def top_at(self, points: Points) -> Floats:
        top, hits = np.full(len(points), -np.inf), self.index.columns(points)
        np.maximum.at(top, hits.row, hits.z)
        return np.where(np.isinf(top), self._usual_z, top)

    def is_water(self, points: Points) -> Bools:
        found = np.zeros(len(points), bool)
        if self._water is not None:
            hits = self.index.columns(points)
            highest = least_of_each(
                hits.row, -hits.z - self._finder.bias[hits.triangle] * self._finder.quantum
            )
            found[hits.row[highest]] = self._water[hits.triangle[highest]]
        return found

    def stand_at(self, points: Points, z: Floats | None = None) -> tuple[Floats, Floats]:
        heights, speeds = np.full(len(points), self._usual_z), np.ones(len(points))
        if self.is_level and not self.has_speeds:
            return heights, speeds
        wanted = np.full(len(points), np.nan) if z is None else z
        floors = self._finder.at(points)
        floors = floors[self._nearest(floors.column, floors.z, wanted)]
        if len(floors.z) < len(points):  # on a cliff, in a wall, or over a hole
            rows = np.delete(np.arange(len(points)), floors.column)
            heights[rows] = np.where(np.isnan(wanted[rows]), self._usual_z, wanted[rows])
            hits = self.index.columns(points[rows])
            best = self._nearest(hits.row, hits.z, wanted[rows])
            heights[rows[hits.row[best]]] = hits.z[best]
        heights[floors.column], speeds[floors.column] = floors.z, self.surfaces.speeds[floors.triangle]
        return heights, speeds

    def step_to(self, points: Points, z: Floats) -> tuple[Floats, Floats]:
        """The walls keep a unit where it has headroom, so the highest walkable face within a step will do."""
        row, triangle = self.index.pierced(points)
        heights = self.index.plane_height(triangle, points[row])
        within = (np.abs(heights - z[row]) <= self.step_height) & (
            self.surfaces.kind[triangle] == FaceKind.WALKABLE
        )
        row, triangle, heights = row[within], triangle[within], heights[within]
        best = least_of_each(row, -self._finder.keys(row, heights) - self._finder.bias[triangle])
        found, speeds = z.copy(), np.ones(len(points))
        found[row[best]], speeds[row[best]] = heights[best], self.surfaces.speeds[triangle[best]]
        if len(best) < len(points):  # over a crack, or on a step
            rows = np.delete(np.arange(len(points)), row[best])
            found[rows], speeds[rows] = self.stand_at(points[rows], z[rows])
        return found, speeds

    def blocks_sight(self, starts: Floats, ends: Floats) -> Bools:
        return self.index.crosses(starts, ends)

    @property
    def layering(self) -> Layering:
        return self._traced[0]

    @property
    def layers(self) -> int:
        return self.layering.count

    def is_plain_between(self, starts: Points, ends: Points) -> Bools:
        reach = np.abs(ends - starts) / 2
        plain = ~self.layering.near_zone(starts, ends, reach)
        if self.has_speeds:
            grid = self.layering.grid
            plain &= ~grid.any_summed(self._border_sums, grid.boxes(starts, ends, 2 * reach))
        return plain

    @cached_property
    def _border_sums(self) -> Ints:
        grid = self.layering.grid
        cells = grid.cells_along(*self._speed_borders, 0)[1]
        return grid.sums(np.bincount(cells, minlength=grid.rows * grid.columns) > 0)

    def height_class(self, height: float) -> int:
        if height not in self._height_classes:
            self._height_classes[height] = self._traced[2].closed_ways(height)
        return self._height_classes[height]

    def outlines(self, layer: int, height: float) -> Outlines:
        layering, raster, tracer = self._traced
        key = layer, self.height_class(height)
        if key not in self._outlines:
            held = layering.holding(raster.centres(raster.floors.column), raster.floors, layer)
            # Whoever asks first, the shortest of a class is traced, since the snapping depends on the height.
            alike = (each for each in self._heights if self.height_class(each) == key[1])
            found = tracer.trace(held, next(alike, height))
            walls = np.concatenate([rim_walls(self.low, self.high), found.walls])
            self._outlines[key] = Outlines(walls, found.seams)
        return self._outlines[key]

    def layer_floors(self, points: Points, layer: int) -> Floors:
        """Return the layer's floor at each point that has one."""
        floors = self._finder.at(points)
        return floors[np.flatnonzero(self.layering.holding(points[floors.column], floors, layer))]

    def layer_heights(self, points: Points, layer: int) -> Floats:
        """Return the height of the layer's floor at each point, or NaN."""
        z, floors = np.full(len(points), np.nan), self.layer_floors(points, layer)
        z[floors.column] = floors.z
        return z

    def has_floor(self, points: Points, layer: int, height: float) -> Bools:
        """Whether the layer has a floor with this much headroom at each point."""
        return self._finder.has_headroom(self._columns.at(points)[:, layer, 1], height)

    def layers_holding(self, points: Points, z: Floats) -> Bools:
        """Return [layers, N]: those that hold the floor nearest to each z. For NaN, or no floor, all do.

        A sill or a beam between two storeys may be in no layer. It is passed over for the next nearest floor.
        """
        held = np.ones((self.layers, len(points)), bool)
        rows = (~np.isnan(z) & self.layering.in_zone[self.layering.grid.cell(points)]).nonzero()[0]
        if len(rows):
            heights = self._columns.at(points[rows])[..., 0]
            each, gaps = np.arange(len(rows)), np.abs(heights - z[rows, None])
            nearest = heights[each, gaps.argmin(axis=1)]
            # The cache's heights are rough, and do not settle a close call between two floors.
            rivals = (gaps < (gaps.min(axis=1) + 2 * self._cache_error)[:, None]) & (nearest != heights.T).T
            if any_of(rivals):
                close = rivals.any(axis=1)
                heights[close] = self._find_columns(points[rows[close]])[..., 0]
                nearest = heights[each, np.abs(heights - z[rows, None]).argmin(axis=1)]
            held[:, rows] = nearest == heights.T
        return held

    @cached_property
    def _columns(self) -> ColumnCache:
        return ColumnCache(self._find_columns, self._are_alike, (self.layers, 2), SQUARE_RADII * self._radius)

    def _are_alike(self, corners: Floats) -> Bools:
        """Whether the columns [4, N, layers, 2] have the same floors, with room for the same units."""
        z, room = corners[..., 0], corners[..., 1]
        alike = z.max(axis=0) <= z.min(axis=0) + self._cache_error
        least, most = room.min(axis=0), room.max(axis=0)
        for height in self._heights:
            alike &= self._finder.has_headroom(least, height) == self._finder.has_headroom(most, height)
        return alike.all(axis=1)

    def _find_columns(self, points: Points) -> Floats:
        """Return [N, layers, 2]: the height and the headroom of each layer's floor, or -inf."""
        found, floors = np.full((len(points), self.layers, 2), -np.inf), self._finder.at(points)
        layer, floor = self.layering.holding(points[floors.column], floors).nonzero()
        found[floors.column[floor], layer] = np.array([floors.z, floors.ceiling - floors.z]).T[floor]
        return found

    def speed_map(self, layer: int) -> SpeedMap | None:
        if self.has_speeds and layer not in self._speed_maps:

            def speed_at(points: Points) -> Floats:
                speeds, floors = np.ones(len(points)), self.layer_floors(points, layer)
                speeds[floors.column] = self.surfaces.speeds[floors.triangle]
                return speeds

            walls = self.outlines(layer, self._heights[0]).walls
            lines = walls["start"], walls["end"]
            self._speed_maps[layer] = SpeedMap(speed_at, self._speed_borders, lines, self._radius)
        return self._speed_maps.get(layer)

    @cached_property
    def _speed_borders(self) -> tuple[Points, Points]:
        index, speeds = self.index, self.surfaces.speeds
        walkable = self.surfaces.kind == FaceKind.WALKABLE
        groups = (
            np.flatnonzero(walkable & (speeds == each)) for each in set(np.unique(speeds[walkable])) - {1}
        )
        start, end = index.plan[np.hstack([boundary(index, edges_of(index, group)) for group in groups])]
        return start, end

    @cached_property
    def _traced(self) -> tuple[Layering, SpanRaster, OutlineTracer]:
        surfaces, bounds = self.surfaces, (self.low, self.high)
        side = max(COARSE_RADII * self._radius, self.extent / COARSE_CELLS)
        coarse, tiles = Grid.over(*bounds, side), self._tile_grid()
        overlapped, suspect = tile_selection.overlapped_cells(surfaces, coarse)
        contours = tile_selection.gap_contours(surfaces, coarse, suspect, (surfaces.step, *self._heights))
        raster = SpanRaster(tiles, self._finder)
        raster.add(
            tile_selection.tiles_along(tiles, joined(tile_selection.edge_lines(surfaces, bounds), contours))
        )
        centres = coarse.centres(np.flatnonzero(overlapped))
        between = self._finder.at(centres)
        tracer, rasterized = OutlineTracer(raster, bounds), len(raster.tiles)
        samples = [
            (raster.centres(raster.floors.column), raster.floors, tracer.roomy()),
            (centres[between.column], between, ~np.isin(tiles.cell(centres), raster.tiles)[between.column]),
        ]
        layering = Layering(coarse, samples, self._heights)
        if layering.count > 2:
            raster.add(tile_selection.tiles_along(tiles, layering.cut_contours(surfaces)))
        return layering, raster, tracer if len(raster.tiles) == rasterized else OutlineTracer(raster, bounds)

    def _tile_grid(self) -> Grid:
        """The tiles are aligned to the world's origin, so a backdrop that is added moves no cell."""
        side = TILE * self._radius / CELLS_PER_RADIUS
        low = complex(math.floor(self.low.real / side) - 2, math.floor(self.low.imag / side) - 2) * side
        return Grid.over(low + LATTICE_OFFSET * side / TILE, self.high + side * (2 + 2j), side)

    @staticmethod
    def _nearest(row: Ints, z: Floats, wanted: Floats) -> Ints:
        """Return, for each row, the index of the z nearest to the wanted one, or for NaN of the highest."""
        target = wanted[row]
        return least_of_each(row, np.where(np.isnan(target), -z, np.abs(z - target)))
