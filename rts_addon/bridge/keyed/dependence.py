"""Finds the objects that depend on the current frame, without evaluating any frame.

It is a search of the dependency graph, from each object through its parent, data, constraints, modifiers and
drivers to the F-curves that vary. The result may be too large, since not every curve moves its object.
"""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ..blender.hierarchy import UNIT_ROLES, instanced_collection, is_authored, owner_of
from ..blender.meshes import SHAPED_TYPES, read_all
from ..blender.references import references
from ..blender.versions import animated_curves

NEVER, FOR_EVER = -math.inf, math.inf  # as last frames
_SOURCE_KINDS = ("objects", "shape_keys", "curves", "lattices", "meshes", "armatures", "scenes")
_FRAME = re.compile(r"\bframe(_current|_current_final|_float)?\b")


class KeyedObjects:
    """The scenery and the units of a scene that change with the frame.

    A unit's clips are the game's to play. So only the keys that move it as a whole count, for its start, and
    scenery that follows a unit is not keyed by that.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.reads_the_scene = False  # a driver does, so no other scene can stand in for this one
        self._last: dict[ID, float] = {}
        self._sources: dict[ID, float] = {}  # the blocks whose own animation varies, with its last frame
        self._moved_units: set[Object] = set()
        for block in (block for kind in _SOURCE_KINDS for block in getattr(bpy.data, kind)):
            if block.animation_data and is_authored(block):
                self._add_source(block)

    @cached_property
    def scenery(self) -> dict[Object, float]:
        """The keyed objects that have a shape or a role and are no units, each with its last keyed frame."""
        objects = (obj for obj in self._scene.objects if _is_scenery(obj)) if self._sources else ()
        return {obj: last for obj in objects if (last := self._last_frame(obj)) > NEVER}

    @cached_property
    def moves_a_unit(self) -> bool:
        if not self._sources and not self._moved_units:
            return False
        units = (obj for obj in self._scene.objects if is_authored(obj) and _is_of_a_unit(obj))
        return any(
            obj in self._moved_units or any(self._last_frame(each) > NEVER for each in _carriers(obj))
            for obj in units
        )

    def _add_source(self, block: Any) -> None:
        is_unit = isinstance(block, Object) and _is_of_a_unit(block)
        last = NEVER
        for user, curves in animated_curves(block):
            curves = [curve for curve in curves if not (is_unit and curve.data_path.startswith("pose."))]
            if isinstance(user, bpy.types.NlaStrip):
                last = max(last, user.frame_end if curves else NEVER)
            else:
                last = max([last, *map(_last_change, curves)])
        for driver in (curve.driver for curve in block.animation_data.drivers if not curve.mute):
            targets = [(each.type, target) for each in driver.variables for target in each.targets]
            paths = [t.data_path for kind, t in targets if kind == "CONTEXT_PROP" or isinstance(t.id, Scene)]
            self.reads_the_scene |= bool(paths)
            if any(map(_FRAME.search, [*paths, driver.expression if driver.type == "SCRIPTED" else ""])):
                last = FOR_EVER
        if last > NEVER and is_unit:
            self._moved_units.add(block)
        elif last > NEVER:
            self._sources[block] = last

    def _last_frame(self, block: ID) -> float:
        """The frame after which the block stays as it is."""
        if block not in self._last:
            self._last[block] = own = self._sources.get(block, NEVER)  # dependencies can form a ring
            if not isinstance(block, Object) or (is_authored(block) and not _is_of_a_unit(block)):
                self._last[block] = max([own, *map(self._last_frame, _dependencies(block))])
        return self._last[block]


def _last_change(curve: Any) -> float:
    if curve.mute:
        return NEVER
    modifiers = {modifier.type for modifier in curve.modifiers if not modifier.mute}
    if modifiers - {"CYCLES", "LIMITS", "STEPPED"}:
        return FOR_EVER
    keys = read_all(curve.keyframe_points or curve.sampled_points, "co", np.float32, 2)
    if len(keys) < 2 or not np.ptp(keys[:, 1]):
        return NEVER
    return FOR_EVER if "CYCLES" in modifiers or curve.extrapolation == "LINEAR" else float(keys[-1, 0])


def _dependencies(block: Any) -> Iterator[Any]:
    if not isinstance(block, Object):
        yield from filter(None, [getattr(block, "shape_keys", None)])
        if getattr(block, "animation_data", None):
            yield from filter(None, (reference.target for reference in references(block)))
        return
    yield from _carriers(block)
    yield from filter(None, [block.data])
    if collection := instanced_collection(block):
        yield from collection.all_objects


def _carriers(obj: Object) -> Iterator[Any]:
    """What the object points at. Most objects have at most a parent, which is far quicker to read."""
    if obj.constraints or obj.modifiers or obj.animation_data or obj.pose:
        return filter(None, (reference.target for reference in references(obj)))
    return filter(None, [obj.parent])


def _is_of_a_unit(obj: Object) -> bool:
    return bool((owner := owner_of(obj)) and owner.rts.role in UNIT_ROLES)


def _is_scenery(obj: Object) -> bool:
    counts = obj.type in SHAPED_TYPES or instanced_collection(obj) or owner_of(obj) == obj
    return bool(counts) and is_authored(obj) and not _is_of_a_unit(obj)
