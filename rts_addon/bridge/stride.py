"""The ground speed at which a walk or run clip keeps its feet planted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..core.animation.states import STATE_INDEX
from ..core.arrays import Floats
from .changes import changes
from .hierarchy import Part
from .puppet import Puppet
from .repertoire import Repertoire
from .scenery import mesh_of, shaped_instances
from .size import transformed
from .stage import mark_throwaway

POSES = 32
TOUCHING = 0.02  # of the unit's height above the soles
HOPELESS_SLIDE = 0.8  # a clip that slides more at its best speed has no planted foot to go by


@contextmanager
def fitting_room(
    parts: list[Part], frame: Matrix, repertoire: Repertoire
) -> Iterator[Callable[[str], Floats]]:
    """Gives a function from a state to the vertices [pose, V, 3] of one cycle, with +X ahead."""
    scene = mark_throwaway(bpy.data.scenes.new("RTS Fitting Room"))
    made: list[Any] = [scene]

    def mark(obj: Any) -> Any:
        made.append(obj)
        return mark_throwaway(obj)

    def track(state: str) -> Floats:
        progress = np.linspace(0, 1, POSES + 1)[:, None]
        clip = np.full(progress.shape, STATE_INDEX[state])
        shapes = [shape(pose) for pose in repertoire.poses(clip, progress, np.ones_like(progress))]
        steady = len({len(points) for points in shapes}) == 1  # a modifier may change the vertex count
        return np.array(shapes if steady else shapes[:1])

    def shape(pose: Floats) -> Floats:
        puppet.pose(repertoire.channels, pose)
        scene.view_layers[0].update()
        instances = shaped_instances(scene.view_layers[0].depsgraph)
        found = [transformed(mesh_of(instance.object)[0], instance.matrix_world) for instance, _ in instances]
        return np.concatenate([np.zeros((0, 3)), *found])

    with changes.ignoring():
        try:
            puppet = Puppet("Fitting", parts, frame, scene.collection, mark)
            yield track
        finally:
            bpy.data.batch_remove(made)


def stride(track: Floats, direction: tuple[float, float] = (1, 0)) -> tuple[float, float] | None:
    """The length of one cycle in this direction, and how much the planted foot still slides, from 0 to 1."""
    if len(track) < 3 or not track.shape[1]:
        return None
    height = track[..., 2]
    low = height < np.quantile(height.min(axis=1), 0.4) + TOUCHING * np.ptp(height)
    steps = np.diff(track[..., :2], axis=0) * (len(track) - 1)  # a cycle
    planted = [step[touch] for step, touch in zip(steps, low[1:] & low[:-1], strict=True) if touch.any()]
    if not planted:
        return None
    lengths = np.geomspace(0.05, 8, 400) * np.ptp(height)
    ground = lengths[:, None, None] * np.array(direction)
    slips = [np.linalg.norm(step[:: len(step) // 64 + 1] + ground, axis=2).min(axis=1) for step in planted]
    slide = np.median(slips, axis=0) / lengths  # the median leaves out touch-down and lift-off
    best = slide.argmin()
    return (float(lengths[best]), float(slide[best])) if slide[best] < HOPELESS_SLIDE else None
