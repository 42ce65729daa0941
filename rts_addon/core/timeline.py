"""Lets a play be wound back and forth, by checkpoints and deterministic replay.

The timeline keeps a copy of the world every so often. A seek restores the last checkpoint before the wanted
tick, and plays on from there.

Two ticks share the stall of a checkpoint. Half is saved at the end of its tick, and half at the start of the
next. Nothing changes the game in between.
"""

import gc
import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from .base.array_copies import ArrayCopies, SpareBuffers
from .base.clock import to_ticks
from .base.events import Event
from .cloning import Cloner
from .movement.common.move_request import MoveRequest
from .navigation.geometry.level import Terrain
from .navigation.geometry.outline import Outline
from .navigation.geometry.wall_index import FloorMask, WallIndex
from .navigation.ground.heightfield import Heightfield
from .navigation.ground.mesh_ground import MeshGround
from .navigation.navmesh.mesh import NavMesh
from .navigation.pathfinding.reachability import Region
from .scenario.name_check import NameChecker
from .scenario.orders import Order
from .scenario.rules.job_planner import Step
from .scenario.rules.job_tasks import PlanningDomain
from .scenario.scenario import Scenario
from .snapshot import Snapshot
from .systems.approach.slots import ApproachSlots
from .systems.approach.targets import StaticTarget
from .systems.jobs.job import Job
from .systems.jobs.site_group import SiteGroup
from .world import World

MEMORY = 256 * 2**20  # bytes; past this, every other checkpoint is dropped
RECENT = to_ticks(6)  # ticks whose events are at hand after a seek, for what is still on show
SPACING = 32  # ticks between checkpoints, at the least
EVENT_SIZE, SLOTS_SIZE = 200, 1000  # bytes of an event, and of the approach slots round one destination
# A large level or workforce is copied less often, so that copying stays a small share of playing.
OBJECTS_PER_TICK = 200

# Objects of these types never change, so checkpoints share them.
_SHARED = (
    Scenario,
    NameChecker,  # which only learns names, and has to keep those of orders that a seek plays again
    Terrain,
    Heightfield,
    MeshGround,
    FloorMask,
    Region,
    WallIndex,
    PlanningDomain,
    Step,
    MoveRequest,
    Outline,
    ApproachSlots,  # once they are frozen
)
# There are thousands of these, so a checkpoint saves their fields and does not copy them. See `snapshot`.
_RECORDS = (Job, StaticTarget, SiteGroup)


@dataclass(frozen=True, eq=False)
class _Checkpoint:
    """A snapshot of the world, with the sizes that count towards the memory limit."""

    tick: int
    world: Snapshot[World]
    recent: tuple[list[Event], ...]
    large: dict[int, np.ndarray]  # the large arrays, as in `ArrayCopies.by_id`
    own_size: int  # of those, and of the recent events, that the checkpoint before does not share
    slots_size: int  # as if it shared none
    meshes: list[NavMesh]  # shared with the checkpoint before, if none has changed since
    mesh_size: int
    notes: dict[str, Any] = field(default_factory=dict)


