"""Finds where a trained unit comes out of its building."""

import numpy as np

from ...base.geometry2d import to_pairs
from ...base.schema import Place, z_of
from ...navigation.ground.ground import HEIGHT_IN_RADII
from ...navigation.navigator import Navigator
from ...scenario.entities import UnitType
from ...state.units import Units

DOORS = 64  # the points round the building that are tried
OFFSET = 1.2  # from the wall to the unit's centre, in its radii


def find_exit(
    units: Units, navigator: Navigator, row: int, kind: UnitType, goal: Place | None
) -> Place | None:
    """Return a point beside the building in this row, or None if its every side is blocked.

    It prefers one with a way to the goal, then one where nobody stands, then the nearest to the goal or else
    to the building's front. Friends who can walk do not block it, since the crowd pushes them aside.
    """
    outline, z = units.outlines[row], units.z.item(row)
    radius, height = kind.radius, kind.height or HEIGHT_IN_RADII * kind.radius
    points = outline.contour(OFFSET * max(radius, (kind.length or 0) / 2), DOORS)[0]
    floors = navigator.height_at(to_pairs(points), z)
    good = navigator.fits(to_pairs(points), radius, z, height)
    if navigator.has_floors and kind.locomotion != "air":  # not off the edge of its floor
        good &= np.abs(floors - z) <= np.maximum(height, np.abs(points - outline.centre) / 2)

    reach = np.abs(points - outline.centre).max() + radius + units.radius
    in_its_medium = units.solid & (units.mobility.flies == (kind.locomotion == "air"))
    near = np.flatnonzero(in_its_medium & (np.abs(units.point - outline.centre) < reach))
    overlap = (radius + units.radius[near] - np.abs(points[:, None] - units.point[near])).clip(0)
    overlap *= np.abs(floors[:, None] - units.z[near]) < height
    stays = (units.speed[near] == 0) | ~units.friends(near, row)
    if not (good := good & ~overlap[:, stays].any(axis=1)).any():
        return None

    points, floors, crowding = points[good], floors[good], overlap[good].sum(axis=1)
    aim, cut_off = (
        outline.centre + outline.radius * np.exp(1j * units.heading[row]),
        np.zeros(len(points), bool),
    )
    if goal:
        aim = complex(*goal[:2])
        start = navigator.nearest_walkable(np.array([goal[:2]], float), radius, z_of(goal), height)
        cut_off = ~navigator.reachable(np.append(start, z_of(goal)), to_pairs(points), radius, floors, height)
    best = np.lexsort((np.abs(points - aim), crowding, cut_off))[0]
    return points.item(best).real, points.item(best).imag, floors.item(best)
