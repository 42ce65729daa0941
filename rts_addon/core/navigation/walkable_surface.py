"""The ground on which one size of unit can stand, as plain triangles with an island and a speed each.

It is what the Walkable Ground overlay fills, and a navigation mesh as other engines know it: eroded by the
unit's radius, and lying on the floors. It starts from the game's own triangulation, in which every narrow
place is an edge, so it is open just where the game is. That is subdivided until it follows the ground and
the distance to the walls, and then clipped where that distance is the radius.
"""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points, cross, to_pairs, unit
from .geometry.level import Medium, NavigationSettings, Obstacle, Terrain
from .ground.ground import ground_for
from .ground.mesh_ground import MeshGround
from .ground.storeys import behind_walls, under_a_top
from .layers.layer_stack import LayerStack
from .layers.nav_layer import NavLayer
from .layers.route_graph import Spot
from .layers.waypoints import Cell
from .navigator import Navigator
from .navmesh import subdivision
from .navmesh.triangulation import FRAME_SITES, Triangle

# These lengths are in the unit's radii.
REACH = 4  # within which the distance to a wall is measured
SHORTEST_EDGE, LONGEST_EDGE = 0.5, 12
OUTLINE_ERROR, HEIGHT_ERROR = 0.1, 0.2
MAX_DIVISIONS = 64  # of the map's side. On a larger map the longest edge grows
MAX_TRIANGLES = 300_000  # of one layer, beyond which none is subdivided further
MAX_ROUNDS = 12  # of subdivision. Slivers along a step would never come to an end
BISECTIONS = 7
BEHIND_WALLS = 0.05  # of the triangles inside a solid. The others see parts that overlap it, or no wall
BATCH = 5000  # points that are sampled between two pauses

_SAMPLE = np.dtype([("point", complex), ("room", float), ("z", float), ("speed", float)])
_EdgeTest = Callable[[np.ndarray, np.ndarray, np.ndarray], Bools]  # of samples: starts, middles and ends

T = TypeVar("T")
Work = Generator[None, None, T]  # pauses now and then, so that a window can draw, and returns its result


@dataclass(frozen=True, eq=False)
class WalkableSurface:
    """Triangles that face up. Neighbours share their vertices, except where two layers of floors meet."""

    vertices: Floats  # [V, 3]
    triangles: Ints  # [T, 3]
    island: Ints  # [T], numbered from the largest. A unit can walk between any two places of one island
    speed: Floats  # [T], the ground's factor

    @property
    def island_count(self) -> int:
        return int(self.island.max(initial=-1)) + 1


@dataclass(frozen=True)
class NavigationLevel:
    """All that decides where units can walk. Two are equal if they give the same navigator."""

    terrain: Terrain
    obstacles: Mapping[str, Obstacle]
    settings: NavigationSettings
    sizes: tuple[tuple[float, float], ...]  # the distinct radii and heights of the units


def walkable_surface(navigator: Navigator, radius: float, height: float) -> WalkableSurface:
    """Return the surface for a unit of this size, as far as the navigator's meshes reach."""
    with navigator.aside():
        work = _surface(navigator, radius, height)
        while True:
            try:
                next(work)
            except StopIteration as done:
                surface: WalkableSurface = done.value
                return surface


def build_in_steps(
    level: NavigationLevel, radius: float, height: float, medium: Medium = Medium.LAND
) -> Work[WalkableSurface]:
    """Build a navigator for a whole level and then its surface, in short steps."""
    radii, heights = np.array(level.sizes).T
    ground = ground_for(level.terrain, level.settings, radii, heights, medium)
    yield
    for layer in range(ground.layers):
        yield
        ground.outlines(layer, height)
    yield
    navigator = Navigator(
        level.terrain, level.obstacles, level.settings, radii, heights, rolls=True, medium=medium
    )
    for each in navigator.layers_for(height).layers:
        while each.tiles.dirty:
            yield
            each.tiles.step()
    return (yield from _surface(navigator, radius, height))


def _surface(navigator: Navigator, radius: float, height: float) -> Work[WalkableSurface]:
    stack = navigator.layers_for(height)
    finder, island_of = navigator.route_finder(stack, radius), dict[Cell, int]()
    vertices, triangles, islands, speeds = [np.zeros(0, _SAMPLE)], [], [], []
    for layer in stack.layers:
        builder = _LayerSurface(stack, layer, radius)
        pieces, parents = yield from builder.build()
        labels = np.zeros(len(builder.cells), np.intp)
        for parent in np.unique(parents).tolist():
            cell = layer.number, builder.cells[parent]
            if cell not in island_of:
                yield
                middle, label = sum(layer.mesh.position[site] for site in cell[1]) / 3, len(island_of)
                island_of[cell] = label
                for entry, region in finder.reach([Spot(layer.number, middle)]):
                    island_of |= {(entry.layer, each): label for each in region.triangles}
            labels[parent] = island_of[cell]
        corners = builder.samples["speed"][pieces]
        triangles.append(pieces + sum(map(len, vertices)))
        vertices.append(builder.samples)
        islands.append(labels[parents])
        speeds.append(np.median(corners, axis=1) if len(corners) else np.zeros(0))
    yield
    samples, faces, labels = np.concatenate(vertices), np.concatenate(triangles), np.concatenate(islands)
    kept = ~np.isin(labels, _islands_in_solids(stack, samples, faces, labels, radius, height))
    return _assembled(samples, faces[kept], labels[kept], np.concatenate(speeds)[kept])


