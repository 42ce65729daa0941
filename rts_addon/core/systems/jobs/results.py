"""Applies the result of a step of work: cutting, loading, building, repairing and delivering.

Resources only ever move from one holder to another here, so their sum is conserved.
"""

import cmath

from ...base.events import EventLog
from ...scenario.rules import job_types
from ...scenario.rules.job_tasks import DELIVER, UNLOAD
from ...state.stock import Stock
from ...state.units import Units
from ..combat.health import HealthSystem
from .fact_sensor import FactSensor
from .job import Job
from .site_registry import SiteRegistry
from .sites import FactorySite

CHUNK_RADIUS = 0.5  # in radii of the unit that drops it
CHUNK_ASIDE = 0.9  # how far from that unit's centre it falls, in the same radii
SCATTER = 0.37  # of a half turn between one chunk and the next, so that they do not lie on each other


class WorkResults:
    """Moves resources between Job Factories, chunks, units' hands and the stock as work is done."""

    def __init__(
        self,
        units: Units,
        sites: SiteRegistry,
        stock: Stock,
        health: HealthSystem,
        sensor: FactSensor,
        log: EventLog,
    ) -> None:
        self._units, self._sites, self._stock, self._health = units, sites, stock, health
        self._remembered, self._log = sensor.remembered, log

    def apply(self, row: int, job: Job) -> None:
        """Apply the first step of the job's vector, whose stroke has just landed."""
        task = job.vector[0].task
        if task in (DELIVER, UNLOAD):
            self.deliver(row)
            return
        kind, team = job.recipe.kinds[task.name], self._units.team_of(row)
        place = next((job.spots[need] for need in task.needs if need in job.spots), job.target)
        site = place if isinstance(place, FactorySite) else None
        if task.name == job_types.GATHER and isinstance(job.target, FactorySite):
            self._gather(row, job, job.target)
        elif kind.result not in job_types.DERIVED:  # a user-defined fact, which the unit remembers
            if (not site or _has_work(site)) and self._stock.pay(team, job.cost_of(task.name)):
                self._use_up(row, kind)
                self._remembered.setdefault(row, set()).add(kind.result)
                if site:
                    self._deplete(site, site.spec.per_stroke)
        elif isinstance(job.target, int):  # it repairs a friend
            if self._health.is_wounded(job.target) and self._stock.pay(team, kind.cost):
                self._health.heal(job.target, kind.mends, row)
                if self._units.building[job.target] and not self._health.is_wounded(job.target):
                    self._log.note("repaired", self._units.ids[job.target])
                self._use_up(row, kind)
        elif _has_work(job.target) and self._stock.pay(team, job.cost_of(task.name)):
            self._work_at(row, job, job.target, kind)

    def return_cut(self, job: Job) -> None:
        """Give back to the Job Factory what the unit cut and did not pick up. A chunk stays where it lies."""
        if isinstance(job.target, FactorySite):
            job.target.amount += job.cut
            job.target.cut -= job.cut
        if job.chunk and job.chunk.present:
            job.chunk.attended = False
        job.cut, job.chunk = 0, None

    def drop_load(self, row: int) -> None:
        """Turn what a dead unit carried into a loose chunk."""
        units = self._units
        if units.load[row]:
            radius = CHUNK_RADIUS * units.radius.item(row)
            self._sites.drop_chunk(
                units.point.item(row),
                units.z.item(row),
                radius,
                units.load_resource[row],
                int(units.load[row]),
            )
            units.load[row] = 0

    def _work_at(self, row: int, job: Job, site: FactorySite, kind: job_types.JobType) -> None:
        if kind.result == job_types.CHUNK_READY:
            done = self._cut(row, job, site)
        elif kind.result == job_types.LOADED:
            if amount := self._load(row, job, site, site.spec.per_stroke):
                self._log.note("cut", self._units.ids[row], amount, site.resource)
            done = not job.filling
        else:
            if kind.result == job_types.BUILT and not site.paid:
                site.paid = self._units.team_of(row), site.cost
            ticks = self._units.stroke_ends.item(row) - job.stroke_began
            self._deplete(site, site.spec.per_stroke if site.team is None else ticks)
            done = site.finished
        if done:
            self._use_up(row, kind)

    def _cut(self, row: int, job: Job, site: FactorySite) -> bool:
        """Cut one stroke's worth loose. Returns True once a full load is ready."""
        room = int(self._units.capacity[row]) - (job.chunk.amount if job.chunk else job.cut)
        if (amount := min(site.spec.per_stroke, room, site.amount)) <= 0:
            return False
        self._log.note("cut", self._units.ids[row], amount, site.resource)
        if job.cut or not (job.chunk or site.spec.drops_chunks):
            site.cut += amount
            job.cut += amount
        elif job.chunk and job.chunk.present:
            job.chunk.amount += amount
        else:
            job.chunk = self._drop_chunk(row, site.resource, amount)
        self._deplete(site, amount)
        return amount == room

    def _drop_chunk(self, row: int, resource: str, amount: int) -> FactorySite:
        radius = self._units.radius.item(row)
        angle = self._units.heading.item(row) + cmath.pi * (0.5 + len(self._sites.chunks) * SCATTER % 1)
        point = self._units.point.item(row) + cmath.rect(CHUNK_ASIDE * radius, angle)
        chunk = self._sites.drop_chunk(
            point, self._units.z.item(row), CHUNK_RADIUS * radius, resource, amount
        )
        chunk.attended = True
        return chunk

    def _gather(self, row: int, job: Job, site: FactorySite) -> None:
        if job.cut:
            amount = job.cut
            self.return_cut(job)
            self._load(row, job, site, amount)
        elif pile := job.chunk or (site if site.loose else None):
            self.return_cut(job)
            self._load(row, job, pile, pile.amount)
        job.filling &= site.loose

    def _load(self, row: int, job: Job, site: FactorySite, most: int) -> int:
        """Put up to `most` of the site's resource in the unit's hands. Returns the amount."""
        units = self._units
        if not site.present or (units.load[row] and units.load_resource[row] != site.resource):
            return 0
        amount = max(min(most, site.amount, int(units.capacity[row] - units.load[row])), 0)
        units.load[row] += amount
        units.load_resource[row] = site.resource
        job.filling = bool(units.load[row] < units.capacity[row])
        self._deplete(site, amount)
        return amount

    def _deplete(self, site: FactorySite, amount: int) -> None:
        site.amount -= min(amount, site.amount)
        self._sites.finish_if_done(site)

    def deliver(self, row: int) -> None:
        """Add the unit's load to its team's stock."""
        units = self._units
        amount, resource = int(units.load[row]), units.load_resource[row]
        self._stock.credit(units.team_of(row), resource, amount)
        self._log.note("delivered", units.ids[row], amount, resource)
        units.load[row] = 0

    def _use_up(self, row: int, kind: job_types.JobType) -> None:
        """Forget the remembered facts that this job type uses up."""
        if kind.uses_up and row in self._remembered:
            self._remembered[row].difference_update(kind.uses_up)


def _has_work(site: FactorySite) -> bool:
    return site.present and site.amount > 0
