"""The one allowance of work that the parts of a tick share, so that their bursts do not add up to a stall.

It counts work and not time, so a take plays the same anywhere. The measure is one mesh edge of a search. The
navigator counts its own work: searches, batches of straight walks and rebuilt tiles. Other work is charged.
What cannot wait, such as starting orders, is only counted. What can, such as a search, gets what is left.
"""

from .navigator import Navigator

WORK_PER_TICK, WORK_PER_UNIT = 600, 0.25  # a game has whichever is more
LEAST_SHARE = 1 / 6  # of the allowance, which work that can wait gets in any tick, so that it never starves


class WorkBudget:
    """What is left of the present tick's allowance."""

    def __init__(self, navigator: Navigator, units: int) -> None:
        self._navigator = navigator
        self.renew(units)

    def renew(self, units: int) -> None:
        """Begin a tick of a game with so many units."""
        self.allowance = max(WORK_PER_TICK, int(WORK_PER_UNIT * units))
        self._limit = self._navigator.work_done + self.allowance

    @property
    def left(self) -> int:
        # A navigator that has been built anew counts from 0 again.
        if (excess := self._limit - self._navigator.work_done - self.allowance) > 0:
            self._limit -= excess
        return self.allowance + min(excess, 0)

    @property
    def spent(self) -> bool:
        return self.left <= 0

    def charge(self, work: int) -> None:
        """Deduct work that the navigator does not count."""
        self._limit -= work

    def top_up(self) -> None:
        """Leave at least the least share for the work that comes next."""
        self._limit = self._navigator.work_done + self.affords(1)

    def affords(self, work: int) -> int:
        """Return how many items of so much work fit in what is left, or else in the least share."""
        return max(self.left, int(LEAST_SHARE * self.allowance)) // work
