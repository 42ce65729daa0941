"""Units with a job. Arrays tell whose step has ended; only those units plan again, from what is true now."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..combat import Combat
from ..events import Journal
from ..movement.crowd import Crowd
from ..perception import NOBODY, nearest_enemies
from ..pieces import Store
from ..units import Units
from . import types
from .errands import REACH, Destination, Errands
from .planner import Vector, plan
from .sites import FactorySite, Sites
from .types import JobType

PLANS_A_TICK, UNITS_PER_EXTRA_PLAN = 12, 100
FOLLOW_THROUGH = REACH + 3  # a swing still lands on a target that has backed off this far


@dataclass(eq=False)
class Job:
    target: FactorySite | int  # a Job Factory, or an enemy's row
    ordered: bool  # false when the unit took it on by itself
    vector: Vector = ()  # what is left to do; the first step is under way
    cut: int = 0  # lying at the unit's feet, until it picks it up

    @property
    def destination(self) -> Destination:
        return self.target if isinstance(self.target, int) else self.target.spec


class Workforce:
    def __init__(
        self, units: Units, sites: Sites, errands: Errands, crowd: Crowd, combat: Combat, journal: Journal
    ) -> None:
        self._units, self._sites, self._errands = units, sites, errands
        self._crowd, self._combat, self._journal = crowd, combat, journal
        self.jobs: dict[int, Job] = {}
        self.employed = np.zeros(len(units), bool)
        self.has_more_orders = np.zeros(len(units), bool)  # then it does not look for the next of the kind
        self._enemy = np.full(len(units), -1)
        self._planned = np.zeros(len(units), int)  # the tick on which each last planned

    def can_take(self, row: int, target: FactorySite | int) -> bool:
        units, unit_type = self._units, self._units.type_of(row)
        if isinstance(target, int):
            return bool(
                units.alive[target] and units.team[target] != units.team[row] and units.damage[row] > 0
            )
        wanted = unit_type.jobs is None or target.spec.job in unit_type.jobs
        return wanted and target.present and bool(target.amount or target.cut)

    def assign(self, rows: Sequence[int], target: FactorySite | int, ordered: bool = True) -> None:
        fresh = []
        for row in rows:
            if row in self.jobs and self.jobs[row].target == target:
                self.jobs[row].ordered |= ordered  # a second click does not restart the swing
            else:
                self.dismiss(row)
                self.jobs[row] = Job(target, ordered)
                fresh.append(row)
        self._crowd.halt(np.array(fresh, int))
        self.employed[fresh] = True
        self._enemy[fresh] = target if isinstance(target, int) else -1

    def dismiss(self, row: int) -> None:
        """Drop the job. What was cut goes back to its Job Factory, and a load stays in hand."""
        if job := self.jobs.pop(row, None):
            self._put_back(job)
            self._errands.drop(row)
            self._units.stroking[row] = False
            self.employed[row] = False

    def reconsider(self) -> None:
        """The level has changed, so every walker plans again."""
        self._errands.walking[:] = False

    def step(self) -> None:
        if not self.jobs:
            return
        units, tick = self._units, self._journal.tick
        landing, ending = self._stroke_moments(tick)
        for row in landing.tolist():
            self._take_effect(row, self.jobs[row])
        due = self.employed & ~units.stroking & ~self._errands.walking
        due |= self._errands.walking & (self._enemy >= 0) & ~units.alive[self._enemy]
        due[self._errands.due(tick)] = True
        for row in [*ending.tolist(), *self._longest_waiting(np.flatnonzero(due & ~units.reeling(tick)))]:
            self._planned[row] = tick
            self._advance(row, self.jobs[row])

    def _longest_waiting(self, rows: Ints) -> list[int]:
        """As many as may plan in one tick, so that an order to an army does not hold the game up."""
        most = PLANS_A_TICK + len(self.jobs) // UNITS_PER_EXTRA_PLAN
        return rows[np.argsort(self._planned[rows], kind="stable")[:most]].tolist()

    def _stroke_moments(self, tick: int) -> tuple[Ints, Ints]:
        units = self._units
        return tuple(
            np.flatnonzero(units.stroking & (at == tick)) for at in (units.stroke_lands, units.stroke_ends)
        )  # type: ignore[return-value]

    def _advance(self, row: int, job: Job) -> None:
        while vector := self._plan(row, job):
            job.vector = vector
            if vector[0].walks_to:
                return self._walk(row, job, vector[0])
            if vector[0].state:
                return self._begin_stroke(row, job, vector[0])
            self._take_effect(row, job)
        return self._finish(row)

    def _plan(self, row: int, job: Job) -> Vector | None:
        if isinstance(job.target, int):
            lost = not job.ordered and not self._sees(row, job.target)
            if lost or not self.can_take(row, job.target):
                return None
            return plan(types.DEFEATED, self._facts(row, job), types.usable_at("attack"))
        if not self._find_work(row, job):
            return None
        facts, usable = self._facts(row, job), types.usable_at(job.target.spec.job)
        vector = plan(types.STORED, facts, usable) or plan(types.LOADED, facts, usable)
        if not vector:
            team = self._units.teams[self._units.team[row]]
            self._complain(row, f"team {team} has no store to deliver to. Tag an object as its Store")
        return vector

    def _find_work(self, row: int, job: Job) -> bool:
        """Whether anything is left to do, here or at the next of the kind in sight."""
        site, units = job.target, self._units
        assert isinstance(site, FactorySite)
        if not site.present:
            self._put_back(job)
        if (site.present and site.amount) or job.cut or self._holds(row, site):
            return True
        if self.has_more_orders[row]:
            return False
        following = self._sites.next_of_kind(site, np.array(site.spec.position), units.vision[row])
        job.target = following or site
        return following is not None

    def _facts(self, row: int, job: Job) -> frozenset[str]:
        facts = {types.AT_TARGET: self._errands.in_reach(row, job.destination)}
        if isinstance(site := job.target, FactorySite):
            units, stores = self._units, self._stores(row)
            loaded, full = self._holds(row, site), job.cut >= units.type_of(row).capacity
            facts |= {
                types.STORE_KNOWN: bool(stores),
                types.AT_STORE: bool(stores) and self._errands.in_reach(row, stores[0]),
                types.HANDS_FREE: not units.load[row],
                types.LOADED: loaded,
                types.OTHER_LOAD: bool(units.load[row]) and not loaded,
                types.CHUNK_READY: site.loose or full or not site.amount,
            }
        return frozenset(fact for fact, holds in facts.items() if holds)

    def _turn_on_another_enemy(self, row: int, job: Job) -> None:
        """With no room left round its target, a unit fights the next enemy instead of queueing."""
        if not isinstance(job.target, int) or not self._errands.is_waiting(row):
            return
        nearest = int(nearest_enemies(self._units, np.array([row]), other_than=job.target)[0])
        if nearest != NOBODY and len(self._errands.free_places(row, nearest)):
            self.assign([row], nearest, ordered=False)

    def _walk(self, row: int, job: Job, step: JobType) -> None:
        self._units.stroking[row] = False
        choices = self._stores(row) if step.walks_to == "store" else [job.destination]
        if any(self._errands.set_out(row, choice, step.pace) for choice in choices):
            self._turn_on_another_enemy(row, job)
            return
        if job.ordered:
            goal = choices[0]
            self._complain(row, f"cannot reach {self._units.ids[goal] if isinstance(goal, int) else goal.id}")
        self._finish(row)

    def _begin_stroke(self, row: int, job: Job, step: JobType) -> None:
        state = self._combat.choose_stroke(row) if step.effect == "strike" else step.state or ""
        self._errands.settle(row, job.destination)
        self._combat.animator.begin_stroke(np.array([row]), state, self._journal.tick)

    def _take_effect(self, row: int, job: Job) -> None:
        units, target, effect = self._units, job.target, job.vector[0].effect
        room = units.type_of(row).capacity - job.cut
        if isinstance(target, int):
            if self._errands.in_reach(row, target, FOLLOW_THROUGH):
                self._combat.strike(row, target)
        elif effect == "unload":
            amount, resource = int(units.load[row]), units.load_resource[row]
            self._sites.credit(units.teams[units.team[row]], resource, amount)
            self._journal.note("delivered", units.ids[row], amount, resource)
            units.load[row] = 0
        elif target.present and effect == "cut":
            if amount := _cut(job, target, min(target.spec.per_stroke, room)):
                self._journal.note("cut", units.ids[row], amount, target.resource)
        elif target.present and not units.load[row]:
            _cut(job, target, room if target.loose else 0)
            units.load[row], units.load_resource[row] = job.cut, target.resource
            target.cut -= job.cut
            job.cut = 0
            self._sites.clear_if_empty(target)

    def _finish(self, row: int) -> None:
        self.dismiss(row)
        self._crowd.halt(np.array([row]))

    def _complain(self, row: int, fault: str) -> None:
        self._journal.note("problem", self._units.ids[row], detail=fault)

    def _stores(self, row: int) -> list[Store]:
        """Its team's stores, the nearest first."""
        return self._sites.nearest_stores(self._units.teams[self._units.team[row]], self._units.position[row])

    def _holds(self, row: int, site: FactorySite) -> bool:
        return bool(self._units.load[row]) and self._units.load_resource[row] == site.resource

    def _sees(self, row: int, other: int) -> bool:
        position = self._units.position
        near = np.hypot(*(position[other] - position[row])) <= self._units.vision[row]
        return bool(near) or self._errands.in_reach(row, other, FOLLOW_THROUGH)

    @staticmethod
    def _put_back(job: Job) -> None:
        if isinstance(job.target, FactorySite):
            _cut(job, job.target, -job.cut)


def _cut(job: Job, site: FactorySite, wanted: int) -> int:
    """Move up to this much from the Job Factory to the unit's feet."""
    amount = min(wanted, site.amount)
    site.amount -= amount
    site.cut += amount
    job.cut += amount
    return amount
