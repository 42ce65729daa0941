"""Plays a rig's standing and walking clips in Blender, and records what its joints and low vertices do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Bools, Floats, Ints
from ..blender.hierarchy import Part, armature_of
from ..blender.meshes import read_all, transformed, vertices
from ..posing.offsets import Joint
from ..posing.rotations import lengths
from ..posing.skeleton import JointTree
from ..rig.clip_table import ClipTable
from ..rig.scratch_rig import ScratchRig

WALK_POSES, OTHER_POSES = 24, 12  # in a cycle
LOW = 0.08  # heights over the lowest vertex, of a standing rig
MOST_VERTICES = 1500
SAME_PLACE = 2e-3  # heights


class RigReader:
    """Reads a scratch rig's evaluated joints, and some of its vertices. All is in heights of the unit."""

    def __init__(self, rig: ScratchRig, joints: list[Joint], height: float) -> None:
        self.rig, self._joints, self._height = rig, joints, height
        self._chosen: dict[int, Ints] = {}  # by part: indices of vertices

    def choose_low_vertices(self, left_out: list[Object]) -> Ints:
        """Choose the vertices that are near the ground now. Returns the number of each one's main joint."""
        objects = self._evaluated()
        meshes = {
            part: transformed(vertices(obj.data), obj.matrix_world)[:, 2] / self._height
            for part, obj in enumerate(objects)
            if obj.type == "MESH" and not obj.hide_viewport and obj.original not in left_out
        }
        floor = min((z.min() for z in meshes.values() if len(z)), default=0)
        low = {part: np.flatnonzero(z < max(floor, 0) + LOW) for part, z in meshes.items()}
        thinning = sum(map(len, low.values())) // MOST_VERTICES + 1
        self._chosen = {part: found[::thinning] for part, found in low.items() if len(found)}
        number = {joint: index for index, joint in enumerate(self._joints)}
        return np.array(
            [number[j] for part in self._chosen for j in self._main_joints(objects[part], part)], int
        )

    def read(self) -> tuple[Floats, Floats]:
        """Return the joints' matrices [N, 4, 4], and the chosen vertices [V, 3]."""
        objects, placed = self._evaluated(), {}
        for part, obj in enumerate(objects):
            placed[Joint(part)] = matrix = np.array(obj.matrix_world)
            if obj.pose:
                bones = read_all(obj.pose.bones, "matrix", np.float32, 16).reshape(-1, 4, 4).swapaxes(1, 2)
                placed |= zip(
                    (Joint(part, name) for name, _ in obj.pose.bones.items()), matrix @ bones, strict=True
                )
        matrices = np.array([placed[joint] for joint in self._joints])
        matrices[:, :3] /= self._height
        points: list[Floats] = [np.zeros((0, 3))]
        for part, chosen in self._chosen.items():  # a modifier may change the number of vertices
            found = vertices(objects[part].data)
            found = found.take(chosen, axis=0, mode="clip") if len(found) else np.zeros((len(chosen), 3))
            points.append(transformed(found, objects[part].matrix_world))
        return matrices, np.concatenate(points) / self._height

    def _evaluated(self) -> list[Object]:
        self.rig.view_layer.update()
        return self.rig.evaluated()

    def _main_joints(self, obj: Object, part: int) -> list[Joint]:
        """Return the bone with the most weight on each chosen vertex, or else the mesh object itself."""
        objects, skin = self.rig.puppet.objects, obj.original
        armature: Any = armature_of(skin)
        bones = {}
        if armature in objects and armature.pose:
            deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
            rig = objects.index(armature)
            bones = {g.index: Joint(rig, g.name) for g in skin.vertex_groups if g.name in deforming}
        found = []
        for index in self._chosen[part].tolist():
            weights = [
                (g.weight, bones[g.group]) for g in obj.data.vertices[index].groups if g.group in bones
            ]
            found.append(max(weights)[1] if weights else Joint(part))
        return found


