"""Keeps the feet of a preview's real rigs planted, tick by tick, with one planter for each kind of rig."""

import copy
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.animation.layers import ClipBlend, Layers
from ...core.base.arrays import Floats, Ints
from ...core.base.geometry2d import to_points
from ...core.legs.foot_planter import MEMORY, FootPlanter
from ...core.legs.ground_probe import GroundHeights
from ...core.legs.motion import BodyPlaces
from ...core.render_state import RenderState
from ...core.world import World
from .leg_ik import LegGoals
from .leg_rig import LegRig

MOST_QUEUED = 30  # ticks. More would save no time, and take more memory


@dataclass(frozen=True, eq=False)
class TickMotion:
    """What foot planting reads of one tick. Arrays are by row."""

    tick: int
    ids: Sequence[str]
    position: Floats  # [N, 2]
    z: Floats
    heading: Floats
    layers: Callable[[Ints], Layers]  # of some rows
    ground: GroundHeights

    @staticmethod
    def of(world: World) -> "TickMotion":
        units, ground = world.units, world.ground.surface
        return TickMotion(
            world.tick,
            units.ids,
            units.position,
            units.z,
            units.heading,
            world.animation_layers,
            lambda points, z, _units: ground.exact_height_at(points, z),
        )

    def bodies(self, rows: Ints, size: Floats, shift: Ints) -> BodyPlaces:
        return BodyPlaces(
            to_points(self.position[rows]), self.z[rows], self.heading[rows], size, self.tick + shift
        )


def clock_shift(name: str) -> int:
    """Return by how many ticks a unit's steps are out of time with others'."""
    return zlib.crc32(name.encode()) % 24


@dataclass(frozen=True, eq=False)
class _Herd:
    """The units of one rig, and their planter."""

    rows: Ints  # sorted
    ids: list[str]
    size: Floats
    shift: Ints
    planter: FootPlanter


@dataclass(frozen=True, eq=False)
class _QueuedTick:
    """What the planters have yet to take in of one tick."""

    bodies: list[BodyPlaces]  # by herd
    layers: Layers  # of all herds, one after the other
    ground: GroundHeights


@dataclass(frozen=True, eq=False)
class SavedFeet:
    """A tracker's state at one tick."""

    herds: dict[LegRig, _Herd]


