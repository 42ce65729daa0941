"""Keeps an object or a collection out of renders while a play shows something else in its place.

Blender has no such switch for one view layer, so this sets `hide_render` and marks the block itself. The mark
then goes wherever the changed flag goes: into undo steps, duplicates and recovered files.
"""

from typing import Any

import bpy
from bpy.types import Collection, Object

from .restore_notes import erase_note, write_note
from .versions import HAS_SLOTS

_MARK = "rts_masked"  # holds the user's own `hide_render`
# Names of the F-curve modifier that overrides animation: on the user's driver, and on one added for it.
_ON_DRIVER, _WITH_DRIVER = "RTS Preview", "RTS Preview driver"


def hidden_in_renders(block: Object | Collection) -> bool:
    """As the user has set it, whether or not it is masked."""
    return bool(block.hide_render and block.get(_MARK, True))


def mask(block: Any) -> None:
    animated = bool(getattr(block, "animation_data", None))
    if _MARK in block or (block.hide_render and not animated):
        return
    write_note(block, _MARK, block.hide_render)
    block.hide_render = True
    if animated and _may_be_switched(block):
        _override_animation(block)


def unmask(block: Any) -> None:
    if _MARK not in block:
        return
    if curve := _driver_of(block):
        for modifier in list(curve.modifiers):
            if modifier.name == _WITH_DRIVER:
                block.driver_remove("hide_render")
                break
            if modifier.name == _ON_DRIVER:
                curve.modifiers.remove(modifier)
    block.hide_render = hidden_in_renders(block)
    erase_note(block, _MARK)


def masked() -> list[Any]:
    return [block for block in (*bpy.data.objects, *bpy.data.collections) if _MARK in block]


def _driver_of(block: Any) -> Any:
    animation = getattr(block, "animation_data", None)
    return animation and animation.drivers.find("hide_render")


def _may_be_switched(obj: Any) -> bool:
    animation = obj.animation_data
    actions = {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)}
    slots = (curves for action in actions if action for curves in _curves_of(action))
    return bool(_driver_of(obj)) or any(curves.find("hide_render") for curves in slots)


def _curves_of(action: Any) -> list[Any]:
    """Blender's own collections of F-curves, which find one without a loop in Python."""
    if not HAS_SLOTS:
        return [action.fcurves]
    return [bag.fcurves for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def _override_animation(obj: Any) -> None:
    """A render evaluates keys and drivers afresh. A driver that is limited to 1 has the last word."""
    curve, name = _driver_of(obj), _ON_DRIVER
    if not curve:
        curve, name = obj.animation_data.drivers.new("hide_render"), _WITH_DRIVER
        curve.driver.type = "SUM"
    limit = curve.modifiers.new("LIMITS")
    limit.name, limit.use_min_y, limit.min_y = name, True, 1
