"""Chooses the actions for a baked rig's strips: the user's own, or a copy where one cannot play as it is."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import ID, Action

from ....core.base.arrays import Bools, Floats
from ...blender.references import local_copy
from ...blender.versions import HAS_SLOTS, new_action
from ...rig.actions import SHAPES, Channel, curves_of
from ...rig.channels import AT_REST, TRANSFORM
from ...rig.clip_table import ClipTable
from ...scene.scene_unit import SceneUnit
from ...stage.stage import Mark
from ...storage.wiring import wired_clips
from ..sampling.clip_runs import ClipKey
from ..sampling.key_reduction import constant_key, reduce_keys
from .keys import TURN_TOLERANCE, Curves, action_of, add_curves

Target = tuple[int, bool]  # a part, and whether its shape keys are meant


@dataclass(frozen=True, eq=False)
class StripAction:
    """The action and slot that a strip plays on one data-block, and the channels that it keys."""

    action: Action
    slot: Any
    keyed: Bools  # [C]: the columns that it plays
    placing: dict[tuple[str, int], float]  # its keys on a top object's transform, which hold still


class StripActions:
    """Finds or creates the strips' actions, and caches them for all units of one clip table."""

    def __init__(self, clip_table: ClipTable, scene_unit: SceneUnit, mark: Mark) -> None:
        self.clip_table, self.channels = clip_table, clip_table.channels
        self._parts, self._mark = scene_unit.parts, mark
        self._wired = wired_clips(scene_unit.unit_type)
        self._channels = list(self.channels.column)
        self._found: dict[tuple[ClipKey, bool], dict[Target, StripAction]] = {}
        self._rests: dict[Any, Any] = {}
        self.columns: dict[Target, Bools] = defaultdict(lambda: np.zeros(len(self._channels), bool))
        for channel, column in self.channels.column.items():
            self.columns[_target_of(channel)][column] = True
        self.switches = self._where(lambda part, path: (part, path) in self.channels.switches)
        self._on_top = self._where(lambda part, path: self._parts[part].is_root and path in TRANSFORM)
        spread = clip_table.spread
        self.moved = self.whole_quaternions(spread > 1e-6)
        self.tolerance = 1e-3 * np.maximum(spread, 1e-2)  # [C]
        self.tolerance[self.channels.quaternions] = TURN_TOLERANCE / 2
        self.tolerance[self.channels.eulers] = TURN_TOLERANCE

    def frame_range(self, clip: ClipKey) -> tuple[float, float]:
        start, end = self._action(clip).frame_range
        return start, end

    def of(self, clip: ClipKey, upper: bool) -> dict[Target, StripAction]:
        """Returns what each target plays for a clip. `upper` asks for the upper body alone."""
        if (clip, upper) not in self._found:
            self._found[clip, upper] = self._find(clip, upper) if clip[0] in self._wired else {}
        return self._found[clip, upper]

    def rest(self, block: ID, columns: Bools, placing: dict[tuple[str, int], float]) -> Action | None:
        """Returns an action with the rest values of the columns that the NLA would reset, or None."""
        values = dict(placing)
        for column in np.flatnonzero(columns).tolist():
            (path, index), value = self.path_of(column), float(self.channels.rest[column])
            default = AT_REST.get(path.rpartition(".")[2])
            if default is None or default[index] != value:
                values[path, index] = value
        key = block.id_type, *values.items()
        if values and key not in self._rests:
            curves = {path: constant_key(0, value) for path, value in values.items()}
            self._rests[key] = action_of("At Rest", block, curves, self._mark)
        return self._rests.get(key)

    def path_of(self, column: int) -> tuple[str, int]:
        _, path, index = self._channels[column]
        return path.removeprefix(SHAPES), index

    def reduce_columns(
        self, frames: Floats, poses: Floats, columns: Bools, jumps: Bools | bool = False
    ) -> Curves:
        steps = np.broadcast_to(self.switches[columns] | jumps, (len(frames), columns.sum()))
        found = reduce_keys(frames, poses[:, columns], self.tolerance[columns], steps)
        return dict(zip(map(self.path_of, np.flatnonzero(columns).tolist()), found, strict=True))

    def whole_quaternions(self, columns: Bools) -> Bools:
        """Extend a mask of columns to all four components of each quaternion that it touches."""
        quaternions, whole = self.channels.quaternions, columns.copy()
        whole[quaternions] = columns[quaternions].any(axis=1, keepdims=True)
        return whole

    def _where(self, holds: Callable[[int, str], bool]) -> Bools:
        return np.array([holds(part, path) for part, path, _ in self._channels], bool)

    def _action(self, clip: ClipKey) -> Action:
        choices = self._wired[clip[0]]
        return choices[clip[1] if clip[1] < len(choices) else 0].action

    def _find(self, clip: ClipKey, upper: bool) -> dict[Target, StripAction]:
        by_target: dict[Target, dict[Channel, Any]] = {target: {} for target in self.columns}
        for channel, curve in curves_of(self._action(clip), self._parts).items():
            by_target.setdefault(_target_of(channel), {})[channel] = curve
        found = {target: self._source(clip, upper, target, curves) for target, curves in by_target.items()}
        return {target: source for target, source in found.items() if source}

    def _source(
        self, clip: ClipKey, upper: bool, target: Target, curves: dict[Channel, Any]
    ) -> StripAction | None:
        (start, end), (progress, table) = self.frame_range(clip), self.clip_table.table(*clip)
        column, mine = self.channels.column, self.columns[target]
        on_top = {ch: c for ch, c in curves.items() if self._parts[ch[0]].is_root and ch[1] in TRANSFORM}
        keyed = np.zeros(len(mine), bool)
        keyed[[column[channel] for channel in curves if channel in column and channel not in on_top]] = True
        # Where the game shows other values than the action has, they are keyed anew.
        rekeyed = mine & self._on_top & self.whole_quaternions((table != self.channels.rest).any(axis=0))
        for channel, curve in curves.items() if clip in self.clip_table.travelling else ():
            if channel[1].endswith("location") and channel in column and channel not in on_top:
                rekeyed[column[channel]] = abs(curve.evaluate(end) - table[-1, column[channel]]) > 1e-5
        for channel, curve in curves.items():  # keyed for a bone with another prefix, or at another scale
            if channel in column and channel not in on_top:
                is_rebased = (
                    channel[1] in TRANSFORM and abs(curve.evaluate(start) - table[0, column[channel]]) > 1e-4
                )
                rekeyed[column[channel]] |= is_rebased or not channel[1].endswith(curve.data_path)
        rekeyed = self.whole_quaternions(rekeyed)
        rekeyed |= mine & self.clip_table.unturned.get(clip, False)
        if upper:
            mask = mine & self.clip_table.upper & self.moved
            keyed, rekeyed = keyed & mask, (rekeyed | ~keyed) & mask
        action, slot, fcurves = (
            _action_and_slot_of(next(iter(curves.values()))) if curves else (None, None, [])
        )
        strays = any(curve.data_path.startswith(("rts.", "data.")) for curve in fcurves)
        if not (upper or strays or rekeyed.any() or (on_top and (mine & self._on_top).any())):
            placing = {channel[1:]: curve.evaluate(start) for channel, curve in on_top.items()}
            return StripAction(action, slot, keyed, placing) if action else None
        if not (keyed | rekeyed).any():
            return None
        name = f"{self._action(clip).name} ({'upper body' if upper else 'in place'})"
        kept = set(map(self.path_of, np.flatnonzero(keyed & ~rekeyed).tolist()))
        action, slot, fcurves = _filtered_copy(name, action, slot, kept, "KEY" if target[1] else "OBJECT")
        if rekeyed.any():
            add_curves(fcurves, self.reduce_columns(start + progress * max(end - start, 0.1), table, rekeyed))
        return StripAction(self._mark(action), slot, keyed | rekeyed, {})


