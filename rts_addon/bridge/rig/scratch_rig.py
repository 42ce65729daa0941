"""Poses a puppet in a temporary scene, to measure what clips do to its mesh."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Object, ViewLayer
from mathutils import Matrix

from ...core.base.arrays import Floats
from ..blender.change_tracker import changes
from ..blender.hierarchy import Part, armature_of
from ..blender.meshes import transformed, vertices
from ..stage.stage import TemporaryData
from .clip_table import ClipTable
from .puppet import Puppet

POSES = 48
MOST_POINTS = 20_000
_HOLDING = re.compile("(?i)hand|palm|wrist|weapon|tool|prop")


class ScratchRig:
    """A puppet whose deformed vertices can be read, in the unit's frame: at its feet, with +X ahead."""

    def __init__(self, puppet: Puppet, view_layer: ViewLayer) -> None:
        self.puppet, self.view_layer = puppet, view_layer

    def track(self, clip_table: ClipTable, state: str, variant: int = 0, poses: int = POSES) -> Floats:
        """Return the vertex positions [poses + 1, V, 3] from a clip's start to its end."""
        props, shapes = self.carried(clip_table), []
        for pose in clip_table.clip_poses(state, variant, np.linspace(0, 1, poses + 1)):
            self.puppet.pose(clip_table.channels, pose)
            self.view_layer.update()
            shapes.append(self._points(props))
        steady = len({len(points) for points in shapes}) == 1  # a modifier may change the vertex count
        return np.array(shapes if steady else shapes[:1])

    def joints(self) -> dict[str, Floats]:
        """Return the position of each bone and object in the last pose, by name."""
        return _joints(((obj, obj.matrix_world) for obj in self.evaluated()), at_rest=False)

    def carried(self, clip_table: ClipTable) -> list[Object]:
        """Return the props and weapons, which are no part of the body."""
        objects = self.puppet.objects
        return [objects[part] for part in clip_table.channels.props] + _held_objects(objects)

    def evaluated(self) -> list[Object]:
        return [obj.evaluated_get(self.view_layer.depsgraph) for obj in self.puppet.objects]

    def _points(self, left_out: list[Object]) -> Floats:
        shown = [obj for obj in self.evaluated() if not obj.hide_viewport and obj.original not in left_out]
        found = [(vertices(obj.data), obj) for obj in shown if obj.type == "MESH"] or [
            (np.reshape([(*bone.head, *bone.tail) for bone in obj.pose.bones], (-1, 3)), obj)
            for obj in shown
            if obj.pose
        ]
        thinning = sum(len(points) for points, _ in found) // MOST_POINTS + 1
        in_frame = (transformed(points[::thinning], obj.matrix_world) for points, obj in found)
        return np.concatenate([np.zeros((0, 3)), *in_frame])


def _held_objects(objects: list[Object]) -> list[Object]:
    """The rigid things that a skinned character holds. A sword that trails on the ground is no foot."""
    if not any(obj.type == "MESH" and obj.parent_type != "BONE" for obj in objects):
        return []
    return [obj for obj in objects if obj.parent_type == "BONE" and _HOLDING.search(obj.parent_bone)]


def joints_of(parts: list[Part], frame: Matrix) -> dict[str, Floats]:
    """Return the position of each bone and object at rest, by name, in a unit's frame."""
    return _joints(((part.obj, frame.inverted() @ part.matrix) for part in parts), at_rest=True)


def _joints(placed: Iterable[tuple[Object, Matrix]], at_rest: bool) -> dict[str, Floats]:
    found = {}
    for obj, matrix in placed:
        middle = np.mean(obj.bound_box, axis=0, keepdims=True)  # an import may leave all origins in one spot
        if not (at_rest and armature_of(obj)):
            found[obj.name.rpartition(":")[2]] = transformed(middle, matrix)[0]
        for bone in obj.pose.bones if obj.pose else ():
            found[bone.name] = np.array(matrix @ (bone.bone.head_local if at_rest else bone.head))
    return found


@contextmanager
def open_scratch_rig(parts: list[Part], frame: Matrix) -> Iterator[ScratchRig]:
    """Provide a scratch rig of these parts, and delete it and its scene afterwards."""
    made = TemporaryData()
    scene = made.mark(bpy.data.scenes.new("RTS Scratch"))
    with changes.ignoring():
        try:
            yield ScratchRig(
                Puppet("Scratch", parts, frame, scene.collection, made.mark), scene.view_layers[0]
            )
        finally:
            made.remove_all()
