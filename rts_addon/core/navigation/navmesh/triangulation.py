"""An incremental weighted Delaunay (regular) triangulation, with Bowyer-Watson insertion and site removal.

A site is a point or a disc. Every narrow place between two sites is an edge, so the width of an edge says
which units can cross it, and one mesh serves every radius. Positions are rounded to integers for the
geometric predicates, which Python then evaluates exactly, even for collinear or cocircular sites.
"""

import copy
import math
from typing import Any

Triangle = tuple[int, int, int]  # sites, anticlockwise

FRAME_SITES = 3  # sites 0 to 2 span a triangle round everything
FRAME_SIZE = 1e9
SWEEP_RADII = 24
STRIP = 15  # a rounded x shifted by this numbers a strip about 6 unit radii wide


class Triangulation:
    """A triangulation of reference-counted sites, stored as a fan of triangles round each site."""

    def __init__(self, unit_radius: float) -> None:
        """Discs of unequal size are weighted so that widths are exact for units of `unit_radius`."""
        self.position: list[complex] = []  # [sites]
        self.radius: list[float] = []
        self.x: list[int] = []  # the rounded position
        self.y: list[int] = []
        self.fan: list[dict[int, int]] = []  # fan[a][b] is c for each triangle abc; empty for a hidden site
        self.touched: set[int] = set()  # sites whose triangles have changed; the caller clears it
        self._rewired: set[int] = set()  # the same, since the last `saved`
        self.changes = 0
        self._lift: list[int] = []  # the height on the paraboloid whose lower hull is the triangulation
        self.unit_radius = unit_radius
        self._scale = 2.0 ** math.ceil(math.log2(4096 / unit_radius))
        self._by_key: dict[tuple[int, int, float], int] = {}
        self._use_count: list[int] = []
        self._free_sites: list[int] = []
        self._hidden: dict[int, set[int]] = {}  # by strip: sites so deep among discs that they bound nothing
        self._hints: dict[tuple[int, int, int], int] = {}  # a recent site by square, to start walks from
        for corner in (-1 - 1j, 1 - 1j, 1j):
            self._new_site(corner * FRAME_SIZE, 0.0)
        self._join(0, 1, 2)

    def __copy__(self) -> Any:
        """Return an independent copy, which responds to changes exactly as this one would."""
        return self._with_fans(list(map(dict.copy, self.fan)))

    def saved(self, last: "Triangulation | None") -> Any:
        """Return a copy that must never change. It shares the unchanged fans with `last`.

        That is what this method last returned, or else the saved copy from which this one was copied.
        """
        rewired, self._rewired = self._rewired, set()
        if not last:
            return copy.copy(self)
        fans = last.fan + [fan.copy() for fan in self.fan[len(last.fan) :]]
        for site in rewired:
            fans[site] = self.fan[site].copy()
        return self._with_fans(fans)

    def _with_fans(self, fans: list[dict[int, int]]) -> Any:
        clone = object.__new__(type(self))
        vars(clone).update({name: copy.copy(value) for name, value in vars(self).items() if name != "fan"})
        clone.fan, clone._hidden = fans, {strip: sites.copy() for strip, sites in self._hidden.items()}
        return clone

    def rounded(self, point: complex) -> tuple[int, int]:
        return round(point.real * self._scale), round(point.imag * self._scale)

    def add(self, position: complex, radius: float = 0.0) -> int:
        """Return the site at that position, inserting it if need be. Pair each call with a `release`."""
        key = (*self.rounded(position), radius)
        if key not in self._by_key:
            self._by_key[key] = self._new_site(position, radius)
            self._insert(self._by_key[key])
        site = self._by_key[key]
        self._use_count[site] += 1
        return site

    def release(self, site: int) -> None:
        """Drop one reference to a site, and remove the site with the last."""
        self._use_count[site] -= 1
        if self._use_count[site]:
            return
        del self._by_key[self.x[site], self.y[site], self.radius[site]]
        self._free_sites.append(site)
        if not self.fan[site]:
            self._hidden[self.x[site] >> STRIP].remove(site)
            return
        rim = list(self.fan[site])
        self._remove(site)
        if any(self.radius[other] for other in (site, *rim)):  # only triangles with a disc hide sites
            self._reinsert_hidden(rim)

    def gap(self, a: int, b: int) -> float:
        """Return the free distance between two sites' rims."""
        return abs(self.position[a] - self.position[b]) - self.radius[a] - self.radius[b]

    def place_in_sweep(self, point: complex) -> tuple[float, float]:
        """Return a key that sorts points strip by strip. Work in that order has few cache misses."""
        return point.real // (SWEEP_RADII * self.unit_radius), point.imag

    def locate(self, point: complex, near: int | None = None) -> Triangle:
        """Return the triangle that holds the point, lowest site first. A site `near` it speeds that up."""
        return canonical(*self._walk(*self.rounded(point), near))

    def _new_site(self, position: complex, radius: float) -> int:
        if not self._free_sites:
            self._free_sites.append(len(self.fan))
            self.fan.append({})
            for column in (self.position, self.radius, self.x, self.y, self._lift, self._use_count):
                column.append(0)
        site = self._free_sites.pop()
        x, y = self.x[site], self.y[site] = self.rounded(position)
        self.position[site], self.radius[site] = position, radius
        weight = round(radius * (radius + 2 * self.unit_radius) * self._scale**2)
        self._lift[site] = x * x + y * y - weight
        return site

    def _walk(self, x: int, y: int, near: int | None = None) -> Triangle:
        """Locate a rounded point by walking across triangles from a nearby site."""
        xs, ys, fan = self.x, self.y, self.fan
        a = self._site_near(x, y) if near is None else near
        b, c = next(iter(fan[a].items()))
        if (xs[b] - xs[a]) * (y - ys[a]) < (ys[b] - ys[a]) * (x - xs[a]):
            a, b, c = b, a, fan[b][a]
        while True:
            dx, dy = xs[c] - x, ys[c] - y
            if (xs[b] - x) * dy < (ys[b] - y) * dx:
                a, c = c, fan[c][b]
            elif dx * (ys[a] - y) < dy * (xs[a] - x):
                b, c = c, fan[a][c]
            else:
                return a, b, c

    def _site_near(self, x: int, y: int) -> int:
        for square in _squares(x, y):
            site = self._hints.get(square)
            if site is not None and self.fan[site]:
                return site
        return 0

    def _insert(self, site: int) -> None:
        """Remove the triangles in conflict with the site, and join it to the rim of the cavity."""
        fan = self.fan
        self.changes += 1
        a, b, c = self._walk(self.x[site], self.y[site])
        if not self._in_conflict(site, a, b, c):
            self._hide([site])
            return
        del fan[a][b], fan[b][c], fan[c][a]
        edges, rim, met = [(a, b), (b, c), (c, a)], [], [a, b, c]
        while edges:
            a, b = edges.pop()
            c = fan[b].get(a, -1)
            if c >= 0 and self._in_conflict(site, b, a, c):
                del fan[b][a], fan[a][c], fan[c][b]
                edges += (a, c), (c, b)
                met.append(c)
            elif c >= 0 or max(a, b) < FRAME_SITES:
                rim.append((a, b))
        for a, b in rim:
            fan[a][b], fan[b][site], fan[site][a] = site, a, b
        if len(met) != len(rim):
            self._hide([other for other in met if not fan[other]])
        self.touched.update(met)
        self._rewired.update(met, [site])
        for square in _squares(self.x[site], self.y[site]):
            self._hints[square] = site

    def _remove(self, site: int) -> None:
        """Remove a site and fill its cavity by clipping ears that conflict with no site on the rim."""
        fan, x, y = self.fan, self.x, self.y
        self.changes += 1
        rim = [next(iter(fan[site]))]
        while fan[site]:
            a, b = rim[-1], fan[site].pop(rim[-1])
            del fan[a][b], fan[b][site]
            rim.append(b)
        rim.pop()
        self.touched.update(rim)
        self._rewired.update(rim, [site])
        while len(rim) > 3:
            a, b, c = rim[-3:]
            convex = (x[b] - x[a]) * (y[c] - y[a]) > (y[b] - y[a]) * (x[c] - x[a])
            if convex and not any(self._in_conflict(other, a, b, c) for other in rim[:-3]):
                self._join(a, b, c)
                del rim[-2]
            else:
                rim.insert(0, rim.pop())
        self._join(*rim)

    def _hide(self, sites: list[int]) -> None:
        for site in sites:
            self._hidden.setdefault(self.x[site] >> STRIP, set()).add(site)

    def _reinsert_hidden(self, rim: list[int]) -> None:
        """Try to insert again the hidden sites in the bounding box of triangles that have changed."""
        xs, ys = [self.x[site] for site in rim], [self.y[site] for site in rim]
        left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
        strips = [sites for strip, sites in self._hidden.items() if left >> STRIP <= strip <= right >> STRIP]
        for site in sorted(site for sites in strips for site in sites if bottom <= self.y[site] <= top):
            if left <= self.x[site] <= right:
                self._hidden[self.x[site] >> STRIP].remove(site)
                self.touched.add(site)
                self._insert(site)

    def _join(self, a: int, b: int, c: int) -> None:
        self.fan[a][b], self.fan[b][c], self.fan[c][a] = c, a, b

    def _in_conflict(self, site: int, a: int, b: int, c: int) -> bool:
        """The power test. For points, it says whether the site is inside the circle through a, b and c."""
        xs, ys, lifts = self.x, self.y, self._lift
        x, y, lift = xs[site], ys[site], lifts[site]
        ax, ay, bx, by, cx, cy = xs[a] - x, ys[a] - y, xs[b] - x, ys[b] - y, xs[c] - x, ys[c] - y
        return (
            (lifts[a] - lift) * (bx * cy - by * cx)
            + (lifts[b] - lift) * (cx * ay - cy * ax)
            + (lifts[c] - lift) * (ax * by - ay * bx)
        ) > 0


def canonical(a: int, b: int, c: int) -> Triangle:
    """Return a triangle with its lowest site first, so that it has one form as a key."""
    if a < b and a < c:
        return a, b, c
    return (b, c, a) if b < c else (c, a, b)


def _squares(x: int, y: int) -> tuple[tuple[int, int, int], ...]:
    """Return the keys of the squares round a rounded position, about 10, 100 and 1,000 unit radii wide."""
    return (0, x >> 16, y >> 16), (1, x >> 19, y >> 19), (2, x >> 22, y >> 22)
