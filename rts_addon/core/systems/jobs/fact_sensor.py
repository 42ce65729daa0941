"""The sensor that derives the world state from which a worker plans (GOAP)."""

from ...base.unit_table import UnitState, by_row
from ...scenario.rules import job_types
from ...scenario.rules.job_planner import Facts
from ...scenario.rules.job_tasks import afforded
from ...state.stock import Stock
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import REACH, Destination
from .job import Job
from .site_choice import SiteChooser
from .sites import FactorySite
from .store_traffic import StoreTraffic


class FactSensor(UnitState):
    """Derives the facts that are true of a unit and its job now, as input for the planner."""

    remembered: dict[int, set[str]] = by_row()  # by row: the results of user-defined job types

    def __init__(
        self,
        units: Units,
        chooser: SiteChooser,
        approach: ApproachSystem,
        traffic: StoreTraffic,
        stock: Stock,
    ) -> None:
        units.table.attach(self)
        self._units, self._chooser, self._approach, self._stock = units, chooser, approach, stock
        self._traffic = traffic

    def facts(self, row: int, job: Job) -> Facts:
        """Return what is true now. It also records in `job.spots` the places to which the facts refer."""
        units, team = self._units, self._units.team_of(row)
        spots: dict[str, Destination] = {job_types.AT_TARGET: job.target}
        facts = set(self.remembered.get(row, ()))
        if (store := self._chooser.store(row, job)) is not None:
            spots[job_types.AT_STORE] = store
            facts.add(job_types.STORE_KNOWN)
        for fact, offered in job.recipe.elsewhere.items():
            if other := self._chooser.source(row, job, offered):
                spots[fact] = other
        job.spots = spots
        facts.update(fact for fact, spot in spots.items() if self.is_at(row, fact, spot))
        for name in job.recipe.kinds:
            if not ((cost := job.cost_of(name)) and self._stock.lack(team, cost)):
                facts.add(afforded(name))
        facts.add(self._load_fact(row, job))
        if isinstance(site := job.target, FactorySite):
            cut = job.chunk.amount if job.chunk else job.cut
            if site.loose or cut >= units.capacity[row] or (cut and not (site.present and site.amount)):
                facts.add(job_types.CHUNK_READY)
        return frozenset(facts)

    def reach(self, row: int, fact: str, spot: Destination) -> float:
        """Return the distance from a place's rim within which the unit counts as being there."""
        if fact == job_types.AT_STORE:
            return self._traffic.reach(row, spot)
        return REACH * self._units.radius.item(row)

    def carries_job_resource(self, row: int, job: Job) -> bool:
        """Whether the unit's load is the resource that its job yields."""
        return bool(self._units.load[row]) and (
            isinstance(job.target, FactorySite) and self._units.load_resource.get(row) == job.target.resource
        )

    def _load_fact(self, row: int, job: Job) -> str:
        if not self._units.load[row]:
            return job_types.HANDS_FREE
        if not self.carries_job_resource(row, job):
            return job_types.OTHER_LOAD
        return job_types.HANDS_FREE if job.filling else job_types.LOADED

    def is_at(self, row: int, fact: str, spot: Destination) -> bool:
        """Whether the unit can work at the spot, or deliver to it, from where it stands."""
        if isinstance(spot, int):
            return self._approach.is_at(row, spot, self.reach(row, fact, spot))
        claims = not (isinstance(spot, FactorySite) and spot.loose)
        has_room = self._approach.chooser.has_room(row, spot)
        return has_room and self._approach.is_at(row, spot, self.reach(row, fact, spot), claims)
