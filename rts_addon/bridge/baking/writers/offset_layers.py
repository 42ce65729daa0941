"""Writes a unit's pose offsets, such as foot IK, as Combine strips on NLA tracks above its clips.

Such a track holds only the difference from the clips. So muting it shows the raw clips, and an edit of a
clip still shows through it.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Literal

import numpy as np
from bpy.types import Object

from ....core.base.arrays import Bools, Floats
from ...posing.offsets import PoseOffsets, layout_for
from ...posing.rotations import CONJUGATE
from ...rig.channels import Channels, quaternion_product
from ...rig.puppet import Puppet
from ..sampling.key_reduction import ReducedKeys, constant_key, reduce_keys
from .context import BakeContext
from .keys import TURN_TOLERANCE, action_of
from .strip_actions import only_slot

LEAST_OFFSET = 1e-5  # a channel that never differs by more gets no curve
# The errors of all joints from the body down add up at a planted foot, where they show as a tremble.
JOINT_TOLERANCE = TURN_TOLERANCE / 3
LOCATION_TOLERANCE = 7e-4  # of the most that a location channel differs


class OffsetWriter:
    """Writes the layers of one unit. `layers` are by track name, with a row for each sample."""

    def __init__(
        self, bake: BakeContext, puppet: Puppet, channels: Channels, layers: Mapping[str, PoseOffsets]
    ) -> None:
        self._bake, self._puppet, self._layers = bake, puppet, layers
        self._layout = layout_for(channels, puppet, list(layers.values()))
        self._channels = self._layout.channels
        self._names = list(self._channels.column)
        self._differences: dict[str, tuple[Floats, Bools]] = {}  # by track: [S, C], and the columns to key

    def add_to(self, poses: Floats) -> tuple[Floats, Bools]:
        """Return the clips' poses [S, C], widened and with all layers added, and the columns that changed."""
        poses, quaternions = self._layout.widen(poses), self._channels.quaternions
        changed = np.zeros(poses.shape[1], bool)
        for number, (name, offsets) in enumerate(self._layers.items()):
            before = poses.copy()
            self._layout.add(poses, number, offsets)
            self._layout.join_samples(poses, number)
            difference = poses - before
            keyed = np.abs(difference).max(axis=0, initial=0) > LEAST_OFFSET
            keyed[quaternions] = keyed[quaternions].any(axis=1, keepdims=True)
            turning = quaternions[keyed[quaternions[:, 0]]]
            difference[:, turning] = quaternion_product(before[:, turning] * CONJUGATE, poses[:, turning])
            self._channels.make_continuous(difference)
            self._differences[name] = difference, keyed
            changed |= keyed
        return poses, changed

    def key(self, poses: Floats, columns: Bools) -> None:
        """Key these columns of widened poses in the bake's own action, for a bake without strips."""
        self._channels.make_continuous(poses)
        for obj, curves in self._curves(poses, columns).items():
            self._bake.motion.key(obj, curves)

    def write_rest(self, changed: Bools) -> None:
        """Hold what the layers change at rest, on a bottom track.

        Where no clip keys a channel, Combine would start from its default, and muting a layer would leave it
        as it last was.
        """
        changed, locations = changed.copy(), self._channels.locations
        changed[locations] = changed[locations].any(axis=1, keepdims=True)
        curves: dict[Object, dict[tuple[str, int], ReducedKeys]] = defaultdict(dict)
        for column in np.flatnonzero(changed).tolist():
            (part, path, index), value = self._names[column], float(self._channels.rest[column])
            curves[self._puppet.objects[part]][path, index] = constant_key(0, value)
        for obj, its_own in curves.items():
            self._add_track(obj, "Layer Base", its_own, "REPLACE")

    def write_tracks(self) -> None:
        """Add the layers' tracks. The clips' tracks have to be there already."""
        for name, (difference, keyed) in self._differences.items():
            for part, obj in enumerate(self._puppet.objects):
                if (
                    obj.parent == self._puppet.root
                    and (first := self._channels.column.get((part, "location", 0))) is not None
                ):
                    # A top object may have taken on the transform that its actions key.
                    axes = np.array(obj.matrix_basis)[:3, :3] / obj.delta_scale
                    difference[:, first : first + 3] = difference[:, first : first + 3] @ axes.T
                    keyed[first : first + 3] = keyed[first : first + 3].any()
            for obj, curves in self._curves(difference, keyed).items():
                self._add_track(obj, name, curves, "COMBINE")

    def _curves(self, values: Floats, keyed: Bools) -> dict[Object, dict[tuple[str, int], ReducedKeys]]:
        found: dict[Object, dict[tuple[str, int], ReducedKeys]] = defaultdict(dict)
        if keyed.any():
            tolerance = np.full(len(keyed), JOINT_TOLERANCE)
            tolerance[self._channels.quaternions] /= 2
            locations = self._channels.locations
            spread = np.ptp(values[:, locations], axis=0).max(axis=1, keepdims=True)
            tolerance[locations] = np.maximum(LOCATION_TOLERANCE * spread, LEAST_OFFSET)
            reduced = reduce_keys(self._bake.frames, values[:, keyed], tolerance[keyed])
            for column, keys in zip(np.flatnonzero(keyed).tolist(), reduced, strict=True):
                part, path, index = self._names[column]
                found[self._puppet.objects[part]][path, index] = keys
        return found

    def _add_track(
        self,
        obj: Object,
        name: str,
        curves: dict[tuple[str, int], ReducedKeys],
        blend: Literal["REPLACE", "COMBINE"],
    ) -> None:
        action = action_of(f"{obj.name} {name}", obj, curves, self._bake.mark)
        self._bake.layer_keys += sum(len(keys.frames) for keys in curves.values())
        animation = obj.animation_data_create()
        animation.use_nla, tracks = True, animation.nla_tracks
        track = tracks.new(prev=tracks[-1]) if tracks else tracks.new()
        track.name, track.select = name, False
        strip = track.strips.new(name, int(action.frame_range[0]), action)
        strip.name, strip.select, strip.extrapolation, strip.blend_type = name, False, "HOLD", blend
        if slot := only_slot(action):
            strip.action_slot = slot
        self._bake.motion.include(obj, self._bake.frames)
        if obj.type == "ARMATURE":
            self._bake.motion.include_transform(obj, curves)
