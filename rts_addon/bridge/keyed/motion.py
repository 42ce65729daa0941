"""Samples where keyed objects are over time, and picks the few moments at which the game has to follow them.

The samples come from a throwaway scene that holds only those objects. Stepping the user's scene would
evaluate every rig in it, a thousand times over.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.base.arrays import Floats
from ..blender.hierarchy import instanced_collection
from ..blender.meshes import transformed
from ..stage import stage

RATE = 8  # samples a second
ENDLESS_SECONDS = 180  # for how long a motion without an end is followed, unless the frame range is longer
MAX_SAMPLES, MIN_SAMPLES, MAX_POSES = 4000, 60, 20_000  # a pose is one object in one sample
STILL = 0.002  # a movement of less than this fraction of the tolerance is none
_HIDDEN = 1e9  # where a hidden object is taken to be
_CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


@dataclass(frozen=True)
class Motion:
    """The corners [samples, K, 3] of the bounding boxes of an object's keyed parts, at some frames."""

    frames: list[int]
    corners: Floats
    is_endless: bool

    def moments(self, tolerance: float, most: int) -> list[int]:
        """The samples at which it has come to rest, or has moved by the tolerance since the last moment.

        The tolerance is doubled until at most `most` are left, but never so far that a swing is missed.
        """
        shown = np.where(self.corners < _HIDDEN, self.corners, np.nan)
        swing = np.nan_to_num(np.fmax.reduce(shown) - np.fmin.reduce(shown)).max()
        while len(found := self._moments(tolerance, False)) > most and tolerance < swing / 4:
            tolerance *= 2
        return found

    def departures_and_rests(self, tolerance: float) -> list[int]:
        """The samples at which it has come to rest, or has first moved by the tolerance since it rested."""
        return self._moments(tolerance, True)

    def pose(self, sample: int) -> bytes:
        """A key that is equal for samples in which it is in the same place."""
        return (self.corners[sample].round(4) + 0).tobytes()

    def _moments(self, tolerance: float, only_departures: bool) -> list[int]:
        steps = np.abs(np.diff(self.corners, axis=0)).max(axis=(1, 2))
        rests = [*(steps <= STILL * tolerance).tolist(), not self.is_endless]
        # Where it turns back, it is at rest for an instant.
        moves = np.diff(self.corners, axis=0)
        turns = [False, *((moves[1:] * moves[:-1]).sum(axis=(1, 2)) < 0).tolist(), False]
        found, last, has_rested = [], 0, True
        for sample in (np.flatnonzero(steps) + 1).tolist():
            moved = np.abs(self.corners[sample] - self.corners[last]).max()
            stops = rests[sample] and moved > tolerance / 10
            stops |= turns[sample] and moved > tolerance / 2
            if stops or (moved >= tolerance and (has_rested or not only_departures)):
                found.append(last := sample)
                has_rested = stops
        return found


def sample_motions(
    scene: Scene,
    view_layer: ViewLayer,
    parts: Mapping[Object, Mapping[Object, float]],
    in_place: bool,
) -> dict[Object, Motion]:
    """`parts` has each object's keyed parts with their last frames. `in_place` steps the scene itself."""
    lasts = {obj: last for each in parts.values() for obj, last in each.items()}
    frames = _frames(scene, list(lasts.values()))
    poses: dict[Object, list[Floats]] = {obj: [] for obj in lasts}
    with _scene_of(list(lasts), scene, view_layer, in_place) as (stepped, layer):
        for frame in frames:
            stepped.frame_set(frame)
            for obj, taken in poses.items():
                is_over = len(taken) > 1 and frames[len(taken) - 1] >= lasts[obj]
                taken.append(taken[-1] if is_over else _corners(obj, layer.depsgraph))
    return {
        top: Motion(frames, np.concatenate([poses[obj] for obj in each], axis=1), math.inf in each.values())
        for top, each in parts.items()
    }


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def _frames(scene: Scene, lasts: list[float]) -> list[int]:
    """The frames to sample. They do not depend on the take, whose length changes as it is played."""
    start, stride = scene.frame_start, max(round(frame_rate(scene) / RATE), 1)
    end = math.ceil(max([start, *filter(math.isfinite, lasts)]))
    frames = [*range(start, end, max(stride, (end - start) // MAX_SAMPLES)), end]
    if endless := lasts.count(math.inf):
        horizon = max(scene.frame_end, start + round(ENDLESS_SECONDS * frame_rate(scene)))
        count = min(max(MAX_POSES // endless, MIN_SAMPLES), MAX_SAMPLES)
        frames += range(end + stride, horizon + 1, stride)[:count]
    return frames


@contextmanager
def _scene_of(
    objects: list[Object], scene: Scene, view_layer: ViewLayer, in_place: bool
) -> Iterator[tuple[Scene, ViewLayer]]:
    if in_place:
        yield scene, view_layer
        return
    spare = stage.mark_throwaway(bpy.data.scenes.new("RTS Preview (sampling)"))
    try:
        spare.render.fps, spare.render.fps_base = scene.render.fps, scene.render.fps_base
        for obj in objects:
            spare.collection.objects.link(obj)
        yield spare, spare.view_layers[0]
    finally:
        stage.remove({spare})


def _corners(obj: Object, depsgraph: Any) -> Floats:
    """The world-space corners of the object's bounding box, and of those of the collection that it shows."""
    evaluated = obj.evaluated_get(depsgraph)
    corners = _CUBE if obj.type == "EMPTY" else np.array(evaluated.bound_box)
    if collection := instanced_collection(obj):
        corners = np.concatenate([corners, *(_corners(each, depsgraph) for each in collection.all_objects)])
    if evaluated.hide_viewport:
        return np.full(corners.shape, _HIDDEN)
    return transformed(corners, evaluated.matrix_world)
