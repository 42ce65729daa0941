"""Finds the units that start on the wrong side of a shore, and puts boats and swimmers on the water."""

import numpy as np

from ..base.geometry2d import to_pairs, to_points
from ..navigation.geometry.level import Medium
from ..navigation.navigator import Navigator
from .units import Units

DIRECTIONS = np.exp(2j * np.pi * np.arange(48) / 48)
RING_GROWTH = 1.15  # from each ring in which water is looked for to the next


def sort_out_starts(units: Units, navigator: Navigator) -> list[tuple[str, str]]:
    """Return the id of each such unit, and what is wrong. Movement itself walks a unit out of the water."""
    afloat, faults = units.mobility.afloat, []
    if not navigator.has_water:
        fault = "keeps to water, but the level has none, so it moves on land. Tag some ground as water"
        return [(units.ids[row], fault) for row in afloat.tolist()]
    ground, wet = navigator.ground, navigator.ground.is_water(units.point)
    for row in np.flatnonzero(wet & (units.medium == Medium.LAND) & (units.speed > 0)).tolist():
        faults.append((units.ids[row], "starts in water, and wades to the nearest shore"))
    for row in afloat[~wet[afloat]].tolist():
        navigator.open_medium(Medium.WATER)
        water, point = navigator.within(Medium.WATER), units.point[[row]]
        below_top = ground.top_at(point).item() - units.z[row] > units.height[row] / 2  # false for NaN
        if not (below_top and water.fits(to_pairs(point), 0)[0]):  # else it lies under a bridge
            radius = units.radius.item(row)  # with room to turn, if there is such water
            moved = any(
                _launch(units, row, navigator, size)
                for size in (radius + units.half_length.item(row), radius)
            )
            remedy = "is put on the nearest water" if moved else "no water is wide enough for it"
            faults.append((units.ids[row], f"starts on land, and {remedy}"))
    return faults


def _launch(units: Units, row: int, navigator: Navigator, radius: float) -> bool:
    """Move a unit to about the nearest open water in which this disc fits. Return whether there is any.

    The water's own walls would not do, since a plane of water may run on under the hills.
    """
    water, distance = navigator.within(Medium.WATER), radius
    room = units.radius.item(row) + units.half_length.item(row)
    others = np.setdiff1d(units.mobility.afloat, row)
    while distance < 2 * navigator.ground.extent:
        ring = units.point[row] + distance * DIRECTIONS
        ring = ring[navigator.ground.is_water(ring)]
        ring = to_points(water.nearest_walkable(to_pairs(ring), radius, height=units.height[row]))
        taken = (
            np.abs(ring[:, None] - units.point[others]) < room + (units.radius + units.half_length)[others]
        )
        good = navigator.ground.is_water(ring) & water.fits(to_pairs(ring), radius, height=units.height[row])
        if len(ring := ring[good & ~taken.any(axis=1)]):
            units.point[row] = ring[np.abs(ring - units.point[row]).argmin()]
            return True
        distance *= RING_GROWTH
    return False
