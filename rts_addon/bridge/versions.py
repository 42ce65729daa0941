"""What differs between Blender 4.2 and 5.2. From 4.4 on, an action keeps its curves in slots."""

from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def curves_by_slot(action: Any) -> dict[str, list[Any]]:
    """The action's F-curves for objects, by the name of the object that they were made on, if known."""
    if not HAS_SLOTS:
        return {"": list(action.fcurves)}
    return {
        bag.slot.name_display: list(bag.fcurves)
        for layer in action.layers
        for strip in layer.strips
        for bag in strip.channelbags
        if bag.slot and bag.slot.target_id_type in ("OBJECT", "UNSPECIFIED")
    }


def slot_name(user: Any) -> str:
    """The key into `curves_by_slot` that an NLA strip or an object's animation data plays."""
    return user.action_slot.name_display if HAS_SLOTS and user.action_slot else ""


def keep_overridden_tags() -> None:
    """Blender 5 loses a library override's tag unless the linked object has a tag to compare it with."""
    for obj in bpy.data.objects:
        if obj.override_library and obj.override_library.reference and obj.is_property_set("rts"):
            obj.override_library.reference.path_resolve("rts.role")  # reading it makes an empty one


def new_action(name: str, made_for: str) -> tuple[Any, Any]:
    """An empty action for one object, and the collection in which to create its F-curves."""
    action: Any = bpy.data.actions.new(name)
    if not HAS_SLOTS:
        return action, action.fcurves
    slot = action.slots.new("OBJECT", made_for)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action, strip.channelbags.new(slot).fcurves


def assign_action(obj: Any, action: Any) -> None:
    animation = obj.animation_data_create()
    animation.action = action
    if HAS_SLOTS:
        animation.action_slot = action.slots[0]
