"""Hands each order to the system that carries it out.

`ORDER_HANDLERS`, at the end of this file, has one row for each class of order. The dispatcher does what all
orders share: it finds the living units, queues the order if that was asked for, and cancels what it replaces.
A handler gets a batch of orders, which is mostly a batch of one.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ...base.arrays import NO_ROWS, Ints, any_of
from ...base.events import EventLog
from ...movement.crowd import Crowd
from ...scenario.orders import (
    Build,
    Edit,
    LevelEdit,
    Move,
    Order,
    Patrol,
    Queueable,
    Rally,
    Research,
    Resume,
    Spawn,
    Stance,
    Stop,
    Target,
    Train,
    Use,
)
from ...scenario.rule_registry import Rules
from ...scenario.rules.skills import STANCES
from ...state.activity import BUSY, Activity
from ...state.order_queue import OrderQueue
from ...state.units import Units
from ..abilities.ability_system import AbilitySystem
from ..buildings.building_state import BUILD
from ..buildings.building_system import BuildingSystem
from ..buildings.training import TrainingSystem
from ..combat.combat_system import CombatSystem
from ..jobs.escorts import EscortSystem
from ..jobs.job_system import JobSystem
from ..jobs.site_registry import SiteRegistry
from ..research.research_state import ResearchState
from ..spawning.spawner import Spawner
from .attack_moves import AttackMoves
from .current_orders import CurrentOrders
from .job_offers import JobOffers
from .move_orders import MoveOrders
from .order_batches import OrderBatch
from .route_following import RouteFollower
from .target_orders import TargetOrders

QUEUED_PER_TICK = 200  # the most units that start on a queued order in one tick


class OrderDispatcher:
    """Starts and queues the units' orders."""

    def __init__(
        self,
        units: Units,
        queue: OrderQueue,
        sites: SiteRegistry,
        rules: Rules,
        crowd: Crowd,
        job_system: JobSystem,
        combat: CombatSystem,
        escorts: EscortSystem,
        abilities: AbilitySystem,
        research: ResearchState,
        spawner: Spawner,
        buildings: BuildingSystem,
        training: TrainingSystem,
        log: EventLog,
    ) -> None:
        self._units, self._queue, self._rules, self._crowd, self._log = units, queue, rules, crowd, log
        self._job_system, self._combat, self._escorts = job_system, combat, escorts
        self._abilities, self._research, self._spawner = abilities, research, spawner
        self._buildings, self._training = buildings, training
        self.edits: list[LevelEdit] = []  # for the game to apply, since an edit reaches every system
        self.offers = JobOffers(units, sites, rules, job_system, combat, escorts)
        self.move_orders = MoveOrders(units, rules, crowd, log)
        self._attack_moves = AttackMoves(units, crowd, self.move_orders)
        self._routes = RouteFollower(units, crowd, log)
        systems = self.move_orders, job_system, combat, escorts, abilities, self._attack_moves, self._routes
        self.current = CurrentOrders(units, queue, crowd, combat, self._routes, systems)
        self._targets = TargetOrders(
            units,
            rules,
            self.current,
            self.offers,
            self.move_orders,
            self._attack_moves,
            combat,
            escorts,
            job_system,
            log,
        )

    def execute(self, *orders: Order) -> None:
        """Start or queue an order, or a list from `in_batches`. One whose units are all dead does nothing."""
        if not (handler := ORDER_HANDLERS.get(type(first := orders[0]))):
            raise NotImplementedError(f"{type(first).__name__} orders have no row in ORDER_HANDLERS")
        if not hasattr(first, "units"):
            handler.start(self, OrderBatch.of(first, NO_ROWS))
            return
        if not len((batch := OrderBatch.given(self._units, orders)).rows):
            return
        if getattr(first, "queue", False):
            handler.enqueue(self, batch.rows, first)
            return
        if hasattr(first, "queue"):  # an order that could have waited its turn replaces the whole queue
            self._queue.clear(batch.rows)
        handler.start(self, batch)

    def rally_new_units(self) -> None:
        """Send the units that have just come from spawn points to their rally points."""
        while self._spawner.rallies:
            self.execute(self._spawner.rallies.pop(0))

    def step(self) -> None:
        """Start queued orders, and steer the units that are on routes, attack-moves and patrols."""
        self.move_orders.report_stranded(broken_off=self.current.stopped_to_fight)
        if self._queue:
            self._start_queued()
        self._routes.step()
        self._attack_moves.step(self._log.tick)

    def _start_queued(self) -> None:
        if not any_of(free := self._queue.has_orders & ~self._units.doing(BUSY)):
            return
        free &= ~(self._crowd.travelling | self._units.fighting)
        starting: dict[type, dict[int, Queueable]] = defaultdict(dict)
        for row in free.nonzero()[0][:QUEUED_PER_TICK].tolist():
            order = self._queue.pop(row)
            if not any(map(self.offers.is_gone, order.KIND.entities(order))):
                starting[type(order)][row] = order
        for kind, orders in starting.items():
            batch = OrderBatch(list(orders.values()), np.array(list(orders)), np.arange(len(orders)))
            ORDER_HANDLERS[kind].start(self, batch)

    # The handlers. Each takes a batch, or the living units of one order and that order.

    def _move(self, batch: OrderBatch[Move]) -> None:
        """Start the moves of single units all at once. A group has a formation to plan."""
        self.current.cancel(batch.rows)
        alone = np.array([len(order.units) == 1 for order in batch.orders])[batch.order_of]
        if len(rows := batch.rows[alone]):
            moves = [batch.orders[index] for index in batch.order_of[alone].tolist()]
            self._units.activity[rows] = Activity.MOVE
            self.move_orders.march_each(rows, moves)
            if any(attacks := [move.attack for move in moves]):
                self._attack_moves.adopt_each(rows[attacks], compress(moves, attacks))
        for rows, order in batch.each((~alone).nonzero()[0]):
            (self._attack_moves.begin if order.attack else self._march)(rows, order)

    def _march(self, rows: Ints, order: Move) -> None:
        self._units.activity[rows] = Activity.MOVE
        self.move_orders.march(rows, order)

    def _patrol(self, rows: Ints, order: Patrol) -> None:
        self.current.cancel(rows)
        self._attack_moves.begin(rows, order)

    def _resume(self, rows: Ints, _order: Resume) -> None:
        rows = rows[self.current.have_routes(rows)]
        self.current.cancel(rows)
        self._routes.resume(rows)

    def _stop(self, batch: OrderBatch[Stop]) -> None:
        self.current.cancel_all(batch.rows)
        self._crowd.halt(batch.rows)

    def _set_stance(self, rows: Ints, order: Stance) -> None:
        self._units.stance[rows] = STANCES.index(order.stance)

    def _use_ability(self, rows: Ints, order: Use) -> None:
        self._abilities.execute(rows, order, self.current.cancel_all)

    def _start_research(self, _rows: Ints, order: Research) -> None:
        self._research.execute(order)

    def _train(self, _rows: Ints, order: Train) -> None:
        self._training.train(order)

    def _rally(self, _rows: Ints, order: Rally) -> None:
        self._training.set_rally(order)

    def _build(self, rows: Ints, order: Build) -> None:
        """Place the building now, even if the work on it is queued."""
        ids, able = self._units.ids, rows[self._job_system.can_take(rows, BUILD)]
        if not len(able):
            self._log.report_problem(ids[rows[0]], "Build is not among its type's jobs")
        elif name := self._buildings.place(order, able.item(0)):
            self.execute(Target(tuple(ids[row] for row in able.tolist()), name, queue=order.queue))

    def _spawn(self, _rows: Ints, order: Spawn) -> None:
        self._spawner.spawn(order)
        self.rally_new_units()

    def _edit(self, _rows: Ints, order: Edit) -> None:
        self.edits.append(order.edit)

    def _take_jobs(self, batch: OrderBatch[Target]) -> None:
        self._targets.start(batch)

    def _enqueue(self, rows: Ints, order: Queueable) -> None:
        """Queue the order for all of its units, or start it now if all of them are idle."""
        order = replace(order, queue=False)
        if self.current.idle()[rows].all():
            ORDER_HANDLERS[type(order)].start(self, OrderBatch.of(order, rows))
        else:
            for row in rows.tolist():
                self._queue.push(row, order)

    def _enqueue_move(self, rows: Ints, order: Move) -> None:
        if not order.attack and not self.current.engaged()[rows].any():
            self._march(rows, order)  # a waypoint, which the group passes together
        elif self.current.idle()[rows].all():
            self._move(OrderBatch.of(replace(order, queue=False), rows))
        else:
            # They will come free one by one, so each is told its formation slot now.
            slots = self.move_orders.plan_slots(rows, order).tolist()
            for row, slot in zip(rows.tolist(), slots, strict=True):
                self._queue.push(
                    row,
                    Move(
                        order.units, tuple(slot), speed=order.speed, facing=order.facing, attack=order.attack
                    ),
                )

    def _enqueue_patrol(self, rows: Ints, order: Patrol) -> None:
        if not self._attack_moves.extend(rows, order):
            self._enqueue(rows, order)

    def _enqueue_target(self, rows: Ints, order: Target) -> None:
        self._targets.warn_if_no_job(rows, order)  # now, and not when its turn comes
        self._enqueue(rows, order)


