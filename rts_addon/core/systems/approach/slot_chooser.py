"""Gives each approaching unit a place to stand: a working slot, or else a waiting slot.

A slot is taken to be usable until a test of that slot or the unit's own path search says otherwise, since
probing every ring beforehand would cost more than the rest of the tick.
"""

from enum import Enum, auto

from ...base.unit_table import UnitState, by_row
from ...navigation.navigator import Navigator
from ...state.units import Units
from .reach import ReachTest
from .slots import ALL_SECTORS, SECTORS, ApproachSlots, find_slot, nearest_sector, sectors_without, slot_at
from .targets import SLOT_GAP, WAITING_GAP, Destination, StaticTarget


class Placement(Enum):
    """What kind of place a unit was given."""

    SLOT = auto()  # its own, to work or fight in
    NEAR_SIDE = auto()  # a point of the ring that it does not hold
    WAITING = auto()  # a slot on the wider ring
    QUEUE = auto()  # where it stands, since the wider ring is full too
    NOWHERE = auto()  # every slot is walled off


class SlotChooser(UnitState):
    """Keeps the slots round every destination that some unit approaches.

    They are copied on write, so that checkpoints can share them: change only what `editable` returns.
    """

    slots: dict[Destination, ApproachSlots]
    _barred: dict[int, int] = by_row()  # by row: the sectors that it has found no way to

    def __init__(self, units: Units, navigator: Navigator, reach: ReachTest) -> None:
        units.table.attach(self)
        self._units, self._navigator, self._reach = units, navigator, reach
        self.slots, self._epoch = {}, 0

    def freeze(self) -> None:
        """Never change the present `ApproachSlots` objects again."""
        self._epoch += 1

    def editable(self, destination: Destination) -> ApproachSlots:
        slots = self.slots[destination]
        if slots.epoch != self._epoch:
            slots = self.slots[destination] = slots.copy(self._epoch)
        return slots

    def join(self, row: int, destination: Destination) -> ApproachSlots:
        if destination not in self.slots:
            self.slots[destination] = ApproachSlots(self._epoch)
        slots = self.editable(destination)
        slots.approaching[row] = None
        return slots

    def leave(self, row: int, destination: Destination) -> bool:
        """Free what the unit holds, and return whether that was a working slot."""
        slots = self.editable(destination)
        del slots.approaching[row]
        if not slots.approaching:
            del self.slots[destination]
        self._barred.pop(row, None)
        slots.waiting.pop(row, None)
        return slots.working.pop(row, None) is not None

    def has_room(self, row: int, spot: StaticTarget) -> bool:
        """Whether the limit on its places lets the unit work there now."""
        if not spot.places or not (slots := self.slots.get(spot)):
            return True
        return row in slots.working or len(slots.working) < spot.places

    def demand(self, row: int, spot: StaticTarget) -> tuple[int, int]:
        """Return how many others work at the spot or are on their way, and how many can work there."""
        radius = self._units.radius.item(row)
        room = SECTORS // (2 * self._reach.ring(spot, row, SLOT_GAP).half_width(radius) + 1)
        room = min(room, spot.places or room)
        if not (slots := self.slots.get(spot)):
            return 0, room
        return len(slots.approaching) - (row in slots.approaching), min(room, slots.room or room)

    def hold_nearest(self, row: int, destination: Destination) -> None:
        """Hold the slot in which the unit stands."""
        slots, radius = self.editable(destination), self._units.radius.item(row)
        ring = self._reach.ring(destination, row, SLOT_GAP)
        slots.waiting.pop(row, None)
        slots.working[row] = slot_at(ring.sector_near(self._units.point.item(row)), ring.half_width(radius))

    def choose(
        self, row: int, destination: Destination, claims: bool, waits: bool
    ) -> tuple[complex, Placement]:
        """Return the unit's goal. One that `claims` a slot and finds none either `waits` or crowds in."""
        slots, point, radius = self.editable(destination), self._units.point.item(row), self._size(row)[0]
        version, barred = slots.walled.get(self._size(row), (None, 0))
        barred = barred * (version == self._navigator.version) | self._barred.get(row, 0)
        slots.working.pop(row, None)
        slots.waiting.pop(row, None)
        if barred == ALL_SECTORS:
            return self._reach.locate(destination)[0], Placement.NOWHERE
        ring = self._reach.ring(destination, row, SLOT_GAP)
        wanted, half = ring.sector_near(point), ring.half_width(radius)
        places = None if isinstance(destination, int) else destination.places
        if claims and (sector := find_slot(slots.working, wanted, half, barred, places)) is not None:
            slots.working[row] = slot_at(sector, half)
            return ring.point(sector), Placement.SLOT
        if not (claims and waits):
            return ring.point(nearest_sector(ALL_SECTORS & ~barred, wanted) or 0), Placement.NEAR_SIDE
        slots.room = len(slots.working)
        ring = self._reach.ring(destination, row, WAITING_GAP)
        half = ring.half_width(1.5 * radius)  # with room to spare, so that others get through and back
        if (sector := find_slot(slots.waiting, ring.sector_near(point), half, barred)) is None:
            return point, Placement.QUEUE
        slots.waiting[row] = slot_at(sector, half)
        return ring.point(sector), Placement.WAITING

    def bar_walled_sectors(self, rows: list[int], destinations: list[Destination], most: int) -> list[bool]:
        """Rule out the slots that are in a wall, behind one, or on another floor.

        At most so many rings are probed, in one query. Returns for which units that has been enough.
        """
        version, keys = self._navigator.version, list[tuple[Destination, object]]()
        unknown: dict[tuple[Destination, object], int] = {}
        for row, destination in zip(rows, destinations, strict=True):
            keys.append((destination, row if isinstance(destination, int) else self._size(row)))
            if self.slots[destination].walled.get(self._size(row), (None, 0))[0] != version:
                unknown.setdefault(keys[-1], row)
        if probed := list(unknown)[:most]:
            askers, rings = [unknown.pop(key) for key in probed], [destination for destination, _ in probed]
            for row, ring, good in zip(askers, rings, self._reach.probe_rings(askers, rings)[1], strict=True):
                if isinstance(ring, int):  # it may be somewhere else in a moment
                    self._barred[row] = sectors_without(good)
                else:
                    slots = self.editable(ring)
                    slots.walled = {**slots.walled, self._size(row): (version, sectors_without(good))}
        return [key not in unknown for key in keys]

    def bar_unreachable_sectors(self, row: int, destination: Destination) -> bool:
        """Rule out the slots to which the unit has no path. Returns whether any is left."""
        self._barred[row] = sectors_without(self._reach.probe_by_path(row, [destination])[1][0])
        return self._barred[row] != ALL_SECTORS

    def _size(self, row: int) -> tuple[float, ...]:
        units = self._units
        return (
            units.radius.item(row),
            units.height.item(row),
            units.half_length.item(row),
            units.medium.item(row),
        )
