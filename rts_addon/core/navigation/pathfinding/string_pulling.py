"""String pulling: turns a corridor of portals into a tight path for a unit of some radius.

The funnel algorithm finds the sites at which the path of a point would bend. Each becomes a pin, a circle
grown by the unit's radius. Pins are then added where the path cuts a circle and dropped where it has lifted
off, until it runs along common tangents. Arcs become a few corners just outside their circle.

A site is a vertex of the navigation mesh: a point or a disc.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...base.arrays import Ints, any_of
from ...base.geometry2d import cross
from ..navmesh.mesh import NavMesh
from .astar import Portal

LEFT, RIGHT = 1, -1
BULGE = 0.1  # in unit radii: how far the corners of an arc may stand off it
LEGS_AT_ONCE = 48
BASE_ITERATION_LIMIT = 40  # longer corridors get more, though a path usually settles in a handful


@dataclass(slots=True)
class Pin:
    """A circle that the path wraps round: a site of the mesh, grown by the unit's radius."""

    site: int  # -1 for the start and the goal
    centre: complex
    radius: float  # positive if the pin is on the left of the path
    portals: tuple[int, int]  # the first and last that it may stand beside
    funnel_leg: tuple[complex, complex] = (0j, 0j)  # the funnel's leg that this one has grown from
    heading: float = 0.0  # of the path as it arrives; counts whole turns, so that a hairpin stays one

    def tangent_point(self, heading: float) -> complex:
        """Return the point where a path with this heading is tangent to the circle."""
        return self.centre - 1j * cmath.rect(self.radius, heading)


def pull_string(
    mesh: NavMesh, portals: list[Portal], start: complex, goal: complex, radius: float
) -> list[complex]:
    """Return the corners, both ends included.

    If the path will not settle, it takes the portals' midpoints.
    """
    pins = _first_pins(mesh, portals, start, goal, radius)
    if tight := _tighten(pins, _CorridorSites(mesh, portals, (start, goal), radius), len(portals)):
        arcs = [_arc(mesh, pin, after.heading, radius) for pin, after in pairwise(tight[1:])]
        return [start, *(corner for arc in arcs for corner in arc), goal]
    return [start, *(_portal_midpoint(mesh, *portal) for portal in portals), goal]


