"""Registers what the add-on stores in a .blend. Names and enum numbers are a file format: only add."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from ..common.registration import register_classes, unregister_classes
from . import (
    animation,
    army,
    bake,
    collection_tag,
    demo,
    detail,
    playback,
    rules,
    scene,
    tag,
    take,
    triggers,
    unit_type,
)
from .common import entries, references

_CLASSES = (
    *animation.CLASSES,
    *entries.CLASSES,
    *references.CLASSES,
    *rules.CLASSES,
    *unit_type.CLASSES,
    *army.CLASSES,
    *tag.CLASSES,
    *collection_tag.CLASSES,
    *bake.CLASSES,
    *take.CLASSES,
    *triggers.CLASSES,
    *playback.CLASSES,
    *detail.CLASSES,
    *demo.CLASSES,
    *scene.CLASSES,
)
_OWNERS: tuple[tuple[Any, Any], ...] = (
    (bpy.types.Object, tag.RTSTag),
    (bpy.types.Collection, collection_tag.RTSCollectionTag),
    (bpy.types.Material, tag.RTSGround),
    (bpy.types.Scene, scene.RTSScene),
    (bpy.types.WindowManager, playback.RTSPlayback),
)


def register() -> None:
    register_classes(_CLASSES)
    for owner, group in _OWNERS:
        owner.rts = PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"})


def unregister() -> None:
    for owner, _ in _OWNERS:
        del owner.rts
    unregister_classes(_CLASSES)