class FootTracker:
    """Follows a preview's ticks, and gives the IK goals that plant the feet at any moment of the last."""

    def __init__(self) -> None:
        # Of a rig that is shown on the spot: from there to where it is on its ground.
        self.travel = np.zeros(3)
        self._herds: dict[LegRig, _Herd] = {}
        self._rigs: Mapping[int, LegRig] | None = None
        self._motion: TickMotion | None = None
        self._waiting: tuple[Mapping[int, LegRig], Floats] | None = None  # rigs and heights, until a tick
        self._queued: list[_QueuedTick] = []
        self._since = 0  # the tick from which it has followed without a gap

    @property
    def tick(self) -> int | None:
        return self._motion.tick if self._motion else None

    def follow(self, motion: TickMotion) -> None:
        """Take in a tick. After any but the one before, the feet start afresh."""
        self.queue(motion)
        self._catch_up()

    def queue(self, motion: TickMotion) -> None:
        """As `follow`, but the feet are moved only once they are needed, so its ground must not change.

        Posing the clips' legs is most of the work, and costs little more for many ticks at once than for one.
        """
        last, self._motion = self.tick, motion
        if last == motion.tick - 1:
            self._enqueue(motion)
        elif last != motion.tick:
            self._since, self._queued = motion.tick, []
            self._herds = {rig: self._herd(rig, herd.rows, herd.size) for rig, herd in self._herds.items()}
        if self._waiting:
            self.set_rigs(*self._waiting)

    def forget(self) -> None:
        """Let the next tick start afresh, since the past has changed."""
        self._catch_up()
        self._motion = None

    def set_rigs(self, rigs: Mapping[int, LegRig], height: Floats) -> None:
        """Say which rows have foot IK now. Those that had it go on as they were."""
        if not self._motion:
            self._waiting = rigs, height
            return
        self._waiting = None
        self._catch_up()
        ids, herds = self._motion.ids, self._herds
        if rigs == self._rigs and all(h.ids == [ids[row] for row in h.rows.tolist()] for h in herds.values()):
            return
        rows_of = defaultdict(list)
        for row in sorted(rigs):
            rows_of[rigs[row]].append(row)
        self._rigs = rigs
        self._herds = {rig: self._herd(rig, np.array(rows), height[rows]) for rig, rows in rows_of.items()}
        for rig in self._herds.keys() & herds.keys():
            old, new = herds[rig], self._herds[rig]
            _, at, was_at = np.intersect1d(new.ids, old.ids, return_indices=True)
            new.planter.take_over(at, old.planter, was_at)

    def goals(self, rig: LegRig, rows: Ints, render_state: RenderState, poses: Floats) -> LegGoals:
        self._catch_up()
        herd = self._herds[rig]
        at, position = np.searchsorted(herd.rows, rows), render_state.position[rows] + self.travel
        footing = herd.planter.footing.back_towards(herd.planter.earlier, np.full(1, render_state.lag))
        heading = render_state.heading[rows]
        bodies = BodyPlaces(
            to_points(position[:, :2]), position[:, 2], heading, herd.size[at], herd.shift[at]
        )
        return rig.goals(render_state.layers[rows], poses, bodies, render_state.tilt[rows], footing[at])

    def save(self) -> SavedFeet | None:
        """Return the state, unless it has not followed for long enough to be what a replay would give."""
        is_settled = self._motion and (not self._since or self._motion.tick - self._since >= MEMORY)
        if not is_settled:
            return None
        self._catch_up()
        return SavedFeet(_copied(self._herds))

    def restore(self, saved: SavedFeet, motion: TickMotion) -> bool:
        """Go back to a saved state, and its tick. Returns False if it is of other rigs."""
        if saved.herds.keys() != self._herds.keys():
            return False
        self._herds, self._motion, self._since, self._rigs = _copied(saved.herds), motion, 0, None
        self._queued = []
        return True

    def _herd(self, rig: LegRig, rows: Ints, size: Floats) -> _Herd:
        assert self._motion
        is_there = rows < len(self._motion.ids)  # a seek may go back to before a unit came
        rows, size = rows[is_there], size[is_there]
        self._rigs = self._rigs if is_there.all() else None
        ids = [self._motion.ids[row] for row in rows.tolist()]
        shift = np.array(list(map(clock_shift, ids)), int)
        bodies, clip = self._motion.bodies(rows, size, shift), rig.clip_feet(self._motion.layers(rows))
        planter = FootPlanter(rig.standing, bodies, clip, self._motion.ground)
        return _Herd(rows, ids, size, shift, planter)

    def _enqueue(self, motion: TickMotion) -> None:
        if not (herds := self._herds.values()):
            return
        layers = motion.layers(np.concatenate([herd.rows for herd in herds]))
        if self._queued and (
            len(self._queued) >= MOST_QUEUED or not _are_alike(self._queued[0].layers, layers)
        ):
            self._catch_up()
        bodies = [motion.bodies(herd.rows, herd.size, herd.shift) for herd in herds]
        self._queued.append(_QueuedTick(bodies, layers, motion.ground))

    def _catch_up(self) -> None:
        ticks, self._queued = self._queued, []
        if not ticks:
            return
        layers = _joined([tick.layers for tick in ticks])
        places = np.arange(len(layers.weight)).reshape(len(ticks), -1)
        start = 0
        for index, (rig, herd) in enumerate(self._herds.items()):
            count = len(herd.rows)
            clips = rig.clip_feet(layers[places[:, start : start + count].ravel()])
            for number, tick in enumerate(ticks):
                herd.planter.step(
                    tick.bodies[index], clips[number * count : (number + 1) * count], tick.ground
                )
            start += count


def _are_alike(one: Layers, other: Layers) -> bool:
    return one.names == other.names and (one.additive is None) == (other.additive is None)


def _joined(parts: list[Layers]) -> Layers:
    """Concatenate layers that are alike."""

    def arrays(blends: Iterable[ClipBlend]) -> Iterator[Any]:
        return map(np.concatenate, zip(*(blend.arrays for blend in blends), strict=True))

    if len(parts) == 1:
        return parts[0]
    additives = [part.additive for part in parts if part.additive]
    clip, variant, progress, weight = arrays(parts)
    upper, props = (
        ClipBlend(*arrays(part.upper for part in parts)),
        np.concatenate([part.props for part in parts]),
    )
    additive = ClipBlend(*arrays(additives)) if additives else None
    return Layers(clip, variant, progress, weight, upper, props, parts[0].names, additive)


def _copied(herds: dict[LegRig, _Herd]) -> dict[LegRig, _Herd]:
    return {rig: replace(herd, planter=copy.copy(herd.planter)) for rig, herd in herds.items()}
