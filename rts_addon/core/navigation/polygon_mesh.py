"""Turns a walkable surface into the navigation mesh that engines expect: convex polygons that share edges.

An engine connects two polygons only where they have an edge in common. So the seams between layers of floors,
whose outlines touch but have vertices of their own, are stitched by T-junction repair. Then the triangles are
merged into convex polygons (Hertel-Mehlhorn), since a search from edge to edge strays among small triangles.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.geometry2d import cross, to_points
from ..base.union_find import component_roots
from .walkable_surface import WalkableSurface

# These lengths are in the unit's radii. Across a wall, two outlines are at least 2 apart.
WELD = 0.005
SEAM_WIDTH, SEAM_HEIGHT = 0.5, 1.5
FLATNESS = 0.1
LONGEST_SIDE = 16  # of a merged polygon's bounding box
LEAST_WELD = 0.003  # in absolute units: engines compare vertices on a grid, and Godot's finest is 0.0025
MOST_CORNERS = 12

_Edge = tuple[int, int]


@dataclass(frozen=True, eq=False)
class PolygonMesh:
    """Convex polygons, counter-clockwise from above. Each starts with three corners that span its plane."""

    vertices: Floats  # [V, 3]
    polygons: list[list[int]]


def polygon_mesh(surface: WalkableSurface, radius: float) -> PolygonMesh:
    """Return the mesh for the surface on which a unit of this radius stands."""
    if not len(surface.triangles):
        return PolygonMesh(np.zeros((0, 3)), [])
    vertices, triangles = _welded(*_stitched(surface, radius), max(WELD * radius, LEAST_WELD))
    return PolygonMesh(
        vertices, [_from_best_corner(vertices, p) for p in _merged(vertices, triangles, radius)]
    )


def _edges(polygon: Sequence[int]) -> list[_Edge]:
    return list(zip(polygon, (*polygon[1:], polygon[0]), strict=True))


def _seams(surface: WalkableSurface, radius: float) -> Iterator[tuple[_Edge, _Edge, Floats]]:
    """Yield outline edges of two components that face each other, and the ends [2, 3] of what they share."""
    triangles, vertices = surface.triangles.tolist(), surface.vertices
    edges = dict.fromkeys(edge for triangle in triangles for edge in _edges(triangle))
    start, end = np.array([edge for edge in edges if edge[::-1] not in edges]).T
    joins = ((triangle[0], corner) for triangle in triangles for corner in triangle[1:])
    component, points = component_roots(len(vertices), joins)[start], to_points(vertices[:, :2])
    lower, upper = np.sort(vertices[[start, end]], axis=0)
    for first in np.unique(component).tolist():
        own = np.flatnonzero(component == first)
        box = vertices[start[own]].min(axis=0) - 2 * radius, vertices[start[own]].max(axis=0) + 2 * radius
        others = np.flatnonzero((component > first) & ((upper > box[0]) & (lower < box[1])).all(axis=1))
        for edge in own.tolist() if len(others) else ():
            origin, along = points[start[edge]], points[end[edge]] - points[start[edge]]
            length = max(abs(along), 1e-12)
            # In the edge's frame: along it in the real part, and to its left in the imaginary part.
            head, tail = (
                (points[ends[others]] - origin) * along.conjugate() / length for ends in (end, start)
            )
            low, high = np.maximum(head.real, 0), np.minimum(tail.real, length)
            faces = (high - low > 2 * WELD * radius) & (np.abs((tail - head).imag) < (tail - head).real)
            for at in np.flatnonzero(faces).tolist():
                other, reach = others[at], np.array([low[at], high[at]])
                share = (reach - head[at].real) / (tail[at] - head[at]).real
                here = _between(vertices, start[edge], end[edge], reach / length)
                apart = np.abs(here - _between(vertices, end[other], start[other], share)).max(axis=0)
                if np.hypot(*apart[:2]) < SEAM_WIDTH * radius and apart[2] < SEAM_HEIGHT * radius:
                    yield (int(start[edge]), int(end[edge])), (int(start[other]), int(end[other])), here


def _between(vertices: Floats, start: int, end: int, shares: Floats) -> Floats:
    return vertices[start] + shares[:, None] * (vertices[end] - vertices[start])


def _stitched(surface: WalkableSurface, radius: float) -> tuple[Floats, Ints]:
    """Put the ends of each shared stretch into both edges, and fan their triangles from the middle."""
    vertices, inserted = list(surface.vertices), defaultdict[_Edge, list[_Edge]](list)
    for edge, other, ends in _seams(surface, radius):
        inserted[edge].append((len(vertices), len(vertices) + 1))
        inserted[other].append((len(vertices) + 1, len(vertices)))
        vertices += list(ends)
    triangles = []
    for triangle in surface.triangles.tolist():
        ring = []
        for start, end in _edges(triangle):
            ring.append(start)
            if stretches := inserted.get((start, end)):
                along = vertices[end] - vertices[start]
                places = [float((vertices[a] + vertices[b]) @ along) for a, b in stretches]
                ring += [vertex for index in np.argsort(places) for vertex in stretches[index]]
        if len(ring) == 3:
            triangles.append(triangle)
        else:
            triangles += [[*edge, len(vertices)] for edge in _edges(ring)]
            vertices.append(surface.vertices[triangle].mean(axis=0))
    return np.array(vertices), np.array(triangles)


def _welded(vertices: Floats, triangles: Ints, cell: float) -> tuple[Floats, list[list[int]]]:
    """Snap to a grid, and drop the triangles that collapse or would be a third on an edge."""
    cells, index = np.unique(np.round(vertices / cell), axis=0, return_inverse=True)
    kept, taken = [], set[_Edge]()
    for triangle in index.ravel()[triangles].tolist():
        if len(set(triangle)) == 3 and taken.isdisjoint(edges := _edges(triangle)):
            taken.update(edges)
            kept.append(triangle)
    return cells * cell, kept


def _merged(vertices: Floats, triangles: list[list[int]], radius: float) -> list[list[int]]:
    """Remove each inner edge, the longest first, if that leaves a polygon that is convex and flat."""
    points, polygons = to_points(vertices[:, :2]).tolist(), dict(enumerate(triangles))
    owner = {edge: number for number, triangle in polygons.items() for edge in _edges(triangle)}
    inner = [edge for edge in owner if edge[0] < edge[1] and edge[::-1] in owner]
    for start, end in sorted(inner, key=lambda edge: -abs(points[edge[0]] - points[edge[1]])):
        first, second = owner[start, end], owner[end, start]
        ring = _starting_at(polygons[first], end)[:-1] + _starting_at(polygons[second], start)[:-1]
        if len(set(ring)) == len(ring) <= MOST_CORNERS and _is_convex([points[each] for each in ring]):
            corners = vertices[ring] - vertices[ring].mean(axis=0)
            normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)  # Newell's method
            is_flat = np.abs(corners @ normal).max() < FLATNESS * radius * np.linalg.norm(normal)
            if is_flat and np.ptp(corners, axis=0).max() < LONGEST_SIDE * radius:
                polygons[first] = ring
                owner |= dict.fromkeys(_edges(polygons.pop(second)), first)
    return list(polygons.values())


def _starting_at(ring: list[int], vertex: int) -> list[int]:
    return ring[ring.index(vertex) :] + ring[: ring.index(vertex)]


def _is_convex(ring: list[complex]) -> bool:
    sides = [ring[index] - ring[index - 1] for index in range(len(ring))]
    return all((sides[index - 1].conjugate() * side).imag >= -1e-12 for index, side in enumerate(sides))


def _from_best_corner(vertices: Floats, ring: list[int]) -> list[int]:
    if len(ring) == 3:
        return ring
    points = to_points(vertices[ring, :2])
    spans = cross(np.roll(points, -1) - points, np.roll(points, -2) - points)
    return _starting_at(ring, ring[int(spans.argmax())])
