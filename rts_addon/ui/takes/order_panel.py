"""The current take's orders, and the chosen one's settings."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...bridge.blender.caches import file_cache
from ...bridge.blender.change_tracker import changes
from ...bridge.protocols import OrderProperties, TakeProperties
from ...bridge.scene import stored_orders
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes.take_edits import EDIT, has_edits
from ...bridge.takes.takes import current_take
from ...core.base.problem import Problem
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout

FAULTS_LISTED = 3
_last: dict[str, Any] = file_cache({})


def _faults(context: Context) -> dict[int, list[Problem]]:
    take = current_take(context.scene)
    key = changes.revision, take.as_pointer(), len(take.orders)
    if _last.get("key") != key:
        _last.update(key=key, faults=stored_orders.faults(SceneScan(context.scene, context.view_layer), take))
    return _last["faults"]


def _words(take: TakeProperties, order: OrderProperties) -> str:
    return f"{stored_orders.whom(take, order)}: {stored_orders.what(order)}"


class RTS_UL_orders(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        take: TakeProperties,
        order: OrderProperties,
        _icon: Any,
        _owner: Any,
        _name: Any,
        index: int,
    ) -> None:
        layout = own_layout(layout)
        layout.alert = index in _faults(context)
        icon = "GREASEPENCIL" if order.kind == EDIT else "NONE"
        split = layout.split(factor=0.17, align=True)
        split.label(text=f"{order.time:.1f}")
        split.label(text=_words(take, order), translate=False, icon="ERROR" if layout.alert else icon)

    def filter_items(self, _context: Context, take: TakeProperties, _name: Any) -> Any:
        """By time. The filter looks at the words, and at every unit's name."""
        places, wanted = [0] * len(take.orders), self.filter_name.casefold()
        for place, index in enumerate(stored_orders.in_turn(take)):
            places[index] = place
        texts = (
            " ".join([_words(take, order), *map(stored_orders.name_of, order.units)]) for order in take.orders
        )
        return [
            self.bitflag_filter_item * (wanted in text.casefold()) for text in texts
        ] if wanted else [], places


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
        if not (order := stored_orders.chosen_order(context.scene)):
            return
        paragraph(context, layout, _words(take, order))
        for problem in _faults(context).get(take.order_index, [])[:FAULTS_LISTED]:
            box = layout.box()
            if problem.subject:
                paragraph(context, box, f"{problem.subject} is gone, hidden or untagged.")
                box.operator("rts.hand_over", icon="UV_SYNC_SELECT").name = problem.subject
            else:
                paragraph(context, box, f"{problem.fault}.")
        column = layout.column()
        column.prop(order, "time")
        if order.kind not in stored_orders.WITHOUT_UNITS:
            count = stored_orders.headcount(order)
            row = _labelled(column, f"{count:,} Unit{'s' * (count != 1)}")
            row.operator("rts.assign_order")
            row.operator("rts.select_ordered")
        for name in _SUBJECTS.get(order.kind, ()):
            column.prop(order, name)
        _aim(column, order)
        _manner(column, order)


_SUBJECTS = {
    "STANCE": ("stance",),
    "ABILITY": ("ability_name",),
    "RESEARCH": ("topic_name", "team", "cancel"),
}


def _labelled(layout: UILayout, text: str, factor: float = 0.4) -> Any:
    split = layout.split(factor=factor)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=text)
    row = split.row(align=True)
    row.use_property_split = False
    return row


def _aim(layout: UILayout, order: OrderProperties) -> None:
    wanted = stored_orders.aims_at(order, SceneRules(order.id_data))
    if wanted == "object":
        layout.prop(order.target, "obj")
    elif wanted == "point":
        is_patrol = order.kind == "PATROL"
        for index, owner in enumerate([order] if order.kind == "MOVE" else order.points):
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(owner, "point", index=0, text="X")
            row.prop(owner, "point", index=1, text="Y")
            row.operator("rts.aim_order", text="", icon="CURSOR").index = index
            if is_patrol and len(order.points) > 1:
                row.operator("rts.remove_waypoint", text="", icon="X").index = index
        if is_patrol or not stored_orders.points_of(order):
            layout.operator("rts.add_waypoint", icon="ADD")


def _manner(layout: UILayout, order: OrderProperties) -> None:
    if order.kind in stored_orders.MARCHES:
        layout.prop(order, "formation_name")
    if order.kind == "MOVE":
        layout.prop(order, "speed")
        layout.prop(order, "width")
        row = layout.row(heading="Facing")
        row.prop(order, "use_facing", text="")
        row = row.row()
        row.active = order.use_facing
        row.prop(order, "facing", text="")
        layout.prop(order, "attack")
    if order.kind in stored_orders.QUEUEABLE:
        layout.prop(order, "queue")


CLASSES = (RTS_UL_orders, RTS_PT_orders)
