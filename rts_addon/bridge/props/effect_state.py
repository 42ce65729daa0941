"""What the game has made or changed, as there is to show it at a moment. It knows nothing of Blender."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.events import of_kind
from ...core.scenario.rules import job_types
from ...core.systems.jobs.sites import FactorySite
from ...core.world import RenderState, World

ARC = 0.16  # how high a shot flies, as a share of how far
SHOT_FROM, SHOT_TO = 0.7, 0.55  # shares of the shooter's and the victim's height
FULL_CHUNK = 15  # the amount at which a chunk is shown at its full size


@dataclass(frozen=True, eq=False)
class Flights:
    id: Ints  # [P]
    source: Ints  # [P], rows
    position: Floats  # [P, 3]
    direction: Floats  # [P, 3], of length 1
    flown: Floats  # [P], over the ground


@dataclass(frozen=True)
class Chunk:
    id: str
    resource: str
    position: tuple[float, float, float]
    heading: float
    size: float  # its radius


class EffectState:
    """`step` follows every tick of the world."""

    def __init__(self, world: World) -> None:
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

    def expect_edit(self) -> None:
        """The next tick may add or remove Job Factories."""
        self._edited = True

    def step(self) -> None:
        factories = self._world.sites.factories
        gone = (event.subject for event in of_kind(self._world.events, "emptied"))
        self.emptied += [name for name in gone if name in factories]  # a dropped chunk has left it
        if self._edited:
            self._edited = False
            self._find_sites()

    def buildings(self) -> dict[str, float]:
        """The unfinished ones, with how far they have risen, from 0 to 1."""
        return {site.id: site.progress for site in self._sites if site.present}

    def chunk_amounts(self) -> list[tuple[str, int]]:
        """With their ids. It tells cheaply whether `chunks` has changed."""
        return [(site.id, site.amount) for site in self._world.sites.chunks.values() if site.present]

    def chunks(self) -> list[Chunk]:
        sites = [site for site in self._world.sites.chunks.values() if site.present]
        if not sites:
            return []
        points = self._world.on_ground(np.array([site.spec.position for site in sites])).tolist()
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

    def flights(self, moment: RenderState, height: Floats) -> Flights:
        """From the shooter's chest to the victim's, on a parabola. `height` [N] is each unit's."""
        shots, share = moment.shots, moment.shots.progress
        start = moment.position[shots.source, 2] + SHOT_FROM * height[shots.source]
        climb = moment.position[shots.victim, 2] + SHOT_TO * height[shots.victim] - start
        bulge = 4 * ARC * shots.length
        slope = (climb + bulge * (1 - 2 * share)) / np.maximum(shots.length, 1e-9)
        direction = np.column_stack([shots.direction, slope])
        return Flights(
            shots.id,
            shots.source,
            np.column_stack([shots.position, start + share * (climb + bulge * (1 - share))]),
            direction / np.maximum(np.linalg.norm(direction, axis=1, keepdims=True), 1e-9),
            share * shots.length,
        )

    def statuses(self) -> dict[str, Bools]:
        """By Status Effect, [N]: who is under it."""
        units = self._world.units
        return {name: units.alive & (until > self._world.tick) for name, until in units.status_ends().items()}

    def _find_sites(self) -> None:
        factories = [site for site in self._world.sites.factories.values() if not site.dropped]
        self.resources = sorted({site.resource for site in factories} - {""})
        self._sites = [site for site in factories if site.kind.result == job_types.BUILT]
