"""The property groups that refer to objects and unit types. They hold pointers, and so follow a rename."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Object

from ....bridge.authoring.tagging import UNIT_TYPE
from ....bridge.blender.hierarchy import TARGET_ROLES, UNIT_ROLES, is_model, role_of
from ....bridge.protocols import ReferenceProperties
from ....bridge.storage.rule_names import building_types_in, find, unit_types_in
from ....bridge.takes import takes
from ...play import session
from . import searches
from .entries import named
from .live_property import note_edit, setting


def note_order_edit(owner: Any, context: Context) -> None:
    """Note an edit of a property that may be part of a take's order, or else of a trigger or a tag.

    Only a running play needs to know which. Blender finds the path by a search of all the scene's orders.
    """
    if takes.edits.is_writing:
        return
    if session.current and owner.path_from_id().startswith("rts.takes"):
        takes.edits.note()
    note_edit(owner, context)


def _remember_object(reference: ReferenceProperties, context: Context) -> None:
    if not takes.edits.is_writing:
        with takes.edits.writing():
            obj = reference.obj
            reference.name, reference.members, reference.typed = obj.name_full if obj else "", "", ""
            reference.unit_type = None
            reference.placed = int(obj is not None and is_model(obj))
    note_order_edit(reference, context)


def _remember_typed(reference: ReferenceProperties, context: Context) -> None:
    if not takes.edits.is_writing:
        with takes.edits.writing():
            reference.name, reference.obj, reference.placed = reference.typed, None, 0
            reference.unit_type = None
    note_order_edit(reference, context)


def _object(label: str, description: str, fits: Callable[[Object], bool]) -> Any:
    more = {"type": Object, "poll": lambda _reference, obj: fits(obj), "update": _remember_object}
    return setting(PointerProperty, label, description, **more)


def _has_role(*roles: str) -> Callable[[Object], bool]:
    return lambda obj: role_of(obj) in roles and not (role_of(obj) == "UNIT" and is_model(obj))


class _ReferenceFields:
    """`name` keeps the object's name, for when that is deleted. See `bridge/takes/id_references.py`."""

    members: setting(
        StringProperty,
        "Numbers",
        "Which of those that come from it, counted from 0, such as 0-9,12. Empty for itself, or for all",
        update=note_order_edit,
    )
    placed: setting(
        IntProperty,
        "Placed",
        "Which of the buildings of this type that workers place, from 1",
        min=0,
        update=note_order_edit,
    )
    unit_type: PointerProperty(type=bpy.types.NodeTree, description="After which a nameless spawn is called")
    typed: named(
        "Or Name",
        "In place of an object, the name that an order gives to the units or the building that it creates",
        searches.given_ids,
        update=_remember_typed,
    )


class RTSReference(_ReferenceFields, bpy.types.PropertyGroup):
    """A reference to units or to a target"""

    obj: _object("Target", "A Job Factory, a unit or a building", _has_role(*TARGET_ROLES, "SPAWN_POINT"))


class RTSBuildingReference(_ReferenceFields, bpy.types.PropertyGroup):
    """A reference to a building"""

    obj: _object(
        "Building", "A building, or a building type for one that workers place", _has_role("BUILDING")
    )


class RTSSpawnPointReference(_ReferenceFields, bpy.types.PropertyGroup):
    """A reference to a spawn point"""

    obj: _object("Spawn Point", "Where they come into play", _has_role("SPAWN_POINT"))


class RTSGroupReference(_ReferenceFields, bpy.types.PropertyGroup):
    """A reference to a unit or a building, or to all units that come from one source"""

    obj: _object(
        "Group",
        "A unit, an army, a building or a spawn point",
        _has_role(*UNIT_ROLES, "BUILDING", "SPAWN_POINT"),
    )


class RTSGateReference(_ReferenceFields, bpy.types.PropertyGroup):
    """A reference to an obstacle"""

    obj: _object("Gate", "The obstacle that is removed", _has_role("OBSTACLE"))


class RTSRallyReference(_ReferenceFields, bpy.types.PropertyGroup):
    """A reference to where new units go"""

    obj: _object(
        "Rally At",
        "New units act on a Job Factory, a unit or a building as on a right click, and walk to all else",
        lambda obj: not is_model(obj),
    )


def type_pointer(table: str, name_key: str, description: str) -> Any:
    """Declare the pointer to a unit type or a building type, which keeps its name in `name_key` too."""
    key = table.removesuffix("s")

    def remember(owner: Any, context: Context) -> None:
        if not takes.edits.is_writing:
            with takes.edits.writing():
                setattr(owner, name_key, chosen.name if (chosen := getattr(owner, key)) else "")
        note_order_edit(owner, context)

    if table == "unit_types":
        more = {"type": bpy.types.NodeTree, "poll": lambda _owner, tree: tree.bl_idname == UNIT_TYPE}
    else:
        more = {"type": Object, "poll": is_building_type}
    return setting(PointerProperty, key.replace("_", " ").title(), description, update=remember, **more)


def type_name(table: str, name_key: str = "name") -> Any:
    """Declare the name that stands in for a type that is deleted or not yet there. Setting it chooses one."""

    def choose(owner: Any, context: Context) -> None:
        if not takes.edits.is_writing:
            known = (unit_types_in if table == "unit_types" else building_types_in)(_scene_of(owner, context))
            with takes.edits.writing():
                setattr(owner, table.removesuffix("s"), find(known, getattr(owner, name_key)))
        note_order_edit(owner, context)

    return setting(StringProperty, "Name", "The type that is meant, while none is chosen", update=choose)


def _scene_of(owner: Any, context: Context) -> Any:
    block = owner.id_data
    scenes = [block] if block.id_type == "SCENE" else block.users_scene
    return context.scene if context.scene in scenes or not scenes else scenes[0]


def is_building_type(_owner: Any, obj: Object) -> bool:
    return role_of(obj) == "BUILDING" and is_model(obj)


class RTSUnitTypeChoice(bpy.types.PropertyGroup):
    """A unit type in a list"""

    name: type_name("unit_types")
    unit_type: type_pointer(
        "unit_types", "name", "Some unit of this scene has to have it, if only as a model"
    )


class RTSBuildingTypeChoice(bpy.types.PropertyGroup):
    """A building type in a list"""

    name: type_name("building_types")
    building_type: type_pointer("building_types", "name", "A building that is set to Model Only")


CLASSES = (
    RTSReference,
    RTSBuildingReference,
    RTSSpawnPointReference,
    RTSGroupReference,
    RTSGateReference,
    RTSRallyReference,
    RTSUnitTypeChoice,
    RTSBuildingTypeChoice,
)
