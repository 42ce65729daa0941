"""Derives the shots, chunks, emptied sites and rising buildings from a world, without using Blender."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.clock import to_ticks
from ...core.base.events import Event, of_kind
from ...core.render_state import RenderState
from ...core.scenario.rules import job_types
from ...core.systems.jobs.sites import FactorySite
from ...core.world import World

ARC = 0.16  # how high a shot flies, as a share of how far
SHOT_FROM, SHOT_TO = 0.7, 0.55  # shares of the shooter's and the victim's height
SINKING_TICKS = to_ticks(0.8)  # in which a gate opens, and a building collapses
FULL_CHUNK = 15  # the amount at which a chunk is shown at its full size


@dataclass(frozen=True, eq=False)
class Flights:
    """The shots that are in the air at one moment, in 3D."""

    id: Ints  # [P]
    source: Ints  # [P], rows
    position: Floats  # [P, 3]
    direction: Floats  # [P, 3], of length 1
    flown: Floats  # [P], over the ground

    def only(self, kept: Bools) -> "Flights":
        return Flights(*(column[kept] for column in vars(self).values()))


@dataclass(frozen=True)
class Chunk:
    """A dropped pile of a resource, as it is shown."""

    id: str
    resource: str
    position: tuple[float, float, float]
    heading: float
    size: float  # its radius


class PropState:
    """Tracks what the game has created or changed, for previews and bakes. Call `step` after each tick."""

    def __init__(self, world: World, recent: Iterable[list[Event]] = ()) -> None:
        """`recent` has the events of the last ticks, if the world is not at its start."""
        self._world = world
        # Job Factories: those that were empty already, and then in the order in which they went.
        self.emptied = [
            site.id
            for site in world.sites.factories.values()
            if site.finished and site.kind.result not in (job_types.BUILT, job_types.REPAIRED)
        ]
        self.resources: list[str] = []  # that the Job Factories yield
        self._sites: list[FactorySite] = []
        self._edited = False
        self._find_sites()
        self._began_to_sink: dict[str, int] = {}  # ticks, by id
        for events in list(recent)[-SINKING_TICKS:]:
            self._note_sinking(events)

    def expect_edit(self) -> None:
        """The next tick may add or remove Job Factories."""
        self._edited = True

    def step(self) -> None:
        factories = self._world.sites.factories
        gone = (event.subject for event in of_kind(self._world.events, "emptied"))
        self.emptied += [name for name in gone if name in factories]  # emptied chunks are not listed
        self._note_sinking(self._world.events)
        if self._edited:
            self._edited = False
            self._find_sites()

    def buildings(self) -> dict[str, float]:
        """Returns the progress of each unfinished building, from 0 to 1."""
        return {site.id: site.progress for site in self._sites if site.present}

    def sinking(self) -> dict[str, float]:
        """Returns, for each opened gate and fallen building, the share of its height that is left."""
        world, units = self._world, self._world.units
        fallen = (units.ids[row] for row in np.flatnonzero(units.building & ~units.alive).tolist())
        now = math.inf if world.winner else world.tick  # time stands still once the play has ended
        ages = {
            name: now - self._began_to_sink.get(name, -math.inf)
            for name in (*sorted(world.opened_gates), *fallen)
        }
        return {name: 1 - min(age / SINKING_TICKS, 1) ** 2 for name, age in ages.items()}

    def chunk_amounts(self) -> list[tuple[str, int]]:
        """Returns each chunk's id and amount, which tells cheaply whether `chunks` has changed."""
        return [(site.id, site.amount) for site in self._world.sites.chunks.values() if site.present]

    def chunks(self) -> list[Chunk]:
        sites = [site for site in self._world.sites.chunks.values() if site.present]
        if not sites:
            return []
        points = self._world.ground.on_floors(site.spec.position for site in sites).tolist()
        return [
            Chunk(
                site.id,
                site.resource,
                tuple(point),
                zlib.crc32(site.id.encode()) % 360 * math.tau / 360,
                site.radius * (1 + 0.6 * min(site.amount / FULL_CHUNK, 1)),
            )
            for site, point in zip(sites, points, strict=True)
        ]

    def flights(self, render_state: RenderState, height: Floats) -> Flights:
        """Put the shots on parabolas from the shooter's chest to the victim's. `height` [N] is by unit."""
        shots, share = render_state.shots, render_state.shots.progress
        start = SHOT_FROM * height[shots.source]  # above the shot's `z`
        climb = SHOT_TO * height[shots.victim] - start
        bulge = 4 * ARC * shots.length * np.hypot(*shots.direction[:, :2].T)
        direction = shots.direction.copy()
        direction[:, 2] += (climb + bulge * (1 - 2 * share)) / np.maximum(shots.length, 1e-9)
        return Flights(
            shots.id,
            shots.source,
            np.column_stack([shots.position, shots.z + start + share * (climb + bulge * (1 - share))]),
            direction / np.maximum(np.linalg.norm(direction, axis=1, keepdims=True), 1e-9),
            share * shots.length,
        )

    def statuses(self) -> dict[str, Bools]:
        """Returns, for each Status Effect, a mask [N] of the units that are under it."""
        units = self._world.units
        return {name: units.alive & (until > self._world.tick) for name, until in units.status_ends().items()}

    def _note_sinking(self, events: list[Event]) -> None:
        units = self._world.units
        for event in of_kind(events, "opened", "death") if units.outlines else of_kind(events, "opened"):
            if event.kind == "opened" or units.row.get(event.subject) in units.outlines:
                self._began_to_sink[event.subject] = event.tick

    def _find_sites(self) -> None:
        factories = [site for site in self._world.sites.factories.values() if not site.dropped]
        self.resources = sorted({site.resource for site in factories} - {""})
        self._sites = [site for site in factories if site.kind.result == job_types.BUILT]
