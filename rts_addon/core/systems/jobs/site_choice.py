"""Chooses where a worker goes: which Job Factory of a cluster, such as a tree of a forest, and which store.

Each candidate costs the walk to it, and more if its places are taken. The walk is guessed from the straight
line, since a path search for every candidate would cost more than the rest of the tick. Only when a worker's
own path turns out to be a long detour, or to fall short, are the next best candidates searched for. What that
finds is shared with the workers who set out from the same spot.
"""

import math
from collections.abc import Hashable, Iterator

import numpy as np

from ...base.arrays import Floats
from ...base.clock import to_ticks
from ...base.geometry2d import to_points
from ...navigation.navigator import Navigator
from ...scenario.rules.job_types import YIELDS
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import Destination
from .job import Job
from .site_group import SiteGroup
from .site_registry import SiteRegistry
from .sites import FactorySite

PULL = 1.2  # weight of a site's distance from where the unit last worked; above 1, work stays near the click
# Costs and lengths, in the worker's radii.
FULL_COST = 60.0  # of a site with no free place, and as much again for each shift that waits there
CUT_OFF_COST = 2000.0  # of a site that another worker could not reach
SPOT_SIZE = 12.0  # the side of the grid cells within which workers share what they know of detours

MAX_CANDIDATES = 128  # open sites that one choice looks at
SURVEY_SITES, SURVEY_PATHS, SURVEY_TICKS = 10, 6, 8  # one survey's sites and searches; ticks between two
FORGET_TICKS = to_ticks(20)  # how long detours are remembered after the ground has changed


