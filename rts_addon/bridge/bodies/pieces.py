"""Splits a model into rigid pieces, one for each object and each bone, so that both are searched alike."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from ..blender.hierarchy import Part, armature_of
from ..blender.meshes import SHAPED_TYPES, transformed, vertices
from ..posing.offsets import Joint
from ..posing.skeleton import parent_of

MOST_VERTICES = 20_000  # of a skin, whose weights have to be read one at a time


@dataclass(eq=False)
class RigidPiece:
    """An object or a bone at rest, with the vertices that it moves. All is in the unit's frame."""

    joint: Joint
    words: frozenset[str]  # of its name
    matrix: Floats  # [4, 4]
    own_points: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    parent: "RigidPiece | None" = None
    children: list["RigidPiece"] = field(default_factory=list)

    @cached_property
    def points(self) -> Floats:
        """[V, 3]: its own vertices and those of all that it carries."""
        return np.concatenate([self.own_points, *(child.points for child in self.children)])

    @cached_property
    def box(self) -> Floats:
        """[2, 3]: the lowest and the highest corner of `points`."""
        return np.array([self.points.min(axis=0), self.points.max(axis=0)])

    @property
    def extents(self) -> Floats:
        return self.box[1] - self.box[0]

    @property
    def middle(self) -> Floats:
        return self.box.mean(axis=0)

    @property
    def origin(self) -> Floats:
        return self.matrix[:3, 3]

    def holds(self, point: Floats, margin: float = 0) -> bool:
        """Whether the point is in its box, or within the margin of it."""
        return bool(((self.box[0] - margin <= point) & (point <= self.box[1] + margin)).all())

    def lineage(self) -> Iterator["RigidPiece"]:
        """Yield the piece itself, and then those that carry it."""
        piece: RigidPiece | None = self
        while piece:
            yield piece
            piece = piece.parent


class PieceTree:
    """The pieces of one model, parents first. `loose` has those that move some of it, but not all."""

    def __init__(self, parts: list[Part], frame: Matrix) -> None:
        self._parts, self._to_frame = parts, frame.inverted()
        self._pieces: dict[Joint, RigidPiece] = {}
        for index, part in enumerate(parts):
            if part.shown and part.obj.type in SHAPED_TYPES:
                self._add_shape(index, part)
        self.points = np.concatenate([np.zeros((0, 3)), *(each.own_points for each in self._pieces.values())])
        self.loose = [each for each in self._pieces.values() if 0 < len(each.points) < len(self.points)]

    def _add_shape(self, index: int, part: Part) -> None:
        obj, rig = part.obj, armature_of(part.obj)
        local = vertices(obj.data) if obj.type == "MESH" else np.array(obj.bound_box)
        points = transformed(local, self._rest_matrix(Joint(index)))
        rig_index = next((number for number, each in enumerate(self._parts) if each.obj == rig), None)
        by_joint: dict[Joint, list[int] | slice] = {Joint(index): slice(None)}
        if rig and rig_index is not None and obj.type == "MESH" and obj.parent_type != "BONE":
            by_joint = {
                Joint(rig_index, bone) if bone else Joint(index): rows
                for bone, rows in _vertices_by_bone(obj, rig).items()
            }
        for joint, rows in by_joint.items():
            piece = self._piece(joint)
            piece.own_points = np.concatenate([piece.own_points, points[rows]])

    def _piece(self, joint: Joint) -> RigidPiece:
        if joint not in self._pieces:
            above = parent_of(self._parts, joint)
            parent = self._piece(above) if above else None
            words = words_in(joint.bone or self._parts[joint.part].obj.name)
            self._pieces[joint] = RigidPiece(joint, words, np.array(self._rest_matrix(joint)), parent=parent)
            if parent:
                parent.children.append(self._pieces[joint])
        return self._pieces[joint]

    def _rest_matrix(self, joint: Joint) -> Matrix:
        """An object that hangs from a bone is taken back to where that bone rests."""
        part, above = self._parts[joint.part], parent_of(self._parts, joint)
        if joint.bone:
            return self._rest_matrix(Joint(joint.part)) @ part.obj.data.bones[joint.bone].matrix_local
        if not above:
            return self._to_frame @ part.matrix
        holder = self._parts[above.part]
        now = holder.matrix @ holder.obj.pose.bones[above.bone].matrix if above.bone else holder.matrix
        return self._rest_matrix(above) @ now.inverted_safe() @ part.matrix


def words_in(name: str) -> frozenset[str]:
    """Return a name's words in lower case, each also without a plural's s."""
    words = {word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return frozenset(words | {word.removesuffix("s") for word in words})


def _vertices_by_bone(obj: Object, rig: Object) -> dict[str, list[int]]:
    """Give each vertex to the bone that weighs most on it, or to "" if none does."""
    bones = {group.index: group.name for group in obj.vertex_groups if group.name in rig.data.bones}
    found = defaultdict(list)
    for vertex in obj.data.vertices[:][:: len(obj.data.vertices) // MOST_VERTICES + 1]:
        weights = [(each.weight, each.group) for each in vertex.groups if each.group in bones and each.weight]
        found[bones[max(weights)[1]] if weights else ""].append(vertex.index)
    return found
