"""The registry of a play's Job Factories and stores, which opens, closes, groups and edits them."""

from collections.abc import Container, Iterable, Iterator, Mapping

import numpy as np

from ...base.events import EventLog, Kind
from ...base.geometry2d import to_pairs
from ...base.schema import z_of
from ...navigation.navigator import Navigator
from ...scenario.entities import Factory, Store
from ...scenario.order_kind import CHUNK_ID
from ...scenario.rules.job_types import BUILT, GATHER, REPAIRED, JobType
from ...state.stock import Cost, Stock
from ..approach.targets import StaticTarget
from .site_group import MAX_CLUSTER, SiteGroup
from .sites import FactorySite, StoreSite, new_site, new_store, obstacle_of, outline_of

CLEARING_TICKS = 15  # the least between two batches of obstacles that are cleared

_FINISH_EVENTS: dict[str, Kind] = {BUILT: "built", REPAIRED: "repaired"}  # by the job's result


class SiteRegistry:
    """Holds all Job Factories and stores, groups them, and keeps their obstacles in the navigator."""

    factories: dict[str, FactorySite]
    chunks: dict[str, FactorySite]  # those of `factories` that were dropped
    _offering: dict[str, dict[FactorySite, None]]  # by job
    # A cache: by job, then by a site and the widest gap in its cluster.
    _clusters: dict[str, dict[tuple[FactorySite, float], SiteGroup[FactorySite]]]

    def __init__(
        self,
        factories: Iterable[Factory],
        stores: Iterable[Store],
        job_types: Mapping[str, JobType],
        navigator: Navigator,
        stock: Stock,
        log: EventLog,
    ) -> None:
        self._job_types, self._navigator, self._stock, self._log = job_types, navigator, stock, log
        self.factories = {spec.id: new_site(spec, job_types) for spec in factories}
        self.stores = {store.id: new_store(store) for store in stores}
        self.chunks = {}
        self.closed: list[FactorySite] = []  # no longer offering their job; the job system clears this
        self._chunks_dropped = 0
        self.depleted: list[FactorySite] = []  # emptied, and still in the way
        self._next_clearing = 0
        self._offering, self._clusters = {}, {}
        # Caches, by job and by team.
        self._groups: dict[str, SiteGroup[FactorySite]] = {}
        self._store_groups: dict[str, SiteGroup[StoreSite]] = {}
        self.rising: dict[FactorySite, int] = {}  # about to become obstacles; with the tick since when
        for site in self.factories.values():
            self._open(site)
        self.put_on_floors()

    def put_on_floors(self) -> None:
        """Set each site that has a z to the height of the floor nearest to it."""
        self._groups, self._clusters, self._store_groups = {}, {}, {}
        sites = [site for site in (*self.factories.values(), *self.stores.values()) if not np.isnan(site.z)]
        if sites:
            points, z = to_pairs([site.centre for site in sites]), np.array([site.z for site in sites])
            for site, floor in zip(sites, self._navigator.height_at(points, z).tolist(), strict=True):
                if floor != site.z:
                    site.revise(z=floor)

    def offering(self, job: str) -> SiteGroup[FactorySite]:
        """Return the Job Factories that offer this job."""
        if job not in self._groups:
            self._groups[job] = SiteGroup(list(self._offering.get(job, ())), self._navigator.has_floors)
        return self._groups[job]

    def stores_of(self, team: str) -> SiteGroup[StoreSite]:
        if team not in self._store_groups:
            stores = [store for store in self.stores.values() if store.team == team]
            self._store_groups[team] = SiteGroup(stores, self._navigator.has_floors)
        return self._store_groups[team]

    def clusters_round(self, site: FactorySite, link: float) -> Iterator[SiteGroup[FactorySite]]:
        """Yield the site's cluster: those with its job and resource that gaps of at most `link` join.

        A cluster is kept as its trees fall, so a clearing does not split it. If it was cut out of a larger
        forest, a fresh one follows for the caller who found nothing in it.
        """
        clusters = self._clusters.setdefault(site.spec.job, {})
        if cluster := clusters.get((site, link)):
            yield cluster
            if len(cluster.sites) < MAX_CLUSTER // 2:
                return
        alike = [each for each in self._offering.get(site.spec.job, ()) if each.resource == site.resource]
        cluster = SiteGroup(alike, self._navigator.has_floors).cluster_round(site, link)
        inner = cluster.sites if len(cluster.sites) < MAX_CLUSTER // 2 else cluster.sites[: MAX_CLUSTER // 4]
        clusters.update(((member, link), cluster) for member in (site, *inner))
        yield cluster

    def near(self, point: complex, z: float, reach: float) -> Iterator[StaticTarget]:
        """Yield the stores, and the Job Factories that are present, with a rim within reach of a point."""
        yield from (
            store for store in self.stores.values() if abs(store.centre - point) < reach + store.radius
        )
        for group in map(self.offering, self._offering):
            near = (group.sites[index] for index in np.flatnonzero(group.distances(point, z) < reach))
            yield from (site for site in near if site.present)

    def begin_building(self, spec: Factory, team: str, paid: Cost) -> FactorySite:
        """Open the site of a building that a team has placed. It blocks as soon as it shuts nobody in."""
        self.factories[spec.id] = site = new_site(spec, self._job_types)
        site.team, site.paid, self.rising[site] = team, (team, paid), self._log.tick
        self._open(site)
        return site

    def drop_chunk(self, point: complex, z: float, radius: float, resource: str, amount: int) -> FactorySite:
        """Create a loose chunk on the ground, which any unit may gather."""
        self._chunks_dropped += 1
        while (name := CHUNK_ID.format(self._chunks_dropped)) in self.factories:
            self._chunks_dropped += 1
        place = (point.real, point.imag, z) if self._navigator.has_floors else (point.real, point.imag)
        spec = Factory(name, GATHER, place, radius, amount, resource=resource)
        self.factories[name] = self.chunks[name] = chunk = new_site(spec, self._job_types, dropped=True)
        self._open(chunk)
        self._log.note("dropped", name, amount, resource)
        return chunk

    def finish_if_done(self, site: FactorySite) -> None:
        """Close a Job Factory that has nothing left, and log it as emptied, built or repaired."""
        if not site.present or site.amount or site.cut:
            return
        site.finished, site.paid = True, None
        self._close(site)
        if site.team is not None:
            pass  # its ground has been seen to since it was begun
        elif site.kind.result == BUILT:
            self.rising[site] = self._log.tick
        elif site.is_obstacle:
            self._update_obstacle(site)
        elif not site.loose:
            self.depleted.append(site)
        if site.dropped:
            del self.factories[site.id], self.chunks[site.id]
        self._log.note(_FINISH_EVENTS.get(site.kind.result, "emptied"), site.id)

    def raise_building(self, site: FactorySite) -> None:
        """Make one of the `rising` buildings an obstacle."""
        del self.rising[site]
        self._update_obstacle(site)

    def clear_depleted_obstacles(self) -> None:
        """Remove emptied Job Factories' obstacles in batches, which costs less than one by one."""
        if self.depleted and self._log.tick >= self._next_clearing:
            for site in self.depleted:
                if site.id not in self.stores and not site.is_obstacle:  # an edit may have come in between
                    self._navigator.remove(site.id)
            self.depleted, self._next_clearing = [], self._log.tick + CLEARING_TICKS

    def place(self, piece: Factory | Store) -> None:
        """Add or replace a Job Factory or store for an edit.

        What was taken from it stays taken, and a finished one stays finished.
        """
        self._withdraw(piece.id)
        if isinstance(piece, Store):
            self.stores[piece.id] = new_store(piece)
            self._navigator.place(piece.id, obstacle_of(piece))
            return
        site = self.factories.setdefault(piece.id, new_site(piece, self._job_types))
        site.amount = 0 if site.finished else max(0, site.amount + piece.amount - site.spec.amount)
        site.revise(spec=piece, kind=self._job_types[piece.job])
        site.revise(centre=complex(*piece.position[:2]), radius=piece.radius, places=piece.places)
        site.revise(z=z_of(piece.position), outline=outline_of(piece))
        site.present = not site.finished
        if site.present:
            self._open(site)
        self._update_obstacle(site)
        self.finish_if_done(site)

    def remove(self, name: str) -> None:
        """Take away whatever stands on the ground under this id. An unfinished building is refunded."""
        self._withdraw(name)
        self._navigator.remove(name)
        if (site := self.factories.get(name)) and site.paid:
            self._stock.refund(*site.paid)
            site.paid = None

    def update_job_types(self, jobs: Container[str]) -> None:
        """Bring the Job Factories up to date whose job types were edited."""
        for site in list(self.factories.values()):
            if site.present and site.spec.job in jobs:
                self.place(site.spec)

    def _withdraw(self, name: str) -> None:
        self.stores.pop(name, None)
        self._store_groups = {}
        self.rising = {site: tick for site, tick in self.rising.items() if site.id != name}
        if name in self.factories and self.factories[name].present:
            self._close(self.factories[name])

    def _open(self, site: FactorySite) -> None:
        self._offering.setdefault(site.spec.job, {})[site] = None
        self._groups.pop(site.spec.job, None)
        self._clusters.pop(site.spec.job, None)

    def _close(self, site: FactorySite) -> None:
        site.present = False
        del self._offering[site.spec.job][site]
        self.closed.append(site)

    def _update_obstacle(self, site: FactorySite) -> None:
        if site.is_obstacle:
            self._navigator.place(site.id, obstacle_of(site.spec))
        else:
            self._navigator.remove(site.id)
