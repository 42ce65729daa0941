"""Layout helpers for short lists that are drawn in place: a heading with a plus, and entries with a minus."""

from collections.abc import Callable
from typing import Any

from bpy.types import UILayout, bpy_struct

from ...bridge.blender.hierarchy import is_model, role_of
from ...bridge.protocols import ReferenceProperties
from ...bridge.takes.id_references import SOURCE_ROLES
from ...core.scenario.rules.effects import EFFECT_KINDS, StatusKind


def entry_button(layout: UILayout, operator: str, owner: bpy_struct, key: str, **look: object) -> Any:
    """Add a button for an operator that edits the owner's list `key`. Returns the operator's properties."""
    button = layout.operator(operator, **{"text": ""} | look)
    button.of, button.path = owner.id_data.id_type, owner.path_from_id(key)
    return button


def heading(layout: UILayout, text: str) -> UILayout:
    row = layout.row(align=True)
    row.label(text=text)
    return row


def add_button(layout: UILayout, owner: bpy_struct, key: str) -> None:
    described = owner.bl_rna.properties[key]
    button = entry_button(layout, "rts.add_entry", owner, key, icon="ADD", emboss=False)
    button.tip = f"Add an entry. {described.description}"


def name_row(row: UILayout, entry: bpy_struct) -> None:
    row.prop(entry, "name", text="")


def cost_row(row: UILayout, entry: bpy_struct) -> None:
    split = row.split(factor=0.6, align=True)
    split.prop(entry, "name", text="")
    split.prop(entry, "amount", text="")


def type_field(layout: UILayout, owner: bpy_struct, key: str, name: str, **look: Any) -> None:
    """Draw the pointer to a unit type or a building type. While it is empty it shows the stored name."""
    layout.prop(owner, key, placeholder=name, **look)


def type_list(layout: UILayout, owner: bpy_struct, key: str, pointer: str = "unit_type") -> None:
    short_list(layout, owner, key, lambda row, each: type_field(row, each, pointer, each.name, text=""))


def reference_fields(
    layout: UILayout, reference: ReferenceProperties, may_be_typed: bool = True, **look: Any
) -> None:
    """Draw a reference: its object or a typed name, and which of those that come from it are meant."""
    obj = reference.obj
    if obj or not reference.typed:
        layout.prop(reference, "obj", placeholder=reference.name, **look)
    if not obj and may_be_typed:
        layout.prop(reference, "typed", text=look.get("text", "Name") if reference.typed else "Or Name")
    if obj and is_model(obj):
        layout.prop(reference, "placed")
    has_units = reference.typed or (obj and role_of(obj) in SOURCE_ROLES)
    if reference.members or (has_units and reference.bl_rna.identifier == "RTSReference"):
        layout.prop(reference, "members")


def short_list(
    layout: UILayout,
    owner: bpy_struct,
    key: str,
    draw_row: Callable[[UILayout, Any], None] = name_row,
    draw_more: Callable[[UILayout, Any], None] | None = None,
    titled: bool = True,
) -> None:
    """Draw the owner's collection `key`. With `draw_more`, each entry gets a box."""
    column = layout.column(align=not draw_more)
    column.use_property_split = False
    if titled:
        add_button(heading(column, owner.bl_rna.properties[key].name), owner, key)
    for index, entry in enumerate(getattr(owner, key)):
        holder = column.box().column(align=True) if draw_more else column
        row = holder.row(align=True)
        draw_row(row, entry)
        entry_button(row, "rts.remove_entry", owner, key, icon="REMOVE").index = index
        if draw_more:
            draw_more(holder, entry)


def effect_list(layout: UILayout, owner: bpy_struct) -> None:
    def draw_values(column: UILayout, effect: Any) -> None:
        kind = EFFECT_KINDS[effect.kind.lower()]
        for key in kind.fields:
            is_rate = isinstance(kind, StatusKind) and kind.pulse and key == kind.strength
            if is_rate:
                column.prop(effect, key, text="Each Second")
            else:
                column.prop(effect, key)

    short_list(layout, owner, "effects", lambda row, effect: row.prop(effect, "kind", text=""), draw_values)


def menu_field(layout: UILayout, label: str) -> UILayout:
    """Return a labelled place for a menu, in line with the property fields."""
    split = layout.split(factor=0.4)
    split.alignment = "RIGHT"
    split.label(text=label)
    return split


def fields(layout: UILayout, owner: bpy_struct, *keys: str) -> UILayout:
    column = layout.column()
    for key in keys:
        column.prop(owner, key)
    return column
