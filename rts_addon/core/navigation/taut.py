"""Pull a path tight in its corridor, for a unit of some radius.

The funnel finds the sites that a thread would catch on. Each becomes a pin, a circle grown by the unit's
radius. Pins are then added where the thread cuts a circle and dropped where it has lifted off, until it runs
along common tangents. Arcs become a few corners just outside their circle.
"""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .mesh import Mesh
from .search import Portal

LEFT, RIGHT = 1, -1
BULGE = 0.1  # in unit radii: how far the corners of an arc may stand off it
MOST_ROUNDS = 40


@dataclass(slots=True)
class Pin:
    site: int  # -1 for the start and the goal
    centre: complex
    radius: float  # positive if the pin is on the left of the path
    portal: int  # its place along the corridor
    heading: float = 0.0  # of the path as it arrives; counts whole turns, so that a hairpin stays one

    def touch(self, heading: float) -> complex:
        return self.centre - 1j * cmath.rect(self.radius, heading)


def pull_taut(
    mesh: Mesh, portals: list[Portal], start: complex, goal: complex, radius: float
) -> list[complex]:
    pins = [Pin(-1, start, 0.0, 0)]
    for portal, site, side in _funnel(mesh, portals, start, goal):
        pins.append(Pin(site, mesh.position[site], side * (mesh.radius[site] + radius), portal))
    pins.append(Pin(-1, goal, 0.0, len(portals)))
    _set_first_headings(pins)
    sites = _Sites(mesh, portals, (start, goal), radius)
    for _ in range(MOST_ROUNDS):
        pins = _drop_slack(pins)
        caught = sites.in_the_way(pins)
        if not caught:
            break
        for leg, pin in reversed(caught):
            _aim(pins[leg], pin, pins[leg + 1].heading)
            _aim(pin, pins[leg + 1], pins[leg + 1].heading)
            pins.insert(leg + 1, pin)
    arcs = [_arc(mesh, pin, after.heading, radius) for pin, after in pairwise(pins[1:])]
    return [start, *(corner for arc in arcs for corner in arc), goal]


def _funnel(mesh: Mesh, portals: list[Portal], start: complex, goal: complex) -> list[tuple[int, int, int]]:
    """The portal, site and side of each bend in the path of a unit of no size."""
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


def _set_first_headings(pins: list[Pin]) -> None:
    """The thread turns towards each pin, by up to half a turn."""
    heading = 0.0
    for before, pin in pairwise(pins):
        expected = heading + math.copysign(math.pi / 2, before.radius)
        heading = expected + math.remainder(cmath.phase(pin.centre - before.centre) - expected, math.tau)
        _aim(before, pin, heading)


def _aim(before: Pin, pin: Pin, about: float) -> None:
    """Head along the common tangent of two pins."""
    apart = pin.centre - before.centre
    sine = (pin.radius - before.radius) / abs(apart) if apart else 0.0
    heading = cmath.phase(apart) - math.asin(max(-1.0, min(1.0, sine)))
    pin.heading = about + math.remainder(heading - about, math.tau)


def _drop_slack(pins: list[Pin]) -> list[Pin]:
    kept = pins[:1]
    for pin in pins[1:]:
        while len(kept) > 1 and (
            kept[-1].site == pin.site or (pin.heading - kept[-1].heading) * kept[-1].radius <= 0
        ):
            dropped = kept.pop()
            _aim(
                kept[-1],
                pin,
                dropped.heading if dropped.site == pin.site else (dropped.heading + pin.heading) / 2,
            )
        kept.append(pin)
    return kept


class _Sites:
    """The sites that the path may touch: the corridor's own, and those just outside it."""

    def __init__(
        self, mesh: Mesh, portals: list[Portal], ends: tuple[complex, complex], radius: float
    ) -> None:
        rows: list[list[int]] = []  # site, side (0 outside the corridor), first and last portal
        current: dict[int, list[int]] = {}
        outside: list[int] = []
        for number, portal in enumerate(portals):
            for site, side in zip(portal, (LEFT, RIGHT), strict=True):
                row = current.get(side)
                if row and row[0] == site:
                    row[3] = number
                    continue
                if row and (row[0], site) not in mesh.closed:
                    outside.append(mesh.fan[row[0]][site] if side == LEFT else mesh.fan[site][row[0]])
                current[side] = [site, side, number, number]
                rows.append(current[side])
        outside += [other for end in ends for site in mesh.locate(end) for other in mesh.fan[site]]
        rows += [[site, 0, len(portals) + 1, -1] for site in sorted(set(outside))]
        self._site, self._side, self._first, self._last = np.array(rows).T
        self._centre = np.array([mesh.position[row[0]] for row in rows])
        self._radius = np.array([mesh.radius[row[0]] for row in rows]) + radius
        self._tolerance = radius * 5e-7

    def in_the_way(self, pins: list[Pin]) -> list[tuple[int, Pin]]:
        """The site that cuts deepest into each leg."""
        start = np.array([before.touch(pin.heading) for before, pin in pairwise(pins)])
        end = np.array([pin.touch(pin.heading) for pin in pins[1:]])
        backwards = np.exp(-1j * np.array([pin.heading for pin in pins[1:]]))
        portal = np.array([pin.portal for pin in pins])
        seen = (self._centre - start[:, None]) * backwards[:, None]  # [legs, sites]: ahead, and to the left
        beside = (seen.real > 0) & (seen.real < np.abs(end - start)[:, None])
        own = (self._last >= portal[:-1, None]) & (self._first <= portal[1:, None])
        depth = self._radius - np.where(own, seen.imag * self._side, np.abs(seen.imag))
        cuts = beside & (depth > self._tolerance)
        # The corridor says on which side its own sites belong, so they are settled first.
        cuts &= own | ~(cuts & own).any(axis=1, keepdims=True)
        caught = []
        for leg in np.flatnonzero(cuts.any(axis=1)).tolist():
            row = np.argmax(np.where(cuts[leg], depth[leg], 0))
            side = self._side[row] if own[leg, row] else math.copysign(1, seen[leg, row].imag)
            place = min(max(self._first[row] if own[leg, row] else 0, portal[leg]), portal[leg + 1])
            centre, radius = complex(self._centre[row]), float(side * self._radius[row])
            caught.append((leg, Pin(int(self._site[row]), centre, radius, int(place))))
        return caught


def _arc(mesh: Mesh, pin: Pin, leaving: float, radius: float) -> list[complex]:
    """Corners round a pin. They come back to the circle wherever it passes close to another site."""
    size, side = abs(pin.radius), math.copysign(1, pin.radius)
    whole = (leaving - pin.heading) * side
    if whole < 1e-9 or not size:
        return []
    bulge = BULGE * max(radius, mesh.narrowest)
    stops = [0.0, whole]
    for other in mesh.fan[pin.site]:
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