Handler = Callable[[OrderDispatcher, Ints, Any], None]  # of one order and its rows
BatchHandler = Callable[[OrderDispatcher, OrderBatch[Any]], None]


@dataclass(frozen=True)
class OrderHandler:
    """How one class of order is carried out."""

    start: BatchHandler
    enqueue: Handler = OrderDispatcher._enqueue  # called in place of `start` if the order's `queue` is set


def one_by_one(handler: Handler) -> BatchHandler:
    """Adapt a handler that takes one order at a time. An order that has no units gets no rows."""

    def start(dispatcher: OrderDispatcher, batch: OrderBatch[Any]) -> None:
        for rows, order in batch.each() if len(batch.orders) > 1 else [(batch.rows, batch.orders[0])]:
            handler(dispatcher, rows, order)

    return start


ORDER_HANDLERS: dict[type, OrderHandler] = {
    Move: OrderHandler(OrderDispatcher._move, enqueue=OrderDispatcher._enqueue_move),
    Target: OrderHandler(OrderDispatcher._take_jobs, enqueue=OrderDispatcher._enqueue_target),
    Stop: OrderHandler(OrderDispatcher._stop),
    Patrol: OrderHandler(one_by_one(OrderDispatcher._patrol), enqueue=OrderDispatcher._enqueue_patrol),
    Resume: OrderHandler(one_by_one(OrderDispatcher._resume)),
    Stance: OrderHandler(one_by_one(OrderDispatcher._set_stance)),
    Use: OrderHandler(one_by_one(OrderDispatcher._use_ability)),
    Research: OrderHandler(one_by_one(OrderDispatcher._start_research)),
    Spawn: OrderHandler(one_by_one(OrderDispatcher._spawn)),
    Train: OrderHandler(one_by_one(OrderDispatcher._train)),
    Rally: OrderHandler(one_by_one(OrderDispatcher._rally)),
    Build: OrderHandler(one_by_one(OrderDispatcher._build), enqueue=OrderDispatcher._build),
    Edit: OrderHandler(one_by_one(OrderDispatcher._edit)),
}
