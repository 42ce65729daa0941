"""Next-event scheduling, so that a system need not look through all units for a timer that has run out."""

from .arrays import Ints


class Agenda:
    """The ticks at which a timer runs out for some unit. A cancelled one costs a needless look."""

    def __init__(self) -> None:
        self._ticks: set[int] = set()

    def __contains__(self, tick: int) -> bool:
        return tick in self._ticks

    def add(self, ticks: Ints, now: int) -> None:
        """Note these ticks, and forget those that are past."""
        self._ticks = {tick for tick in self._ticks if tick >= now}.union(ticks.tolist())
