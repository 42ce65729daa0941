"""Distances and lines to rows of the unit table that are no discs: buildings, and long bodies.

Each function corrects what the caller has worked out for discs, and costs nothing where all are discs.
"""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.geometry2d import Points
from ..movement.common.capsules import from_spine
from ..navigation.geometry.outline import Outline
from .units import NOBODY, Units

OFF_THE_WALL = 1e-3  # of a building's radius: a line that ends this far out does not touch its own wall


def _by_building(units: Units, rows: Ints) -> Iterator[tuple[Outline, Ints]]:
    """Yield the outline of each building among the rows, with its indices in them."""
    if units.outlines:
        found = np.flatnonzero(units.building[rows] & (rows != NOBODY))
        for row in set(rows[found].tolist()):
            yield units.outlines[row], found[rows[found] == row]


def spines(units: Units, rows: Ints) -> Points:
    """Return the vector from each unit's centre to the centre of its nose. It is zero for a disc."""
    return units.half_length[rows] * np.exp(1j * units.heading[rows])


def from_noses(units: Units, gaps: Floats, rows: Ints) -> Floats:
    """Return the `gaps` from the centres of the rows as they are from their noses, facing that way."""
    if not len(units.mobility.capsules):
        return gaps
    return gaps - np.minimum(units.half_length[rows], np.maximum(gaps, 0))


def to_footprints(units: Units, gaps: Floats, points: Points, rows: Ints) -> Floats:
    """Correct the `gaps` from the points to the rims of the rows in place, and return them."""
    if len(units.mobility.capsules) and len(long := np.flatnonzero(units.half_length[rows])):
        own = rows[long]
        gaps[long] = (
            np.abs(from_spine(points[long] - units.point[own], spines(units, own))) - units.radius[own]
        )
    for outline, chosen in _by_building(units, rows):
        gaps[chosen] = outline.nearest(points[chosen])[1]
    return gaps


def between_footprints(units: Units, gaps: Floats, rows: Ints, others: Ints) -> Floats:
    """The same for the gaps from the rows to the rims of the others. A building's begin at its wall."""
    if not (units.outlines or len(units.mobility.capsules)):
        return gaps
    to_footprints(units, gaps, units.point[rows], others)
    for outline, chosen in _by_building(units, np.where(others == NOBODY, NOBODY, rows)):
        targets = others[chosen]
        aims = nearest_points(units, targets, outline.nearest(units.point[targets])[0])
        gaps[chosen] = outline.nearest(aims)[1] - units.radius[targets] * ~units.building[targets]
    return gaps


def nearest_points(units: Units, rows: Ints, towards: Points, margin: Floats | float = 0.0) -> Points:
    """Return each unit's centre, or the point just outside a building's wall that is nearest to `towards`."""
    return off_footprints(units, units.point[rows], rows, towards, margin)


def off_footprints(
    units: Units, points: Points, rows: Ints, towards: Points, margin: Floats | float
) -> Points:
    """The same, with these `points` for the units. They are changed in place."""
    for outline, chosen in _by_building(units, rows):
        margins = np.broadcast_to(margin, len(rows))[chosen] + OFF_THE_WALL * outline.radius
        points[chosen] = outline.just_outside(towards[chosen], margins)
    return points
