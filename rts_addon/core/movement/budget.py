"""How much searching one tick may do. It counts work, so that a take plays alike on any machine."""

from ..navigation.navigator import Navigator

WORK_PER_TICK = 600  # in the navigator's units; whatever has begun is finished


class Budget:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._limit = navigator.work_done + WORK_PER_TICK

    @property
    def spent(self) -> bool:
        return self._navigator.work_done >= self._limit

    def charge(self, work: int) -> None:
        """For work that the navigator does not count."""
        self._limit -= work
