"""Hands a command to each of its units, keeps their queues, and lets idle units pick fights."""

from collections import deque
from dataclasses import replace

import numpy as np

from .arrays import Bools, Ints
from .events import Journal
from .jobs.sites import FactorySite, Sites
from .jobs.workforce import Workforce
from .movement.crowd import Crowd
from .orders import Command, Move, Stop, Target
from .perception import NOBODY, nearest_enemies
from .units import Units

LOOK_TICKS = 10  # how often an idle unit looks for enemies


class Dispatch:
    def __init__(
        self, units: Units, sites: Sites, workforce: Workforce, crowd: Crowd, journal: Journal
    ) -> None:
        self._units, self._sites, self._workforce = units, sites, workforce
        self._crowd, self._journal = crowd, journal
        self._queues: dict[int, deque[Move | Target]] = {}
        self._marching = np.zeros(len(units), bool)  # ordered to move, and not yet reported as stranded

    def target_named(self, name: str) -> FactorySite | int:
        return self._units.row[name] if name in self._units.row else self._sites.factories[name]

    def disperse(self, command: Command) -> None:
        rows = self._units.rows(command.units)
        if not len(rows):
            return
        if isinstance(command, Stop):
            self.release(rows)
            self._crowd.halt(rows)
        elif command.queue:
            self._enqueue(rows, command)
        else:
            self._forget_queues(rows)
            self._carry_out(rows, command)

    def release(self, rows: Ints) -> None:
        """Drop these units' jobs and queued orders."""
        self._forget_queues(rows)
        self._dismiss(rows)

    def answer_blow(self, victim: int, attacker: int) -> None:
        if self._idle(np.array([victim]))[0] and self._workforce.can_take(victim, attacker):
            self._workforce.assign([victim], attacker, ordered=False)

    def step(self) -> None:
        self._report_stranded()
        if self._queues:
            self._start_queued()
        if len(self._units.teams) > 1:
            self._pick_fights()

    def _carry_out(self, rows: Ints, command: Move | Target) -> None:
        if isinstance(command, Move):
            self._march(rows, command)
            return
        target = self.target_named(command.target)
        able = np.array([self._workforce.can_take(row, target) for row in rows.tolist()])
        self._workforce.assign(rows[able].tolist(), target)
        self._marching[rows] = False
        # With no valid job there, a right click is a move.
        if isinstance(target, FactorySite):
            others, (x, y) = rows[~able], target.spec.position
        else:
            others, (x, y) = rows[~able & (rows != target)], self._units.position[target]
        if len(others):
            self._march(others, Move((), (x, y)))
            self._marching[others] = False  # the spot itself is taken, which is no news

    def _march(self, rows: Ints, move: Move) -> None:
        self._dismiss(rows)
        self._marching[rows] = True
        self._crowd.march(
            rows,
            move.move,
            formation=move.formation,
            facing=move.facing,
            width=move.width,
            speed=move.speed,
            queue=move.queue,
        )

    def _enqueue(self, rows: Ints, command: Move | Target) -> None:
        busy = self._workforce.employed[rows] | self._workforce.has_more_orders[rows]
        if isinstance(command, Move) and not busy.any():
            self._march(rows, command)  # a waypoint, which the group passes together
            return
        parts = [replace(command, queue=False)] * len(rows)
        if isinstance(command, Move):
            # They will come free one by one, so each is told its slot now.
            slots = self._crowd.plan_slots(
                rows, command.move, formation=command.formation, facing=command.facing, width=command.width
            )
            parts = [Move((), (x, y), speed=command.speed, facing=command.facing) for x, y in slots.tolist()]
        for row, part in zip(rows.tolist(), parts, strict=True):
            self._queues.setdefault(row, deque()).append(part)
        self._workforce.has_more_orders[rows] = True

    def _start_queued(self) -> None:
        free = self._workforce.has_more_orders & ~self._workforce.employed & ~self._crowd.travelling
        for row in np.flatnonzero(free).tolist():
            command = self._queues[row].popleft()
            if not self._queues[row]:
                self._forget_queues(np.array([row]))
            self._carry_out(np.array([row]), command)

    def _pick_fights(self) -> None:
        rows = np.arange(self._journal.tick % LOOK_TICKS, len(self._units), LOOK_TICKS)
        rows = rows[self._idle(rows) & (self._units.damage[rows] > 0)]
        if len(rows):
            enemies = nearest_enemies(self._units, rows)
            for row, enemy in np.stack([rows, enemies], axis=1)[enemies != NOBODY].tolist():
                self._workforce.assign([row], enemy, ordered=False)

    def _report_stranded(self) -> None:
        stranded = np.flatnonzero(self._marching & self._crowd.stranded)
        self._marching[stranded] = False
        for row in stranded.tolist():
            fault = "cannot reach that point, and goes as near as it can"
            self._journal.note("problem", self._units.ids[row], detail=fault)

    def _idle(self, rows: Ints) -> Bools:
        busy = self._workforce.employed[rows] | self._workforce.has_more_orders[rows]
        return self._units.alive[rows] & ~busy & ~self._crowd.travelling[rows]

    def _dismiss(self, rows: Ints) -> None:
        if self._workforce.jobs:
            for row in rows[self._workforce.employed[rows]].tolist():
                self._workforce.dismiss(row)

    def _forget_queues(self, rows: Ints) -> None:
        if self._queues:
            for row in rows.tolist():
                self._queues.pop(row, None)
            self._workforce.has_more_orders[rows] = False
