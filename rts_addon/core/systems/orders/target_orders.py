"""Target orders: a right click gives each unit the job that it can take there, or else sends it there."""

import numpy as np

from ...base.arrays import Ints
from ...base.events import EventLog
from ...scenario.orders import Move, Target
from ...scenario.rule_registry import Rules
from ...scenario.rules import job_types
from ...state.activity import Activity
from ...state.units import Units
from ..combat.combat_system import CombatSystem
from ..jobs.escorts import EscortSystem
from ..jobs.job_system import JobSystem
from ..jobs.sites import FactorySite
from .attack_moves import AttackMoves
from .current_orders import CurrentOrders
from .job_offers import JobOffers
from .move_orders import MoveOrders
from .order_batches import OrderBatch


class TargetOrders:
    """Hands the units of Target orders to the systems that carry out their jobs."""

    def __init__(
        self,
        units: Units,
        rules: Rules,
        current: CurrentOrders,
        offers: JobOffers,
        move_orders: MoveOrders,
        attack_moves: AttackMoves,
        combat: CombatSystem,
        escorts: EscortSystem,
        job_system: JobSystem,
        log: EventLog,
    ) -> None:
        self._units, self._rules, self._current, self._offers, self._log = units, rules, current, offers, log
        self._move_orders, self._attack_moves = move_orders, attack_moves
        self._combat, self._escorts, self._job_system = combat, escorts, job_system

    def start(self, batch: OrderBatch[Target]) -> None:
        targets = [self._offers.find(order.target) for order in batch.orders]
        self._leave_escorts(batch, targets)
        jobless = np.ones(len(batch.rows), bool)
        for job, at in self._offers.jobs_at(batch.rows, targets, batch.order_of):
            own = [each for index in batch.order_of[at].tolist() if (each := targets[index]) is not None]
            self._assign(batch.rows[at], own, job)
            jobless[at] = False
        for rows, order in batch.each(jobless.nonzero()[0]):
            if batch.is_new:
                self.warn_if_no_job(self._units.rows(order.units), order)
            self._walk_there(rows, order)

    def warn_if_no_job(self, rows: Ints, order: Target) -> None:
        if fault := self._offers.why_only_walks(rows, order.target):
            self._log.report_problem(self._units.ids[rows[0]], fault)

    def _leave_escorts(self, batch: OrderBatch[Target], targets: list[FactorySite | int | None]) -> None:
        """End the escorts that these orders replace, so that a former leader may follow its follower."""
        at = self._units.doing(Activity.ESCORT, batch.rows)
        followers = zip(batch.rows[at].tolist(), batch.order_of[at].tolist(), strict=True)
        if leaving := [row for row, index in followers if targets[index] not in (None, row)]:
            self._escorts.cancel(np.array(leaving))

    def _assign(self, rows: Ints, targets: list[FactorySite | int], job: str) -> None:
        if job == job_types.ATTACK:
            self._current.cancel(rows, keep=self._combat)
            self._combat.assign(rows, np.array(targets))
        elif (result := self._rules.job_types[job].result) in job_types.ESCORTS:
            self._current.cancel(rows)
            for leader in dict.fromkeys(targets):
                self._escorts.assign(rows[[each == leader for each in targets]], leader, job, result)
        else:
            self._current.cancel(rows, keep=self._job_system)
            self._job_system.assign(rows, list(map(self._offers.workplace, targets)), job)

    def _walk_there(self, rows: Ints, order: Target) -> None:
        """With no valid job there, a right click is a move. The unarmed stay with those who attack."""
        units = self._units
        if (target := self._offers.find(order.target)) is None:
            self._log.report_problem(units.ids[rows[0]], f"{order.target} is not there, or not any more")
            return
        if isinstance(target, int):
            rows = rows[rows != target]
            unarmed = rows[units.damage[rows] == 0]
            if len(unarmed) and self._combat.can_attack(units.rows(order.units), target).any():
                self._current.cancel(unarmed)
                self._attack_moves.accompany(unarmed, order)
                rows = np.setdiff1d(rows, unarmed)
        if len(rows):
            self._current.cancel(rows)
            units.activity[rows] = Activity.MOVE
            self._move_orders.march(rows, Move((), self._offers.place_of(target)))
            self._move_orders.suppress_warning(rows)  # the target stands on that very point
