"""The orders that units have been told to carry out after their current one (Shift-click)."""

from dataclasses import replace
from itertools import takewhile
from typing import cast

from ..base.arrays import Ints
from ..base.unit_table import UnitState, UnitTable, by_row, per_unit
from ..scenario.orders import Patrol, Queueable


class OrderQueue(UnitState):
    """A first-in, first-out queue of orders for each unit.

    A plain move that follows a plain move does not come here. It becomes a waypoint of the group move, so
    that the group passes it together and without stopping.
    """

    has_orders = per_unit(False)  # [N]
    _orders: dict[int, list[Queueable]] = by_row()  # by row

    def __init__(self, table: UnitTable) -> None:
        table.attach(self)

    def __bool__(self) -> bool:
        return bool(self._orders)

    def push(self, row: int, order: Queueable) -> None:
        self._orders.setdefault(row, []).append(order)
        self.has_orders[row] = True

    def pop(self, row: int) -> Queueable:
        """Remove and return the unit's next order. A patrol never ends, so it takes in those that follow."""
        queue = self._orders[row]
        order = queue[0]
        patrols = cast(list[Patrol], list(takewhile(lambda each: isinstance(each, Patrol), queue)))
        if len(patrols) > 1:
            order = replace(patrols[0], patrol=tuple(point for each in patrols for point in each.patrol))
        del queue[: len(patrols) or 1]
        if not queue:
            del self._orders[row]
            self.has_orders[row] = False
        return order

    def clear(self, rows: Ints) -> None:
        if self._orders:
            for row in rows.tolist():
                self._orders.pop(row, None)
            self.has_orders[rows] = False
