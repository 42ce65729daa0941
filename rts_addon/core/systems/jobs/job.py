"""One unit's job, and the sensor that derives the world state from which the unit plans (GOAP)."""

from dataclasses import dataclass, field

import numpy as np

from ...scenario.rules import job_types
from ...scenario.rules.job_planner import Facts, Vector
from ...scenario.rules.job_tasks import PlanningDomain, afforded
from ...state.stock import Cost, Stock
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import REACH, Destination
from .sites import FactorySite, SiteRegistry

STORE_REACH = 2.6  # radii from a store's rim; a load is handed over from further off than work is done


@dataclass(eq=False)
class Job:
    """The work that one unit was ordered to do, and how far it has come with it."""

    target: FactorySite | int  # a Job Factory, or the row of a friend that offers the job
    recipe: PlanningDomain
    chosen: bool = True  # the target is the one that was ordered, and not the next of its kind
    vector: Vector = ()  # what is left to do; the first step is under way
    cut: int = 0  # the amount that it has cut, which lies at its feet until it picks it up
    chunk: FactorySite | None = None  # takes the place of `cut` where the Job Factory drops chunks
    filling: bool = False  # its hands are not full yet, and it means to take more
    spots: dict[str, Destination] = field(default_factory=dict)  # by fact, such as "store in reach"
    unreachable: tuple[Destination, ...] = ()  # to which it has found no path

    def cost_of(self, name: str) -> Cost:
        """Return what the next stroke of this job type costs."""
        if name != self.recipe.name or isinstance(self.target, int):
            return self.recipe.kinds[name].cost
        return {} if self.target.paid else self.target.cost


class FactSensor:
    """Derives the facts that are true of a unit and its job now, as input for the planner."""

    def __init__(self, units: Units, sites: SiteRegistry, approach: ApproachSystem, stock: Stock) -> None:
        self._units, self._sites, self._approach, self._stock = units, sites, approach, stock
        self.remembered: dict[int, set[str]] = {}  # by row: the results of user-defined job types
        self.refresh()

    def refresh(self) -> None:
        """Rebuild the caches of stores and Caravans after an edit."""
        self._stores: dict[str, list[Destination]] = {}
        for store in self._sites.stores.values():
            self._stores.setdefault(store.team, []).append(store)
        self._detours: dict[Destination, dict[Destination, float]] = {}  # by Job Factory, then store
        self._caravans = np.flatnonzero(self._units.caravan).tolist()
        self._store_arrays = {  # centres and radii, to find the nearest of many quickly
            team: tuple(map(np.array, zip(*map(self._approach.locate, stores), strict=True)))
            for team, stores in self._stores.items()
        }

    def facts(self, row: int, job: Job) -> Facts:
        """Return what is true now. It also records in `job.spots` the places to which the facts refer."""
        units, team = self._units, self._units.team_of(row)
        job.spots = {job_types.AT_TARGET: job.target}
        facts = set(self.remembered.get(row, ()))
        if (store := self._nearest_store(row, team, job)) is not None:
            job.spots[job_types.AT_STORE] = store
            facts.add(job_types.STORE_KNOWN)
        for fact, offered in job.recipe.elsewhere.items():
            if other := self._sites.nearest(offered, units.point.item(row), np.inf, job.unreachable):
                job.spots[fact] = other
        facts.update(fact for fact, spot in job.spots.items() if self._is_at(row, fact, spot))
        for name in job.recipe.kinds:
            if not ((cost := job.cost_of(name)) and self._stock.lack(team, cost)):
                facts.add(afforded(name))
        facts.add(self._load_fact(row, job))
        if isinstance(site := job.target, FactorySite):
            cut = job.chunk.amount if job.chunk else job.cut
            if site.loose or cut >= units.capacity[row] or (cut and not (site.present and site.amount)):
                facts.add(job_types.CHUNK_READY)
        return frozenset(facts)

    def note_detour(self, job: Job, store: Destination, excess: float) -> bool:
        """Record that the path to a store is `excess` longer than the straight line.

        Returns False if that was already known.
        """
        known = self._detours.setdefault(job.target, {})
        return store not in known and known.setdefault(store, excess) > 0

    def reach(self, row: int, fact: str) -> float:
        """Return the distance from a place's rim within which the unit counts as being there."""
        return (STORE_REACH if fact == job_types.AT_STORE else REACH) * self._units.radius.item(row)

    def carries_job_resource(self, row: int, job: Job) -> bool:
        """Whether the unit's load is the resource that its job yields."""
        return bool(self._units.load[row]) and (
            isinstance(job.target, FactorySite) and self._units.load_resource[row] == job.target.resource
        )

    def _load_fact(self, row: int, job: Job) -> str:
        if not self._units.load[row]:
            return job_types.HANDS_FREE
        if not self.carries_job_resource(row, job):
            return job_types.OTHER_LOAD
        return job_types.HANDS_FREE if job.filling else job_types.LOADED

    def _is_at(self, row: int, fact: str, spot: Destination) -> bool:
        if isinstance(spot, int):
            return self._approach.is_at(row, spot, self.reach(row, fact))
        claims = not (isinstance(spot, FactorySite) and spot.loose)
        has_room = self._approach.chooser.has_room(row, spot)
        return has_room and self._approach.is_at(row, spot, self.reach(row, fact), claims)

    def _nearest_store(self, row: int, team: str, job: Job) -> Destination | None:
        """Return the team's nearest store or Caravan that is not unreachable, counting known detours."""
        units, stores = self._units, self._stores.get(team, [])
        detours = self._detours.get(job.target, {})
        if job.unreachable or detours:
            stores = [store for store in stores if store not in job.unreachable]
        elif len(stores) > 1:
            centres, radii = self._store_arrays[team]
            stores = [stores[(np.abs(centres - units.point[row]) - radii).argmin()]]
        caravans = (c for c in self._caravans if units.alive[c] and units.team[c] == units.team[row])
        stores = [*stores, *(caravan for caravan in caravans if caravan not in job.unreachable)]
        return min(
            stores, key=lambda store: self._approach.gap(row, store) + detours.get(store, 0), default=None
        )
