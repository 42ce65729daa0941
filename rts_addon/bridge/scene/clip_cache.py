"""Caches sampled animation clips from one play to the next, while no unit and no action changes.

Blender does not report every edit of an action, so checksums of the keyframes are compared. That is far
quicker than sampling the actions and measuring their strides again.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve

from ..blender.caches import Cache, file_cache
from ..blender.change_tracker import changes
from ..blender.versions import HAS_SLOTS, curves_by_slot
from ..rig.sampling import BEZIER
from .clip_reader import ClipReader
from .scene_scan import SceneScan

# The last play's reader, with the digest of the actions that it has sampled.
_last: Cache[None, tuple[ClipReader, list[object] | None]] = file_cache(Cache())


@contextmanager
def clip_reader(scan: SceneScan) -> Iterator[ClipReader]:
    """Provide the clip reader for the start of a play: the last play's if still valid, or a new one."""
    actions: Any = bpy.data.actions
    stamp = (
        [changes.stamp(part.obj for part in scene_unit.parts) for scene_unit in scan.units_and_models],
        changes.stamp(actions),
        actions.keys(),
        scan.scene.frame_current,
    )
    reader, digest = _last[None] if _last.is_current(None, stamp) else (ClipReader(), None)
    _last.clear()  # a reader is not kept if the reading fails
    sampled = reader.actions
    if not sampled or digest is None or digest != _digest(sampled):
        reader, sampled = ClipReader(), []
    yield reader
    _last.put(None, stamp, (reader, digest if reader.actions == sampled else _digest(reader.actions)))


def _digest(actions: list[Action]) -> list[object] | None:
    """A fingerprint of the actions, or None if a curve depends on more than its keyframes."""
    found: list[object] = []
    for action in actions:
        found.append(action.frame_range[:])
        for slot, curves in (
            *curves_by_slot(action).items(),
            *(curves_by_slot(action, "KEY").items() if HAS_SLOTS else ()),
        ):
            found.append(slot)
            for curve in curves:
                if (content := _keyframe_checksum(curve)) is None:
                    return None
                found.append((curve.data_path, curve.array_index, curve.mute, curve.extrapolation, content))
    return found


def _keyframe_checksum(curve: FCurve) -> int | None:
    """A CRC of the curve's keyframes, or None if it has none, or has modifiers or easing."""
    keys = curve.keyframe_points
    kinds, coordinates = np.empty(len(keys), np.int32), np.empty(2 * len(keys), np.float32)
    keys.foreach_get("interpolation", kinds)
    if curve.modifiers or not keys or (highest := max(kinds.tolist())) > BEZIER:
        return None  # the easing types come after BEZIER in the enum, and have settings of their own
    content = zlib.crc32(kinds.data)
    for name in ("co", "handle_left", "handle_right") if highest == BEZIER else ("co",):
        keys.foreach_get(name, coordinates)
        content = zlib.crc32(coordinates.data, content)
    return content
