"""Migrates unit types: the single `use_skill` skill joins the `skills` list, and newer states are listed."""

from typing import Any, cast

import bpy
from bpy.props import BoolProperty, FloatProperty
from bpy.types import ID, NodeTree

from ...core.scenario.animation.states import USUAL_STATES
from ..authoring.tagging import UNIT_TYPE
from ..protocols import UnitTypeProperties
from ..storage.wiring import add_missing_wires

_SWITCH = "use_skill"
# The retired numbers, with the field of a listed skill that each becomes, and the default that it had.
_NUMBERS = {
    "skill_damage": ("damage", 25.0),
    "skill_stun": ("stun", 1.5),
    "skill_cooldown": ("cooldown", 6.0),
}
_RETIRED = (_SWITCH, *_NUMBERS)

_given_a_skill: set[int] = set()  # the `session_uid` of each linked unit type that differs from its library


def migrate_unit_types() -> None:
    """Bring every unit type in the file up to date. It is cheap enough to call after each edit."""
    unit_types = _unit_types()
    if outdated := list(filter(_has_retired_properties, unit_types)):
        detach_skill_overrides()  # first, while an override and its reference are equally old
        for unit_type in outdated:
            _list_single_skill(unit_type)
    for unit_type in unit_types:
        if not unit_type.has_transitions or not USUAL_STATES.keys() <= set(unit_type.wiring.keys()):
            add_missing_wires(unit_type)


def detach_skill_overrides() -> None:
    """Make local each library override that changes the skills of a unit type with a single skill.

    Blender applies an override to the library's data before any migration can run, and finds a list's entries
    by position. So the override's changes would land on the wrong skill when the file is next opened.
    """
    for unit_type in _unit_types():
        override = unit_type.override_library
        if not (override and override.reference and unit_type.is_editable):
            continue
        if any(map(_has_single_skill, (unit_type, override.reference))):
            override.operations_update()
            paths = (each.rna_path for each in override.properties)
            if any(path in _RETIRED or path.startswith("skills") for path in paths):
                unit_type.make_local(clear_liboverride=True)


def declare_retired_properties() -> None:
    """Call before a file is read. Blender drops a library override of a property that is not registered."""
    unit_type_class = NodeTree.bl_rna_get_subclass_py(UNIT_TYPE)
    setattr(unit_type_class, _SWITCH, BoolProperty(override={"LIBRARY_OVERRIDABLE"}))
    for key, (_, default) in _NUMBERS.items():
        setattr(unit_type_class, key, FloatProperty(default=default, override={"LIBRARY_OVERRIDABLE"}))


def remove_retired_properties() -> None:
    """Call once the file is read and migrated, or has failed to load."""
    unit_type_class = NodeTree.bl_rna_get_subclass_py(UNIT_TYPE)
    for key in _RETIRED:
        if key in vars(unit_type_class):
            delattr(unit_type_class, key)


def _unit_types() -> list[UnitTypeProperties]:
    return cast(
        list[UnitTypeProperties], [tree for tree in bpy.data.node_groups if tree.bl_idname == UNIT_TYPE]
    )


def _stores(tree: Any) -> list[Any]:
    """Return the raw groups that hold its properties. The one that registered properties use comes first.

    Blender 5 keeps those apart from the custom properties, which may hold a stale copy from a 4.x file.
    """
    if bpy.app.version < (5, 0, 0):
        return [tree]
    return [tree.bl_system_properties_get() or {}, tree]


def _has_retired_properties(tree: ID) -> bool:
    return any(key in store for store in _stores(tree) for key in _RETIRED)


def _has_single_skill(tree: ID) -> bool:
    return bool(_stores(tree)[0].get(_SWITCH)) or tree.session_uid in _given_a_skill


def _list_single_skill(unit_type: UnitTypeProperties) -> None:
    """Put the single skill, if it is on, at the head of the list, and delete the retired properties."""
    stored = _stores(unit_type)[0]
    if stored.get(_SWITCH):
        numbers = {field: stored.get(key, default) for key, (field, default) in _NUMBERS.items()}
        skill = unit_type.skills.add()
        skill.is_unrounded = True  # as the single skill was read
        for field, value in numbers.items():
            setattr(skill, field, value)
        unit_type.skills.move(len(unit_type.skills) - 1, 0)
        if unit_type.library:
            _given_a_skill.add(unit_type.session_uid)
    for store in _stores(unit_type):
        for key in _RETIRED:
            store.pop(key, None)