@dataclass(frozen=True, eq=False)
class RigSurvey:
    """P poses of a rig with N joints. The first is the standing pose."""

    joints: list[Joint]
    parents: list[int]
    poses: Floats  # [P, C]
    clips: dict[tuple[str, int], slice]  # the poses of each clip, evenly spaced from its start to its end
    walk: slice  # those of the main gait
    matrices: Floats  # [P, N, 4, 4], as Blender evaluates them
    is_free: Bools  # [N]: forward kinematics gives the same, so no constraint or driver moves it
    points: Floats  # [P, V, 3]: the low vertices
    owner: Ints  # [V]: the joint that moves each most

    @property
    def heads(self) -> Floats:
        """The joints' positions [P, N, 3]."""
        return self.matrices[..., :3, 3]

    def lineage(self, joint: int) -> list[int]:
        """Return the joint and its ancestors, from it upwards."""
        found = [joint]
        while self.parents[found[-1]] >= 0:
            found.append(self.parents[found[-1]])
        return found

    def common_ancestor(self, joints: list[int]) -> int | None:
        others = [self.lineage(joint) for joint in joints]
        return next((joint for joint in others[0] if all(joint in line for line in others)), None)

    def attach(self, track: Floats, joints: list[int]) -> tuple[Floats, Floats]:
        """Fix a moving point [P, 3] to each joint. Returns its local places [J, 4] and RMS errors [J]."""
        matrices = self.matrices[:, joints]
        point = np.column_stack([track, np.ones(len(track))])[:, None, :, None]
        local = (self._inverses[:, joints] @ point).mean(axis=0)
        errors = lengths((matrices @ local - point)[..., 0])
        return local[..., 0], np.sqrt((errors**2).mean(axis=0))

    @cached_property
    def _inverses(self) -> Floats:
        has_size = np.abs(np.linalg.det(self.matrices)) > 1e-30  # a clip may scale a bone away
        return np.linalg.inv(np.where(has_size[..., None, None], self.matrices, np.eye(4)))

    def swing_of(self, track: Floats, joint: int) -> float:
        """Return how far back and forth the joint alone would carry a point [P, 3] during the walk."""
        local = self.attach(track, [joint])[0][0]
        return float(np.ptp((self.matrices[self.walk, joint] @ local)[:, 0]))


def survey_rig(
    reader: RigReader, skeleton: JointTree, clip_table: ClipTable, gaits: list[tuple[str, int]]
) -> RigSurvey:
    """Survey the idle clip and the gaits, of which the first is the main one."""
    channels, puppet = clip_table.channels, reader.rig.puppet
    counts = {("idle", 0): 2} | {
        clip: WALK_POSES if clip[0] in ("walk", "run") else OTHER_POSES for clip in gaits
    }
    poses = [clip_table.clip_poses(*clip, np.linspace(0, 1, count + 1)) for clip, count in counts.items()]
    ends = np.cumsum([0, *map(len, poses)]).tolist()
    clips = {clip: slice(*ends[index : index + 2]) for index, clip in enumerate(counts)}
    table = np.concatenate(poses)
    if ("idle", 0) not in clip_table.numbers:  # a rest pose may lie on its back, so the walk's mean stands in
        table[clips["idle", 0]] = _mean_pose(clip_table, table[clips[gaits[0]]])
    puppet.pose(channels, table[0])
    owner, read = reader.choose_low_vertices(reader.rig.carried(clip_table)), []
    for pose in table:
        puppet.pose(channels, pose)
        read.append(reader.read())
    matrices, points = (np.array(each) for each in zip(*read, strict=True))
    errors = np.abs(skeleton.matrices(table) - matrices)[..., :3, :]
    scale = np.maximum(np.abs(matrices[..., :3, :3]).max(axis=(0, 2, 3)), 1e-12)
    is_free = (errors[..., 3].max(axis=(0, 2)) < SAME_PLACE) & (
        errors[..., :3].max(axis=(0, 2, 3)) < 0.02 * scale
    )
    joints = list(skeleton.index)
    return RigSurvey(
        joints, skeleton.parents, table, clips, clips[gaits[0]], matrices, is_free, points, owner
    )


def all_joints(parts: list[Part]) -> list[Joint]:
    return [
        Joint(index, bone)
        for index, part in enumerate(parts)
        for bone in ("", *(part.obj.pose.bones.keys() if part.obj.pose else ()))
    ]


def _mean_pose(clip_table: ClipTable, poses: Floats) -> Floats:
    poses = poses.copy()
    clip_table.channels.make_continuous(poses)
    mean = poses.mean(axis=0, keepdims=True)
    clip_table.channels.normalise(mean)
    return mean
