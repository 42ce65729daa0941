"""Decides what a right click on a Job Factory or a unit means: which job each selected unit takes there."""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.known_names import label_of
from ...base.schema import Place
from ...scenario.rule_registry import Rules
from ...scenario.rules import job_types
from ...state.units import Units
from ..combat.combat_system import CombatSystem
from ..jobs.escorts import EscortSystem
from ..jobs.job_system import JobSystem
from ..jobs.sites import FactorySite, SiteRegistry


class JobOffers:
    """Answers questions about the jobs that a target offers, for Target orders and for the interface."""

    def __init__(
        self,
        units: Units,
        sites: SiteRegistry,
        rules: Rules,
        job_system: JobSystem,
        combat: CombatSystem,
        escorts: EscortSystem,
    ) -> None:
        self._units, self._sites, self._rules = units, sites, rules
        self._job_system, self._combat, self._escorts = job_system, combat, escorts

    def find(self, name: str) -> FactorySite | int | None:
        """Return the Job Factory with this id, or the row of the unit that has it."""
        return self._units.row[name] if name in self._units.row else self._sites.factories.get(name)

    def workplace(self, target: FactorySite | int) -> FactorySite | int:
        """Return what workers go to for this target. For a rising building, that is its building site."""
        site = self._sites.factories.get(self._units.ids[target]) if isinstance(target, int) else None
        return site if site and site.team is not None else target

    def place_of(self, target: FactorySite | int) -> Place:
        """Return where the target stands, with its floor if it has one."""
        if isinstance(target, FactorySite):
            return target.spec.position
        point = self._units.point.item(target)
        return point.real, point.imag, self._units.z.item(target)

    def is_gone(self, name: str) -> bool:
        """Whether the target with this id is dead, used up or removed."""
        target = self.find(name)
        return not (self._units.alive[target] if isinstance(target, int) else target and target.present)

    def jobs_at(self, rows: Ints, target: FactorySite | int) -> dict[str, Ints]:
        """Return the valid jobs at the target, each with the units that would take it."""
        units, found = self._units, {}
        offered: tuple[str, ...]
        if isinstance(target, FactorySite):
            offered = (target.spec.job,) if target.has_work else ()
        else:
            found[job_types.ATTACK] = rows[self._combat.can_attack(rows, target)]
            offered = units.offers(target) if units.alive[target] else ()
            rows = rows[units.friends(rows, target) & (rows != target)]
        for job in offered:
            able = self._can_take(rows, target, job)
            found[job] = np.append(found.get(job, rows[:0]), rows[able])
            rows = rows[~able]
        return {job: takers for job, takers in found.items() if len(takers)}

    def why_only_walks(self, rows: Ints, name: str) -> str:
        """Return a warning if none of these units can do this Job Factory's work. Empty if one can.

        It also warns if the target is an enemy that flies over all their heads.
        """
        units, site = self._units, self._sites.factories.get(name)
        if (row := units.row.get(name)) is not None and units.mobility.flies[row] and units.alive[row]:
            armed = rows[(units.damage[rows] > 0) & ~units.friends(rows, row)]
            if len(armed) and not self._combat.can_attack(armed, row).any():
                return f"cannot strike {name}, which flies, so it only walks there"
        if not site or site.team is not None or site.kind.result in job_types.ESCORTS:
            return ""
        if self._job_system.can_take(rows, site.spec.job).any():
            return ""
        return (
            f"{label_of(site.spec.job, site.kind)} is not among its type's jobs, so it only walks to {name}"
        )

    def _can_take(self, rows: Ints, target: FactorySite | int, job: str) -> Bools:
        units = self._units
        if self._rules.job_types[job].result in job_types.ESCORTS:
            leaders = self._escorts.leaders_of(target) if isinstance(target, int) else []
            return (units.speed[rows] > 0) & ~np.isin(rows, leaders)
        needed = not isinstance(target, int) or units.health[target] < units.full_health[target]
        return self._job_system.can_take(rows, job) & needed
