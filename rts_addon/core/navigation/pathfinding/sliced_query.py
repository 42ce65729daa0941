"""Path queries that are spread over several ticks, like Detour's sliced pathfinding.

A query that runs out of work raises `OutOfWorkError`, and its caller makes the same query again in a later
tick. The searches within it are kept meanwhile, so each goes on where it stopped, and one that is finished
costs nothing. None of the code between the caller and the A* has to be able to pause.

A query starts over when the mesh or its goal changes. That may happen again and again, so from the second
such setback on its slices double, and it is sure to end.
"""

from math import inf

from ..navmesh.mesh import NavMesh
from .astar import CorridorSearch
from .string_pulling import pull_string

WORK_PER_PORTAL = 3  # of string pulling, in mesh edges


class OutOfWorkError(Exception):
    """The query has used up its allowance. Nothing is lost, and it has to be made again."""


class SlicedQuery:
    """What one path query has found so far, and the work that it may still do in this tick."""

    def __init__(self, setbacks: int = 0) -> None:
        self.setbacks = setbacks  # how often it has had to start over
        self.work = 0  # done so far, in mesh edges
        self._began, self._limit = 0, inf  # that count when this slice began, and where it ends
        self._searches: dict[tuple[NavMesh, complex, complex, float], CorridorSearch] = {}
        self._corners: dict[CorridorSearch, list[complex]] = {}

    def allow(self, work: int) -> None:
        """Begin the next slice."""
        if any(search.changes != search.mesh.changes for search in self._searches.values()):
            self._searches, self._corners, self.setbacks = {}, {}, self.setbacks + 1
        self._began, self._limit = self.work, self.work + work * 2 ** max(self.setbacks - 1, 0)

    def find_corners(
        self, mesh: NavMesh, start: complex, goal: complex, radius: float
    ) -> list[complex] | None:
        """Return the corners between two points where the unit fits, or None if there is no path."""
        search = self._searches.get(key := (mesh, start, goal, radius))
        if not search or search.changes != mesh.changes:
            search = self._searches[key] = CorridorSearch(mesh, start, goal, radius)
        self.work += search.run(self._limit - self.work)
        if not search.is_done:
            raise OutOfWorkError
        if search.portals is not None and search not in self._corners:
            work = WORK_PER_PORTAL * len(search.portals)
            if self.work > self._began and self.work + work > self._limit:
                raise OutOfWorkError
            self.work += work
            self._corners[search] = pull_string(mesh, search.portals, start, goal, radius)
        return self._corners.get(search)
