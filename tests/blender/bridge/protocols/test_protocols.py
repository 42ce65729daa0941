"""The interfaces in bridge/protocols describe the property groups that are really registered."""

import inspect
from collections.abc import Sequence
from types import UnionType
from typing import ClassVar, get_args, get_origin, get_type_hints

import bpy
from bl_ext.user_default.rts_preview.bridge import protocols

SCALARS = {"BOOLEAN": bool, "INT": int, "FLOAT": float, "STRING": str, "ENUM": str}
ROOTS = [
    (bpy.types.Object, "rts", protocols.TagProperties),
    (bpy.types.Collection, "rts", protocols.CollectionTagProperties),
    (bpy.types.Material, "rts", protocols.GroundProperties),
    (bpy.types.Scene, "rts", protocols.SceneProperties),
    (bpy.types.WindowManager, "rts", protocols.PlaybackProperties),
    (bpy.types.WindowManager, "rts_animation", protocols.AnimationViewProperties),
]


def registered(struct):
    return bpy.types.PropertyGroup.bl_rna_get_subclass_py(struct.identifier)


def check(interface, struct, owner, seen):
    """Compare an interface with a registered struct that lies in an `owner` data-block, and all below it."""
    seen.update(interface.__mro__)
    for name, hint in get_type_hints(interface).items():
        where = f"{interface.__name__}.{name} on {struct.identifier}"
        if name == "id_data":
            assert hint is owner, where
        elif get_origin(hint) is ClassVar:
            assert isinstance(getattr(registered(struct), name), get_args(hint)), where
        else:
            assert name in struct.properties, where
            check_member(hint, struct.properties[name], owner, seen, where)


def check_member(hint, prop, owner, seen, where):
    if prop.type == "COLLECTION":
        assert get_origin(hint) is protocols.PropertyList, where
        check(get_args(hint)[0], prop.fixed_type, owner, seen)
    elif prop.type == "POINTER" and get_origin(hint) is UnionType:
        target = bpy.types.NodeTree if hint == protocols.UnitTypeProperties | None else get_args(hint)[0]
        assert prop.fixed_type.identifier == target.__name__, where
    elif prop.type == "POINTER":
        assert registered(prop.fixed_type), f"{where} can be None"
        check(hint, prop.fixed_type, owner, seen)
    elif prop.is_enum_flag:
        assert hint == set[str], where
    else:
        scalar = SCALARS[prop.type]
        assert hint == (Sequence[scalar] if getattr(prop, "is_array", False) else scalar), where


def test_every_member_of_an_interface_is_registered_with_that_type():
    seen = set()
    for owner, name, interface in ROOTS:
        check(interface, owner.bl_rna.properties[name].fixed_type, owner, seen)
    unit_type = bpy.data.node_groups.new("Worker", "RTSUnitType")
    check(protocols.UnitTypeProperties, unit_type.bl_rna, protocols.UnitTypeProperties, seen)
    assert {getattr(protocols, name) for name in protocols.__all__} - seen == {protocols.PropertyList}


def test_a_collection_property_has_the_methods_of_a_property_list():
    methods = inspect.getmembers(protocols.PropertyList, inspect.isfunction)
    names = {name for name, method in methods if method.__module__ == protocols.PropertyList.__module__}
    assert "add" in names
    assert [name for name in names if not hasattr(bpy.context.scene.rts.takes, name)] == []
