"""Plants the feet of a bake's real rigs, from their recorded motion.

A planter has a short memory. So a long take is cut into stretches, each with a run-up, which are all planted
at once as if they were so many units.
"""

from collections.abc import Mapping

import numpy as np

from ....core.base.arrays import Floats, Ints
from ....core.base.clock import TICK_RATE
from ....core.base.geometry2d import Points, to_points
from ....core.legs.foot_planter import MEMORY, FootPlanter
from ....core.legs.motion import BodyPlaces, ClipFeet, Footing
from ...legs.foot_tracker import clock_shift
from ...legs.leg_rig import LegRig
from ...posing.offsets import PoseOffsets
from .bake_samples import BakeSamples

STRETCH = 2 * MEMORY  # ticks
BATCH = 50_000  # ticks of all units that are planted together, at most


class FootSamples:
    """Gives the foot IK of each rig at every sample. `rigs` are by slot."""

    def __init__(self, samples: BakeSamples, rigs: Mapping[int, LegRig]) -> None:
        self._samples, self._waiting = samples, dict(rigs)
        self._planted: dict[int, tuple[LegRig, Footing]] = {}  # by row, with a footing for each tick
        times = np.round(samples.frames * TICK_RATE / samples.fps, 6)
        ticks = np.arange(int(np.ceil(times[-1])) + 1)
        # A tick that nearly falls on a frame has no sample of its own.
        self._sample_of: Ints = np.interp(ticks, times, np.arange(len(times))).round().astype(int)
        times[self._sample_of] = ticks
        self._tick_of: Ints = np.ceil(times).astype(int)
        self._lag = self._tick_of - times
        starts, self._grounds = zip(*samples.grounds, strict=True)
        self._ground_of = np.searchsorted(starts, ticks, side="right") - 1

    def offsets(self, row: int) -> PoseOffsets | None:
        """Return a unit's offsets, or None if it has no foot IK. Each unit can be asked for once."""
        if rig := self._waiting.get(row):
            alike = [other for other, its_own in self._waiting.items() if its_own is rig and other != row]
            self._plant(rig, [row, *alike[: BATCH // len(self._sample_of)]])
        if row not in self._planted:
            return None
        rig, by_tick = self._planted.pop(row)
        footing = by_tick[self._tick_of].back_towards(by_tick[np.maximum(self._tick_of - 1, 0)], self._lag)
        (trajectories, column), (layers, _) = (
            self._samples.trajectories_of(row),
            self._samples.animation_of(row),
        )
        tilt = trajectories.rotations(column)[:, :2]
        goals = rig.goals(layers, rig.clip_table.poses(layers), self._places(row), tilt, footing)
        return rig.solver.solve(goals)

    def _plant(self, rig: LegRig, rows: list[int]) -> None:
        count, at = len(self._sample_of), self._sample_of
        bodies = BodyPlaces.joined([self._places(row)[at] for row in rows])
        animations = [self._samples.animation_of(row) for row in rows]
        clips = ClipFeet.joined([rig.clip_feet(layers[at]) for layers, _ in animations])
        is_new = np.concatenate([np.diff(shown[at], prepend=False) & shown[at] for _, shown in animations])
        starts = np.arange(0, max(count - MEMORY, 1), STRETCH)
        firsts, starts = (count * np.arange(len(rows))).repeat(len(starts)), np.tile(starts, len(rows))
        ticks = starts

        def ground(points: Points, z: Floats, units: Ints) -> Floats:
            which, heights = self._ground_of[ticks[units]], np.empty(len(points))
            for number in np.unique(which).tolist():
                heights[which == number] = self._grounds[number].exact_height_at(
                    points[which == number], z[which == number]
                )
            return heights

        planter = FootPlanter(rig.standing, bodies[firsts + ticks], clips[firsts + ticks], ground)
        planted = planter.footing[np.arange(len(rows)).repeat(count) * (len(starts) // len(rows))]
        for step in range(1, min(MEMORY + STRETCH, count)):
            ticks = np.minimum(starts + step, count - 1)
            index = firsts + ticks
            planter.step(bodies[index], clips[index], ground, is_new[index])
            counts = (starts + step < count) & ((starts == 0) | (step >= MEMORY))
            planted[index[counts]] = planter.footing[counts]
        for number, row in enumerate(rows):
            del self._waiting[row]
            self._planted[row] = rig, planted[number * count : (number + 1) * count]

    def _places(self, row: int) -> BodyPlaces:
        """Return where a unit is at each sample."""
        trajectories, column = self._samples.trajectories_of(row)
        position, heading = trajectories.position[:, column], trajectories.heading[:, column]
        size = np.full(len(heading), float(self._samples.height[row]))
        ticks = self._tick_of + clock_shift(self._samples.slots.ids[row])
        return BodyPlaces(
            to_points(position[:, :2]), position[:, 2].astype(float), heading.astype(float), size, ticks
        )
