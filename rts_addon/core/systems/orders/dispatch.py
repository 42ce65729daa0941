"""Hands each order to the system that carries it out.

`ORDER_HANDLERS`, at the end of this file, has one row for each class of order. The dispatcher does what all
orders share: it finds the living units, queues the order if that was asked for, and cancels what it replaces.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import NO_ROWS, Ints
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
from ...scenario.rules import job_types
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
from ..jobs.sites import SiteRegistry
from ..research.research_state import ResearchState
from ..spawning.spawner import Spawner
from .attack_moves import AttackMoves
from .current_orders import CurrentOrders
from .job_offers import JobOffers
from .move_orders import MoveOrders
from .order_batches import OrderBatcher
from .route_following import RouteFollower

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
        self.batcher = OrderBatcher(
            units, crowd, self.current, self.offers, self.move_orders, self._attack_moves, combat, job_system
        )

    def execute(self, order: Order) -> None:
        """Start an order or queue it. One whose units are all dead does nothing."""
        if not (handler := ORDER_HANDLERS.get(type(order))):
            raise NotImplementedError(f"{type(order).__name__} orders have no row in ORDER_HANDLERS")
        if not hasattr(order, "units"):
            handler.start(self, NO_ROWS, order)
            return
        if not len(rows := self._units.rows(order.units)):
            return
        if handler.warn:
            handler.warn(self, rows, order)
        if getattr(order, "queue", False):
            handler.enqueue(self, rows, order)
            return
        if hasattr(order, "queue"):  # an order that could have waited its turn replaces the whole queue
            self._queue.clear(rows)
        handler.start(self, rows, order)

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
        if not np.count_nonzero(free := self._queue.has_orders & ~self._units.doing(BUSY)):
            return
        free &= ~(self._crowd.travelling | self._units.fighting)
        for row in free.nonzero()[0][:QUEUED_PER_TICK].tolist():
            order = self._queue.pop(row)
            if not any(map(self.offers.is_gone, order.KIND.entities(order))):
                ORDER_HANDLERS[type(order)].start(self, np.array([row]), order)

    # The handlers. `rows` are the order's living units.

    def _move(self, rows: Ints, order: Move) -> None:
        self.current.cancel(rows)
        if order.attack:
            self._attack_moves.begin(rows, order)
        else:
            self._march(rows, order)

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

    def _stop(self, rows: Ints, _order: Stop) -> None:
        self.current.cancel_all(rows)
        self._crowd.halt(rows)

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

    def _take_jobs(self, rows: Ints, order: Target) -> None:
        if (target := self.offers.find(order.target)) is None:
            self._log.report_problem(
                self._units.ids[rows[0]], f"{order.target} is not there, or not any more"
            )
            return
        jobs = self.offers.jobs_at(rows, target)
        for job, takers in jobs.items():
            if job == job_types.ATTACK:
                assert isinstance(target, int)
                self.current.cancel(takers, keep=self._combat)
                self._combat.assign(takers, np.full(len(takers), target))
            elif (result := self._rules.job_types[job].result) in job_types.ESCORTS:
                self.current.cancel(takers)
                self._escorts.assign(takers, target, job, result)
            else:
                self.current.cancel(takers, keep=self._job_system)
                self._job_system.assign(takers, [self.offers.workplace(target)] * len(takers), job)
        if sum(map(len, jobs.values())) == len(rows):
            return
        # With no valid job there, a right click is a move.
        staying = np.concatenate([[target] if isinstance(target, int) else [], *jobs.values()])
        others = rows[~np.isin(rows, staying)]
        unarmed = others[self._units.damage[others] == 0]
        if (
            len(unarmed)
            and isinstance(target, int)
            and self._combat.can_attack(self._units.rows(order.units), target).any()
        ):
            self.current.cancel(unarmed)
            self._attack_moves.accompany(unarmed, order)
            others = np.setdiff1d(others, unarmed)
        if len(others):
            self._move(others, Move((), self.offers.place_of(target)))
            self.move_orders.suppress_warning(others)  # the target stands on that very point

    def _warn_if_no_job(self, rows: Ints, order: Target) -> None:
        if fault := self.offers.why_only_walks(rows, order.target):
            self._log.report_problem(self._units.ids[rows[0]], fault)

    def _enqueue(self, rows: Ints, order: Queueable) -> None:
        """Queue the order for all of its units, or start it now if all of them are idle."""
        order = replace(order, queue=False)
        if self.current.idle()[rows].all():
            ORDER_HANDLERS[type(order)].start(self, rows, order)
        else:
            for row in rows.tolist():
                self._queue.push(row, order)

    def _enqueue_move(self, rows: Ints, order: Move) -> None:
        if not order.attack and not self.current.engaged()[rows].any():
            self._march(rows, order)  # a waypoint, which the group passes together
        elif self.current.idle()[rows].all():
            self._move(rows, replace(order, queue=False))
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


Handler = Callable[[OrderDispatcher, Ints, Any], None]


@dataclass(frozen=True)
class OrderHandler:
    """How one class of order is carried out. Each function takes the dispatcher, the rows and the order."""

    start: Handler
    enqueue: Handler = OrderDispatcher._enqueue  # called in place of `start` if the order's `queue` is set
    warn: Handler | None = None  # called when the order is given, even if it is then queued


ORDER_HANDLERS: dict[type, OrderHandler] = {
    Move: OrderHandler(OrderDispatcher._move, enqueue=OrderDispatcher._enqueue_move),
    Target: OrderHandler(OrderDispatcher._take_jobs, warn=OrderDispatcher._warn_if_no_job),
    Patrol: OrderHandler(OrderDispatcher._patrol, enqueue=OrderDispatcher._enqueue_patrol),
    Resume: OrderHandler(OrderDispatcher._resume),
    Stop: OrderHandler(OrderDispatcher._stop),
    Stance: OrderHandler(OrderDispatcher._set_stance),
    Use: OrderHandler(OrderDispatcher._use_ability),
    Research: OrderHandler(OrderDispatcher._start_research),
    Spawn: OrderHandler(OrderDispatcher._spawn),
    Train: OrderHandler(OrderDispatcher._train),
    Rally: OrderHandler(OrderDispatcher._rally),
    Build: OrderHandler(OrderDispatcher._build, enqueue=OrderDispatcher._build),
    Edit: OrderHandler(OrderDispatcher._edit),
}
