"""The search for one unit's or one group's path, which goes on in the next tick if the budget runs out."""

from collections.abc import Container
from math import isnan

from ...navigation.navigator import Navigator
from ...navigation.path_queries import QUERY_WORK
from ...navigation.pathfinding.sliced_query import OutOfWorkError, SlicedQuery
from ...navigation.work_budget import WorkBudget
from ..common.navigator_queries import FoundPath
from .roadblocks import Roadblocks

End = tuple[complex, float]  # a point and its z


class PathSearch:
    """Serves the requests of one queue, one at a time, and holds the one that is unfinished."""

    def __init__(self, navigator: Navigator, roadblocks: Roadblocks) -> None:
        self._navigator, self._roadblocks = navigator, roadblocks
        self.row: int | None = None  # whose search is unfinished
        self._request: tuple[End, End, tuple[float, float]] | None = None  # its start, target and size
        self._query = SlicedQuery()

    def find(
        self, row: int, start: End, target: End, size: tuple[float, float], budget: WorkBudget
    ) -> FoundPath | None:
        """Return the path, or None if it has to be asked for again. It is then from the first start."""
        request = self._request if row == self.row else None
        if not request:
            request, self._query = (start, target, size), SlicedQuery()
        elif not (_is_same(request[1], target) and request[2] == size):
            request, self._query = (start, target, size), SlicedQuery(self._query.setbacks + 1)
        self._query.allow(max(budget.left - QUERY_WORK, QUERY_WORK))
        try:
            with self._navigator.sliced(self._query):
                path = self._roadblocks.find_path(row, *request)
        except OutOfWorkError:
            self.row, self._request = row, request
            return None
        self.abandon()
        return path

    def abandon_unless_in(self, queue: Container[int]) -> None:
        """Give up the unfinished search, if its row no longer waits for it."""
        if self.row is not None and self.row not in queue:
            self.abandon()

    def abandon(self) -> None:
        self.row, self._request, self._query = None, None, SlicedQuery()


def _is_same(one: End, other: End) -> bool:
    return one[0] == other[0] and (one[1] == other[1] or (isnan(one[1]) and isnan(other[1])))
