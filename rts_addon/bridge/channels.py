"""A rig's pose as one row of numbers: which property each column is, and its value when no clip keys it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from .actions import bone_of, players
from .hierarchy import Part
from .versions import curves_by_slot, slot_name

AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
ROOT_ATTRIBUTES = ("location", "rotation_quaternion", "scale")

Channel = tuple[int, str, int]  # part, data path, array index


@dataclass(frozen=True)
class Block:
    """Columns that one call writes: an attribute of all of a part's bones, or else one property."""

    part: int
    path: str
    columns: slice
    all_bones: bool


class Channels:
    def __init__(self, parts: list[Part], keyed: Iterable[Channel]) -> None:
        self.column: dict[Channel, int] = {}
        self.blocks: list[Block] = []
        self._rest: list[float] = []
        self.unkeyed: list[int] = []  # of bones that nothing animates, which keep each rig's own pose
        paths = dict.fromkeys((part, path) for part, path, _ in keyed)
        moved = {*paths, *_keyed_by_own_action(parts)}
        for part, path in paths:
            if (part, path, 0) not in self.column:
                self._add_block(part, parts[part], path, moved)
        self.rest = np.array(self._rest, np.float32)  # [C]
        self.quaternions = self._columns_of("rotation_quaternion").reshape(-1, 4)  # [Q, 4]
        self.eulers = self._columns_of("rotation_euler")
        self.locations = self._columns_of("location")

    def _add_block(self, index: int, part: Part, path: str, moved: set[tuple[int, str]]) -> None:
        first, attribute, bone = len(self._rest), path.rpartition(".")[2], bone_of(path)
        all_bones = bone is not None and attribute in AT_REST and path == _bone_path(bone, attribute)
        if all_bones:
            for pose_bone in part.obj.pose.bones:
                path, column = _bone_path(pose_bone.name, attribute), len(self._rest)
                self._add(index, path, AT_REST[attribute])
                if (index, path) not in moved:
                    self.unkeyed += range(column, len(self._rest))
        elif part.is_root and path in AT_REST:
            self._add(index, path, AT_REST[path])
        else:
            self._add(index, path, part.obj.path_resolve(path))
        if len(self._rest) > first:
            self.blocks.append(
                Block(index, attribute if all_bones else path, slice(first, len(self._rest)), all_bones)
            )

    def _add(self, part: int, path: str, value: Any) -> None:
        values = list(value) if hasattr(value, "__len__") else [value]
        if all(isinstance(item, int | float) for item in values):  # an enum has no in-between
            for array_index, item in enumerate(values):
                self.column[part, path, array_index] = len(self._rest)
                self._rest.append(item)

    def _columns_of(self, attribute: str) -> np.ndarray:
        return np.array(
            [c for (_, path, _), c in self.column.items() if path.rpartition(".")[2] == attribute], int
        )


def _bone_path(bone: str, attribute: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{attribute}'


def _keyed_by_own_action(parts: list[Part]) -> set[tuple[int, str]]:
    """These hold whatever frame the timeline is on, which is not a pose that the user chose."""
    return {
        (index, curve.data_path)
        for index, part in enumerate(parts)
        for track, user in players(part.obj)
        if track is None
        for curve in curves_by_slot(user.action).get(slot_name(user), [])
    }
