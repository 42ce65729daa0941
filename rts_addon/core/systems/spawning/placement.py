"""Finds free ground for a group that is spawned during play: a square, and rings for blocked slots."""

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points, to_pairs
from ...base.schema import Place, z_of
from ...navigation.navigator import Navigator
from ...scenario.spawn_placement import (
    LOOSE_SPACING,
    FreeGround,
    SpawnFloor,
    formation_slots,
    place_formation,
)


class _ConnectedFloor(SpawnFloor):
    """The part of a floor to which a unit could walk from the origin, so that no wall splits a group."""

    def fits(self, points: Points) -> Bools:
        fits, navigator = super().fits(points), self._navigator
        if fits.any():
            origin = to_pairs([self._origin])
            start = navigator.nearest_walkable(origin, self.radius, self._z, self._height)[0]
            fits[fits] = navigator.reachable(
                np.append(start, self._z),
                to_pairs(points[fits]),
                self.radius,
                self.heights(points[fits]),
                self._height,
            )
        return fits


def free_places(
    ground: FreeGround, at: Place, heading: float, count: int, size: tuple[float, float]
) -> Floats:
    """Return [count, 3] places round a point for units of this radius and height, or as many as there are.

    Ground that is connected to the point is filled first, then the rest of its floor, and last, on a level
    without floors above floors, any ledge.
    """
    origin, radius = _on_map(ground.navigator, at), size[0]
    attempts: list[tuple[type[SpawnFloor], bool]] = [(_ConnectedFloor, True), (SpawnFloor, True)]
    if not (ground.navigator.has_floors or ground.navigator.ground.is_level):
        attempts.append((SpawnFloor, False))
    places = np.zeros((0, 3))
    for floor_class, keeps_to_floor in attempts:
        if not (lacking := count - len(places)):
            break
        floor = floor_class(ground, origin, *size, keeps_to_floor)
        slots = formation_slots(lacking, "square", LOOSE_SPACING * radius)
        points = place_formation(slots, complex(*origin[:2]), heading, floor)
        z = floor.heights(points)
        ground.occupy(points, radius, z)
        places = np.concatenate([places, np.column_stack([to_pairs(points), z])])
    return places


def _on_map(navigator: Navigator, at: Place) -> Place:
    """Return the nearest point within the terrain's bounds."""
    low, high = navigator.ground.low, navigator.ground.high
    return min(max(at[0], low.real), high.real), min(max(at[1], low.imag), high.imag), z_of(at)
