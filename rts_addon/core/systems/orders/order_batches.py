"""Sorts a tick's orders into batches, as when each of a thousand units is sent to its own tree or enemy.

Starting an order takes about a hundred array operations, however few its units are. So orders of one class
that share no unit are started with one set of operations. No order waits for a later tick, since those
listed first would get a head start.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from ...base.arrays import Ints
from ...scenario.orders import Move, Order, Stop, Target
from ...state.units import Units

Kind = TypeVar("Kind")


@dataclass(frozen=True, eq=False)
class OrderBatch(Generic[Kind]):
    """Orders of one class that share no unit, and the living units that are to start on them."""

    orders: Sequence[Kind]
    rows: Ints  # order by order
    order_of: Ints  # for each of those, an index into `orders`
    is_new: bool = False  # they were given just now, and have not been through a queue

    @classmethod
    def given(cls, units: Units, orders: Sequence[Any]) -> "OrderBatch[Any]":
        """Return the batch of orders that have just been given to the units that they name."""
        order_of = {name: index for index, order in enumerate(orders) for name in order.units}
        rows, ids = units.rows(order_of), units.ids
        if len(orders) == 1:
            return cls(orders, rows, np.zeros(len(rows), int), is_new=True)
        return cls(orders, rows, np.array([order_of[ids[row]] for row in rows.tolist()], int), is_new=True)

    @classmethod
    def of(cls, order: Kind, rows: Ints) -> "OrderBatch[Kind]":
        return cls([order], rows, np.zeros(len(rows), int))

    def each(self, chosen: Ints | slice = slice(None)) -> Iterator[tuple[Ints, Kind]]:
        """Yield the rows of each order that has any, and the order. `chosen` are indices into `rows`."""
        rows, order_of = self.rows[chosen], self.order_of[chosen]
        for first, end in pairwise([*np.diff(order_of, prepend=-1).nonzero()[0].tolist(), len(rows)]):
            yield rows[first:end], self.orders[order_of[first]]


def in_batches(orders: Iterable[Order]) -> Iterator[Sequence[Order]]:
    """Yield the orders in lists that can be started together. A unit's own orders keep their sequence."""
    run: dict[type, list[Order]] = defaultdict(list)
    named: set[str] = set()  # the units of that run
    for order in orders:
        if not (isinstance(order, Stop) or (isinstance(order, (Move, Target)) and not order.queue)):
            yield from _targets_last(run)
            yield [order]
            run, named = defaultdict(list), set()
            continue
        if not named.isdisjoint(order.units):
            yield from _targets_last(run)
            run, named = defaultdict(list), set()
        run[type(order)].append(order)
        named.update(order.units)
    yield from _targets_last(run)


def _targets_last(run: dict[type, list[Order]]) -> list[list[Order]]:
    """Return the lists with the Targets last: a unit can follow another only if that does not follow it."""
    return sorted(run.values(), key=lambda orders: isinstance(orders[0], Target))
