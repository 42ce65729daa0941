"""`GroundQueries`, the part of `World` that tells where the floors are, for drawing and picking."""

from collections.abc import Iterable

import numpy as np

from .base.arrays import Bools, Floats, Ints
from .base.geometry2d import Points, cut, inset, to_pairs, to_points
from .base.schema import Place, z_of
from .navigation.ground.ground import Ground
from .navigation.ground.places import floor_under, place_on
from .navigation.layers.layer_stack import LayerStack
from .navigation.navigator import Navigator


class GroundQueries:
    """Drapes points and lines over a level's floors, and finds the floor that a click means."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator

    @property
    def surface(self) -> Ground:
        """The terrain's heights and walls, without the obstacles."""
        return self._navigator.ground

    @property
    def has_floors(self) -> bool:
        """Whether the level has floors above floors."""
        return self._navigator.has_floors

    def fits(self, points: Floats, radius: float, z: Floats | float, height: Floats | float = 0) -> Bools:
        """[N, 2] -> [N]: whether a unit of this size can stand at each point, on the floor nearest to `z`."""
        return self._navigator.fits(points, radius, z, height)

    def is_water(self, points: Floats) -> Bools:
        """[N, 2] -> [N]: whether there is water at each point."""
        if not self._navigator.has_water:
            return np.zeros(len(points), bool)
        return self.surface.is_water(to_points(points))

    def on_floors(self, places: Iterable[Place]) -> Floats:
        """Return [N, 3]: each place on the floor that its z names, or without one on the highest."""
        points = np.array([(*place[:2], z_of(place)) for place in places], float).reshape(-1, 3)
        points[:, 2] = self._navigator.height_at(points[:, :2], points[:, 2])
        return points

    def rims_on_floors(self, centres: Floats, rims: Floats) -> Floats:
        """Give heights to the outlines [N, K, 2] round `centres` [N, 3].

        Where one overhangs an edge or runs into a wall, it stays level with its centre.
        """
        level = centres[:, 2:].repeat(rims.shape[1], axis=1)
        z = self._navigator.height_at(rims.reshape(-1, 2), level.ravel()).reshape(level.shape)
        reach = np.linalg.norm(rims - centres[:, None, :2], axis=2) + self.surface.step_height
        return np.dstack([rims, np.where(np.abs(z - level) > reach, level, z)])

    def lines_on_floors(self, segments: Floats, spacing: float, most: int) -> Floats:
        """Cut segments [E, 2, 3] into up to about `most` pieces that follow the ground. A z may be NaN."""
        start, end = to_points(segments[:, 0, :2]), to_points(segments[:, 1, :2])
        lengths = np.abs(end - start) * (not self.surface.is_level)
        line, first, last = cut(start, end, (lengths / max(spacing, lengths.sum() / most)).astype(int) + 1)
        points = np.stack([first, last], axis=1)
        if self.surface.is_level:
            return np.dstack(
                [to_pairs(points), self._navigator.height_at(to_pairs(points.ravel())).reshape(-1, 2)]
            )
        stack, step = self._navigator.layers_for(0), self.surface.step_height
        layers = _layers_of(stack, inset(np.column_stack([start, end]), step), segments[..., 2])[line]
        samples = np.column_stack([points, points.mean(axis=1)])
        z = np.zeros(samples.shape)
        for number in set(layers.tolist()):
            z[layers == number] = stack.floor_heights(number, samples[layers == number].ravel()).reshape(
                -1, 3
            )
        # An end that lies on a wall may have got the height of its other side.
        strays = np.abs(z[:, :2] - z[:, 2:]) > np.abs(last - first)[:, None] / 2 + step
        return np.dstack([to_pairs(points), np.where(strays, z[:, 2:], z[:, :2])])

    def place_of_hit(self, location: Floats, direction: Floats, radius: float) -> Place:
        """Return the place that a click means whose ray ends at `location`, for units of this radius.

        It is on the floor at or below the hit, so a roof or a tree means the floor under it. The side of a
        landscape's wall or cliff means its foot, on the side that the ray comes from.
        """
        ground, point = self.surface, complex(*location[:2])
        z, nudge = floor_under(ground, location.tolist()), 0.05 * radius * direction
        on_terrain = ground.blocks_sight((location - nudge)[None], (location + nudge)[None])[0]
        if on_terrain and abs(z - location[2]) > 0.1 * radius and direction[:2].any():
            before = location[:2] - 0.5 * radius * direction[:2] / np.hypot(*direction[:2])
            z = floor_under(ground, (*before, location[2] - ground.step_height))
            free = complex(*self._navigator.nearest_walkable(before[None], radius, z)[0])
            point = free if abs(free - point) < 3 * radius else point
        return place_on(ground, point, z)

    def navmesh_edges(self) -> Floats:
        """[E, 2, 3]: the edges of the shortest unit's navigation meshes that lie on open ground."""
        stack, found = self._navigator.layers_for(0), []
        for layer in stack.layers:
            lines = layer.open_lines()
            # An end lies on a wall, where it is unclear which floor is meant.
            inner = inset(lines, self.surface.step_height)
            z = stack.floor_heights(layer.number, inner.ravel()).reshape(-1, 2, 1)
            found.append(np.concatenate([to_pairs(lines), z], axis=2))
        return np.concatenate(found)


def _layers_of(stack: LayerStack, lines: Points, z: Floats) -> Ints:
    """Return the layer in which each line [N, 2] lies. That says whether it goes up a ramp or under it."""
    rank = stack.holding(lines[:, 0], z[:, 0]).astype(int) + stack.holding(lines[:, 1], z[:, 1])
    for layer, own in zip(stack.layers, rank, strict=True) if len(rank) > 1 else ():
        rows = np.flatnonzero(own == 2)
        own[rows] += layer.in_sight(lines[rows, 0], lines[rows, 1], 0)
    return rank.argmax(axis=0)
