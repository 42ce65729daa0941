"""Forward kinematics in numpy: where a rig's bones and objects are in many poses at once.

Asking Blender would take a depsgraph update for each pose. Constraints and drivers are not evaluated.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from mathutils import Matrix

from ...core.base.arrays import Floats, Ints
from ..blender.hierarchy import Part
from ..rig.channels import AT_REST, Channels
from ..rig.puppet import top_placement
from .offsets import Joint
from .rotations import attribute_of, from_channels, to_matrices


def parent_of(parts: list[Part], joint: Joint) -> Joint | None:
    """Return the joint that carries this one: a bone, an object, or None for one of the unit's tops."""
    part = parts[joint.part]
    if joint.bone:
        parent = part.obj.data.bones[joint.bone].parent
        return Joint(joint.part, parent.name if parent else "")
    if part.is_root or part.parent is None:
        return None
    holder = parts[part.parent].obj
    is_on_a_bone = (
        part.obj.parent_type == "BONE" and holder.pose and part.obj.parent_bone in holder.pose.bones
    )
    return Joint(part.parent, part.obj.parent_bone if is_on_a_bone else "")


class JointTree:
    """Some joints of a rig with all their ancestors, parents first. It holds none of Blender's data.

    Matrices are in the space of `frame`, which is given as a world matrix.
    """

    def __init__(self, parts: list[Part], frame: Matrix, channels: Channels, joints: Iterable[Joint]) -> None:
        self.index: dict[Joint, int] = {}
        self.parents: list[int] = []  # -1 for none
        for joint in joints:
            self._include(parts, joint)
        self._column, self._width = channels.column, len(channels.rest)
        self._constants: list[float] = []  # of channels without a column. They are read as further columns
        self._hinges: dict[int, tuple[int, Floats]] = {}  # bones that inherit no rotation: armature, rest
        objects = [part.obj for part in parts]
        fixed, stretch, locations, scales = [], [], [], []
        by_mode: dict[str, tuple[list[int], list[Ints]]] = defaultdict(lambda: ([], []))
        for joint, number in self.index.items():
            owner, is_top = joint.owner(objects), not joint.bone and parts[joint.part].is_root
            matrix, scale = self._fixed_part(parts, frame, joint)
            fixed.append(np.array(matrix))
            stretch.append(scale)
            mode, values = ("QUATERNION", None) if is_top else (owner.rotation_mode, owner)
            by_mode[mode][0].append(number)
            by_mode[mode][1].append(self._columns(joint, attribute_of(mode), values))
            is_connected = joint.bone and owner.bone.use_connect
            locations.append(
                self._hold((0, 0, 0)) if is_connected else self._columns(joint, "location", values)
            )
            scales.append(self._columns(joint, "scale", values))
        self._fixed, self._stretch = np.array(fixed), np.array(stretch)
        self._locations, self._scales = np.array(locations), np.array(scales)
        self._rotations = [(mode, numbers, np.array(each)) for mode, (numbers, each) in by_mode.items()]

    def matrices(self, poses: Floats) -> Floats:
        """Return each joint's matrix [n, N, 4, 4] in the poses [n, C]."""
        return self.spaces_and_matrices(poses)[1]

    def spaces_and_matrices(self, poses: Floats) -> tuple[Floats, Floats]:
        """Also return, first, the matrices [n, N, 4, 4] of the spaces that the joints' locations are in."""
        values = np.empty((len(poses), self._width + len(self._constants)))
        values[:, : self._width], values[:, self._width :] = poses[:, : self._width], self._constants
        basis = np.zeros((len(self.parents), len(poses), 4, 4))  # by joint, so that each is contiguous
        for mode, numbers, columns in self._rotations:
            basis[numbers, :, :3, :3] = to_matrices(from_channels(mode, values[:, columns].swapaxes(0, 1)))
        basis[..., :3, :3] *= (values[:, self._scales] * self._stretch).swapaxes(0, 1)[..., None, :]
        basis[..., :3, 3], basis[..., 3, 3] = values[:, self._locations].swapaxes(0, 1), 1
        spaces, matrices = np.empty_like(basis), np.empty_like(basis)
        for number, parent in enumerate(self.parents):
            fixed = self._fixed[number]
            spaces[number] = (
                fixed if parent < 0 else (matrices[parent].reshape(-1, 4) @ fixed).reshape(-1, 4, 4)
            )
            np.matmul(spaces[number], basis[number], out=matrices[number])
            if number in self._hinges:
                armature, rest = self._hinges[number]
                matrices[number, :, :3, :3] = matrices[armature, :, :3, :3] @ rest @ basis[number, :, :3, :3]
        return spaces.swapaxes(0, 1), matrices.swapaxes(0, 1)

    def inherits_rotation(self, number: int) -> bool:
        return number not in self._hinges

    def _include(self, parts: list[Part], joint: Joint) -> int:
        if joint not in self.index:
            parent = parent_of(parts, joint)
            self.parents.append(self._include(parts, parent) if parent else -1)
            self.index[joint] = len(self.index)
        return self.index[joint]

    def _fixed_part(self, parts: list[Part], frame: Matrix, joint: Joint) -> tuple[Matrix, Floats]:
        """Return the matrix from the parent to the joint's channels, and a factor on its scale."""
        part, parent = parts[joint.part], parent_of(parts, joint)
        obj = part.obj
        if joint.bone:
            bone = obj.data.bones[joint.bone]
            if not bone.use_inherit_rotation:
                rest = np.array(bone.matrix_local)[:3, :3]
                self._hinges[self.index[joint]] = self.index[Joint(joint.part)], rest
            above = bone.parent.matrix_local.inverted() if bone.parent else Matrix()
            return above @ bone.matrix_local, np.ones(3)
        if part.is_root:
            return top_placement(part, frame)
        if not parent:  # a constraint carries it, so it is taken to stay where it is
            return frame.inverted() @ part.matrix @ obj.matrix_basis.inverted_safe(), np.array(
                obj.delta_scale
            )
        tail = parts[parent.part].obj.data.bones[parent.bone].length if parent.bone else 0
        matrix = Matrix.Translation((0, tail, 0)) @ obj.matrix_parent_inverse
        return matrix @ Matrix.Translation(obj.delta_location), np.array(obj.delta_scale)

    def _columns(self, joint: Joint, attribute: str, owner: Any) -> Ints:
        path, width = joint.path(attribute), len(AT_REST[attribute])
        if (joint.part, path, 0) in self._column:
            return np.array([self._column[joint.part, path, index] for index in range(width)])
        return self._hold(getattr(owner, attribute) if owner else AT_REST[attribute])

    def _hold(self, values: Iterable[float]) -> Ints:
        first = len(self._constants)
        self._constants.extend(values)
        return self._width + np.arange(first, len(self._constants))
