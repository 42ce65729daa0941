"""Which take a play is in. A take is only ever added to at its end: anything else starts a new one."""

from typing import Any

from ..core.clock import DT, to_ticks
from . import takes

WORTH_KEEPING = to_ticks(1)  # a play without orders that is shorter leaves nothing


class Recording:
    def __init__(self, scene: Any, replayed: Any, duration: float) -> None:
        self._scene = scene
        self._serial = takes.serial_of(replayed) if replayed else None
        self._is_ours = False  # this play made the take
        self._inherited = 0  # how many of its orders come from the take that it began as
        self._reached = 0  # the furthest tick that has been played in it
        self._planned = to_ticks(duration) if replayed else 0

    @property
    def take(self) -> Any:
        return takes.take_with(self._scene, self._serial)

    @property
    def length(self) -> int:
        """The ticks that there are to scrub through."""
        return max(self._reached, self._planned)

    def played_to(self, tick: int) -> None:
        self._reached = max(self._reached, tick)

    def reach_for(self, duration: float) -> None:
        """The take has been edited, and now lasts this long."""
        if self.take and not self._is_ours:
            self._planned = to_ticks(duration)

    def open_at(self, tick: int) -> bool:
        """Have a take to which an order of this tick may be added. False if it lacks the earlier ones."""
        return bool(self._is_ours and self.take and tick >= self._reached) or self._branch(tick)

    def take_over(self, tick: int) -> bool:
        """As `open_at`, but always a new take, which ends here."""
        copied = self._branch(tick)
        takes.remove_orders(self.take, lambda _index, order: to_ticks(order.time) >= tick)
        self._inherited = self._planned = 0
        return copied

    @takes.edits.writing()
    def end(self, tick: int) -> bool:
        """Cut the take off at the furthest moment played. False if the play made none."""
        self.played_to(tick)
        if self._serial is None:
            return self._reached >= WORTH_KEEPING and self._keep_without_orders()
        if not (self._is_ours and (take := self.take)):
            return False
        take.duration = self._reached * DT
        takes.remove_orders(
            take, lambda index, order: index < self._inherited and to_ticks(order.time) >= self._reached
        )
        return True

    @takes.edits.writing()
    def _branch(self, tick: int) -> bool:
        old, self._planned = self.take, self.length
        if old and self._is_ours:
            old.duration = self.length * DT
        take = takes.copy_take(old) if old else takes.new_take(self._scene)
        take.duration = 0  # until the play ends
        self._serial, self._is_ours = takes.serial_of(take), True
        self._inherited, self._reached = len(take.orders), tick
        return old is not None

    def _keep_without_orders(self) -> bool:
        """One take stands for all such plays, and does not displace a current take that has orders."""
        settings, current = self._scene.rts, takes.current_take(self._scene)
        stays = settings.take_index if current and current.orders else None
        spare = (
            n for n, take in enumerate(settings.takes) if take.name == takes.NO_ORDERS and not take.orders
        )
        if (index := next(spare, None)) is None:
            index = len(settings.takes)
            takes.new_take(self._scene, takes.NO_ORDERS)
        settings.takes[index].duration = self._reached * DT
        settings.take_index = index if stays is None else stays
        return True
