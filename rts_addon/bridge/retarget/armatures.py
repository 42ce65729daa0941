"""Reads Blender's armatures and actions into arrays, and writes a retargeted clip back as an action."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Action
from mathutils import Matrix

from ...core.base.arrays import Floats
from ..blender.hierarchy import Part, armature_of
from ..blender.meshes import read_all, transformed, vertices
from ..blender.versions import new_action
from ..rig.clip_table import ClipTable
from ..rig.sampling import LINEAR, ActionSamples
from ..rig.scratch_rig import open_scratch_rig
from ..rig.size import yaw_of
from .bone_names import plain_names
from .skeleton import Skeleton, SkeletonMotion, normalised

SKIN_SAMPLES = 1200  # vertices of the feet, and as many of the rest
SAME_TURN = 0.04  # between the elements of two rotation matrices: about two degrees
SAME_PLACE = 0.02  # of the skeleton's size
_PLACING = ("COPY_TRANSFORMS", "COPY_ROTATION", "ARMATURE")
_IK_SWITCH = "IK_FK"  # Rigify's property, which is 1 for FK


def main_armature(parts: list[Part]) -> int | None:
    """The index of the part that has the most bones, if any has some."""
    rigs = [index for index, part in enumerate(parts) if part.obj.type == "ARMATURE" and part.obj.data.bones]
    return max(rigs, key=lambda index: len(parts[index].obj.data.bones), default=None)


class ArmatureRig:
    """One armature among a model's parts, seen from the model's own frame."""

    def __init__(self, parts: list[Part], index: int) -> None:
        self.parts, self.index, self.obj = parts, index, parts[index].obj
        top = parts[0].matrix
        self._frame = Matrix.Translation(top.translation) @ Matrix.Rotation(yaw_of(top), 4, "Z")
        self._matrix = np.array(self._frame.inverted() @ parts[index].matrix)
        self._bones = [bone for bone in self.obj.data.bones if not bone.parent]
        for bone in self._bones:
            self._bones += bone.children
        self.names = tuple(bone.name for bone in self._bones)
        self._rests = self._matrix @ np.array([bone.matrix_local for bone in self._bones])  # [B, 4, 4]

    @cached_property
    def skeleton(self) -> Skeleton:
        number = {name: index for index, name in enumerate(self.names)}
        live = [
            (number[bone.name], each)
            for bone in self.obj.pose.bones
            for each in bone.constraints
            if each.enabled and each.influence > 0.5
        ]
        followers = {
            number[name]: steered
            for bone, ik in live
            if ik.type == "IK"
            for name, steered in ((ik.subtarget, bone), (ik.pole_subtarget, self._parent(bone)))
            if name in number and steered >= 0
        }
        return Skeleton(
            self.names,
            tuple(map(self._parent, range(len(self.names)))),
            self._rests[:, :3, 3],
            transformed(np.array([bone.tail_local for bone in self._bones]), self._matrix),
            *self._skin(number),
            frozenset(bone for bone, each in live if each.type in _PLACING),
            followers,
        )

    def twin_names(self, other: "ArmatureRig") -> dict[str, str] | None:
        """The other rig's name for each bone of this one, if both rest alike and so can share actions."""
        theirs = dict(zip(plain_names(other.names), other._bones, strict=True))
        named = [
            (bone, other.obj.data.bones.get(bone.name) or theirs.get(words))
            for bone, words in zip(self._bones, plain_names(self.names), strict=True)
        ]
        pairs = [(bone, twin) for bone, twin in named if twin]
        names = {bone.name: twin.name for bone, twin in pairs}
        if len(pairs) < max(0.8 * min(len(self.names), len(other.names)), 1):
            return None
        size = np.ptp([bone.head_local for bone in self._bones], axis=0).max() or 1
        for bone, twin in pairs:
            gap = np.abs(np.array(bone.matrix_local) - np.array(twin.matrix_local))
            modes = (
                self.obj.pose.bones[bone.name].rotation_mode,
                other.obj.pose.bones[twin.name].rotation_mode,
            )
            same_parent = names.get(getattr(bone.parent, "name", "")) == getattr(twin.parent, "name", None)
            turn = gap[:3, :3].max() if bone.children else 0  # an importer guesses how a leaf is turned
            if (
                turn > SAME_TURN
                or gap[:3, 3].max() > SAME_PLACE * size
                or len(set(modes)) > 1
                or not same_parent
            ):
                return None
        return names

    def motion(self, samples: ActionSamples, poses: int) -> SkeletonMotion:
        """Play a clip on a copy of the rig, with its constraints, and read evenly spaced poses."""
        table = ClipTable(self.parts, self.skeleton.size, {"clip": [samples]})
        order = [self.obj.pose.bones.find(name) for name in self.names]
        found = []
        with open_scratch_rig(self.parts, self._frame) as scratch:
            for obj in scratch.puppet.objects:
                obj.hide_viewport = obj.type == "MESH"
            for row in table.clip_poses("clip", 0, np.linspace(0, 1, poses)):
                scratch.puppet.pose(table.channels, row)
                scratch.view_layer.update()
                posed = scratch.puppet.objects[self.index].evaluated_get(scratch.view_layer.depsgraph)
                matrices = read_all(posed.pose.bones, "matrix", np.float32, 16).reshape(-1, 4, 4)
                found.append(np.array(posed.matrix_world) @ matrices[order].transpose(0, 2, 1))
        world = np.array(found)
        rest_axes, axes = (normalised(m[..., :3, :3].swapaxes(-1, -2)) for m in (self._rests, world))
        return SkeletonMotion(axes.swapaxes(-1, -2) @ rest_axes, world[..., :3, 3])

    def action(self, name: str, motion: SkeletonMotion, keyed: Collection[int], frames: Floats) -> Action:
        """Write a motion as an ordinary action, with a key at each of the frames."""
        world = np.tile(np.eye(4), (*motion.heads.shape[:2], 1, 1))
        world[..., :3, :3], world[..., :3, 3] = motion.turns @ self._rests[:, :3, :3], motion.heads
        poses = np.linalg.inv(self._matrix) @ world
        action, curves = new_action(name, self.obj.name)
        for index in sorted(keyed):
            pose_bone = self.obj.pose.bones[self.names[index]]
            for attribute, values in _channels(pose_bone, self._bases(poses, index)).items():
                for item, column in enumerate(values.T):
                    _add_curve(curves, pose_bone.path_from_id(attribute), item, frames, column)
        for pose_bone in self.obj.pose.bones:
            if _IK_SWITCH in pose_bone:
                _add_curve(curves, f'{pose_bone.path_from_id()}["{_IK_SWITCH}"]', 0, frames, np.ones(1))
        return action

    def _parent(self, index: int) -> int:
        parent = self._bones[index].parent
        return self.names.index(parent.name) if parent else -1

    def _bases(self, poses: Floats, index: int) -> list[Matrix]:
        """A bone's local transform in each pose, whatever it inherits from its parent."""
        bone, above = self._bones[index], self._parent(index)
        rest = bone.parent.matrix_local if bone.parent else Matrix()
        parents = poses[:, above] if bone.parent else np.tile(np.eye(4), (len(poses), 1, 1))
        return [
            bone.convert_local_to_pose(
                Matrix(own),
                bone.matrix_local,
                parent_matrix=Matrix(parent),
                parent_matrix_local=rest,
                invert=True,
            )
            for own, parent in zip(poses[:, index].tolist(), parents.tolist(), strict=True)
        ]

    def _skin(self, number: dict[str, int]) -> tuple[Floats, Floats]:
        """A sample of the vertices that the bones deform, denser at the feet, and their weights."""
        skins = [
            (part.obj, transformed(vertices(part.obj.data), self._frame.inverted() @ part.matrix))
            for part in self.parts
            if part.obj.type == "MESH"
            and part.obj.parent_type != "BONE"
            and armature_of(part.obj) == self.obj
        ]
        points = np.concatenate([np.zeros((0, 3)), *(found for _, found in skins)])
        if not len(points):
            return points, np.zeros((0, len(number)))
        low = np.flatnonzero(points[:, 2] < points[:, 2].min() + 0.06 * np.ptp(points[:, 2]))
        chosen = np.union1d(
            *(rows[:: len(rows) // SKIN_SAMPLES + 1] for rows in (low, np.arange(len(points))))
        )
        weights, first = np.zeros((len(chosen), len(number))), 0
        for obj, found in skins:
            bones = {group.index: number[group.name] for group in obj.vertex_groups if group.name in number}
            for row in np.flatnonzero((chosen >= first) & (chosen < first + len(found))):
                for member in obj.data.vertices[chosen[row] - first].groups:
                    if member.group in bones:
                        weights[row, bones[member.group]] = member.weight
            first += len(found)
        held = weights.sum(axis=1) > 0
        return points[chosen][held], weights[held] / weights[held].sum(axis=1, keepdims=True)


def _channels(pose_bone: Any, bases: list[Matrix]) -> dict[str, Floats]:
    """Split local transforms into the location and the kind of rotation that the bone uses."""
    turns: list[Any] = [basis.to_quaternion() for basis in bases]
    mode = pose_bone.rotation_mode
    for index in range(1, len(turns)):
        if turns[index].dot(turns[index - 1]) < 0:
            turns[index].negate()
    attribute = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode)
    if mode == "AXIS_ANGLE":
        turns = [(turn.angle, *turn.axis) for turn in turns]
    elif not attribute:
        for index, turn in enumerate(turns):
            turns[index] = turn.to_euler(mode, turns[index - 1]) if index else turn.to_euler(mode)
    locations = np.array([basis.translation for basis in bases])
    return {"location": locations, attribute or "rotation_euler": np.array(turns)}


def _add_curve(curves: Any, path: str, index: int, frames: Floats, values: Floats) -> None:
    if np.ptp(values) < 1e-5:
        frames, values = np.unique(frames[[0, -1]]), values[0]
    curve = curves.new(path, index=index)
    curve.keyframe_points.add(len(frames))
    keys = np.column_stack(np.broadcast_arrays(frames, values))
    curve.keyframe_points.foreach_set("co", keys.astype(np.float32).ravel())
    curve.keyframe_points.foreach_set("interpolation", [LINEAR] * len(frames))
    curve.update()