def only_slot(action: Action) -> Any:
    return action.slots[0] if HAS_SLOTS else None


def _target_of(channel: Channel) -> Target:
    return channel[0], channel[1].startswith(SHAPES)


def _bags(action: Action) -> list[Any]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def _action_and_slot_of(curve: Any) -> tuple[Any, Any, Any]:
    """Returns the curve's action and slot, and all the curves in that slot."""
    action = curve.id_data
    if not HAS_SLOTS:
        return action, None, action.fcurves
    bag = next(bag for bag in _bags(action) if curve in bag.fcurves.values())
    return action, bag.slot, bag.fcurves


def _filtered_copy(
    name: str, action: Action | None, slot: Any, kept: set[tuple[str, int]], kind: str
) -> tuple[Any, Any, Any]:
    """Copy an action with only the `kept` curves, whose keys and handles stay as the animator left them."""
    if not action:
        copy, fcurves = new_action(name, name, kind)
        return copy, only_slot(copy), fcurves
    copy = local_copy(action, name)
    copy.use_fake_user = False
    for other in [other for other in copy.slots if other.handle != slot.handle] if slot else ():
        copy.slots.remove(other)
    fcurves = _bags(copy)[0].fcurves if slot else copy.fcurves
    for curve in [curve for curve in fcurves if (curve.data_path, curve.array_index) not in kept]:
        fcurves.remove(curve)
    return copy, only_slot(copy), fcurves
