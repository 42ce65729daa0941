"""A play that can be wound back and forth.

It keeps a copy of the world every so often, and plays on from the last one before the moment asked for.
"""

import gc
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .base.clock import to_ticks
from .base.events import Event
from .cloning import Cloner
from .movement.common.move_request import MoveRequest
from .navigation.geometry.heightfield import Heightfield
from .navigation.geometry.wall_index import WallIndex
from .navigation.navmesh.mesh import NavMesh
from .navigation.pathfinding.reachability import Region
from .scenario.orders import Order
from .scenario.rules.job_planner import Step
from .scenario.rules.job_tasks import PlanningDomain
from .scenario.scenario import Scenario
from .world import World

MEMORY = 256 * 2**20  # bytes; past this, every other copy goes
RECENT = to_ticks(6)  # ticks whose events are at hand after a seek, for what is still on show
SPACING = 32  # ticks between copies, at the least
EVENT_SIZE = 200  # bytes
# A large level or workforce is copied less often, so that copying stays a small share of playing.
OBJECTS_A_TICK = 200

_SHARED = (
    Scenario,
    Heightfield,
    Region,
    WallIndex,
    PlanningDomain,
    Step,
    MoveRequest,
)  # none of these ever changes


@dataclass(frozen=True, eq=False)
class _Checkpoint:
    tick: int
    world: World
    recent: tuple[list[Event], ...]
    size: int
    large: dict[int, np.ndarray]  # as `Cloner` has them
    own_size: int  # of those, and of the recent events, that the checkpoint before does not share
    mesh: NavMesh  # shared with the checkpoint before, if it has not changed since
    mesh_size: int


