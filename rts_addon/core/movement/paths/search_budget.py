"""Limits how much path searching one tick may do."""

from ...navigation.navigator import Navigator

WORK_PER_TICK = 600  # in mesh edges visited


class SearchBudget:
    """One tick's allowance for path searches. It counts work, not time, so a take plays the same anywhere."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._limit = navigator.work_done + WORK_PER_TICK

    @property
    def spent(self) -> bool:
        return self.left <= 0

    @property
    def left(self) -> int:
        return self._limit - self._navigator.work_done

    def charge(self, work: int) -> None:
        """Deduct work that the navigator does not count. A negative amount raises the allowance."""
        self._limit -= work