class SiteChooser:
    """Finds the best Job Factory or store for a worker, and remembers which walks were detours."""

    def __init__(
        self, units: Units, sites: SiteRegistry, approach: ApproachSystem, navigator: Navigator
    ) -> None:
        self._units, self._sites, self._approach, self._navigator = units, sites, approach, navigator
        self._next_survey = 0
        self.refresh()

    def refresh(self) -> None:
        """Forget the detours, and find the Caravans again."""
        # By where the walk starts, then by its destination: by how much it is longer than was guessed.
        self._detours: dict[Hashable, dict[Destination, float]] = {}
        self._version = self._navigator.version
        self._caravans = np.flatnonzero(self._units.caravan).tolist()

    def step(self, tick: int) -> None:
        if tick % FORGET_TICKS == 0 and self._version != self._navigator.version:
            self.refresh()

    def factory(self, row: int, job: Job) -> FactorySite | None:
        """Return the best Job Factory of the job's cluster. It keeps to its own while that has room."""
        site = job.target
        assert isinstance(site, FactorySite)
        is_own = site is job.ordered or (site is job.anchor and not self._detour(row, site))
        if is_own and _is_open(site, job) and not self._crowding(row, site):
            return site
        best, least = None, math.inf
        for cost, each in self._candidates(row, job):
            if cost >= least:
                break
            if (cost := cost + self._detour(row, each) + self._crowding(row, each)) < least:
                best, least = each, cost
        return best

    def source(self, row: int, job: Job, name: str) -> FactorySite | None:
        """Return the nearest Job Factory that offers a job which this one needs, such as digging bait."""
        group = self._sites.offering(name)
        current = self._approach.destination.get(row)
        arrived = self._approach.walking[row] and current in group.sites
        if arrived and isinstance(current, FactorySite) and _is_open(current, job):
            return current
        found = _cheapest(group, self._distances(row, group), job)
        return min(found, key=lambda each: each[0] + self._detour(row, each[1]), default=(0, None))[1]

    def store(self, row: int, job: Job) -> Destination | None:
        """Return the store or Caravan of the unit's team that is nearest to walk to, as far as is known."""
        units, group = self._units, self._sites.stores_of(self._units.team_of(row))
        costs: dict[Destination, float] = dict(
            zip(group.sites, self._distances(row, group).tolist(), strict=True)
        )
        for caravan in self._caravans:
            if units.alive[caravan] and units.caravan[caravan] and units.team[caravan] == units.team[row]:
                costs[caravan] = self._approach.gap(row, caravan)
        for store, excess in self._detours.get(job.target, {}).items():
            if store in costs:
                costs[store] += excess
        for store in job.unreachable.intersection(costs):
            del costs[store]
        return min(costs, key=costs.__getitem__, default=None)

    def note_detour(self, row: int, job: Job, destination: Destination, excess: float, tick: int) -> bool:
        """Record that the unit's path is `excess` longer than the straight line. False if that was known."""
        to_factory = isinstance(destination, FactorySite)
        if destination is job.ordered:
            return False
        known = self._detours.setdefault(self._spot(row) if to_factory else job.target, {})
        if destination in known or job.known_detour is destination:
            return False
        known[destination], job.known_detour = excess, destination
        if destination is job.target:
            self._survey(row, job, tick)
        return True

    def note_unreachable(self, row: int, job: Job, destination: Destination, tick: int) -> None:
        job.unreachable |= {destination}
        if isinstance(destination, FactorySite) and destination is job.target:
            cost = CUT_OFF_COST * self._units.radius.item(row)
            self._detours.setdefault(self._spot(row), {})[destination] = cost
            self._survey(row, job, tick)

    def _candidates(self, row: int, job: Job) -> Iterator[tuple[float, FactorySite]]:
        """Yield the open sites of the job's cluster with the least that each can cost, the cheapest first.

        If the ordered site cannot be reached, those count too that are no further from it than the unit is.
        """
        anchor, link = job.anchor, self._units.vision.item(row)
        assert isinstance(anchor, FactorySite)
        links = [link]
        if anchor is job.ordered and anchor in job.unreachable:
            links.append(
                link * 2 ** math.ceil(math.log2(1 + self._approach.gap(row, anchor) / max(link, 1e-9)))
            )
        for group in (group for each in links for group in self._sites.clusters_round(anchor, each)):
            costs = self._distances(row, group) + PULL * group.distances(anchor.centre, anchor.z)
            if first := next(found := _cheapest(group, costs, job), None):
                yield first
                yield from found
                return

    def _survey(self, row: int, job: Job, tick: int) -> None:
        """Find which of the best candidates can be reached, and how long the best walks are."""
        if tick < self._next_survey:
            return
        self._next_survey = tick + SURVEY_TICKS
        units, known = self._units, self._detours[self._spot(row)]
        guesses = [(cost + self._crowding(row, site), site) for cost, site in self._candidates(row, job)]
        least = min((cost + known[site] for cost, site in guesses if site in known), default=math.inf)
        guesses = [each for each in guesses if each[0] < least and each[1] not in known]
        if not (guesses := sorted(guesses, key=lambda each: each[0])[:SURVEY_SITES]):
            return
        start, radius = np.append(units.position[row], units.z[row]), units.radius.item(row)
        probes, searches = self._approach.reach.probe_by_path(row, [site for _, site in guesses]), 0
        for (cost, site), points, usable in zip(guesses, *probes, strict=True):
            if not usable.any():
                job.unreachable |= {site}
                known[site] = CUT_OFF_COST * radius
            elif cost < least and searches < SURVEY_PATHS:
                goal = min(points[usable].tolist(), key=lambda point: abs(point - units.point[row]))
                end = np.array([goal.real, goal.imag, site.z])
                path = self._navigator.within(units.medium[row]).find_path(
                    start, end, radius, units.height.item(row)
                )
                walk = np.abs(np.diff(to_points(path.corners))).sum()
                known[site] = max(float(walk) - self._approach.gap(row, site), 0)
                least, searches = min(least, cost + known[site]), searches + 1

    def _crowding(self, row: int, site: FactorySite) -> float:
        """Return the cost of waiting there: 0 if it has a free place, and enough left for one more."""
        others, room = self._approach.chooser.demand(row, site)
        if site.kind.result not in YIELDS:  # nobody starts on a second building because the first is busy
            return 0
        room = max(min(room, math.ceil(site.amount / self._units.capacity.item(row))), 1)
        return FULL_COST * self._units.radius.item(row) * others / room if others >= room else 0

    def _distances(self, row: int, group: SiteGroup) -> Floats:
        return group.distances(self._units.point.item(row), self._units.z.item(row))

    def _detour(self, row: int, site: FactorySite) -> float:
        return self._detours.get(self._spot(row), {}).get(site, 0) if self._detours else 0

    def _spot(self, row: int) -> Hashable:
        units, radius = self._units, self._units.radius.item(row)
        cell = units.point.item(row) / (SPOT_SIZE * radius)
        return round(cell.real), round(cell.imag), round(units.z.item(row) / units.height.item(row)), radius


def _is_open(site: FactorySite, job: Job) -> bool:
    offers = site.present and site.amount > 0 and not site.attended and site.team in (None, job.team)
    return offers and site not in job.unreachable


def _cheapest(group: SiteGroup[FactorySite], costs: Floats, job: Job) -> Iterator[tuple[float, FactorySite]]:
    """Yield the sites at which the job could go on, with their costs, the cheapest first."""
    left = MAX_CANDIDATES
    for index in np.argsort(costs, kind="stable").tolist():
        if _is_open(site := group.sites[index], job):
            yield costs.item(index), site
            if not (left := left - 1):
                return
