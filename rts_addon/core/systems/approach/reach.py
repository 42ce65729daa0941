"""Measures how far a unit is from a target, and tests whether a wall or a floor lies between them."""

import cmath
import math

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.geometry2d import Points, to_pairs, unit
from ...movement.common.bodies import OVERHEAD, Cylinders
from ...movement.common.capsules import from_spine
from ...navigation.geometry.level import Medium
from ...navigation.geometry.outline import Outline
from ...navigation.navigator import Navigator
from ...state.footprints import off_footprints
from ...state.units import Units
from .slots import SECTORS, CircleRing, ContourRing, Ring
from .targets import SLOT_GAP, Destination, StaticTarget

SHORT_OF_RIM = 0.1  # radii by which a line to a site stops short, since the site is an obstacle itself
ACROSS_SHORE = 6.0  # radii; further off, land and water part two units
STRUCTURE_MARGIN = 0.25  # in the other unit's radii; a wall this near a structure's rim is its own


class ReachTest:
    """The geometry between units and their destinations. It keeps no state."""

    def __init__(self, units: Units, navigator: Navigator) -> None:
        self._units, self._navigator = units, navigator

    def locate(self, destination: Destination) -> tuple[complex, float]:
        """Return the destination's centre and radius. That of a site bounds its outline."""
        if isinstance(destination, int):
            return self._units.point.item(destination), self._units.radius.item(destination)
        return destination.centre, destination.radius

    def floor_of(self, destination: Destination) -> float:
        return self._units.z.item(destination) if isinstance(destination, int) else destination.z

    def outline_of(self, destination: Destination) -> Outline | None:
        """Return the destination's footprint, unless that is a disc."""
        return self._units.outlines.get(destination) if isinstance(destination, int) else destination.outline

    def nearest(self, point: complex, destination: Destination) -> tuple[complex, float]:
        """Return the point that a unit here faces to work on the destination, and its distance to the rim."""
        if outline := self.outline_of(destination):
            foot, gap = outline.nearest(np.array([point]))
            return foot.item(), gap.item()
        centre, rim = self.locate(destination)
        if spine := self._spine_of(destination):
            return centre, abs(from_spine(np.array(point - centre), np.array(spine)).item()) - rim
        return centre, abs(centre - point) - rim

    def ring(self, destination: Destination, row: int, radii: float) -> Ring:
        """Return where a unit stands with its nose so many of its radii from the destination's rim."""
        gap, setback = radii * self._units.radius.item(row), self._units.half_length.item(row)
        if outline := self.outline_of(destination):
            points, spacing = outline.contour(gap + setback, SECTORS)
            return ContourRing(points, spacing - math.tau * setback / SECTORS)  # as it is at the noses
        centre, rim = self.locate(destination)
        return CircleRing(centre, rim + gap, self._spine_of(destination), setback)

    def _spine_of(self, destination: Destination) -> complex:
        if isinstance(destination, int) and (half_length := self._units.half_length.item(destination)):
            return cmath.rect(half_length, self._units.heading.item(destination))
        return 0j

    def can_touch(self, rows: Ints, others: Ints, width: Floats | float = 0.0) -> Bools:
        """Whether open floor joins each two units in a straight line, with this clearance to either side.

        So no wall, ledge or ceiling parts them. Distance is not looked at.
        """
        units = self._units
        if not len(rows):
            return np.zeros(0, bool)
        starts = self._line_ends(rows, units.point[others], STRUCTURE_MARGIN * units.radius[others] + width)
        return self._is_joined(starts, units.bodies.cylinders(rows), others, width)

    def can_touch_from(self, points: Points, bodies: Cylinders, destinations: list[Destination]) -> Bools:
        """The same test for units that would stand at these points, each with a destination of any kind."""
        others = [each for each in destinations if isinstance(each, int)]
        sites = [each for each in destinations if not isinstance(each, int)]
        if not sites:
            return self._is_joined(points, bodies, np.array(others, int), 0.0)
        if not others:
            return self._touches_sites(points, bodies, sites)
        is_unit = np.array([isinstance(each, int) for each in destinations])
        good = np.zeros(len(points), bool)
        good[is_unit] = self._is_joined(points[is_unit], bodies[is_unit], np.array(others), 0.0)
        good[~is_unit] = self._touches_sites(points[~is_unit], bodies[~is_unit], sites)
        return good

    def can_work_from(self, points: Points, rows: Ints, destinations: list[Destination]) -> Bools:
        """Whether each unit fits at its point, on its destination's floor, and could touch it from there."""
        bodies, z = self._units.bodies.cylinders(rows), np.array([*map(self.floor_of, destinations)])
        good = self._navigator.among(bodies.medium).fits(to_pairs(points), bodies.radius, z, bodies.height)
        if len(free := good.nonzero()[0]):
            floors = self._navigator.height_at(
                to_pairs(points[free]), np.where(np.isnan(z), bodies.z, z)[free]
            )
            targets = [destinations[index] for index in free.tolist()]
            good[free] = self.can_touch_from(points[free], bodies[free].at(floors), targets)
        return good

    def probe_rings(self, rows: list[int], destinations: list[Destination]) -> tuple[Points, Bools]:
        """Return points round each destination, and those from which its unit could work: [D, probes]."""
        rings = (self.ring(each, row, SLOT_GAP) for row, each in zip(rows, destinations, strict=True))
        points = np.array([ring.probes() for ring in rings])
        targets = [each for each in destinations for _ in range(points.shape[1])]
        good = self.can_work_from(points.ravel(), np.repeat(rows, points.shape[1]), targets)
        return points, good.reshape(points.shape)

    def probe_by_path(self, row: int, destinations: list[Destination]) -> tuple[Points, Bools]:
        """The same for one unit, which also has to be able to walk to a point."""
        units, (points, good) = self._units, self.probe_rings([row] * len(destinations), destinations)
        if good.any():
            start = np.append(units.position[row], units.z[row])
            z = np.array([*map(self.floor_of, destinations)])[good.nonzero()[0]]
            good[good] = self._navigator.within(units.medium[row]).reachable(
                start, to_pairs(points[good]), units.radius.item(row), z, units.height.item(row)
            )
        return points, good

    def _is_joined(self, points: Points, bodies: Cylinders, others: Ints, width: Floats | float) -> Bools:
        units = self._units
        ends = self._line_ends(others, points, STRUCTURE_MARGIN * bodies.radius + width)
        height = np.minimum(bodies.height, units.height[others])
        starts, end_z = to_pairs(points), units.z[others]
        joined = self._navigator.among(bodies.medium).in_sight(
            starts, to_pairs(ends), width, bodies.z, height, end_z
        )
        if len(units.mobility.afloat):  # a walker and a swimmer meet across the shore, at arm's length
            gap = np.abs(ends - points) - units.radius[others] - units.half_length[others]
            meet = bodies.medium + units.medium[others] == Medium.LAND + Medium.WATER
            meet &= (gap < ACROSS_SHORE * bodies.radius) & (np.abs(end_z - bodies.z) < height)
            joined[meet] = self._navigator.has_line_of_sight(
                starts[meet], to_pairs(ends[meet]), bodies.z[meet], end_z[meet]
            )
        return joined

    def _line_ends(self, rows: Ints, towards: Points, margin: Floats) -> Points:
        """Return each unit's centre, or the rim of a structure that stands in a wall, as a tower may."""
        units, ends = self._units, self._units.point[rows]
        if any_of(walled := units.speed[rows] == 0):
            fixed = rows[walled]
            walled[walled] = ~self._navigator.fits(
                units.position[fixed], 0, units.z[fixed], units.height[fixed]
            )
            ends += walled * (units.radius[rows] + margin) * unit(towards - ends)
        return off_footprints(units, ends, rows, towards, margin)

    def _touches_sites(self, points: Points, bodies: Cylinders, sites: list[StaticTarget]) -> Bools:
        """Test the lines from units to the rims of sites."""
        navigator = self._navigator
        centres, z = np.array([site.centre for site in sites]), np.array([site.z for site in sites])
        rims, gaps = centres.copy(), np.abs(centres - points) - [site.radius for site in sites]
        for site in dict.fromkeys(sites):
            if site.outline:
                own = [index for index, each in enumerate(sites) if each is site]
                rims[own], gaps[own] = site.outline.nearest(points[own])
        length = np.minimum(np.maximum(gaps - SHORT_OF_RIM * bodies.radius, 0), np.abs(rims - points))
        ends, overhead = points + unit(rims - points) * length, OVERHEAD * bodies.height
        floors = navigator.height_at(to_pairs(ends), np.where(np.isnan(z), bodies.z, z))
        level = np.abs(floors - bodies.z) <= np.maximum(overhead, length)  # or on a slope
        if navigator.has_floors:  # the rim of a site may jut out over the edge of its floor
            level &= ~(np.abs(z - bodies.z) > np.maximum(overhead, np.abs(centres - points)))
        return (bodies.medium == int(Medium.AIR)) | level & navigator.has_line_of_sight(
            to_pairs(points), to_pairs(ends), bodies.z, floors, bodies.height, bodies.height
        )
