"""What units are doing now, across all systems: who is free, and how their orders are cancelled."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ...base.arrays import Bools, Ints
from ...movement.crowd import Crowd
from ...state.activity import AUTO_ATTACKING, BUSY, HOLDING_FIRE, Activity
from ...state.order_queue import OrderQueue
from ...state.units import Units
from ..combat.combat_system import CombatSystem
from .route_following import RouteFollower


class OrderSystem(Protocol):
    """A system in which an order can be under way."""

    def cancel(self, rows: Ints) -> None: ...


class CurrentOrders:
    """Tells which units are free, and cancels orders in whichever of the `systems` they are under way."""

    def __init__(
        self,
        units: Units,
        queue: OrderQueue,
        crowd: Crowd,
        combat: CombatSystem,
        routes: RouteFollower,
        systems: Sequence[OrderSystem],
    ) -> None:
        self._units, self._queue, self._crowd = units, queue, crowd
        self._combat, self._routes, self._systems = combat, routes, systems

    def cancel_all(self, rows: Ints, keep: object = None) -> None:
        """Cancel these units' current and queued orders. `keep` is as for `cancel`."""
        self._queue.clear(rows)
        self.cancel(rows, keep)

    def reroute(self, rows: Ints) -> None:
        """Put units whose routes were edited on their new routes, and stop those whose routes are gone."""
        routed = self.have_routes(rows)
        stopping = rows[~routed & self._units.doing(Activity.ROUTE, rows)]
        self._crowd.halt(stopping)
        self._routes.cancel(stopping)
        rows = rows[routed & self._units.alive[rows]]
        self.cancel_all(rows)
        self._routes.resume(rows)

    def idle(self) -> Bools:
        """[N]: the living units that stand with no order, and have not stopped to fight."""
        return self._units.solid & ~self.engaged() & ~self._crowd.travelling

    def auto_attacking(self) -> Bools:
        """[N]: the units that may pick a fight, because they stand with no order or their order allows it."""
        units = self._units
        has_orders = units.doing(BUSY) | self._queue.has_orders | self._crowd.travelling
        return units.alive & (~has_orders | units.doing(AUTO_ATTACKING))

    def may_fire_on_move(self) -> Bools:
        """[N]: the walking units whose activity lets them shoot, if their type can."""
        return self._crowd.travelling & ~self._units.doing(HOLDING_FIRE)

    def stopped_to_fight(self) -> Bools:
        return self._units.fighting & ~self._combat.firing_on_move

    def engaged(self) -> Bools:
        """[N]: the units for which a new queued order has to wait for more than the end of a walk."""
        return self._units.doing(BUSY) | self._queue.has_orders | self.stopped_to_fight()

    def have_routes(self, rows: Ints) -> Bools:
        return np.array([bool(self._units.authored[row].route) for row in rows.tolist()], bool)

    def cancel(self, rows: Ints, keep: object = None) -> None:
        """Cancel the current order in every system except `keep`, which may find that it can go on."""
        for system in self._systems:
            if system is not keep:
                system.cancel(rows)
