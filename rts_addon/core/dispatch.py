"""Hands a command to each of its units, and keeps their queues."""

from dataclasses import replace
from typing import Any

import numpy as np

from .abilities.casting import Casting
from .arrays import Bools, Ints
from .combat.fights import Fights
from .combat.spec import STANCES
from .combat.sweeps import Sweeps
from .events import Journal
from .jobs import types
from .jobs.escorts import Escorts
from .jobs.sites import FactorySite, Sites
from .jobs.workforce import Workforce
from .marshal import Marshal
from .movement.crowd import Crowd
from .orders import Move, Order, Patrol, Queueable, Resume, Stance, Stop, Target, Use
from .rolling import Rolling
from .rules import Rules
from .schema import label_of
from .units import Units

QUEUED_AT_ONCE = 200  # units that start on a queued order in one tick


def is_lone_move(order: Order) -> bool:
    return type(order) is Move and len(order.units) == 1 and not (order.queue or order.attack)


class Dispatch:
    def __init__(
        self,
        units: Units,
        sites: Sites,
        rules: Rules,
        crowd: Crowd,
        workforce: Workforce,
        fights: Fights,
        escorts: Escorts,
        casting: Casting,
        journal: Journal,
    ) -> None:
        self._units, self._sites, self._rules, self._crowd, self._journal = (
            units,
            sites,
            rules,
            crowd,
            journal,
        )
        self._workforce, self._fights, self._escorts, self._casting = workforce, fights, escorts, casting
        self.marshal = Marshal(units, rules, crowd, journal)
        self.sweeps = Sweeps(units, crowd, self.marshal)
        self.rolling = Rolling(units, crowd, journal)
        self._queues: dict[int, tuple[Queueable, ...]] = {}

    def target_named(self, name: str) -> FactorySite | int | None:
        return self._units.row[name] if name in self._units.row else self._sites.factories.get(name)

    def jobs_at(self, rows: Ints, target: FactorySite | int) -> dict[str, Ints]:
        """The valid jobs there, each with the units that would take it."""
        units, found = self._units, {}
        offered: tuple[str, ...]
        if isinstance(target, FactorySite):
            offered = (target.spec.job,) if target.present and (target.amount or target.cut) else ()
        else:
            found[types.ATTACK] = rows[self._fights.can_attack(rows, target)]
            offered = units.offers(target) if units.alive[target] else ()
            rows = rows[(units.team[rows] == units.team[target]) & (rows != target)]
        for job in offered:
            able = self._can_take(rows, target, job)
            found[job], rows = np.append(found.get(job, rows[:0]), rows[able]), rows[~able]
        return {job: takers for job, takers in found.items() if len(takers)}

    def disperse(self, command: Queueable | Stop | Stance | Use) -> None:
        rows = self._units.rows(command.units)
        if not len(rows):
            return
        if isinstance(command, Target):
            self._complain_if_none_can(rows, command.target)
        if isinstance(command, Stop):
            self.release(rows)
            self._crowd.halt(rows)
        elif isinstance(command, Stance):
            self._units.stance[rows] = STANCES.index(command.stance)
        elif isinstance(command, Use):
            self._casting.obey(rows, command, self.release)
        elif command.queue:
            self._enqueue(rows, command)
        else:
            self._forget_queues(rows)
            self._carry_out(rows, command)

    def send_apart(self, lone_moves: list[Any]) -> None:
        """As `disperse` for each in turn."""
        moves = {self._units.row[move.units[0]]: move for move in lone_moves}
        rows = np.fromiter(moves, int)
        self.release(rows := rows[self._units.alive[rows]])
        self.marshal.send_apart(rows, map(moves.__getitem__, rows.tolist()))

    def release(self, rows: Ints) -> None:
        """Drop these units' jobs and queued orders."""
        self._forget_queues(rows)
        self._dismiss(rows)

    def reroute(self, rows: Ints) -> None:
        """Their routes have been edited."""
        routed = np.array([bool(self._units.authored[row].route) for row in rows.tolist()], bool)
        self._crowd.halt(stopping := rows[~routed & self.rolling.on_route[rows]])
        self.rolling.dismiss(stopping)
        self.release(rows := rows[routed & self._units.alive[rows]])
        self.rolling.resume(rows)

    def watchful(self) -> Bools:
        """Those who may pick a fight: the idle, and those whose orders allow it."""
        idle = ~self._occupied() & ~self._workforce.has_more_orders & ~self._crowd.travelling
        return self._units.alive & (idle | self.sweeps.sweeping | self._escorts.escorting)

    def marching(self) -> Bools:
        return self._crowd.travelling & ~self._workforce.employed & ~self._casting.busy

    def step(self) -> None:
        self.marshal.report_stranded(broken_off=self._units.fighting & ~self._fights.in_passing)
        if self._queues:
            self._start_queued()
        self.rolling.step()
        self.sweeps.step(self._journal.tick)

    def _complain_if_none_can(self, rows: Ints, name: str) -> None:
        """They only walk there, as after a right click. Whoever wrote the order meant more."""
        site = self._sites.factories.get(name)
        if (
            site
            and site.kind.result not in types.ESCORTS
            and not self._workforce.takes(rows, job := site.spec.job).any()
        ):
            fault = f"{label_of(job, site.kind)} is not among its type's jobs, so it only walks to {name}"
            self._journal.complain(self._units.ids[rows[0]], fault)

    def _can_take(self, rows: Ints, target: FactorySite | int, job: str) -> Bools:
        units = self._units
        if self._rules.job_types[job].result in types.ESCORTS:
            leaders = self._escorts.leaders_of(target) if isinstance(target, int) else []
            return (units.speed[rows] > 0) & ~np.isin(rows, leaders)
        needed = not isinstance(target, int) or units.health[target] < units.full_health[target]
        return self._workforce.takes(rows, job) & needed

    def _occupied(self) -> Bools:
        standing = self.sweeps.sweeping | self._escorts.escorting | self.rolling.on_route
        return standing | self._workforce.employed | self._casting.busy | self._fights.ordered

    def _carry_out(self, rows: Ints, command: Queueable) -> None:
        if isinstance(command, Target):
            self._take_jobs(rows, command.target)
        elif isinstance(command, Resume):
            rows = rows[[bool(self._units.authored[row].route) for row in rows.tolist()]]
            self._dismiss(rows)
            self.rolling.resume(rows)
        else:
            self._dismiss(rows)
            if isinstance(command, Patrol) or command.attack:
                self.sweeps.begin(rows, command)
            else:
                self.marshal.march(rows, command)

    def _take_jobs(self, rows: Ints, name: str) -> None:
        if (target := self.target_named(name)) is None:
            self._journal.complain(self._units.ids[rows[0]], f"{name} is not there, or not any more")
            return
        jobs = self.jobs_at(rows, target)
        for job, takers in jobs.items():
            if job == types.ATTACK:
                assert isinstance(target, int)
                self._dismiss(takers, but=self._fights)
                self._fights.assign(takers, target)
            elif (result := self._rules.job_types[job].result) in types.ESCORTS:
                self._dismiss(takers)
                self._escorts.assign(takers, target, job, result)
            else:
                self._dismiss(takers, but=self._workforce)
                self._workforce.assign(takers, target, job)
        if sum(map(len, jobs.values())) == len(rows):
            return
        # With no valid job there, a right click is a move.
        x, y = target.spec.position if isinstance(target, FactorySite) else self._units.position[target]
        busy = np.concatenate([[target] if isinstance(target, int) else [], *jobs.values()])
        if len(others := rows[~np.isin(rows, busy)]):
            self._carry_out(others, Move((), (x, y)))
            self.marshal.dismiss(others)  # the spot itself is taken, which is no news

    def _enqueue(self, rows: Ints, command: Queueable) -> None:
        if isinstance(command, Patrol) and self.sweeps.extend(rows, command):
            return
        fights = self._units.fighting & ~self._fights.in_passing
        busy = (self._occupied() | self._workforce.has_more_orders | fights)[rows]
        if isinstance(command, Move) and not command.attack and not busy.any():
            self.marshal.march(rows, command)  # a waypoint, which the group passes together
            return
        if not (busy | self._crowd.travelling[rows]).any():
            self._carry_out(rows, replace(command, queue=False))
            return
        parts = [replace(command, queue=False)] * len(rows)
        if isinstance(command, Move):
            # They will come free one by one, so each is told its slot now.
            keep = {"speed": command.speed, "facing": command.facing, "attack": command.attack}
            parts = [Move((), (x, y), **keep) for x, y in self.marshal.plan_slots(rows, command).tolist()]  # type: ignore[arg-type]
        for row, part in zip(rows.tolist(), parts, strict=True):
            queue = self._queues.get(row, ())
            if isinstance(part, Patrol) and queue and isinstance(last := queue[-1], Patrol):
                self._queues[row] = *queue[:-1], replace(last, patrol=last.patrol + part.patrol)
            else:
                self._queues[row] = *queue, part
        self._workforce.has_more_orders[rows] = True

    def _start_queued(self) -> None:
        busy = self._occupied() | self._crowd.travelling | self._units.fighting
        for row in np.flatnonzero(self._workforce.has_more_orders & ~busy)[:QUEUED_AT_ONCE].tolist():
            command, self._queues[row] = self._queues[row][0], self._queues[row][1:]
            if not self._queues[row]:
                self._forget_queues(np.array([row]))
            if not (isinstance(command, Target) and self._is_gone(command.target)):
                self._carry_out(np.array([row]), command)

    def _is_gone(self, name: str) -> bool:
        target = self.target_named(name)
        return not (self._units.alive[target] if isinstance(target, int) else target and target.present)

    def _dismiss(self, rows: Ints, but: object = None) -> None:
        for system in (
            self.marshal,
            self._workforce,
            self._fights,
            self._escorts,
            self._casting,
            self.sweeps,
            self.rolling,
        ):
            if system is not but:
                system.dismiss(rows)

    def _forget_queues(self, rows: Ints) -> None:
        if self._queues:
            for row in rows.tolist():
                self._queues.pop(row, None)
            self._workforce.has_more_orders[rows] = False