class Timeline:
    def __init__(self, scenario: Scenario, memory: int = MEMORY) -> None:
        self.world = World(scenario)  # a seek replaces it
        self.orders: list[Order] = sorted(scenario.orders, key=_tick_of)  # those of the past and the future
        self.end = 0  # the furthest tick that has been played with these orders
        self.recent: deque[list[Event]] = deque(maxlen=RECENT)  # a list for each tick, the latest last
        self._memory, self._spacing = memory, SPACING
        self._checkpoints: list[_Checkpoint] = []
        self._next_checkpoint = 0
        self._mesh_source: tuple[NavMesh, int, NavMesh] | None = (
            None  # the live mesh, its changes, and its twin
        )
        self._keep()

    @property
    def memory_used(self) -> int:
        meshes = {id(point.mesh): point.mesh_size for point in self._checkpoints}
        return sum(point.size + point.own_size for point in self._checkpoints) + sum(meshes.values())

    def step(self) -> None:
        self.world.step()
        self.recent.append(self.world.events)
        self.end = max(self.end, self.world.tick)
        if self.world.tick >= self._next_checkpoint:
            self._keep()

    def give(self, order: Order) -> Order:
        """As `World.give`. Later orders stay, but what came of them is forgotten."""
        timed = self.world.give(order)
        self.orders.insert(bisect_right(self.orders, self.world.tick, key=_tick_of), timed)
        self._forget_after(self.world.tick)
        return timed

    def take_over(self) -> None:
        """Drop the orders that are yet to come."""
        self.revise(order for order in self.orders if _tick_of(order) < self.world.tick)

    def revise(self, orders: Iterable[Order]) -> None:
        """Play on as if these had been the orders all along. They have to be valid for the scenario."""
        now = self.world.tick
        self.rewrite(orders)
        self.seek(now)

    def rewrite(self, orders: Iterable[Order]) -> None:
        """As `revise`, but if the past changes, the world stays at the last copy that still holds."""
        old, self.orders = self.orders, sorted(orders, key=_tick_of)
        same = next(
            (n for n, pair in enumerate(zip(old, self.orders, strict=False)) if pair[0] != pair[1]), None
        )
        same = min(len(old), len(self.orders)) if same is None else same
        if differing := [*old[same : same + 1], *self.orders[same : same + 1]]:
            self._forget_after(first := min(map(_tick_of, differing)))
            if first < self.world.tick:
                self._restore(self._checkpoints[-1])
            self.world.expect(self.orders)

    def seek(self, tick: int) -> None:
        """Go to a tick, playing it first if need be."""
        self.seek_checkpoint(tick)
        while self.world.tick < tick:
            self.step()

    def seek_checkpoint(self, tick: int) -> None:
        """Go as near to a tick as can be without playing, and not past it."""
        tick = max(tick, 0)
        point = self._checkpoints[bisect_right(self._checkpoints, tick, key=lambda point: point.tick) - 1]
        if not point.tick <= self.world.tick <= tick:
            self._restore(point)

    def orders_between(self, first: int, last: int) -> list[Order]:
        """Those of these two ticks, and of all between."""
        start, stop = (bisect_right(self.orders, tick, key=_tick_of) for tick in (first - 1, last))
        return self.orders[start:stop]

    def _keep(self) -> None:
        world, live = self.world, self.world.navigator.mesh
        mesh_copier = Cloner()
        if twin := self._twin_of(live):
            mesh_size = next(point.mesh_size for point in self._checkpoints if point.mesh is twin)
        else:
            twin, mesh_size = mesh_copier.clone(live), mesh_copier.size
            self._mesh_source = live, live.changes, twin
        caches: list[tuple[Any, Any]] = [(cache, None) for cache in world.navigator.caches()]
        copier = Cloner(_SHARED, [(live, twin), *caches, *_lasting(world)], self._last_large())
        kept, recent = copier.clone(world), tuple(self.recent)
        self._add(_Checkpoint(world.tick, kept, recent, copier.size, copier.large, 0, twin, mesh_size))
        self._next_checkpoint = world.tick + max(
            self._spacing, (copier.objects + mesh_copier.objects) // OBJECTS_A_TICK
        )
        while self.memory_used > self._memory and len(self._checkpoints) > 1:
            thinned, self._checkpoints = self._checkpoints[::2], []
            for point in thinned:
                self._add(point)
            self._spacing *= 2

    def _add(self, point: _Checkpoint) -> None:
        since = point.tick - self._checkpoints[-1].tick if self._checkpoints else RECENT
        before = self._last_large()
        size = sum(array.nbytes for key, array in point.large.items() if before.get(key) is not array)
        size += EVENT_SIZE * sum(map(len, point.recent[-since:]))
        self._checkpoints.append(replace(point, own_size=size))

    def _last_large(self) -> dict[int, np.ndarray]:
        return self._checkpoints[-1].large if self._checkpoints else {}

    def _twin_of(self, live: NavMesh) -> NavMesh | None:
        if not self._mesh_source or self._mesh_source[:2] != (live, live.changes):
            return None
        return next((point.mesh for point in self._checkpoints if point.mesh is self._mesh_source[2]), None)

    def _restore(self, point: _Checkpoint) -> None:
        live = self.world.navigator.mesh
        if self._twin_of(live) is not point.mesh:
            live = Cloner().clone(point.mesh)
            self._mesh_source = live, live.changes, point.mesh
        self.world = Cloner(_SHARED, [(point.mesh, live), *_lasting(point.world)]).clone(point.world)
        self.recent = deque(point.recent, RECENT)
        self.world.expect(self.orders)

    def _forget_after(self, tick: int) -> None:
        if self._checkpoints[-1].tick > tick:
            self._checkpoints = [point for point in self._checkpoints if point.tick <= tick]
            self._next_checkpoint = self._checkpoints[-1].tick + self._spacing
        self.end = min(self.end, tick)


@contextmanager
def gc_paused() -> Iterator[None]:
    """For a seek in what has been played, whose world the next seek discards.

    Left on, the garbage collector would take each such world for a lasting one, and every few seeks go
    through all of the copies, which takes longer than a seek.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _lasting(world: World) -> list[tuple[Any, Any]]:
    """Substitutes that leave alone the long tables which nothing writes to."""
    return [(table, table) for table in (world.units.ids, world.units.row, world.units.authored)]


def _tick_of(order: Order) -> int:
    return to_ticks(order.time)
