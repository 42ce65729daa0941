"""The navigation mesh: a conforming Delaunay triangulation of the walls.

A wall is a chain of links. It is split at Steiner points until its links are edges of the triangulation, and
again opposite each corner that faces it, so that the gap between a corner and a wall is an edge too. Walls
may cross and overlap freely: a link too short for any unit to pass between its ends does not have to be an
edge. A disc is one site, with Steiner points on its rim where a wide gap to a smaller neighbour needs them.
"""

import copy
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...base.geometry2d import Points, unit
from ..geometry.level_cache import on_forgetting
from .crossings import crossings
from .steiner_points import WIDTH_ERROR, missing_steiner_points, surroundings
from .triangulation import FRAME_SITES, Triangulation

Wall = tuple[complex, complex, float]  # start, end, radius; see geometry/walls.py

SEARCH_DEPTH = 3  # how many triangles deep the corners that face a wall are sought
BYTES_PER_SITE = 1000
CACHED_BYTES = 40 * 2**20  # of the meshes that are kept for the next play
MIN_TO_CUT = 32  # walls that come at once; for fewer, it does not pay to look for crossings
GOLDEN = 0.6180339887498949


class NavMesh(Triangulation):
    """A triangulation with walls as constrained edges. One mesh serves units of every radius."""

    def __init__(self, unit_radius: float) -> None:
        super().__init__(unit_radius)
        self.min_gap = unit_radius / 2  # a narrower gap is closed, whatever the radius asked for
        self.constrained: dict[tuple[int, int], int] = {}  # walls per link, in both directions
        self.discs_refined = 0  # a running count, for budgets
        self._touched_disc: dict[int, Wall] = {}  # a disc that each site lies in or against; may be stale
        # The values of these three are replaced and never changed, so that a copy of the mesh can share them.
        self._steiner_points: dict[Wall, tuple[int, ...]] = {}
        self._chains: dict[Wall, tuple[int, ...]] = {}
        self._walls_at: dict[int, tuple[Wall, ...]] = {}  # by site
        self._corners: dict[int, int] = {}  # how many walls end at each site

    @property
    def nbytes(self) -> int:
        """The approximate size of a copy."""
        return BYTES_PER_SITE * len(self.fan)

    def update_walls(self, added: list[Wall], removed: list[Wall]) -> None:
        """Add and remove walls, then refine the mesh round them until it conforms again."""
        self.changes += bool(added or removed)  # a wall between sites that stay moves no triangle
        for wall in removed:
            self._remove_wall(wall)
        cuts = crossings(added, self.min_gap / 16) if len(added) > MIN_TO_CUT else {}
        for number in self._insertion_order(added):
            self._add_wall(added[number], cuts.get(number, ()))
        self.touched.update(
            [other for site in self.touched if site >= FRAME_SITES for other in self.fan[site]]
        )
        while self.touched:
            touched = sorted(self.touched, key=lambda site: (*self.place_in_sweep(self.position[site]), site))
            touched += [self.disc_at(site) for site in touched if site in self._touched_disc]
            walls = {wall: None for site in touched for wall in self._walls_at.get(site, ())}
            self.touched.clear()
            for wall in walls:
                if wall[2]:
                    self._refine_disc(wall)
                else:
                    self._conform(wall)

    def width_needed(self, radius: float) -> float:
        """Return the edge width that a unit needs: just under its diameter, so that an exact fit passes."""
        return max(2 * radius * (1 - 1e-7), self.min_gap)

    def touching_discs(self, sites: list[int]) -> set[int]:
        """Return those of the sites for which `disc_at` and `covering_disc` may give another."""
        return self._touched_disc.keys() & sites

    def disc_at(self, site: int) -> int:
        """Return a disc that the site lies in or against, and so may hide from the mesh; or else the site."""
        chain = self._chains.get(self._touched_disc[site]) if site in self._touched_disc else None
        return chain[0] if chain else site

    def covering_disc(self, site: int) -> int:
        """Return the disc that wholly covers the site, or else the site itself."""
        disc = self.disc_at(site)
        return disc if disc != site and self._covers(disc, site) else site

    def neighbours(self, site: int) -> list[int]:
        """Return the sites that share an edge with this site, or with any site that it covers."""
        covered, seen = [site], {site: None}
        for inner in covered:
            fresh = [other for other in self.fan[inner] if other not in seen]
            seen.update(dict.fromkeys(fresh))
            covered += [other for other in fresh if self.radius[site] and self._covers(site, other)]
        return [other for other in seen if other not in covered]

    def is_open(self, a: int, b: int, width: float) -> bool:
        """Whether a unit of this width can cross the edge ab."""
        return (
            self.gap(a, b) >= width
            and (a, b) not in self.constrained
            and (a >= FRAME_SITES or b >= FRAME_SITES)
        )

    def lines(self) -> Points:
        """Return [edges, 2]: the ends of each edge, cut back to the rims of discs."""
        edges = [(a, b) for a, fan in enumerate(self.fan) for b in fan if FRAME_SITES <= a < b]
        sites = np.array(edges, np.intp).reshape(-1, 2)
        ends, radius = np.array(self.position)[sites], np.array(self.radius)[sites]
        apart = ends[:, ::-1] - ends
        return (ends + unit(apart) * radius)[np.abs(apart[:, 0]) > radius.sum(axis=1)]

    def _insertion_order(self, walls: list[Wall]) -> list[int]:
        """Return a biased randomised insertion order (BRIO): ever larger samples, each in a sweep.

        In the order given, sites would arrive in lines, and each would rework a long fan of triangles.
        """
        mixed = sorted(range(len(walls)), key=lambda number: number * GOLDEN % 1)
        keys = {n: (rank.bit_length(), self.place_in_sweep(walls[n][0])) for rank, n in enumerate(mixed)}
        return sorted(keys, key=keys.__getitem__)

    def _add_wall(self, wall: Wall, cuts: Sequence[complex]) -> None:
        start, end, radius = wall
        sites = [self.add(start, radius)]
        for point in cuts:
            if (
                abs(point - self.position[sites[-1]]) > self.min_gap / 32
            ):  # three walls may cross at one point
                sites.append(self.add(point))
        chain = self._chains[wall] = *sites, self.add(end, radius)
        for a, b in pairwise(chain):
            self._constrain(a, b, 1)
        self.touched.update(chain)
        for site in chain[0], chain[-1]:
            self._corners[site] = self._corners.get(site, 0) + 1
        for site in chain:
            self._attach(wall, site)

    def _remove_wall(self, wall: Wall) -> None:
        chain = self._chains.pop(wall)
        for a, b in pairwise(chain):
            self._constrain(a, b, -1)
        for rim_site in self._steiner_points.pop(wall, ()):
            self._corners[rim_site] -= 1
            self.release(rim_site)
        self._corners[chain[0]] -= 1
        self._corners[chain[-1]] -= 1
        for site in chain:
            self._walls_at[site] = tuple(other for other in self._walls_at[site] if other != wall)
            self.release(site)

    def _attach(self, wall: Wall, site: int) -> None:
        if wall not in (walls := self._walls_at.get(site, ())):
            self._walls_at[site] = (*walls, wall)

    def _constrain(self, a: int, b: int, change: int) -> None:
        for link in ((a, b), (b, a)):
            if count := self.constrained.pop(link, 0) + change:
                self.constrained[link] = count

    def _covers(self, disc: int, site: int) -> bool:
        return self.gap(disc, site) + 2 * self.radius[site] < self.unit_radius * 1e-3

    def _refine_disc(self, wall: Wall) -> None:
        """Add the Steiner points that a disc needs, and record which sites touch it."""
        disc, rim_sites = self._chains[wall][0], self._steiner_points.get(wall, ())
        self.discs_refined += 1
        touching, near = surroundings(self, disc)
        touching += [rim_site for rim_site in rim_sites if rim_site not in touching]
        for place in missing_steiner_points(self, self.constrained, touching, near):
            self._steiner_points[wall] = rim_sites = (*rim_sites, self.add(place))
            touching.append(rim_sites[-1])
            self._corners[rim_sites[-1]] = self._corners.get(rim_sites[-1], 0) + 1
        for site in touching[1:]:
            outer = self.covering_disc(site)
            if outer == site or (self._covers(disc, site) and self.radius[disc] > self.radius[outer]):
                self._touched_disc[site] = wall

    def _conform(self, wall: Wall) -> None:
        """Split a straight wall until its links are edges and the gaps beside it are measured by edges."""
        chain, link = list(self._chains[wall]), 0
        while link < len(chain) - 1:
            a, b = chain[link], chain[link + 1]
            share = self._split_for_width(a, b) if a in self.fan[b] else self._split_for_edge(a, b)
            if share is None:
                link += 1
                continue
            site = self.add(self.position[a] + (self.position[b] - self.position[a]) * share)
            chain.insert(link + 1, site)
            self._attach(wall, site)
            for first, second, change in ((a, b, -1), (a, site, 1), (site, b, 1)):
                self._constrain(first, second, change)
        self._chains[wall] = tuple(chain)

    def _split_for_edge(self, a: int, b: int) -> float | None:
        """Return where to split a link that is not an edge: by the site most in its way, or else halfway."""
        start, along = self.position[a], self.position[b] - self.position[a]
        if abs(along) < self.min_gap * 0.9 or self._inside_one_disc(a, b):
            return None
        share, nearest, short = 0.5, 0.5, self.min_gap / abs(along)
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
        """Return where to split a link for a corner that is clearly nearer to it than to either end."""
        position, fan = self.position, self.fan
        start, along = position[a], position[b] - position[a]
        length = abs(along)
        edges = [(b, a, SEARCH_DEPTH)]
        for left, right, depth in edges:
            site = fan[left][right]
            if site < FRAME_SITES:
                continue
            seen = (position[site] - start) / along * length  # along the link, and to its left
            height, aside = -seen.imag, min(seen.real, length - seen.real)
            if aside > self.min_gap / 16 and height > 0 and self._corners.get(site):
                gap = max(height - self.radius[site], self.min_gap)
                if abs(complex(aside, height)) - height > gap * WIDTH_ERROR:
                    return seen.real / length
            if depth > 1:
                if seen.real > 0 and (site, right) not in self.constrained:
                    edges.append((site, right, depth - 1))
                if seen.real < length and (left, site) not in self.constrained:
                    edges.append((left, site, depth - 1))
        return None


def build_mesh(walls: tuple[Wall, ...], unit_radius: float) -> NavMesh:
    """Return a copy of a cached mesh. Levels are replayed often, and copying is a hundred times faster."""
    key = walls, unit_radius
    if (mesh := _built.pop(key, None)) is None:
        mesh = NavMesh(unit_radius)
        mesh.update_walls(list(walls), [])
    while _built and sum(each.nbytes for each in (mesh, *_built.values())) > CACHED_BYTES:
        del _built[next(iter(_built))]
    _built[key] = mesh
    return copy.copy(mesh)


_built: dict[tuple[tuple[Wall, ...], float], NavMesh] = {}  # the least recently used first
on_forgetting(_built.clear)
