"""Distances and lines to rows of the unit table that may be buildings, which are measured on their outlines.

Each function corrects what the caller has worked out for discs, and costs nothing where there is no building.
"""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.geometry2d import Points
from ..navigation.geometry.outline import Outline
from .units import NOBODY, Units

OFF_THE_WALL = 1e-3  # of a building's radius: a line that ends this far out does not touch its own wall


def _by_building(units: Units, rows: Ints) -> Iterator[tuple[Outline, Ints]]:
    """Yield the outline of each building among the rows, with its indices in them."""
    if units.outlines:
        found = np.flatnonzero(units.building[rows] & (rows != NOBODY))
        for row in set(rows[found].tolist()):
            yield units.outlines[row], found[rows[found] == row]


def to_footprints(units: Units, gaps: Floats, points: Points, rows: Ints) -> Floats:
    """Correct the `gaps` from the points to the rims of the rows in place, and return them."""
    for outline, chosen in _by_building(units, rows):
        gaps[chosen] = outline.nearest(points[chosen])[1]
    return gaps


def between_footprints(units: Units, gaps: Floats, rows: Ints, others: Ints) -> Floats:
    """The same for the gaps from the rows to the rims of the others. A building's begin at its wall."""
    if not units.outlines:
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
