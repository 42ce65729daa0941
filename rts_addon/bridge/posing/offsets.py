"""Offsets of single bones and objects, which are added to a blended pose for foot IK and the like.

An offset may name a joint that no clip keys. The pose is then widened by columns for that joint, so that a
puppet still takes one row of numbers.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats, Ints
from ..rig.channels import AT_REST, Channels, bone_path, quaternion_product
from ..rig.puppet import Puppet
from .rotations import along_one_branch, attribute_of, from_channels, to_channels


class Joint(NamedTuple):
    """A bone of one of a unit's parts, or without a bone's name that object itself."""

    part: int
    bone: str = ""

    def owner(self, objects: Sequence[Object]) -> Any:
        """Return the pose bone or the object, given an object for each part."""
        obj: Any = objects[self.part]
        return obj.pose.bones[self.bone] if self.bone else obj

    def path(self, attribute: str) -> str:
        return bone_path(self.bone, attribute) if self.bone else attribute


@dataclass(frozen=True, eq=False)
class PoseOffsets:
    """How some joints differ from their clips, for n units or for n samples of one unit."""

    joints: tuple[Joint, ...]
    rotation: Floats  # [n, J, 4]: quaternions in each joint's own axes, applied after the clip's rotation
    location: Floats | None = None  # [n, J, 3]: added to the location channels


class OffsetLayout:
    """A rig's channels, widened by those that some offsets need, and where each offset goes in them."""

    def __init__(self, channels: Channels, puppet: Puppet, offsets: Sequence[PoseOffsets]) -> None:
        puppet.pose(channels, channels.rest)  # a channel that no clip keys rests at the puppet's own value
        modes = {j: j.owner(puppet.objects).rotation_mode for each in offsets for j in each.joints}
        needed = [(*joint, attribute_of(mode)) for joint, mode in modes.items()]
        needed += [(*j, "location") for each in offsets if each.location is not None for j in each.joints]
        self.channels = channels.widened(puppet.objects, needed)
        self._locations: list[Ints | None] = []  # for each of the offsets: columns [J, 3]
        self._rotations: list[list[tuple[str, list[int], Ints]]] = []  # by mode: its joints, their columns
        for each in offsets:
            by_mode = defaultdict(list)
            for index, joint in enumerate(each.joints):
                by_mode[modes[joint]].append(index)
            self._rotations.append(
                [
                    (mode, indices, self._columns([each.joints[i] for i in indices], attribute_of(mode)))
                    for mode, indices in by_mode.items()
                ]
            )
            self._locations.append(None if each.location is None else self._columns(each.joints, "location"))

    def widen(self, poses: Floats) -> Floats:
        """Return poses [n, C] of the rig's own channels as poses of the widened ones."""
        wide = np.tile(self.channels.rest, (len(poses), 1))
        wide[:, : poses.shape[1]] = poses
        return wide

    def add(self, poses: Floats, number: int, offsets: PoseOffsets) -> None:
        """Add one of the offsets that the layout was made for, by its number, to widened poses."""
        for mode, indices, columns in self._rotations[number]:
            before = poses[:, columns]
            after = quaternion_product(from_channels(mode, before), offsets.rotation[:, indices])
            poses[:, columns] = to_channels(mode, after, before)
        if offsets.location is not None:
            poses[:, self._locations[number]] += offsets.location

    def join_samples(self, poses: Floats, number: int) -> None:
        """Make the Euler angles that one of the offsets has written fit for interpolation from row to row."""
        for mode, _, columns in self._rotations[number]:
            if attribute_of(mode) == "rotation_euler":
                poses[:, columns] = along_one_branch(mode, poses[:, columns])

    def _columns(self, joints: Sequence[Joint], attribute: str) -> Ints:
        column, width = self.channels.column, len(AT_REST[attribute])
        found = [column[joint.part, joint.path(attribute), i] for joint in joints for i in range(width)]
        return np.array(found, int).reshape(-1, width)


_layouts: WeakKeyDictionary[Channels, dict[object, OffsetLayout]] = WeakKeyDictionary()


def layout_for(channels: Channels, puppet: Puppet, offsets: Sequence[PoseOffsets]) -> OffsetLayout:
    """Return the layout that all puppets with these channels and joints share."""
    known = _layouts.setdefault(channels, {})
    key = tuple((each.joints, each.location is None) for each in offsets)
    if key not in known:
        known[key] = OffsetLayout(channels, puppet, offsets)
    return known[key]


def with_offsets(
    channels: Channels, puppet: Puppet, poses: Floats, offsets: Sequence[PoseOffsets]
) -> tuple[Channels, Floats]:
    """Add offsets to poses [n, C]. Returns the channels and the poses for `Puppet.pose`."""
    if not offsets:
        return channels, poses
    layout = layout_for(channels, puppet, offsets)
    poses = layout.widen(poses)
    for number, each in enumerate(offsets):
        layout.add(poses, number, each)
    return layout.channels, poses
