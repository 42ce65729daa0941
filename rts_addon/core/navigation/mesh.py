"""The navigation mesh: a triangulation in which every wall is a chain of closed edges.

A wall is split until its links are edges of the triangulation, and again opposite each corner that faces
it, so that the gap between a corner and a wall is an edge too. Walls may cross and overlap freely: a link
too short for any unit to pass between its ends does not have to be an edge. A disc is one site, with
studs on its rim where a wide gap to a smaller neighbour needs them.
"""

import copy
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..plane import Points, unit
from .studs import WIDTH_ERROR, missing_studs, surroundings
from .triangulation import FRAME, Triangulation, copied_values

Wall = tuple[complex, complex, float]  # start, end, radius; see walls.py

LOOK_DEPTH = 3  # how many triangles from a wall its facing corners are looked for
BYTES_A_SITE = 1000
GOLDEN = 0.6180339887498949


class Mesh(Triangulation):
    def __init__(self, unit_radius: float) -> None:
        super().__init__(unit_radius)
        self.narrowest = unit_radius / 2  # a narrower gap is closed, whatever the radius asked for
        self.closed: dict[tuple[int, int], int] = {}  # links, both ways round, and how many walls use each
        self._touches: dict[int, Wall] = {}  # a disc that each site lies in or against; may be out of date
        self._studs: dict[Wall, list[int]] = {}
        self._chains: dict[Wall, list[int]] = {}
        self._walls_at: dict[int, dict[Wall, None]] = {}  # by site
        self._corners: dict[int, int] = {}  # how many walls end at each site

    def __copy__(self) -> "Mesh":
        twin: Mesh = super().__copy__()
        twin._studs, twin._chains = copied_values(self._studs), copied_values(self._chains)
        twin._walls_at = copied_values(self._walls_at)
        return twin

    @property
    def nbytes(self) -> int:
        """Of a copy, roughly."""
        return BYTES_A_SITE * len(self.fan)

    def change(self, added: list[Wall], removed: list[Wall]) -> None:
        self.changes += bool(added or removed)  # a wall between sites that stay moves no triangle
        for wall in removed:
            self._take_out(wall)
        # In the order given, sites would arrive in lines, and each would rework a long fan of triangles.
        for number in sorted(range(len(added)), key=lambda number: number * GOLDEN % 1):
            self._put_in(added[number])
        self.touched.update([other for site in self.touched if site >= FRAME for other in self.fan[site]])
        while self.touched:
            touched = sorted(self.touched)
            touched += [self.disc_at(site) for site in touched if site in self._touches]
            walls = {wall: None for site in touched for wall in self._walls_at.get(site, ())}
            self.touched.clear()
            for wall in walls:
                if wall[2]:
                    self._stud(wall)
                else:
                    self._conform(wall)

    def width_needed(self, radius: float) -> float:
        """A hair less than the diameter, so that an exact fit passes."""
        return max(2 * radius * (1 - 1e-7), self.narrowest)

    def disc_at(self, site: int) -> int:
        """A disc that a site lies in or against, and so may hide from the mesh; or else the site itself."""
        chain = self._chains.get(self._touches[site]) if site in self._touches else None
        return chain[0] if chain else site

    def outermost(self, site: int) -> int:
        """The disc that wholly covers a site, or else the site itself."""
        disc = self.disc_at(site)
        return disc if disc != site and self._covers(disc, site) else site

    def facing(self, site: int) -> list[int]:
        """The sites joined to a site, or to any that it covers."""
        covered, seen = [site], {site: None}
        for inner in covered:
            fresh = [other for other in self.fan[inner] if other not in seen]
            seen.update(dict.fromkeys(fresh))
            covered += [other for other in fresh if self.radius[site] and self._covers(site, other)]
        return [other for other in seen if other not in covered]

    def is_open(self, a: int, b: int, width: float) -> bool:
        return self.gap(a, b) >= width and (a, b) not in self.closed and (a >= FRAME or b >= FRAME)

    def lines(self) -> Points:
        """[edges, 2]: the ends of each edge, cut back to the rims of discs."""
        edges = [(a, b) for a, fan in enumerate(self.fan) for b in fan if FRAME <= a < b]
        sites = np.array(edges, np.intp).reshape(-1, 2)
        ends, radius = np.array(self.position)[sites], np.array(self.radius)[sites]
        apart = ends[:, ::-1] - ends
        return (ends + unit(apart) * radius)[np.abs(apart[:, 0]) > radius.sum(axis=1)]

    def _put_in(self, wall: Wall) -> None:
        start, end, radius = wall
        chain = self._chains[wall] = [self.add(start, radius), self.add(end, radius)]
        self._close(chain[0], chain[1], 1)
        self.touched.update(chain)
        for site in chain:
            self._corners[site] = self._corners.get(site, 0) + 1
            self._walls_at.setdefault(site, {})[wall] = None

    def _take_out(self, wall: Wall) -> None:
        chain = self._chains.pop(wall)
        for a, b in pairwise(chain):
            self._close(a, b, -1)
        for stud in self._studs.pop(wall, ()):
            self._corners[stud] -= 1
            self.release(stud)
        self._corners[chain[0]] -= 1
        self._corners[chain[-1]] -= 1
        for site in chain:
            self._walls_at[site].pop(wall, None)
            self.release(site)

    def _close(self, a: int, b: int, change: int) -> None:
        for link in ((a, b), (b, a)):
            if count := self.closed.pop(link, 0) + change:
                self.closed[link] = count

    def _covers(self, disc: int, site: int) -> bool:
        return self.gap(disc, site) + 2 * self.radius[site] < self.unit_radius * 1e-3

    def _stud(self, wall: Wall) -> None:
        disc, studs = self._chains[wall][0], self._studs.setdefault(wall, [])
        touching, near = surroundings(self, disc)
        touching += [stud for stud in studs if stud not in touching]
        for place in missing_studs(self, self.closed, touching, near):
            studs.append(self.add(place))
            touching.append(studs[-1])
            self._corners[studs[-1]] = self._corners.get(studs[-1], 0) + 1
        for site in touching[1:]:
            outer = self.outermost(site)
            if outer == site or (self._covers(disc, site) and self.radius[disc] > self.radius[outer]):
                self._touches[site] = wall

    def _conform(self, wall: Wall) -> None:
        chain, link = self._chains[wall], 0
        while link < len(chain) - 1:
            a, b = chain[link], chain[link + 1]
            share = self._split_for_width(a, b) if a in self.fan[b] else self._split_to_appear(a, b)
            if share is None:
                link += 1
                continue
            site = self.add(self.position[a] + (self.position[b] - self.position[a]) * share)
            chain.insert(link + 1, site)
            self._walls_at.setdefault(site, {})[wall] = None
            for first, second, change in ((a, b, -1), (a, site, 1), (site, b, 1)):
                self._close(first, second, change)

    def _split_to_appear(self, a: int, b: int) -> float | None:
        """Where to split a link that is not an edge: beside the site most in its way, or else halfway."""
        start, along = self.position[a], self.position[b] - self.position[a]
        if abs(along) < self.narrowest * 0.9 or self._inside_one_disc(a, b):
            return None
        share, nearest, short = 0.5, 0.5, self.narrowest / abs(along)
        for site in (*self.fan[a], *self.fan[b]):
            seen = (self.position[site] - start) / along
            # Following every split of a wall that converges on this one would creep along both.
            margin = short / 8 if self._corners.get(site) or abs(seen.imag) < short / 8 else 0.25
            if margin < seen.real < 1 - margin and abs(seen.imag) < nearest:
                share, nearest = seen.real, abs(seen.imag)
        return share

    def _inside_one_disc(self, a: int, b: int) -> bool:
        if self.fan[a] or self.fan[b]:
            return False
        return any(self._covers(disc, a) and self._covers(disc, b) for disc in self.locate(self.position[a]))

    def _split_for_width(self, a: int, b: int) -> float | None:
        """Where a corner on the open side of the link comes clearly nearer to it than to either end."""
        position, fan = self.position, self.fan
        start, along = position[a], position[b] - position[a]
        length = abs(along)
        edges = [(b, a, LOOK_DEPTH)]
        for left, right, depth in edges:
            site = fan[left][right]
            if site < FRAME:
                continue
            seen = (position[site] - start) / along * length  # along the link, and to its left
            height, aside = -seen.imag, min(seen.real, length - seen.real)
            if aside > self.narrowest / 16 and height > 0 and self._corners.get(site):
                gap = max(height - self.radius[site], self.narrowest)
                if abs(complex(aside, height)) - height > gap * WIDTH_ERROR:
                    return seen.real / length
            if depth > 1:
                if seen.real > 0 and (site, right) not in self.closed:
                    edges.append((site, right, depth - 1))
                if seen.real < length and (left, site) not in self.closed:
                    edges.append((left, site, depth - 1))
        return None


def mesh_of(walls: tuple[Wall, ...], unit_radius: float) -> Mesh:
    """A level is played again and again, and copying its mesh is a hundred times quicker than building it."""
    return copy.copy(_built(walls, unit_radius))


@lru_cache(maxsize=2)
def _built(walls: tuple[Wall, ...], unit_radius: float) -> Mesh:
    mesh = Mesh(unit_radius)
    mesh.change(list(walls), [])
    return mesh
