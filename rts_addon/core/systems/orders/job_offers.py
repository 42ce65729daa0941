"""Decides what a right click on a Job Factory or a unit means: which job each selected unit takes there."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...base.arrays import Bools, Ints, any_of
from ...base.known_names import label_of
from ...base.schema import Place
from ...scenario.rule_registry import Rules
from ...scenario.rules import job_types
from ...state.units import NOBODY, Units
from ..combat.combat_system import CombatSystem
from ..jobs.escorts import EscortSystem
from ..jobs.job_system import JobSystem
from ..jobs.site_registry import SiteRegistry
from ..jobs.sites import FactorySite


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

    def jobs_at(
        self, rows: Ints, targets: Sequence[FactorySite | int | None], target_of: Ints
    ) -> Iterator[tuple[str, Ints]]:
        """Yield valid jobs, each with the units that would take it, as indices into `rows`.

        `target_of` has an index into `targets` for each row. A job may come again for another target. The
        caller may assign each job before it takes the next, so that no two units come to follow each other.
        """
        units = self._units
        other = np.array([each if isinstance(each, int) else NOBODY for each in targets])[target_of]
        if len(at := (other != NOBODY).nonzero()[0]):
            if len(attackers := at[self._combat.can_attack(rows[at], other[at])]):
                yield job_types.ATTACK, attackers
            at = at[units.friends(rows[at], other[at]) & (rows[at] != other[at]) & units.alive[other[at]]]
        for friend in dict.fromkeys(other[at].tolist()):
            left = at[other[at] == friend]
            for job in units.offers(friend):
                if any_of(able := self._can_take(rows[left], job, friend)):
                    yield job, left[able]
                left = left[~able]
        work = [each.spec.job if isinstance(each, FactorySite) and each.has_work else "" for each in targets]
        for job in filter(None, dict.fromkeys(work)):
            at = np.array([each == job for each in work])[target_of].nonzero()[0]
            if len(at := at[self._can_take(rows[at], job)]):
                yield job, at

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

    def _can_take(self, rows: Ints, job: str, friend: int | None = None) -> Bools:
        """Whether each unit can take a job that this friend offers, or else a Job Factory."""
        units = self._units
        if self._rules.job_types[job].result in job_types.ESCORTS:
            leaders = [] if friend is None else self._escorts.leaders_of(friend)
            return (units.speed[rows] > 0) & ~np.isin(rows, leaders)
        needed = friend is None or units.health[friend] < units.full_health[friend]
        return self._job_system.can_take(rows, job) & needed
