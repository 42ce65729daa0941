"""Starts many small orders together, as when each of a thousand units is sent to its own tree or enemy.

Starting an order takes about a hundred array operations, however few its units are. Orders that share no unit
do not depend on each other, so a run of them is sorted by what the units are to do, and each sort is started
with one set of operations. No order waits for a later tick, since those listed first would get a head start.
"""

from collections.abc import Iterable, Iterator
from itertools import compress
from typing import TypeGuard

import numpy as np

from ...base.arrays import Ints
from ...movement.crowd import Crowd
from ...scenario.orders import Move, Order, Stop, Target
from ...scenario.rules import job_types
from ...state.activity import Activity
from ...state.units import NOBODY, Units
from ..combat.combat_system import CombatSystem
from ..jobs.job_system import JobSystem
from ..jobs.sites import FactorySite
from .attack_moves import AttackMoves
from .current_orders import CurrentOrders
from .job_offers import JobOffers
from .move_orders import MoveOrders


class OrderBatcher:
    """Does what `OrderDispatcher.execute` does, for the commonest orders and many at a time."""

    def __init__(
        self,
        units: Units,
        crowd: Crowd,
        current: CurrentOrders,
        offers: JobOffers,
        move_orders: MoveOrders,
        attack_moves: AttackMoves,
        combat: CombatSystem,
        job_system: JobSystem,
    ) -> None:
        self._units, self._crowd, self._current, self._offers = units, crowd, current, offers
        self._move_orders, self._attack_moves = move_orders, attack_moves
        self._combat, self._job_system = combat, job_system

    def start(self, orders: Iterable[Order]) -> Iterator[Order]:
        """Start the orders that can be batched, and yield each of the others when its turn has come."""
        run: list[Move | Stop | Target] = []
        named: set[str] = set()  # the units of that run
        for order in orders:
            if not _can_be_batched(order):
                yield from self._start_run(run)
                yield order
                run, named = [], set()
                continue
            if not named.isdisjoint(order.units):
                yield from self._start_run(run)
                run, named = [], set()
            run.append(order)
            named.update(order.units)
        yield from self._start_run(run)

    def _start_run(self, run: list[Move | Stop | Target]) -> list[Target]:
        """Start orders that share no unit. Returns those that turn out to need a closer look."""
        if stops := [order for order in run if type(order) is Stop]:
            rows = self._units.rows(name for order in stops for name in order.units)
            self._current.cancel_all(rows)
            self._crowd.halt(rows)
        if moves := [order for order in run if type(order) is Move]:
            self._start_moves(moves)
        targets = [order for order in run if type(order) is Target]
        return self._start_targets(targets) if len(targets) > 1 else targets

    def _start_moves(self, orders: list[Move]) -> None:
        units = self._units
        rows = np.array([units.row.get(order.units[0], NOBODY) for order in orders])
        living = (rows != NOBODY) & units.alive[rows]
        rows, orders = rows[living], list(compress(orders, living.tolist()))
        self._current.cancel_all(rows)
        units.activity[rows] = Activity.MOVE
        self._move_orders.march_each(rows, orders)
        if any(attacks := [order.attack for order in orders]):
            self._attack_moves.adopt_each(rows[attacks], compress(orders, attacks))

    def _start_targets(self, orders: list[Target]) -> list[Target]:
        """Start the orders whose units all attack, or all take a Job Factory's work. Returns the others."""
        rows, order_of = self._living_units(orders)
        targets = [self._offers.find(order.target) for order in orders]

        def whole_orders(able: Ints) -> Ints:
            """Of these indices into `rows`, return those whose order has all of its units among them."""
            is_whole = np.bincount(order_of[able], minlength=len(orders)) == sizes
            return able[is_whole[order_of[able]]]

        sizes, is_left = np.bincount(order_of, minlength=len(orders)), np.ones(len(orders), bool)
        enemies = np.array([each if isinstance(each, int) else NOBODY for each in targets])[order_of]
        at = (enemies != NOBODY).nonzero()[0]
        if len(at := whole_orders(at[self._combat.can_attack(rows[at], enemies[at])])):
            self._current.cancel_all(rows[at], keep=self._combat)
            self._combat.assign(rows[at], enemies[at])
            is_left[order_of[at]] = False
        jobs = list(map(_work_at, targets))
        for job in filter(None, dict.fromkeys(jobs)):
            offers_it = np.array([each == job for each in jobs])[order_of]
            if len(at := whole_orders((offers_it & self._job_system.can_take(rows, job)).nonzero()[0])):
                sites = [site for index in order_of[at].tolist() if (site := targets[index])]
                self._current.cancel_all(rows[at], keep=self._job_system)
                self._job_system.assign(rows[at], sites, job)
                is_left[order_of[at]] = False
        return list(compress(orders, is_left.tolist()))

    def _living_units(self, orders: list[Target]) -> tuple[Ints, Ints]:
        """Return the rows of these orders' living units, and the index of the order of each."""
        order_of = {name: index for index, order in enumerate(orders) for name in order.units}
        rows, ids = self._units.rows(order_of), self._units.ids
        return rows, np.array([order_of[ids[row]] for row in rows.tolist()], int)


def _can_be_batched(order: Order) -> TypeGuard[Move | Stop | Target]:
    """A group's move cannot, since it has a formation to plan. Nor can an order that is to be queued."""
    if type(order) is Move:
        return len(order.units) == 1 and not order.queue
    return type(order) is Stop or (type(order) is Target and not order.queue)


def _work_at(target: FactorySite | int | None) -> str | None:
    """Return the job that a Job Factory offers now, unless that is to escort it."""
    if isinstance(target, FactorySite) and target.has_work and target.kind.result not in job_types.ESCORTS:
        return target.spec.job
    return None
