"""Queries about the level that need no path: heights, clearance, straight walks, sight and free points.

Points are [N, 2]. With each goes a `z`, which means the floor nearest to that height, or any floor for NaN,
and the unit's `height`, which is the headroom that it needs. On a level with one floor and no low ceiling,
neither is looked at.
"""

from collections.abc import Iterator
from math import nan

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points, to_pairs, to_points
from .ground.ground import Ground
from .layers.layer_stack import LayerStack
from .layers.nav_layer import NavLayer

EYE_LEVEL = 0.8  # of a unit's height

Each = Floats | float  # one value for each query, or one for all


class LevelQueries:
    """Hands each query to the layers for its unit's height. `Navigator` builds those, and adds the paths."""

    ground: Ground
    _stacks: list[LayerStack]
    _heights: Floats  # of the units, sorted
    _stack_of_height: Ints  # for each of those
    _only: NavLayer | None  # the one layer, if the level has no other for any height

    @property
    def has_floors(self) -> bool:
        """Whether some floors lie above others."""
        return len(self._stacks[0].layers) > 1

    def height_at(self, points: Floats, z: Each = nan) -> Floats:
        """Return the height [N] of the floor nearest to z, or of the highest. It is finite everywhere."""
        places = to_points(points)
        return self.ground.height_at(places, np.zeros(len(places)) + z)

    def clearance(
        self, points: Floats, reach: Each, z: Each = nan, height: Each = 0
    ) -> tuple[Floats, Floats]:
        """Return the signed distance [N] to blocked ground, and the direction [N, 2] away from or out of it.

        The distance is negative inside. A point with nothing in reach gets `reach` and a zero direction.
        """
        places = to_points(points)
        if self._only:
            distance, away = self._only.clearance(places, reach)
            return distance, to_pairs(away)
        distance, away = np.zeros(len(places)), np.zeros(len(places), complex)
        for stack, rows, values in self._by_stack(height, places, reach, z):
            distance[rows], away[rows] = stack.clearance(*values)
        return distance, to_pairs(away)

    def in_sight(
        self, starts: Floats, ends: Floats, radius: Each, z: Each = nan, height: Each = 0, end_z: Each = nan
    ) -> Bools:
        """Return [N]: whether a unit can walk straight from each start to its end.

        It may touch a wall but not overlap one, even at the start.
        """
        first, last = to_points(starts), to_points(ends)
        if self._only:
            return self._only.in_sight(first, last, radius)
        clear = np.zeros(len(first), bool)
        for stack, rows, values in self._by_stack(height, first, last, radius, z, end_z):
            clear[rows] = stack.in_sight(*values)
        return clear

    def arrival_heights(
        self, starts: Floats, ends: Floats, radius: Each, z: Each, height: Each = 0
    ) -> Floats:
        """Return [N]: the height of the floor on which each straight walk ends, or NaN if it is blocked."""
        found = np.zeros(len(to_points(starts)))
        for stack, rows, values in self._by_stack(height, to_points(starts), to_points(ends), radius, z):
            found[rows] = stack.arrival_heights(*values)
        return found

    def has_line_of_sight(
        self,
        starts: Floats,
        ends: Floats,
        z: Each = nan,
        end_z: Each = nan,
        height: Each = 0,
        end_height: Each = 0,
    ) -> Bools:
        """Return [N]: whether neither an obstacle nor the terrain lies between the eyes of two units.

        Eyes are at least as high as the shortest unit's.
        """
        first, last = to_points(starts), to_points(ends)
        z, end_z = self.height_at(starts, z), self.height_at(ends, end_z)
        if self._only:
            clear = self._only.no_obstacle_between(first, last)
        else:
            clear = self._stacks[0].no_obstacle_between(first, last, z, end_z)
        eyes, shortest = np.empty((2, len(first), 3)), self._heights.item(0)
        eyes[0, :, :2], eyes[0, :, 2] = to_pairs(first), z + EYE_LEVEL * np.maximum(height, shortest)
        eyes[1, :, :2], eyes[1, :, 2] = to_pairs(last), end_z + EYE_LEVEL * np.maximum(end_height, shortest)
        if len(rows := clear.nonzero()[0]):
            clear[rows] = ~self.ground.blocks_sight(*eyes.take(rows, axis=1))
        return clear

    def fits(self, points: Floats, radius: Each, z: Each = nan, height: Each = 0) -> Bools:
        """Return [N]: whether a unit can stand at each point, reachable or not."""
        places = to_points(points)
        if self._only:
            return self._only.fits(places, radius)
        fits = np.zeros(len(places), bool)
        for stack, rows, values in self._by_stack(height, places, radius, z):
            fits[rows] = stack.fits(*values)
        return fits

    def nearest_walkable(self, points: Floats, radius: Each, z: Each = nan, height: Each = 0) -> Floats:
        """Return [N, 2]: the nearest points where a unit fits, reachable or not."""
        places = to_points(points)
        if self._only:
            return to_pairs(self._only.nearest_free(places, radius))
        found = places.copy()
        for stack, rows, values in self._by_stack(height, places, radius, z):
            found[rows] = stack.nearest_free(*values)
        return to_pairs(found)

    def walking_times(self, starts: Points, ends: Points, z: Each = nan) -> Floats:
        """Return how long each straight walk takes at a speed of 1, over the roads and mud of its floor."""
        times = np.abs(ends - starts)
        if self.ground.has_speeds:
            layers = self._stacks[0].holding(starts, np.broadcast_to(z, len(starts))).argmax(axis=0)
            for layer in set(layers.tolist()):
                if speeds := self.ground.speed_map(layer):
                    times[layers == layer] = speeds.times(starts[layers == layer], ends[layers == layer])
        return times

    def _stack_number(self, height: Each) -> Ints:
        return self._stack_of_height[np.minimum(self._heights.searchsorted(height), len(self._heights) - 1)]

    def _by_stack(
        self, height: Each, points: Points, *values: np.ndarray | float
    ) -> Iterator[tuple[LayerStack, Ints, list[np.ndarray]]]:
        """Yield each stack with the queries that are for it, and their points and values."""
        if not (count := len(points)):
            return
        arrays = [
            points,
            *(
                each if isinstance(each, np.ndarray) and each.shape == (count,) else np.full(count, each)
                for each in values
            ),
        ]
        if len(self._stacks) == 1:
            yield self._stacks[0], np.arange(count), arrays
            return
        numbers = np.broadcast_to(self._stack_number(height), count)
        for number, stack in enumerate(self._stacks):
            if len(rows := (numbers == number).nonzero()[0]):
                yield stack, rows, [array[rows] for array in arrays]
