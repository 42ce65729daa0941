"""Limits how much path searching one tick may do."""

from ...navigation.navigator import Navigator

WORK_PER_TICK = 600  # in mesh edges visited
LEAST_WORK = 100  # that is left for searches, however much of the mesh the tick has rebuilt


class SearchBudget:
    """One tick's allowance for path searches. It counts work, not time, so a take plays the same anywhere.

    Rebuilding the mesh draws on the same allowance.
    """

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._limit = navigator.work_done + max(WORK_PER_TICK - navigator.rebuild_work, LEAST_WORK)

    @property
    def spent(self) -> bool:
        return self.left <= 0

    @property
    def left(self) -> int:
        return self._limit - self._navigator.work_done

    def charge(self, work: int) -> None:
        """Deduct work that the navigator does not count. A negative amount raises the allowance."""
        self._limit -= work
