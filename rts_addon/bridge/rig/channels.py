"""Lays a rig's pose out as one row of numbers, with a column for each animated channel."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...core.base.arrays import Floats, Ints
from ..blender.data_paths import read_numbers
from ..blender.hierarchy import Part
from .actions import SHAPES, Channel, bone_of, timeline_curves

AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
TRANSFORM = {*AT_REST, *(f"delta_{path}" for path in AT_REST)}
ROOT_ATTRIBUTES = ("location", "rotation_quaternion", "scale")


@dataclass(frozen=True, eq=False)
class ChannelBlock:
    """The columns that one call writes: an attribute of all of a part's bones, or else one property."""

    part: int
    path: str
    columns: slice
    places: Ints | None = None  # of the columns, in that attribute's values for all bones


class Channels:
    """Maps a rig's channels to columns, and holds the rest value that each has when no clip keys it."""

    def __init__(self, parts: list[Part], keyed: Iterable[Channel], props: Iterable[int] = ()) -> None:
        self.column: dict[Channel, int] = {}
        self.blocks: list[ChannelBlock] = []
        self.switches: set[tuple[int, str]] = set()  # by part and path: what cannot be interpolated
        self._rest: list[float] = []
        paths = dict.fromkeys((part, path) for part, path, _ in keyed)
        timeline = timeline_curves(parts) if paths else {}
        paths |= {(part, path): None for part, path, _ in timeline if bone_of(path) or SHAPES in path}
        # A prop is scaled away: to hide and show it would have Blender rebuild its whole depsgraph.
        scales = {part: "scale" if parts[part].is_root else "delta_scale" for part in props}
        self.switches.update(scales.items())
        by_attribute: dict[tuple[int, str], list[str]] = defaultdict(list)
        for part, path in paths | dict.fromkeys(scales.items()):
            attribute, bone = path.rpartition(".")[2], bone_of(path)
            if bone is not None and attribute in AT_REST and path == bone_path(bone, attribute):
                by_attribute[part, attribute].append(bone)
            else:
                self._add_property(part, parts[part], path, timeline)
        for (part, attribute), bones in by_attribute.items():
            self._add_bones(part, parts[part].obj, attribute, bones)

        self.changing = self.blocks  # those that differ between one pose and another
        self._index_columns()
        self.props = {part: [self.column[part, path, i] for i in range(3)] for part, path in scales.items()}

    def widened(self, objects: Sequence[Object], needed: Iterable[tuple[int, str, str]]) -> "Channels":
        """Return a copy that has and always writes these attributes, each a part, a bone or "", and a name.

        Its first columns are the same. The new ones rest at the values that the `objects` have now.
        """
        wide = copy.copy(self)
        wide.column, wide.blocks, wide._rest = dict(self.column), list(self.blocks), list(self._rest)
        written, new_bones = [], defaultdict(list)
        for part, bone, attribute in dict.fromkeys(needed):
            path, first = bone_path(bone, attribute) if bone else attribute, len(wide._rest)
            written.append((part, path, 0))
            if (part, path, 0) in wide.column:
                continue
            if bone:
                new_bones[part, attribute].append(bone)
            else:
                wide._add(part, path, read_numbers(objects[part], path))
                wide.blocks.append(ChannelBlock(part, path, slice(first, len(wide._rest))))
        for (part, attribute), bones in new_bones.items():
            wide._add_bones(part, objects[part], attribute, bones)
            values = [x for bone in bones for x in read_numbers(objects[part], bone_path(bone, attribute))]
            wide._rest[-len(values) :] = values
        columns = [wide.column[channel] for channel in written]
        wide.changing = [
            block
            for block in wide.blocks
            if block in self.changing or any(block.columns.start <= c < block.columns.stop for c in columns)
        ]
        wide._index_columns()
        return wide

    def note_poses(self, table: Floats) -> None:
        """Find the blocks that vary among all poses [n, C]. The others need to be written only once."""
        varies = np.ptp(table, axis=0) > 1e-5
        varies[[column for columns in self.props.values() for column in columns]] = True
        self.changing = [block for block in self.blocks if varies[block.columns].any()]
        if any(block.path.endswith("rotation_mode") for block in self.changing):
            self.changing = self.blocks  # Blender overwrites the rotation when its mode changes

    def normalise(self, poses: Floats) -> None:
        rotations = poses[:, self.quaternions]
        lengths = np.sqrt(np.einsum("ijk,ijk->ij", rotations, rotations))
        poses[:, self.quaternions] = rotations / np.maximum(lengths, 1e-9)[..., None]

    def align(self, poses: Floats, near: Floats) -> None:
        """Flip quaternions and wrap Euler angles towards `near`, so that a blend takes the short way."""
        quaternions, eulers = self.quaternions, self.eulers
        poses[:, quaternions] *= _hemisphere_sign(poses[:, quaternions], near[:, quaternions])
        poses[:, eulers] -= math.tau * np.round((poses[:, eulers] - near[:, eulers]) / math.tau)

    def with_change(self, poses: Floats, before: Floats, after: Floats, share: Floats) -> Floats:
        """Blend additively: return `poses` [n, C] plus a share [n] of the change from before to after."""
        self.align(after, before)
        after = before + (after - before) * share[:, None].astype(np.float32)
        changed, columns = poses + (after - before), self.quaternions
        turn = quaternion_product(before[:, columns] * (1, -1, -1, -1), after[:, columns])
        changed[:, columns] = quaternion_product(poses[:, columns], turn)
        self.normalise(changed)
        return changed

    def make_continuous(self, poses: Floats) -> None:
        """Flip quaternions and unwrap Euler angles, so that each row is nearest to the one before."""
        rotations = poses[:, self.quaternions]
        poses[1:, self.quaternions] *= np.cumprod(_hemisphere_sign(rotations[1:], rotations[:-1]), axis=0)
        poses[:, self.eulers] = np.unwrap(poses[:, self.eulers], axis=0)

    def _index_columns(self) -> None:
        self.rest = np.array(self._rest, np.float32)  # [C]
        self.quaternions = self._columns_of("rotation_quaternion").reshape(-1, 4)  # [Q, 4]
        self.locations = self._columns_of("location").reshape(-1, 3)
        self.eulers = self._columns_of("rotation_euler")

    def _add_bones(self, part: int, obj: Object, attribute: str, bones: list[str]) -> None:
        first, width = len(self._rest), len(AT_REST[attribute])
        assert obj.pose
        number = {name: index for index, name in enumerate(obj.pose.bones.keys())}
        for bone in bones:
            self._add(part, bone_path(bone, attribute), AT_REST[attribute])
        places = np.array([number[bone] * width + index for bone in bones for index in range(width)])
        self.blocks.append(ChannelBlock(part, attribute, slice(first, len(self._rest)), places))

    def _add_property(self, index: int, part: Part, path: str, timeline: dict[Channel, FCurve]) -> None:
        values = list(AT_REST[path]) if part.is_root and path in AT_REST else read_numbers(part.obj, path)
        if not values or (part.is_root and path == "rotation_mode"):  # a puppet's top turns by a quaternion
            return
        if not (part.is_root and path in AT_REST):
            if isinstance(values[0], int):
                self.switches.add((index, path))
            for item in range(len(values)):
                if curve := timeline.get((index, path, item)):
                    is_a_shape = path.startswith(SHAPES) and path.endswith(".value")
                    values[item] = 0 if is_a_shape else curve.evaluate(curve.range()[0])
        self.blocks.append(ChannelBlock(index, path, slice(len(self._rest), len(self._rest) + len(values))))
        self._add(index, path, values)

    def _add(self, part: int, path: str, values: Iterable[float]) -> None:
        for index, value in enumerate(values):
            self.column[part, path, index] = len(self._rest)
            self._rest.append(value)

    def _columns_of(self, attribute: str) -> Ints:
        names = attribute, f"delta_{attribute}"
        return np.array(
            [c for (_, path, _), c in self.column.items() if path.rpartition(".")[2] in names], int
        )


def bone_path(bone: str, attribute: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{attribute}'


def quaternion_product(first: Floats, second: Floats) -> Floats:
    """Return the Hamilton products of quaternions [..., 4]. `np.cross` would be slow on small arrays."""
    w, x, y, z = first[..., 0], first[..., 1], first[..., 2], first[..., 3]
    s, i, j, k = second[..., 0], second[..., 1], second[..., 2], second[..., 3]
    real = w * s - x * i - y * j - z * k
    product = np.empty((*real.shape, 4), real.dtype)
    product[..., 0] = real
    product[..., 1] = w * i + x * s + y * k - z * j
    product[..., 2] = w * j - x * k + y * s + z * i
    product[..., 3] = w * k + x * j - y * i + z * s
    return product


def _hemisphere_sign(first: Floats, second: Floats) -> Floats:
    return np.where((first * second).sum(axis=-1, keepdims=True) < 0, np.float32(-1), np.float32(1))
