"""All layers for one height of unit, and the wall queries across them.

A layer has every real wall of the floors that it holds, plus artificial walls where a floor continues in
another layer. So what is possible in any layer that holds a unit's floor is really possible, and a query
takes the best answer.
"""

import copy
from collections.abc import Iterator

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points
from ..ground.ground import Ground
from ..ground.mesh_ground import MeshGround
from .nav_layer import NavLayer


class LayerStack:
    """Runs wall queries on the layers that hold each point's floor: the nearest to its z, or any for NaN."""

    def __init__(self, ground: Ground, layers: list[NavLayer]) -> None:
        self.ground, self.layers, self.height = ground, layers, layers[0].height
        self._stacked = ground if isinstance(ground, MeshGround) and len(layers) > 1 else None

    def scratch_copy(self) -> "LayerStack":
        twin = copy.copy(self)
        twin.layers = [layer.scratch_copy() for layer in self.layers]
        return twin

    def holding(self, points: Points, z: Floats) -> Bools:
        """Return [layers, N]: the layers that hold the floor at each point."""
        return self._stacked.layers_holding(points, z) if self._stacked else np.ones((1, len(points)), bool)

    def floor_heights(self, layer: int, points: Points) -> Floats:
        """Return the height of one layer's floor at each point."""
        if not self._stacked:
            return self.ground.height_at(points)
        z = self._stacked.layer_heights(points, layer)
        z[np.isnan(z)] = self.ground.height_at(points[np.isnan(z)])
        return z

    def in_sight(self, starts: Points, ends: Points, radius: Floats, z: Floats, end_z: Floats) -> Bools:
        clear = np.zeros(len(starts), bool)
        for layer, rows in self._attempts(starts, ends, radius, z, end_z, clear):
            clear[rows] = layer.in_sight(starts[rows], ends[rows], radius[rows])
        return clear

    def arrival_heights(self, starts: Points, ends: Points, radius: Floats, z: Floats) -> Floats:
        """Return the height at which each straight walk ends, or NaN. Of two, the more level walk counts."""
        found, nowhere = np.full(len(starts), np.nan), np.zeros(len(starts), bool)
        for layer, rows in self._attempts(starts, ends, radius, z, found.copy(), nowhere):
            rows = rows[layer.in_sight(starts[rows], ends[rows], radius[rows])]
            heights = self.floor_heights(layer.number, ends[rows])
            better = ~(np.abs(found[rows] - z[rows]) <= np.abs(heights - z[rows]))
            found[rows[better]] = heights[better]
        return found

    def no_obstacle_between(self, starts: Points, ends: Points, z: Floats, end_z: Floats) -> Bools:
        """Between two floors, it is enough that the line is clear on either."""
        held, end_held = self.holding(starts, z), self.holding(ends, end_z)
        shared = held & end_held
        clear = np.zeros(len(starts), bool)
        for layer, asked in zip(
            self.layers, np.where(shared.any(axis=0), shared, held | end_held), strict=True
        ):
            if len(rows := np.flatnonzero(asked & ~clear)):
                clear[rows] = layer.no_obstacle_between(starts[rows], ends[rows])
        return clear

    def fits(self, points: Points, radius: Floats, z: Floats) -> Bools:
        fits = np.zeros(len(points), bool)
        for layer, rows in self._attempts(points, points, radius, z, None, fits):
            fits[rows] = layer.fits(points[rows], radius[rows])
        return fits

    def clearance(self, points: Points, reach: Floats, z: Floats) -> tuple[Floats, Points]:
        distance, away = np.full(len(points), -np.inf), np.zeros(len(points), complex)
        is_clear = np.zeros(len(points), bool)
        for layer, rows in self._attempts(points, points, reach, z, None, is_clear):
            gap, normal = layer.clearance(points[rows], reach[rows])
            better = gap > distance[rows]
            distance[rows[better]], away[rows[better]] = gap[better], normal[better]
            is_clear[rows] = gap >= reach[rows]
        return distance, away

    def nearest_free(self, points: Points, radius: Floats, z: Floats) -> Points:
        found, least = points.copy(), np.full(len(points), np.inf)
        is_free = self.fits(points, radius, z)
        for layer, rows in self._attempts(points, points, 4 * radius, z, None, is_free):
            free, distance = self.free_in(layer, points[rows], radius[rows], z[rows])
            better = distance < least[rows]
            found[rows[better]], least[rows[better]] = free[better], distance[better]
        return found

    def free_in(self, layer: NavLayer, points: Points, radius: Floats, z: Floats) -> tuple[Points, Floats]:
        """Return one layer's nearest free points, and their distances in 3D, or inf where it has none."""
        free = layer.nearest_free(points, radius)
        rise = np.nan_to_num(self.floor_heights(layer.number, free) - z) if self._stacked else 0
        return free, np.where(layer.fits(free, radius), np.hypot(np.abs(free - points), rise), np.inf)

    def _attempts(
        self, starts: Points, ends: Points, reach: Floats, z: Floats, end_z: Floats | None, settled: Bools
    ) -> Iterator[tuple[NavLayer, Ints]]:
        """Yield each layer with the queries that it may answer, and that the caller has not yet `settled`."""
        held = np.zeros((len(self.layers), len(starts)), bool)
        held[0] = True
        if self._stacked and len(near := self._stacked.layering.near_zone(starts, ends, reach).nonzero()[0]):
            if end_z is None:
                held[:, near] = self.holding(starts[near], z[near])
            else:
                both = self.holding(np.append(starts[near], ends[near]), np.append(z[near], end_z[near]))
                held[:, near] = both[:, : len(near)] & both[:, len(near) :]
            if len(self.layers) > 2:
                held[:, near] &= self._stacked.layering.needed(starts[near], ends[near], reach[near])
        for layer, asked in zip(self.layers, held, strict=True):
            if len(rows := (asked & ~settled).nonzero()[0]):
                yield layer, rows
