"""Keeps an object or a collection out of renders while a play shows something else in its place.

Blender has no such switch for one view layer, so this sets `hide_render` and marks the block itself. The mark
then goes wherever the changed flag goes: into undo steps, duplicates and recovered files.
"""

from typing import Any

import bpy
from bpy.types import Action, AnimDataDrivers, Collection, Object

from .restore_notes import erase_note, write_note
from .versions import HAS_SLOTS

_MARK = "rts_masked"  # holds the user's own flag and, if that is animated, their driver's settings
_FLAG = "hide_render"
_ALWAYS = "1"  # the expression of the driver that holds the flag on


def hidden_in_renders(block: Object | Collection) -> bool:
    """Whether the user has disabled the block in renders, whether or not it is masked."""
    note = block.get(_MARK)
    return bool(block.hide_render and (note is None or note["hidden"]))


def mask(block: Object | Collection) -> None:
    if _MARK in block:
        return
    note: dict[str, object] = {"hidden": block.hide_render}
    if _is_animated(block) and block.animation_data:
        note["driver"] = _override_animation(block.animation_data.drivers)
    elif block.hide_render:
        return
    write_note(block, _MARK, note)
    _set_flag(block, True)


def unmask(block: Object | Collection) -> None:
    if _MARK not in block:
        return
    if "driver" in block[_MARK] and block.animation_data:
        _restore_animation(block.animation_data.drivers, block[_MARK]["driver"])
    _set_flag(block, hidden_in_renders(block))
    erase_note(block, _MARK)


def masked() -> list[Object | Collection]:
    blocks: list[Object | Collection] = [*bpy.data.objects, *bpy.data.collections]
    return [block for block in blocks if _MARK in block]


def _set_flag(block: Object | Collection, hidden: bool) -> None:
    block.hide_render = hidden
    if getattr(block, "particle_systems", None):  # Blender drops its particles, and would not make them again
        block.update_tag(refresh={"DATA"})


def _is_animated(block: Object | Collection) -> bool:
    if not (animation := getattr(block, "animation_data", None)):
        return False
    actions = {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)}
    slots = (curves for action in actions if action for curves in _curves_of(action))
    return any(curves.find(_FLAG) for curves in (animation.drivers, *slots))


def _curves_of(action: Action) -> list[Any]:
    """Blender's own collections of F-curves, which find one without a loop in Python."""
    if not HAS_SLOTS:
        return [action.fcurves]
    return [bag.fcurves for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def _override_animation(drivers: AnimDataDrivers) -> dict[str, str]:
    """A render evaluates keys and drivers afresh, so hold the flag on with a driver, which has the last word.

    Returns the settings of the user's own driver, if there is one. Muting a curve, or `driver_remove`, would
    evaluate the object's animation again and wipe an unkeyed pose.
    """
    own = drivers.find(_FLAG)
    driver = (own or drivers.new(_FLAG)).driver
    settings = {"type": driver.type, "expression": driver.expression} if own else {}
    driver.type, driver.expression = "SCRIPTED", _ALWAYS
    return settings


def _restore_animation(drivers: AnimDataDrivers, settings: Any) -> None:
    curve = drivers.find(_FLAG)
    if not curve or curve.driver.expression != _ALWAYS:  # the user has edited it
        return
    if settings:
        curve.driver.type, curve.driver.expression = settings["type"], settings["expression"]
    else:
        drivers.remove(curve)
