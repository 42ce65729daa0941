"""Decides which take a play is recorded in. A take only grows at its end: anything else starts a new one."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from ...core.base.clock import DT, to_ticks
from ..protocols import OrderProperties
from . import take_edits, takes
from .take_edits import EDIT, PackedStep

WORTH_KEEPING = to_ticks(1)  # a play without orders that is shorter leaves nothing


@dataclass
class Recording:
    """The take that a running play is in, and how far it has been played. Lengths are in ticks."""

    scene: bpy.types.Scene
    serial: int | None = None  # of the take
    planned: int = 0  # the length of the take that is replayed
    reached: int = 0  # the furthest tick that has been played in this take
    is_ours: bool = False  # this play made the take
    is_commanded: bool = False  # it has new orders, and not only new edits
    inherited: int = 0  # how many of its orders come from the take that it began as
    furthest: dict[int | None, int] = field(default_factory=dict)  # by serial. Copies share this

    @classmethod
    def begin(cls, scene: bpy.types.Scene, replayed: Any, duration: float) -> "Recording":
        return cls(scene, takes.serial_of(replayed), to_ticks(duration)) if replayed else cls(scene)

    @property
    def take(self) -> Any:
        return takes.take_with(self.scene, self.serial)

    @property
    def length(self) -> int:
        """The ticks that there are to scrub through."""
        return max(self.reached, self.planned)

    def played_to(self, tick: int) -> None:
        self.reached = self.furthest[self.serial] = max(self.reached, tick)

    def set_planned_length(self, duration: float) -> None:
        """The take has been edited, and now lasts this long."""
        if self.take and not self.is_ours:
            self.planned = to_ticks(duration)

    def open_at(self, tick: int) -> bool:
        """Have a take to which an order of this tick may be added. False if it lacks the earlier ones."""
        has_earlier = self._open(tick)
        self.is_commanded = True
        return has_earlier

    @takes.edits.writing()
    def add_edit(self, edit: PackedStep) -> None:
        self._open(edit.tick)
        take_edits.append(self.take, edit)

    @takes.edits.writing()
    def take_over(self, tick: int) -> bool:
        """As `open_at`, but always a new take, which ends here.

        The scene already shows the edits that were yet to come, so those act from here.
        """
        copied = self._branch(tick)
        take_edits.bring_forward(self.take, tick)
        takes.remove_orders(self.take, lambda _index, order: _is_command_from(tick, order))
        self.inherited = self.planned = 0
        return copied

    @takes.edits.writing()
    def end(self, tick: int) -> bool:
        """Give the take its length. False if the play made none.

        New orders cut it off at the furthest moment played. Edits alone leave a replayed take whole.
        """
        self.played_to(tick)
        if self.serial is None:
            return self.reached >= WORTH_KEEPING and self._keep_without_orders()
        if not (self.is_ours and (take := self.take)):
            return False
        end = self.reached if self.is_commanded else self.length
        take.duration = end * DT
        takes.remove_orders(
            take, lambda index, order: index < self.inherited and _is_command_from(end, order)
        )
        return True

    def _open(self, tick: int) -> bool:
        return bool(self.is_ours and self.take and tick >= self.reached) or self._branch(tick)

    @takes.edits.writing()
    def _branch(self, tick: int) -> bool:
        old, self.planned = self.take, self.length
        if old and self.is_ours:
            old.duration = self.length * DT
        take = takes.copy_take(old) if old else takes.new_take(self.scene)
        take.duration = 0  # until the play ends
        self.serial, self.is_ours, self.is_commanded = takes.serial_of(take), True, False
        self.inherited, self.reached = len(take.orders), tick
        return old is not None

    def _keep_without_orders(self) -> bool:
        """One take stands for all such plays, and does not displace a current take that has orders."""
        settings, current = self.scene.rts, takes.current_take(self.scene)
        stays = settings.take_index if current and current.orders else None
        spare = (
            n for n, take in enumerate(settings.takes) if take.name == takes.NO_ORDERS and not take.orders
        )
        if (index := next(spare, None)) is None:
            index = len(settings.takes)
            takes.new_take(self.scene, takes.NO_ORDERS)
        take = settings.takes[index]
        take.duration = max(self.reached * DT, takes.length_of(take) if take.bake else 0)
        settings.take_index = index if stays is None else stays
        return True


def _is_command_from(tick: int, order: OrderProperties) -> bool:
    """Edits are never cut off, since the values that the take starts with depend on them."""
    return order.kind != EDIT and to_ticks(order.time) >= tick
