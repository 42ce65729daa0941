"""Measures how far a unit is from a target, and tests whether a wall or a floor lies between them."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, to_pairs, unit
from ...movement.common.bodies import OVERHEAD, Cylinders
from ...navigation.navigator import Navigator
from ...state.units import Units
from .slots import SECTORS, CircleRing, ContourRing, Ring
from .targets import SLOT_GAP, Destination

SHORT_OF_RIM = 0.1  # radii by which a line to a site stops short, since the site is an obstacle itself


class ReachTest:
    """The geometry between units and their destinations. It keeps no state."""

    def __init__(self, units: Units, navigator: Navigator) -> None:
        self._units, self._navigator = units, navigator

    def locate(self, destination: Destination) -> tuple[complex, float]:
        """Return the destination's centre and bounding radius."""
        if isinstance(destination, int):
            return self._units.point.item(destination), self._units.radius.item(destination)
        return destination.centre, destination.radius

    def floor_of(self, destination: Destination) -> float:
        return self._units.z.item(destination) if isinstance(destination, int) else destination.z

    def nearest(self, point: complex, destination: Destination) -> tuple[complex, float]:
        """Return the point that a unit here faces to work on the destination, and its distance to the rim."""
        if not isinstance(destination, int) and destination.outline:
            foot, gap = destination.outline.nearest(np.array([point]))
            return foot.item(), gap.item()
        centre, rim = self.locate(destination)
        return centre, abs(centre - point) - rim

    def ring(self, destination: Destination, gap: float) -> Ring:
        """Return the line that runs round the destination at this distance from its rim."""
        if not isinstance(destination, int) and destination.outline:
            return ContourRing(*destination.outline.contour(gap, SECTORS))
        centre, rim = self.locate(destination)
        return CircleRing(centre, rim + gap)

    def can_touch(self, rows: Ints, others: Ints) -> Bools:
        """Whether each two units stand on one floor with no wall between. Distance is not looked at."""
        units = self._units
        ends, bodies = units.point[others], units.bodies.cylinders(rows)
        return self._is_open(units.point[rows], bodies, ends, ends, units.z[others], units.height[others])

    def can_touch_from(self, points: Points, bodies: Cylinders, destinations: list[Destination]) -> Bools:
        """The same test for units that would stand at these points, each with a destination of any kind."""
        ends, centres = np.zeros((2, len(points)), complex)
        z, heights, gaps = np.zeros(len(points)), bodies.height.copy(), np.full(len(points), np.inf)
        for index, (point, each) in enumerate(zip(points.tolist(), destinations, strict=True)):
            (ends[index], gap), z[index] = self.nearest(point, each), self.floor_of(each)
            centres[index] = self.locate(each)[0]
            if isinstance(each, int):
                heights[index] = self._units.height[each]
            else:
                gaps[index] = gap
        length = np.clip(gaps - SHORT_OF_RIM * bodies.radius, 0, np.abs(ends - points))
        return self._is_open(points, bodies, points + unit(ends - points) * length, centres, z, heights)

    def can_work_from(self, points: Points, rows: Ints, destinations: list[Destination]) -> Bools:
        """Whether each unit fits at its point, on its destination's floor, and could touch it from there."""
        bodies, z = self._units.bodies.cylinders(rows), np.array([*map(self.floor_of, destinations)])
        good = self._navigator.fits(to_pairs(points), bodies.radius, z, bodies.height)
        if len(free := np.flatnonzero(good)):
            floors = self._navigator.height_at(
                to_pairs(points[free]), np.where(np.isnan(z), bodies.z, z)[free]
            )
            targets = [destinations[index] for index in free.tolist()]
            good[free] = self.can_touch_from(points[free], bodies[free].at(floors), targets)
        return good

    def probe(self, row: int, destinations: list[Destination], by_path: bool) -> tuple[Points, Bools]:
        """Return points round each destination, and those from which the unit could work, both [D, probes].

        With `by_path`, it also has to be able to walk there.
        """
        units, radius = self._units, self._units.radius.item(row)
        points = np.array([self.ring(each, SLOT_GAP * radius).probes() for each in destinations])
        flat, targets = points.ravel(), [each for each in destinations for _ in range(points.shape[1])]
        good = self.can_work_from(flat, np.full(len(flat), row), targets)
        if by_path and good.any():
            start, z = np.append(units.position[row], units.z[row]), np.array([*map(self.floor_of, targets)])
            good[good] = self._navigator.reachable(
                start, to_pairs(flat[good]), radius, z[good], units.height.item(row)
            )
        return points, good.reshape(points.shape)

    def _is_open(
        self, points: Points, bodies: Cylinders, ends: Points, centres: Points, z: Floats, heights: Floats
    ) -> Bools:
        """Test lines from units to targets. A line stops at its end, and `z` is the floor at the centre."""
        navigator = self._navigator
        if not len(points):
            return np.zeros(0, bool)
        floors = navigator.height_at(to_pairs(ends), np.where(np.isnan(z), bodies.z, z))
        overhead = OVERHEAD * np.where(floors > bodies.z, bodies.height, heights)
        level = np.abs(floors - bodies.z) <= np.maximum(overhead, np.abs(ends - points))  # or on a slope
        if navigator.has_floors:  # the rim of a site may jut out over the edge of its floor
            level &= ~(np.abs(z - bodies.z) > np.maximum(overhead, np.abs(centres - points)))
        return level & navigator.has_line_of_sight(
            to_pairs(points), to_pairs(ends), bodies.z, floors, bodies.height, heights
        )