class Timeline:
    """Plays a scenario, keeps its orders, and seeks to any tick. A seek may replace `world`."""

    def __init__(self, scenario: Scenario, memory: int = MEMORY) -> None:
        self.world = World(scenario)  # a seek replaces it
        self.orders: list[Order] = sorted(scenario.orders, key=_tick_of)  # those of the past and the future
        self.end = 0  # the furthest tick that has been played with these orders
        self.recent: deque[list[Event]] = deque(maxlen=RECENT)  # a list for each tick, the latest last
        self._memory, self._spacing = memory, SPACING
        self._checkpoints: list[_Checkpoint] = []
        self._next_checkpoint: float = 0  # its tick
        self._spares = SpareBuffers()  # for the next checkpoint
        self._dropped: list[_Checkpoint] = []  # freeing one takes milliseconds, so a tick frees only one
        self._unfinished: _Checkpoint | None = None  # the next step saves its records, before it plays
        # The live navmeshes with their counts of changes when they were copied, and those copies.
        self._mesh_source: tuple[list[tuple[NavMesh, int]], list[NavMesh]] | None = None
        self._save_checkpoint()
        self._finish_checkpoint()

    @property
    def memory_used(self) -> int:
        meshes = {id(checkpoint.meshes): checkpoint.mesh_size for checkpoint in self._checkpoints}
        sizes = (each.world.size + each.own_size + each.slots_size for each in self._checkpoints)
        return sum(sizes) + sum(meshes.values())

    @property
    def notes(self) -> dict[str, Any] | None:
        """Where a viewer may keep its own state of the present tick, if that has a checkpoint."""
        at = bisect_right(self._checkpoints, self.world.tick, key=lambda checkpoint: checkpoint.tick) - 1
        return self._checkpoints[at].notes if self._checkpoints[at].tick == self.world.tick else None

    def step(self) -> None:
        self._finish_checkpoint()
        self.world.step()
        self.recent.append(self.world.events)
        self.end = max(self.end, self.world.tick)
        if self.world.tick >= self._next_checkpoint:
            with gc_paused():
                self._save_checkpoint()
        else:
            del self._dropped[-1:]
            self._spares.prepare()

    def give(self, order: Order) -> Order:
        """Give an order, as `World.give` does. Later orders stay, but later checkpoints are dropped."""
        timed = self.world.give(order)
        self.orders.insert(bisect_right(self.orders, self.world.tick, key=_tick_of), timed)
        self._forget_after(self.world.tick)
        return timed

    def take_over(self, stays: Callable[[Order], bool] = lambda _order: False) -> None:
        """Drop the orders that are yet to come, but for those that `stays` accepts."""
        self.revise(order for order in self.orders if _tick_of(order) < self.world.tick or stays(order))

    def revise(self, orders: Iterable[Order]) -> None:
        """Play on as if these had been the orders all along. They have to be valid for the scenario."""
        now = self.world.tick
        self.rewrite(orders)
        self.seek(now)

    def rewrite(self, orders: Iterable[Order]) -> None:
        """Replace the orders without replaying. If the past changes, go back to the last valid checkpoint."""
        self._finish_checkpoint()
        old = self.orders
        self.orders = sorted(orders, key=_tick_of)
        differences = (pair for pair in zip_longest(old, self.orders) if pair[0] != pair[1])
        if not (pair := next(differences, None)):
            return
        first_changed = min(_tick_of(order) for order in pair if order)
        self.world.learn_names(
            self.orders_between(first_changed, _tick_of(self.orders[-1])) if self.orders else ()
        )
        self._forget_after(first_changed)
        if first_changed < self.world.tick:
            self._restore(self._checkpoints[-1])
        self.world.expect(self.orders)

    def seek(self, tick: int) -> None:
        """Go to a tick, playing it first if need be."""
        self.seek_checkpoint(tick)
        while self.world.tick < tick:
            self.step()

    def seek_checkpoint(self, tick: int) -> None:
        """Restore the last checkpoint at or before a tick, unless the world is already nearer to it."""
        self._finish_checkpoint()
        tick = max(tick, 0)
        checkpoint = self._checkpoints[
            bisect_right(self._checkpoints, tick, key=lambda checkpoint: checkpoint.tick) - 1
        ]
        if not checkpoint.tick <= self.world.tick <= tick:
            self._restore(checkpoint)

    def orders_between(self, first: int, last: int) -> list[Order]:
        """Return the orders from the tick `first` to the tick `last`, both included."""
        start, stop = (bisect_right(self.orders, tick, key=_tick_of) for tick in (first - 1, last))
        return self.orders[start:stop]

    def _save_checkpoint(self) -> None:
        """Add a checkpoint of the present tick, and thin out the others if they take too much memory."""
        world, live = self.world, self.world.navigator.meshes
        if not (saved := self._saved_copy_of(live)):
            stamp, copies = self._mesh_source or ([], [])
            last = {mesh: copy for (mesh, _), copy in zip(stamp, copies, strict=True)}
            saved = [mesh.saved(last.get(mesh)) for mesh in live]
            self._mesh_source = _stamp(live), saved
        mesh_size = sum(mesh.nbytes for mesh in saved)  # as if they shared nothing
        caches: list[tuple[Any, Any]] = [(cache, None) for cache in world.navigator.caches()]
        substitutes = [*zip(live, saved, strict=True), *caches, *_constant_tables(world)]
        large = ArrayCopies(self._last_large(), self._spares)
        (chooser := world.game.approach.chooser).freeze()
        kept = Snapshot(world, _SHARED, _RECORDS, _records_of(world), substitutes, large)
        changed = self._new_array_sizes(large.by_id)
        recent, slots_size = tuple(self.recent), SLOTS_SIZE * len(chooser.slots)
        self._add(_Checkpoint(world.tick, kept, recent, large.by_id, 0, slots_size, saved, mesh_size))
        objects = kept.objects + kept.records + len(chooser.slots)
        self._next_checkpoint = world.tick + max(self._spacing, objects // OBJECTS_PER_TICK)
        self._unfinished = self._checkpoints[-1]
        self._thin_out()
        room = self._memory - self.memory_used
        if room < 0:  # the first checkpoint is too large on its own, so any other would be dropped at once
            self._next_checkpoint = math.inf
        # Much the same arrays will have changed by the next one.
        self._spares = SpareBuffers(changed if sum(changed) <= room else (), steps=SPACING - 1)

    def _finish_checkpoint(self) -> None:
        """Save the second half of the last checkpoint. It is lost if the world has been stepped directly."""
        last, self._unfinished = self._unfinished, None
        if last and last.tick == self.world.tick:
            last.world.finish()
        elif last:
            self._checkpoints = [each for each in self._checkpoints if each.world is not last.world]

    def _thin_out(self) -> None:
        """Drop every other checkpoint, and double the spacing, until they fit in the memory limit."""
        while self.memory_used > self._memory and len(self._checkpoints) > 1:
            self._dropped += self._checkpoints[1::2]
            thinned, self._checkpoints = self._checkpoints[::2], []
            for checkpoint in thinned:
                self._add(checkpoint)
            self._spacing *= 2

    def _add(self, checkpoint: _Checkpoint) -> None:
        since = checkpoint.tick - self._checkpoints[-1].tick if self._checkpoints else RECENT
        size = sum(self._new_array_sizes(checkpoint.large))
        size += EVENT_SIZE * sum(map(len, checkpoint.recent[-since:]))
        self._checkpoints.append(replace(checkpoint, own_size=size))

    def _new_array_sizes(self, large: dict[int, np.ndarray]) -> list[int]:
        """Return the bytes of each of these arrays that the last checkpoint does not share."""
        before = self._last_large()
        return [array.nbytes for key, array in large.items() if before.get(key) is not array]

    def _last_large(self) -> dict[int, np.ndarray]:
        return self._checkpoints[-1].large if self._checkpoints else {}

    def _saved_copy_of(self, live: list[NavMesh]) -> list[NavMesh] | None:
        """Return the checkpoints' copy of the live navmeshes, if they have one that is still up to date."""
        if not self._mesh_source or self._mesh_source[0] != _stamp(live):
            return None
        return next(
            (
                checkpoint.meshes
                for checkpoint in self._checkpoints
                if checkpoint.meshes is self._mesh_source[1]
            ),
            None,
        )

    def _restore(self, checkpoint: _Checkpoint) -> None:
        live = self.world.navigator.meshes
        if self._saved_copy_of(live) is not checkpoint.meshes:
            live = Cloner().clone(checkpoint.meshes)
            self._mesh_source = _stamp(live), checkpoint.meshes
        self.world = checkpoint.world.restore(zip(checkpoint.meshes, live, strict=True))
        self.recent = deque(checkpoint.recent, RECENT)
        self.world.expect(self.orders)

    def _forget_after(self, tick: int) -> None:
        if self._checkpoints[-1].tick > tick:
            self._checkpoints = [checkpoint for checkpoint in self._checkpoints if checkpoint.tick <= tick]
            self._next_checkpoint = self._checkpoints[-1].tick + self._spacing
        self.end = min(self.end, tick)


@contextmanager
def gc_paused() -> Iterator[None]:
    """Turn the garbage collector off while a world is built or copied: at a start, a checkpoint or a seek.

    Left on, it would scan a large level's records again and again as they grow. It would also promote each
    seek's world to its oldest generation, and every few seeks scan all of the checkpoints.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _stamp(meshes: list[NavMesh]) -> list[tuple[NavMesh, int]]:
    return [(mesh, mesh.changes) for mesh in meshes]


def _records_of(world: World) -> list[Collection[Any]]:
    """Return the records that may still change.

    A bare point never does, nor a `SiteGroup`, a store that has been removed or a chunk that is gathered.
    """
    game = world.game
    tables = game.job_system.jobs, game.sites.factories, game.sites.stores
    return [table.values() for table in tables]


def _constant_tables(world: World) -> list[tuple[Any, Any]]:
    """Return `Cloner` substitutes that share the long tables to which nothing writes."""
    return [(table, table) for table in (world.units.ids, world.units.row, world.units.authored)]


def _tick_of(order: Order) -> int:
    return to_ticks(order.time)
