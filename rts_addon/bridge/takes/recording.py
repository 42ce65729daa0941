"""Decides which take a play is recorded in. A take only grows at its end: anything else starts a new one."""

from dataclasses import dataclass, field

import bpy

from ...core.base.clock import DT, to_ticks
from ..protocols import OrderProperties, TakeProperties
from . import take_edits, takes
from .take_edits import EDIT, PackedStep

MIN_TICKS_WITHOUT_ORDERS = to_ticks(1)  # a shorter play without orders leaves no take


@dataclass
class Recording:
    """Tracks which take a running play is in, and how far it has been played. Lengths are in ticks."""

    scene: bpy.types.Scene
    serial: int | None = None  # of the take
    planned: int = 0  # the length of the take that is replayed
    reached: int = 0  # the furthest tick that has been played in this take
    owns_take: bool = False  # this play made the take
    has_new_orders: bool = False  # it has new orders, and not only new edits
    inherited: int = 0  # how many of its orders come from the take that it began as
    furthest: dict[int | None, int] = field(default_factory=dict)  # by serial. Copies share this

    @classmethod
    def begin(cls, scene: bpy.types.Scene, replayed: TakeProperties | None, duration: float) -> "Recording":
        """Start the recording of a play, which replays a take of this duration if one is given."""
        return cls(scene, takes.serial_of(replayed), to_ticks(duration)) if replayed else cls(scene)

    @property
    def take(self) -> TakeProperties | None:
        return takes.take_with(self.scene, self.serial)

    @property
    def open_take(self) -> TakeProperties:
        """The take, for use after `open_at` or `take_over` has made sure that there is one."""
        take = self.take
        assert take is not None
        return take

    @property
    def length(self) -> int:
        """The number of ticks that the user can scrub through."""
        return max(self.reached, self.planned)

    def played_to(self, tick: int) -> None:
        self.reached = self.furthest[self.serial] = max(self.reached, tick)

    def set_planned_length(self, duration: float) -> None:
        """Follow a replayed take that has been edited, and now lasts this many seconds."""
        if self.take and not self.owns_take:
            self.planned = to_ticks(duration)

    def open_at(self, tick: int) -> bool:
        """Make sure of a take that can get an order at this tick.

        Returns False if that is a blank take, to which the caller has to write the earlier orders too.
        """
        has_earlier = self._open(tick)
        self.has_new_orders = True
        return has_earlier

    @takes.edits.writing()
    def add_edit(self, edit: PackedStep) -> None:
        self._open(edit.tick)
        take_edits.append(self.open_take, edit)

    @takes.edits.writing()
    def take_over(self, tick: int) -> bool:
        """Branch into a new take that ends at this tick. Returns the same as `open_at`.

        The scene already shows the edits that were yet to come, so those act from here.
        """
        copied = self._branch(tick)
        take_edits.clamp_edit_times(self.open_take, tick)
        takes.remove_orders(self.open_take, lambda _index, order: _is_command_from(tick, order))
        self.inherited = self.planned = 0
        return copied

    @takes.edits.writing()
    def end(self, tick: int) -> bool:
        """Give the take its final length. Returns False if the play made no take.

        New orders cut it off at the furthest moment played. Edits alone leave a replayed take whole.
        """
        self.played_to(tick)
        if self.serial is None:
            return self.reached >= MIN_TICKS_WITHOUT_ORDERS and self._keep_without_orders()
        if not (self.owns_take and (take := self.take)):
            return False
        end = self.reached if self.has_new_orders else self.length
        take.duration = end * DT
        takes.remove_orders(
            take, lambda index, order: index < self.inherited and _is_command_from(end, order)
        )
        return True

    def _open(self, tick: int) -> bool:
        return bool(self.owns_take and self.take and tick >= self.reached) or self._branch(tick)

    @takes.edits.writing()
    def _branch(self, tick: int) -> bool:
        """Continue in a copy of the take. Returns False if there was none, and so the new one is blank."""
        old = self.take
        self.planned = self.length
        if old and self.owns_take:
            old.duration = self.length * DT
        take = takes.copy_take(old) if old else takes.new_take(self.scene)
        take.duration = 0  # until the play ends
        take.trial_name = take.name
        self.serial = takes.serial_of(take)
        self.owns_take = True
        self.has_new_orders = False
        self.inherited = len(take.orders)
        self.reached = tick
        return old is not None

    def _keep_without_orders(self) -> bool:
        """Record a play without orders in the take No Orders, which all such plays share.

        It does not displace a current take that has orders.
        """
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
    """Whether this is a player's order at or after the tick.

    Edits are never cut off, since the values that the take starts with depend on them.
    """
    return order.kind != EDIT and to_ticks(order.time) >= tick
