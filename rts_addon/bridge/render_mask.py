"""Keeps an object or a collection out of renders while a play shows something else in its place.

Blender has no such switch for one view layer, so this sets `hide_render` and marks the block itself. The mark
then goes wherever the changed flag goes: into undo steps, duplicates and recovered files.
"""

from typing import Any

import bpy
from bpy.types import Collection, Object

from .restore_notes import erase_note, write_note
from .versions import HAS_SLOTS

_MARK = "rts_masked"  # holds the user's own flag, and whether a driver was added
_FLAG = "hide_render"
_PARKED = '["hide_render during play"]'  # a path that leads nowhere, for the user's own driver of the flag


def hidden_in_renders(block: Object | Collection) -> bool:
    """As the user has set it, whether or not it is masked."""
    note = block.get(_MARK)
    return bool(block.hide_render and (note is None or note["hidden"]))


def mask(block: Any) -> None:
    if _MARK in block:
        return
    animated = _is_animated(block)
    if animated or not block.hide_render:
        write_note(block, _MARK, {"hidden": block.hide_render, "driven": animated})
        block.hide_render = True
    if animated:
        _override_animation(block.animation_data.drivers)


def unmask(block: Any) -> None:
    if _MARK not in block:
        return
    if block[_MARK]["driven"] and block.animation_data:
        _restore_animation(block.animation_data.drivers)
    block.hide_render = hidden_in_renders(block)
    erase_note(block, _MARK)


def masked() -> list[Any]:
    return [block for block in (*bpy.data.objects, *bpy.data.collections) if _MARK in block]


def _is_animated(block: Any) -> bool:
    if not (animation := getattr(block, "animation_data", None)):
        return False
    actions = {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)}
    slots = (curves for action in actions if action for curves in _curves_of(action))
    return any(curves.find(_FLAG) for curves in (animation.drivers, *slots))


def _curves_of(action: Any) -> list[Any]:
    """Blender's own collections of F-curves, which find one without a loop in Python."""
    if not HAS_SLOTS:
        return [action.fcurves]
    return [bag.fcurves for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def _override_animation(drivers: Any) -> None:
    """A render evaluates keys and drivers afresh, so give the flag a driver, which has the last word.

    Muting a curve, or `driver_remove`, would evaluate the object's animation again and wipe an unkeyed pose.
    """
    if own := drivers.find(_FLAG):
        own.data_path = _PARKED
    driver = drivers.new(_FLAG).driver
    driver.type, driver.expression = "SCRIPTED", "1"


def _restore_animation(drivers: Any) -> None:
    if (added := drivers.find(_FLAG)) and added.driver.expression == "1":
        drivers.remove(added)
    if own := drivers.find(_PARKED):
        own.data_path = _FLAG
