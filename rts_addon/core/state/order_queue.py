"""The orders that units have been told to carry out after their current one (Shift-click)."""

from dataclasses import replace

from ..base.arrays import Ints
from ..base.unit_table import UnitState, UnitTable, by_row, per_unit
from ..scenario.orders import Patrol, Queueable


class OrderQueue(UnitState):
    """A first-in, first-out queue of orders for each unit.

    A plain move that follows a plain move does not come here. It becomes a waypoint of the group move, so
    that the group passes it together and without stopping.
    """

    has_orders = per_unit(False)  # [N]
    _orders: dict[int, tuple[Queueable, ...]] = by_row()  # by row

    def __init__(self, table: UnitTable) -> None:
        table.attach(self)

    def __bool__(self) -> bool:
        return bool(self._orders)

    def push(self, row: int, order: Queueable) -> None:
        """Add an order. A patrol never ends, so one that follows another adds its points to that one."""
        queue = self._orders.get(row, ())
        if isinstance(order, Patrol) and queue and isinstance(last := queue[-1], Patrol):
            self._orders[row] = *queue[:-1], replace(last, patrol=last.patrol + order.patrol)
        else:
            self._orders[row] = *queue, order
        self.has_orders[row] = True

    def pop(self, row: int) -> Queueable:
        """Remove and return the unit's next order."""
        queue = self._orders.pop(row)
        if len(queue) > 1:
            self._orders[row] = queue[1:]
        self.has_orders[row] = len(queue) > 1
        return queue[0]

    def clear(self, rows: Ints) -> None:
        if self._orders:
            for row in rows.tolist():
                self._orders.pop(row, None)
            self.has_orders[rows] = False
