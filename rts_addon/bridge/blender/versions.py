"""Hides the differences between Blender versions. From 4.4 on, an action keeps its curves in slots."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def curves_by_slot(action: Action, id_type: str = "OBJECT") -> dict[str, list[Any]]:
    """The action's F-curves for one kind of data-block, by the name of the one that they were made on."""
    if not HAS_SLOTS:
        return {"": list(action.fcurves)}
    return {
        bag.slot.name_display: list(bag.fcurves)
        for layer in action.layers
        for strip in layer.strips
        for bag in strip.channelbags
        if bag.slot and bag.slot.target_id_type in (id_type, "UNSPECIFIED")
    }


def remove_curves(action: Any, is_unwanted: Callable[[Any], bool]) -> None:
    strips = [strip for layer in action.layers for strip in layer.strips] if HAS_SLOTS else []
    holders = [bag for strip in strips for bag in strip.channelbags] if HAS_SLOTS else [action]
    for holder in holders:
        for curve in list(filter(is_unwanted, holder.fcurves)):
            holder.fcurves.remove(curve)


def slot_name(user: Any) -> str:
    """The key into `curves_by_slot` that an NLA strip or an object's animation data plays."""
    return user.action_slot.name_display if HAS_SLOTS and user.action_slot else ""


def animated_curves(block: Any) -> Iterator[tuple[Any, list[Any]]]:
    """The block's animation data and each of its unmuted NLA strips, with the F-curves that it plays."""
    animation = block.animation_data
    tracks = [track for track in animation.nla_tracks if not track.mute] if animation.use_nla else []
    users = [animation, *(strip for track in tracks for strip in track.strips if not strip.mute)]
    for user in users:
        users += getattr(user, "strips", ())  # of a meta strip
        if user.action:
            yield user, curves_by_slot(user.action, block.id_type).get(slot_name(user), [])


def keep_overridden_tags() -> None:
    """Give linked objects an empty tag. Without one to compare, Blender 5 loses an override's tag."""
    for obj in bpy.data.objects:
        if obj.override_library and obj.override_library.reference and obj.is_property_set("rts"):
            obj.override_library.reference.path_resolve("rts.role")  # reading it makes an empty one


def set_quietly(group: Any, **values: Any) -> None:
    """Set stored properties of a property group without their update callbacks. The caller notes the edit.

    With each callback Blender would copy the whole data-block for its depsgraph, and rebuild that for a
    pointer. So the values go straight into the group's storage, which Blender 5 keeps apart.
    None gives a property its default, which takes no room.
    """
    is_apart = hasattr(group, "bl_system_properties_get")
    storage = group.bl_system_properties_get(do_create=True) if is_apart else group
    for name, value in values.items():
        if name in storage:  # its stored type is fixed, and that of an empty pointer is a group
            del storage[name]
        if value is not None:
            storage[name] = _in_stored_form(group.bl_rna.properties[name], value)


def _in_stored_form(prop: Any, value: Any) -> Any:
    """Convert a value as the property's own setter does."""
    match prop.type:
        case "ENUM":
            return prop.enum_items[value].value
        case "BOOLEAN":
            return int(bool(value))
        case "INT":
            return int(min(max(value, prop.hard_min), prop.hard_max))
        case "FLOAT":
            return np.clip(value, prop.hard_min, prop.hard_max).astype(np.float32).tolist()
    return value


def new_action(name: str, made_for: str, id_type: str = "OBJECT") -> tuple[Any, Any]:
    """An empty action for one data-block, and the collection in which to create its F-curves."""
    action: Any = bpy.data.actions.new(name)
    if not HAS_SLOTS:
        return action, action.fcurves
    slot = action.slots.new(id_type, made_for)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action, strip.channelbags.new(slot).fcurves


def assign_action(obj: Object, action: Action) -> None:
    animation = obj.animation_data_create()
    animation.action = action
    if HAS_SLOTS:
        animation.action_slot = action.slots[0]


def node_inputs(modifier: Any) -> list[tuple[Any, Callable[[Any], None]]]:
    """Each input of a Geometry Nodes modifier, with what sets it. Until 5.2 they are custom properties."""
    if not hasattr(modifier, "properties"):
        return [(value, partial(modifier.__setitem__, name)) for name, value in modifier.items()]
    inputs = modifier.properties.inputs if modifier.node_group else None
    sockets = [getattr(inputs, prop.identifier) for prop in inputs.bl_rna.properties] if inputs else []
    return [(s.value, partial(setattr, s, "value")) for s in sockets if hasattr(s, "value")]
