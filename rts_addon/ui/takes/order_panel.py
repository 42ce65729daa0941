"""The Orders panel: the list of the current take's orders, and the fields of the chosen one."""

from typing import assert_never

import bpy
from bpy.types import Context, UILayout

from ...bridge.blender.caches import Cache, file_cache
from ...bridge.blender.change_tracker import changes
from ...bridge.blender.hierarchy import role_of
from ...bridge.protocols import OrderProperties, TakeProperties
from ...bridge.scene import order_check, stored_orders
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.storage.rule_names import MODEL_TABLES
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes import order_points
from ...bridge.takes.id_references import SOURCE_ROLES, comes_into_play, name_of
from ...bridge.takes.order_storage import kind_of
from ...bridge.takes.take_edits import EDIT, has_edits
from ...bridge.takes.takes import current_take
from ...core.base.problem import Problem
from ...core.scenario.order_kind import (
    BuildingField,
    ChoiceField,
    EntityField,
    FlagField,
    NewIdField,
    NumberField,
    OrderField,
    OrderKind,
    PointField,
    RuleField,
    SpawnPointField,
    TeamField,
    UnitsField,
)
from ..common.list_widgets import reference_fields, type_field
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout
from .order_operators import ORDER_MEMBER

FAULTS_LISTED = 3
# From the top of the panel.
_OPTION_SEQUENCE = (TeamField, RuleField, ChoiceField, NumberField, NewIdField, FlagField)
_fault_cache: Cache[None, dict[int, list[Problem]]] = file_cache(Cache())


def _faults(context: Context, take: TakeProperties) -> dict[int, list[Problem]]:
    """Return the take's faults by order. They are cached, since every row of the list asks."""
    stamp = changes.revision, take.as_pointer(), len(take.orders)
    return _fault_cache.get(
        None, stamp, lambda: order_check.faults(SceneScan(context.scene, context.view_layer), take)
    )


def _order_text(take: TakeProperties, order: OrderProperties) -> str:
    return f"{stored_orders.recipients_text(take, order)}: {stored_orders.action_text(order)}"


class RTS_UL_orders(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        take: TakeProperties,
        order: OrderProperties,
        _icon: int,
        _owner: TakeProperties,
        _name: str,
        index: int,
    ) -> None:
        layout = own_layout(layout)
        layout.alert = index in _faults(context, take)
        icon = "GREASEPENCIL" if order.kind == EDIT else "NONE"
        split = layout.split(factor=0.15, align=True)
        split.label(text=f"{order.time:.1f}")
        # Blender shortens a label in its middle, so in one text a long name would hide the verb.
        split = split.split(factor=0.35, align=True)
        recipients = stored_orders.recipients_text(take, order)
        split.label(text=recipients, translate=False, icon="ERROR" if layout.alert else icon)
        split.label(text=stored_orders.action_text(order), translate=False)

    def filter_items(
        self, _context: Context, take: TakeProperties, _name: str
    ) -> tuple[list[int], list[int]]:
        """Sort the orders by time. The filter matches an order's text and the names of all its units."""
        positions = [0] * len(take.orders)
        for position, index in enumerate(stored_orders.indices_by_time(take)):
            positions[index] = position
        if not (wanted := self.filter_name.casefold()):
            return [], positions
        flags = []
        for order in take.orders:
            text = " ".join([_order_text(take, order), *map(name_of, order.units)])
            flags.append(self.bitflag_filter_item if wanted in text.casefold() else 0)
        return flags, positions


class RTS_PT_orders(SidebarPanel):
    bl_label = "Orders"
    bl_parent_id = "RTS_PT_takes"

    def fill(self, context: Context, layout: UILayout) -> None:
        if take := current_take(context.scene):
            layout.template_list("RTS_UL_orders", "", take, "orders", take, "order_index", rows=4)
        row = layout.row(align=True)
        row.operator_menu_enum("rts.add_order", "kind", icon="ADD")
        row.operator("rts.remove_order", text="", icon="REMOVE")
        overlays = context.scene.rts.overlays
        row.prop(overlays, "order", text="", icon="HIDE_OFF" if overlays.order else "HIDE_ON")
        if take and has_edits(take):
            layout.operator("rts.apply_edits", icon="REW")
        if not (take and (order := stored_orders.chosen_order(context.scene))):
            return
        paragraph(context, layout, _order_text(take, order))
        for problem in _faults(context, take).get(take.order_index, [])[:FAULTS_LISTED]:
            box = layout.box()
            if problem.subject:
                paragraph(context, box, f"{problem.subject} is gone, hidden or untagged.")
                box.operator("rts.hand_over", icon="UV_SYNC_SELECT").name = problem.subject
            else:
                paragraph(context, box, f"{problem.fault}.")
        column = layout.column()
        column.prop(order, "time")
        if kind := kind_of(order):
            draw_order_fields(column, order, kind)