def _islands_in_solids(
    stack: LayerStack, samples: np.ndarray, triangles: Ints, labels: Ints, radius: float, height: float
) -> Ints:
    """Return the labels of the islands inside walls and rocks that are sunk into the ground.

    Such an island lies wholly under the back of a top, sees the backs of walls, and is not the largest.
    """
    if not isinstance(stack.ground, MeshGround) or len(np.unique(labels)) < 2:
        return labels[:0]
    largest = np.bincount(labels, _areas(samples["point"][triangles])).argmax()
    rows = np.flatnonzero(labels != largest)
    rows = rows[:: len(rows) // BATCH + 1]
    corners, label = samples[triangles[rows]], labels[rows]
    chests = np.column_stack(
        [to_pairs(corners["point"].mean(axis=1)), corners["z"].mean(axis=1) + height / 2]
    )
    is_covered = np.bincount(label, ~under_a_top(stack.ground, chests)) == 0
    behind = np.bincount(label, behind_walls(stack.ground, chests, 2 * radius))
    return np.flatnonzero(is_covered & (behind > BEHIND_WALLS * np.bincount(label)))


def _assembled(samples: np.ndarray, triangles: Ints, labels: Ints, speeds: Floats) -> WalkableSurface:
    """Drop the vertices that are not used, and number the islands by their area."""
    used, corners = np.unique(triangles.ravel(), return_inverse=True)
    label = np.unique(labels, return_inverse=True)[1]
    rank = np.argsort(np.argsort(-np.bincount(label, _areas(samples["point"][triangles])), kind="stable"))
    vertices = np.column_stack([to_pairs(samples["point"][used]), samples["z"][used]])
    return WalkableSurface(vertices, corners.reshape(-1, 3), rank[label], speeds)


def _areas(corners: Points) -> Floats:
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def _changes_speed(start: np.ndarray, middle: np.ndarray, end: np.ndarray) -> Bools:
    """Whether each edge crosses the rim of a road or of mud, and has its middle on the floor."""
    return (middle["room"] >= 0) & ((start["speed"] != middle["speed"]) | (end["speed"] != middle["speed"]))


class _LayerSurface:
    """Builds the part of the surface that one layer adds to those before it."""

    def __init__(self, stack: LayerStack, layer: NavLayer, radius: float) -> None:
        self._stack, self._layer, self._radius = stack, layer, radius
        self._longest = max(LONGEST_EDGE * radius, stack.ground.extent / MAX_DIVISIONS)
        self.cells: list[Triangle] = list(_triangles_of(layer))
        self.samples = np.zeros(0, _SAMPLE)  # the vertices

    def build(self) -> Work[tuple[Ints, Ints]]:
        """Return the triangles, and for each the index in `cells` of the mesh's triangle that it lies in."""
        layer = self._layer
        triangles: Ints = np.array(self.cells, np.intp).reshape(-1, 3)
        sites, site_radii = np.array(layer.mesh.position), np.array(layer.mesh.radius)
        middles = sites[triangles].mean(axis=1)
        parents: Ints = np.flatnonzero(
            layer.tiles.covers(middles, 0) & ~layer.wall_index().inside_polygon(middles)
        )
        self.samples = np.zeros(len(sites), _SAMPLE)
        self.samples["point"], self.samples["room"] = sites, -self._radius - site_radii
        # Every edge is split in the middle of its gap, which is where a unit passes if it only just fits.
        edges, edge = subdivision.edges_of(triangles[parents])
        start, end = sites[edges.T]
        gaps = (start + end + unit(end - start) * np.subtract(*site_radii[edges.T])) / 2
        is_apart = np.abs(end - start) > site_radii[edges].sum(axis=1)
        added = self._add((yield from self._sample(np.where(is_apart, gaps, (start + end) / 2))))
        triangles, rows = subdivision.split(triangles[parents], added[edge])
        triangles, parents = yield from self._refine(triangles, parents[rows], self._needs_split)
        triangles, rows = yield from self._clip(triangles)
        parents = parents[rows]
        if self._stack.ground.has_speeds:  # the outline's vertices may lie beyond a road's rim
            triangles, parents = yield from self._refine(triangles, parents, _changes_speed)
        kept = _areas(self.samples["point"][triangles]) > 0
        return triangles[kept], parents[kept]

    def _refine(self, triangles: Ints, parents: Ints, needs_split: _EdgeTest) -> Work[tuple[Ints, Ints]]:
        done: list[tuple[Ints, Ints]] = []
        for _ in range(MAX_ROUNDS):
            if not len(triangles) or len(triangles) + sum(len(each) for each, _ in done) > MAX_TRIANGLES:
                break
            edges, edge = subdivision.edges_of(triangles)
            start, end = self.samples[edges.T]
            long = np.flatnonzero(np.abs(end["point"] - start["point"]) > SHORTEST_EDGE * self._radius)
            middle = yield from self._sample((start["point"][long] + end["point"][long]) / 2)
            wanted = needs_split(start[long], middle, end[long])
            added = np.full(len(edges), subdivision.NO_VERTEX)
            added[long[wanted]] = self._add(middle[wanted])
            stays = (added[edge] == subdivision.NO_VERTEX).all(axis=1)
            has_floor = (self.samples["room"][triangles] >= 0).any(axis=1)
            done.append((triangles[stays & has_floor], parents[stays & has_floor]))
            triangles, rows = subdivision.split(triangles[~stays], added[edge[~stays]])
            parents = parents[~stays][rows]
        done.append((triangles, parents))
        return np.concatenate([each for each, _ in done]), np.concatenate([each for _, each in done])

    def _needs_split(self, start: np.ndarray, middle: np.ndarray, end: np.ndarray) -> Bools:
        """Whether each edge is too long, strays from the ground or the outline, or crosses a road's rim."""

        def error(name: str) -> Floats:
            return np.abs(middle[name] - (start[name] + end[name]) / 2) / self._radius

        length, room = (
            np.abs(end["point"] - start["point"]),
            np.array([e["room"] for e in (start, middle, end)]),
        )
        on_floor, is_free = (room >= 0).all(axis=0), (room >= 0).any(axis=0)
        near_outline = is_free & (room.min(axis=0) < length / 8)
        return (
            (length > self._longest)
            | (on_floor & _changes_speed(start, middle, end))
            | (near_outline & (error("room") > OUTLINE_ERROR))
            | (on_floor & (error("z") > HEIGHT_ERROR))
        )

    def _clip(self, triangles: Ints) -> Work[tuple[Ints, Ints]]:
        """Cut the triangles along the outline, which is found on each edge by bisection."""
        edges, edge = subdivision.edges_of(triangles)
        inside = self.samples["room"][edges] >= 0
        crossing = np.flatnonzero(inside[:, 0] != inside[:, 1])
        inner, outer = np.where(inside[crossing, :1], edges[crossing], edges[crossing, ::-1]).T
        found, beyond = self.samples[inner], self.samples["point"][outer]
        for _ in range(BISECTIONS):
            middle = yield from self._sample((found["point"] + beyond) / 2)
            is_free = middle["room"] >= 0
            found[is_free], beyond[~is_free] = middle[is_free], middle["point"][~is_free]
        added = np.full(len(edges), subdivision.NO_VERTEX)
        added[crossing] = self._add(found)
        return subdivision.clip(triangles, added[edge], self.samples["room"] >= 0)

    def _add(self, samples: np.ndarray) -> Ints:
        self.samples = np.concatenate([self.samples, samples])
        return np.arange(len(self.samples) - len(samples), len(self.samples))

    def _sample(self, points: Points) -> Work[np.ndarray]:
        """Measure each point's room to spare, and where there is any, its floor's height and speed."""
        stack, layer, samples = self._stack, self._layer, np.zeros(len(points), _SAMPLE)
        samples["point"] = points
        for first in range(0, len(points), BATCH):
            yield
            batch = samples[first : first + BATCH]
            batch["room"] = self._room(layer, batch["point"])
            rows = np.flatnonzero(batch["room"] >= 0)
            free = batch["point"][rows]
            batch["z"][rows] = z = stack.floor_heights(layer.number, free)
            batch["speed"][rows] = stack.ground.stand_at(free, z)[1] if stack.ground.has_speeds else 1
            # Layers overlap widely. A place belongs to the first whose mesh has room for the unit there.
            for earlier, held in zip(stack.layers[: layer.number], stack.holding(free, z), strict=False):
                is_taken = (self._room(earlier, free[held]) >= 0) & earlier.tiles.covers(free[held], 0)
                batch["room"][rows[held][is_taken]] = -self._radius
        return samples

    def _room(self, layer: NavLayer, points: Points) -> Floats:
        """Return each point's distance from the walls, less the radius. It is negative off the floor."""
        index, distance = layer.wall_index(), np.full(len(points), REACH * self._radius)
        rows = index.near(points, REACH * self._radius)
        distance[rows] = index.nearest_wall(points[rows], distance[rows])[0]
        distance[rows[index.inside_polygon(points[rows])]] = 0
        return distance - self._radius * (1 - 1e-7)


def _triangles_of(layer: NavLayer) -> Iterator[Triangle]:
    """Yield each triangle of a layer's mesh once, from its lowest site."""
    for first, fan in enumerate(layer.mesh.fan):
        if first >= FRAME_SITES:
            yield from ((first, second, third) for second, third in fan.items() if first < min(second, third))
