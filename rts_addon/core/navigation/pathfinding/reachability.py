"""Reachability on the navigation mesh, by flood fill across the edges that are wide enough."""

import numpy as np

from ...base.geometry2d import Points, nearest_on, unit
from ..navmesh.mesh import NavMesh
from ..navmesh.triangulation import Triangle, canonical


class Region:
    """The triangles that a unit of some radius can reach from a first one, and their boundary."""

    def __init__(self, mesh: NavMesh, first: Triangle, radius: float) -> None:
        self.triangles = {first}
        self._radius = radius
        # Edges that cannot be crossed, with the region on their left.
        self.boundary: list[tuple[int, int]] = []
        width, pending = mesh.width_needed(radius), [first]
        is_open, fan, triangles = mesh.is_open, mesh.fan, self.triangles
        crossed: set[tuple[int, int]] = set()  # as the triangle beyond sees them; they need no second test
        while pending:
            a, b, c = pending.pop()
            for edge in (a, b), (b, c), (c, a):
                if edge in crossed:
                    continue
                right, left = edge
                if not is_open(left, right, width):
                    self.boundary.append(edge)
                    continue
                crossed.add((left, right))
                if (beyond := canonical(left, right, fan[left][right])) not in triangles:
                    triangles.add(beyond)
                    pending.append(beyond)

    def contains(self, mesh: NavMesh, points: Points) -> list[bool]:
        found: list[bool] = []
        near, steps = None, np.abs(np.diff(points, prepend=points[:1])).tolist()
        for point, step in zip(points.tolist(), steps, strict=True):  # most are on rings, in order
            triangle = mesh.locate(point, near if step < 4 * self._radius else None)
            found.append(triangle in self.triangles)
            near = triangle[-1]
        return found

    def boundary_sites(self, mesh: NavMesh) -> Points:
        return np.array([mesh.position[site] for site, _ in self.boundary], complex)

    def boundary_points(self, mesh: NavMesh, goal: complex) -> Points:
        """Return points where a unit might stand at the boundary, nearest to the goal first.

        Some are blocked.
        """
        sites = np.array(self.boundary, np.intp).reshape(-1, 2).T
        start, end = np.array(mesh.position)[sites]
        near, far = np.array(mesh.radius)[sites] + self._radius
        way, length = unit(end - start), np.abs(end - start)
        beside = nearest_on(start, end, goal) + 1j * way * self._radius
        round_site = start + unit(goal - start) * near
        foot = (length**2 + near**2 - far**2) / (2 * length)
        wedged = (start + way * (foot + 1j * np.sqrt(np.maximum(near**2 - foot**2, 0))))[length < near + far]
        places = np.concatenate([beside, wedged, round_site])
        return places[np.argsort(np.abs(places - goal), kind="stable")]