def _tighten(pins: list[Pin], sites: "_CorridorSites", portals: int) -> list[Pin] | None:
    """Add and drop pins until the path is tight and clear.

    Returns None if the pins keep displacing each other, as they can in a hairpin that the unit only just
    fits.
    """
    for _ in range(BASE_ITERATION_LIMIT + portals // 4):
        pins = _drop_slack(pins)
        if len(pins) > BASE_ITERATION_LIMIT + 2 * portals:
            break
        caught = sites.intruding(pins)
        if not caught:
            rounded = sites.pin_protrusions(pins)
            if len(rounded) == len(pins):
                return pins
            pins = rounded
        for leg, pin in reversed(caught):
            _insert_pin(pins, leg + 1, pin, pins[leg + 1].heading)
    return None


def _portal_midpoint(mesh: NavMesh, left: int, right: int) -> complex:
    across = mesh.position[right] - mesh.position[left]
    return mesh.position[left] + across / abs(across) * (mesh.radius[left] + mesh.gap(left, right) / 2)


def _funnel(
    mesh: NavMesh, portals: list[Portal], start: complex, goal: complex
) -> list[tuple[int, int, int]]:
    """Run the funnel algorithm for a point. Return the portal, site and side of each bend."""
    xs, ys = mesh.x, mesh.y
    gates = [(xs[left], ys[left], xs[right], ys[right]) for left, right in portals]
    gates.append(mesh.rounded(goal) * 2)
    (x, y), bends, number = mesh.rounded(start), [], 0
    left_x = left_y = right_x = right_y = left_at = right_at = 0
    while number < len(gates):
        gate = gates[number]
        ax, ay, bx, by = gate[0] - x, gate[1] - y, gate[2] - x, gate[3] - y
        if right_x * ay < right_y * ax and left_x * ay <= left_y * ax:
            bends.append((right_at, portals[right_at][1], RIGHT))
        elif left_x * by > left_y * bx and right_x * by >= right_y * bx:
            bends.append((left_at, portals[left_at][0], LEFT))
        else:
            if left_x * ay <= left_y * ax:
                left_x, left_y, left_at = ax, ay, number
            if right_x * by >= right_y * bx:
                right_x, right_y, right_at = bx, by, number
            number += 1
            continue
        number, site, _ = bends[-1]
        x, y, number = xs[site], ys[site], number + 1
        left_x = left_y = right_x = right_y = 0
    return bends


def _first_pins(
    mesh: NavMesh, portals: list[Portal], start: complex, goal: complex, radius: float
) -> list[Pin]:
    pins, bends = [Pin(-1, start, 0.0, (0, 0))], [start]
    for portal, site, side in _funnel(mesh, portals, start, goal):
        outer = mesh.covering_disc(site)
        span = _span(mesh, portals, portal, side)
        pins.append(Pin(outer, mesh.position[outer], side * (mesh.radius[outer] + radius), span))
        bends.append(mesh.position[site])
    pins.append(Pin(-1, goal, 0.0, (len(portals), len(portals))))
    heading = 0.0
    for (before, pin), (last, point) in zip(pairwise(pins), pairwise([*bends, goal]), strict=True):
        expected = heading + math.copysign(math.pi / 2, before.radius)  # it turns towards a pin, by up to pi
        heading = expected + math.remainder(cmath.phase(point - last) - expected, math.tau)
        pin.funnel_leg = before.centre, pin.centre
        _set_tangent(before, pin, heading)
    return pins


def _span(mesh: NavMesh, portals: list[Portal], portal: int, side: int) -> tuple[int, int]:
    """Return the run of portals that end on the same disc as this one. The arc round it may cross any."""
    end = 0 if side == LEFT else 1
    disc, first, last = mesh.covering_disc(portals[portal][end]), portal, portal
    if mesh.radius[disc]:
        while first > 0 and mesh.covering_disc(portals[first - 1][end]) == disc:
            first -= 1
        while last + 1 < len(portals) and mesh.covering_disc(portals[last + 1][end]) == disc:
            last += 1
    return first, last


def _set_tangent(before: Pin, pin: Pin, about: float) -> None:
    """Set the pin's heading to the common tangent from the pin before, within half a turn of `about`."""
    apart = pin.centre - before.centre
    sine = (pin.radius - before.radius) / abs(apart) if apart else 0.0
    heading = cmath.phase(apart) - math.asin(max(-1.0, min(1.0, sine)))
    pin.heading = about + math.remainder(heading - about, math.tau)


def _insert_pin(pins: list[Pin], place: int, pin: Pin, about: float) -> None:
    pin.funnel_leg = pins[place].funnel_leg
    _set_tangent(pins[place - 1], pin, about)
    _set_tangent(pin, pins[place], about)
    pins.insert(place, pin)


def _drop_slack(pins: list[Pin]) -> list[Pin]:
    """Return the pins without those that the path has lifted off, or that lie within a neighbour."""
    kept, pending = pins[:1], pins[:0:-1]
    while pending:
        last, pin = kept[-1], pending[-1]
        if pending[0] is not pin and _within(pin, last):
            pending.pop()
            _set_tangent(last, pending[-1], pending[-1].heading)
        elif len(kept) > 1 and _within(last, pin):
            kept.pop()
            _set_tangent(kept[-1], pin, last.heading)
        elif len(kept) > 1 and (pin.heading - last.heading) * last.radius <= 0:
            kept.pop()
            _set_tangent(kept[-1], pin, (last.heading + pin.heading) / 2)
        else:
            kept.append(pending.pop())
    return kept


def _within(inner: Pin, outer: Pin) -> bool:
    room = abs(outer.radius) * (1 + 1e-9) - abs(inner.radius)
    return inner.radius * outer.radius > 0 and abs(inner.centre - outer.centre) <= room


class _CorridorSites:
    """The sites that the path may touch: the corridor's own, and those just outside it."""

    def __init__(
        self, mesh: NavMesh, portals: list[Portal], ends: tuple[complex, complex], radius: float
    ) -> None:
        # Columns, since a list for each of thousands of sites would set off a full garbage collection.
        sites: list[int] = []
        sides: list[int] = []  # 0 outside the corridor
        first: list[int] = []  # portal
        last: list[int] = []
        latest: dict[int, int] = {}  # by side, an index into those
        outside: list[int] = []
        for number, portal in enumerate(portals):
            for site, side in zip(portal, (LEFT, RIGHT), strict=True):
                before = sites[latest[side]] if number else None
                if before == site:
                    last[latest[side]] = number
                    continue
                if before is not None and (before, site) not in mesh.constrained:
                    outside.append(mesh.fan[before][site] if side == LEFT else mesh.fan[site][before])
                latest[side] = len(sites)
                sites.append(site)
                sides.append(side)
                first.append(number)
                last.append(number)
        outside += [site for end in ends for site in mesh.locate(end)]
        others = set(outside).union(*map(mesh.fan.__getitem__, set(outside)))
        others.update(map(mesh.disc_at, mesh.touching_discs([*others, *sites])))
        sites += sorted(others)
        covering = {site: mesh.covering_disc(site) for site in mesh.touching_discs(sites)}
        self._site = sites = [covering.get(site, site) for site in sites] if covering else sites
        self._side, self._first, self._last = np.array(
            [sides + [0] * len(others), first + [len(portals) + 1] * len(others), last + [-1] * len(others)]
        )
        self._centre = np.array(list(map(mesh.position.__getitem__, sites)))
        self._radius = np.array(list(map(mesh.radius.__getitem__, sites))) + radius
        self._unit_radius, self._tolerance = radius, radius * 5e-7

    def intruding(self, pins: list[Pin]) -> list[tuple[int, Pin]]:
        """Return each leg that is cut, with a pin for the site that cuts deepest into it."""
        start = np.array([before.tangent_point(pin.heading) for before, pin in pairwise(pins)])
        end = np.array([pin.tangent_point(pin.heading) for pin in pins[1:]])
        backwards = np.exp(-1j * np.array([pin.heading for pin in pins[1:]]))
        first, last = np.array([pin.portals for pin in pins]).T
        tail, head = np.array([pin.funnel_leg for pin in pins[1:]]).T
        legs = start, end, backwards, tail, head, first[:-1], last[1:]
        if len(start) <= LEGS_AT_ONCE:
            return self._intruding(legs, np.arange(len(self._site)))
        caught = []
        for at in range(0, len(start), LEGS_AT_ONCE):  # or a long path would cost the square of its length
            some = [each[at : at + LEGS_AT_ONCE] for each in legs]
            corners = np.concatenate([each[at : at + LEGS_AT_ONCE] for each in (start, end, tail, head)])
            middle = corners.mean()
            near = np.abs(self._centre - middle) < np.abs(corners - middle).max() + self._radius
            caught += [(at + leg, pin) for leg, pin in self._intruding(some, np.flatnonzero(near))]
        return caught

    def _intruding(self, legs: Sequence[np.ndarray], rows: Ints) -> list[tuple[int, Pin]]:
        """The same, for some legs and the sites of these rows."""
        start, end, backwards, tail, head, first, last = (each[:, None] for each in legs)
        centres, radii, sides = self._centre[rows], self._radius[rows], self._side[rows]
        seen = (centres - start) * backwards  # [legs, sites]: ahead, and to the left
        share = seen.real / (np.abs(end - start) + self._tolerance)
        beside = (share > 0) & (share < 1)
        own = (self._last[rows] >= first) & (self._first[rows] <= last)
        # A site between the funnel's leg and this one has been swept over, and is in the way however far off
        # it is.
        proper = own & (cross(head - tail, centres - tail) * sides >= 0)
        depth = radii - np.where(proper, seen.imag * sides, np.abs(seen.imag))
        cuts = beside & (depth > self._tolerance)
        if not any_of(cuts):
            return []
        # The corridor says on which side its own sites belong, so they are settled first.
        cuts &= own | ~(cuts & own).any(axis=1, keepdims=True)
        caught = []
        for leg in np.flatnonzero(cuts.any(axis=1)).tolist():
            # Of a row of equals the middle one is taken, which halves the leg.
            at = np.argmax(np.where(cuts[leg], depth[leg] * (1 + share[leg] * (1 - share[leg])), 0))
            side = sides[at] if own[leg, at] else math.copysign(1, seen[leg, at].imag)
            site, portals = self._site[rows[at]], (first.item(leg), last.item(leg))
            caught.append((leg, Pin(site, complex(centres[at]), float(side * radii[at]), portals)))
        return caught

    def pin_protrusions(self, pins: list[Pin]) -> list[Pin]:
        """Add a pin where a site protrudes from the arc round a disc, so that the path goes round it."""
        pins = pins.copy()
        for place in range(len(pins) - 2, 0, -1):
            pin = pins[place]
            size, side = abs(pin.radius), math.copysign(1, pin.radius)
            if size <= self._unit_radius:
                continue
            apart = self._centre - pin.centre
            turned = (np.angle(apart * 1j * side) - pin.heading) * side % math.tau
            within = (turned < (pins[place + 1].heading - pin.heading) * side) & (np.abs(apart) < size)
            height = np.where(within, np.abs(apart) + self._radius - size, 0)
            row = int(np.argmax(height))
            if height[row] > self._tolerance and self._site[row] != pin.site:
                bump = Pin(self._site[row], complex(self._centre[row]), side * self._radius[row], pin.portals)
                pins.insert(place + 1, replace(pin))
                _insert_pin(pins, place + 1, bump, pin.heading + side * turned[row])
        return pins


def _arc(mesh: NavMesh, pin: Pin, leaving: float, radius: float) -> list[complex]:
    """Return the corners round a pin.

    They come back to the circle wherever it passes close to another site.
    """
    size, side = abs(pin.radius), math.copysign(1, pin.radius)
    whole = (leaving - pin.heading) * side
    if whole < 1e-9 or not size:
        return []
    bulge = BULGE * max(radius, mesh.min_gap)
    stops = [0.0, whole]
    for other in mesh.neighbours(pin.site):
        apart = mesh.position[other] - pin.centre
        if abs(apart) - size - mesh.radius[other] - radius < 2 * bulge:
            turned = (cmath.phase(apart * 1j * side) - pin.heading) * side % math.tau
            stops += [turned] if 1e-9 < turned < whole - 1e-9 else []
    corners = []
    for first, last in pairwise(sorted(stops)):
        count = max(1, math.ceil((last - first) / (2 * math.acos(size / (size + bulge)))))
        step = (last - first) / count
        for number in range(count):
            heading = pin.heading + side * (first + step * (number + 0.5))
            corners.append(pin.centre - 1j * cmath.rect(pin.radius / math.cos(step / 2), heading))
    return corners
