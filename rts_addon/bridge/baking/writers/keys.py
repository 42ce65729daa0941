"""Writes keys into actions."""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, Object

from ....core.base.arrays import Bools, Floats
from ...blender.hierarchy import ancestors
from ...blender.versions import HAS_SLOTS, new_action
from ...rig.sampling import CONSTANT, LINEAR
from ...stage.stage import Mark
from ..sampling.key_reduction import ReducedKeys, constant_key, reduce_keys

Curves = Mapping[tuple[str, int], ReducedKeys]  # by data path and index

MOTION = "rts_motion"  # on a bake's collection: what its animation is called in a glTF file
PLACE_TOLERANCE = 1e-3  # of a unit's height
TURN_TOLERANCE = 1.5e-3  # radians


def fill(curve: FCurve, keys: ReducedKeys) -> None:
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys.frames))
    points.foreach_set("co", np.column_stack([keys.frames, keys.values]).astype(np.float32).ravel())
    points.foreach_set("interpolation", np.where(keys.holds, CONSTANT, LINEAR).astype(np.int32))
    curve.update()


def add_curves(fcurves: Any, curves: Curves) -> None:
    for (path, index), keys in curves.items():
        fill(fcurves.new(path, index=index), keys)


def action_of(name: str, block: ID, curves: Curves, mark: Mark) -> Action:
    action, fcurves = new_action(name, block.name, block.id_type)
    if not HAS_SLOTS:
        action.id_root = block.id_type
    add_curves(fcurves, curves)
    return mark(action)


def vector_keys(
    path: str, frames: Floats, values: Floats, tolerance: float, jumps: Bools | None = None
) -> dict[tuple[str, int], ReducedKeys]:
    """Returns reduced keys for each component of a property. `values` is [S, C], and `jumps` is [S]."""
    found = reduce_keys(frames, values, tolerance, None if jumps is None else jumps[:, None])
    return {(path, index): keys for index, keys in enumerate(found)}


def size_keys(frames: Floats, size: Floats, path: str = "scale") -> dict[tuple[str, int], ReducedKeys]:
    """Returns scale keys for `size` [S, 3], which is 0 for what is gone.

    Scale, unlike visibility, reaches children and every export format.
    """
    there = np.abs(size).max(axis=1) > 0
    return vector_keys(path, frames, size, 1e-3, np.diff(there, prepend=there[0]))


class KeyWriter:
    """Writes all keys of a bake that are on no NLA strip, into one action where Blender has slots.

    glTF's default export makes one animation of one action, or before slots, of the tracks of one name.
    """

    def __init__(self, name: str, mark: Mark) -> None:
        self.name, self._mark = name, mark
        self._action: Any = None
        self._fcurves: dict[ID, Any] = {}
        self._hidden_at_start: set[ID] = set()  # at the start
        self._included: set[ID] = set()

    def key(self, block: ID, curves: Curves) -> None:
        if curves and block not in self._fcurves:
            self._fcurves[block] = self._slot_for(block) if HAS_SLOTS else self._action_for(block)
        add_curves(self._fcurves.get(block), curves)
        if any(path.endswith("scale") and not keys.values[0] for (path, _), keys in curves.items()):
            self._hidden_at_start.add(block)

    def include(self, block: ID, frames: Floats) -> None:
        """Have glTF's exporter sample it. That turns the NLA off meanwhile, and this key turns it back on."""
        if block not in self._included:
            self._included.add(block)
            ends = ReducedKeys(frames[[0, -1]], np.ones(2), np.ones(2, bool))
            self.key(block, {("animation_data.use_nla", 0): ends})

    def include_transform(self, armature: Object, curves: Curves) -> None:
        """Have the exporter sample the channels of an armature object that these curves on a strip move.

        It takes only those that are in this action, where they get muted curves.
        """
        fcurves = self._fcurves[armature]
        for path, index in curves:
            if path.startswith(("location", "rotation_")) and not fcurves.find(path, index=index):
                add_curves(fcurves, {(path, index): constant_key(0, getattr(armature, path)[index])})
                fcurves.find(path, index=index).mute = True

    def include_children_of_hidden(self, objects: Iterable[Object], frames: Floats) -> None:
        """Include the children of objects that start at scale 0.

        The exporter reads an object without keys just once, which fails while its parent has no size.
        """
        for obj in objects:
            has_keys = obj.animation_data and obj.animation_data.action
            if not has_keys and not self._hidden_at_start.isdisjoint(ancestors(obj)):
                self.include(obj, frames)

    def _slot_for(self, block: ID) -> Any:
        if not self._action:
            self._action = self._mark(bpy.data.actions.new(self.name))
            self.name = self._action.name
            self._action.layers.new("Layer").strips.new(type="KEYFRAME")
        animation = block.animation_data_create()
        slot = self._action.slots.new(block.id_type, block.name)
        animation.action, animation.action_slot = self._action, slot
        return self._action.layers[0].strips[0].channelbags.new(slot).fcurves

    def _action_for(self, block: ID) -> Any:
        animation = block.animation_data_create()
        animation.action = action = action_of(block.name, block, {}, self._mark)
        track = animation.nla_tracks.new()
        track.name, track.mute, track.select = self.name, True, False
        strip = track.strips.new(self.name, 0, action)
        strip.select, strip.extrapolation = False, "NOTHING"
        return action.fcurves