def draw_order_fields(layout: UILayout, order: OrderProperties, kind: OrderKind, nobody: str = "") -> None:
    """Draw the order's fields: who gets it, what it is about, where it is aimed, and then its options.

    `nobody` says who gets it while it has no units.
    """
    layout.context_pointer_set(ORDER_MEMBER, order)
    leading: list[OrderField] = [*kind.fields_of(UnitsField), *kind.fields_of(BuildingField)]
    if kind.subject:
        leading.append(kind.subject)
    leading += kind.fields_of(SpawnPointField)
    if not (kind.fields_of(SpawnPointField) and order.spawn_point.obj):
        leading += stored_orders.aim_fields(order, SceneRules(order.id_data))
    options = [
        field
        for field in kind.fields.values()
        if field not in leading and not isinstance(field, stored_orders.AimField)
    ]
    options.sort(key=lambda field: (field.name == "queue", _OPTION_SEQUENCE.index(type(field))))
    for field in (*leading, *options):
        if isinstance(field, UnitsField):
            _draw_units(layout, order, nobody)
        else:
            _draw_field(layout, order, field)


def _draw_field(layout: UILayout, order: OrderProperties, field: OrderField) -> None:
    match field:
        case UnitsField():
            pass
        case PointField():
            _draw_points(layout, order, field)
        case EntityField():
            reference_fields(layout, order.target)
        case RuleField() if field.table in MODEL_TABLES:
            type_field(layout, order, field.table.removesuffix("s"), getattr(order, field.stored))
        case RuleField() | ChoiceField():
            layout.prop(order, field.shown)
        case NumberField(checkbox=str(checkbox)):
            row = layout.row(heading=field.label)
            row.prop(order, checkbox, text="")
            row = row.row()
            row.active = getattr(order, checkbox)
            row.prop(order, field.stored, text="")
        case BuildingField() | SpawnPointField():
            reference_fields(layout, getattr(order, field.stored), isinstance(field, BuildingField))
        case NumberField() | TeamField() | FlagField() | NewIdField():
            layout.prop(order, field.stored)
        case _:
            assert_never(field)


def _draw_units(layout: UILayout, order: OrderProperties, nobody: str) -> None:
    """Units that have no object cannot be assigned by selecting them, and so get fields."""
    count = stored_orders.unit_count(order)
    text = "1 Unit" if count == 1 else f"{count:,} Units"
    row = _labelled_row(layout, text if order.units else nobody or text)
    row.operator("rts.assign_order")
    row.operator("rts.select_ordered")
    row.operator("rts.add_recipient", text="", icon="ADD")
    for index, entry in enumerate(order.units):
        if comes_into_play(entry) or not name_of(entry) or (entry.obj and role_of(entry.obj) in SOURCE_ROLES):
            row = layout.box().row()
            reference_fields(row.column(), entry, text="From")
            row.operator("rts.remove_recipient", text="", icon="X", emboss=False).index = index


def _draw_points(layout: UILayout, order: OrderProperties, field: PointField) -> None:
    holders = order_points.holders(order, field)
    for index, holder in enumerate(holders):
        row = layout.row(align=True)
        row.use_property_split = False
        for axis, label in enumerate(order_points.AXES):
            row.prop(holder, "point", index=axis, text=label)
        row.operator("rts.aim_order", text="", icon="CURSOR").index = index
        if field.optional or len(holders) > 1:
            row.operator("rts.remove_waypoint", text="", icon="X").index = index
        row = layout.row(heading="Floor")
        row.prop(holder, "use_height", text="")
        row = row.row()
        row.active = holder.use_height
        row.prop(holder, "height", text="")
    if field.many or not holders:
        layout.operator("rts.add_waypoint", icon="ADD")


def _labelled_row(layout: UILayout, text: str, factor: float = 0.4) -> UILayout:
    """Return a row for buttons, with a label that lines up with those of split properties."""
    split = layout.split(factor=factor)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=text)
    row = split.row(align=True)
    row.use_property_split = False
    return row


CLASSES = (RTS_UL_orders, RTS_PT_orders)
