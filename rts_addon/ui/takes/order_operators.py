"""The operators that edit and remove a take's orders without playing them."""

from bpy.props import IntProperty, StringProperty
from bpy.types import Context

from ...bridge.blender.hierarchy import TARGET_ROLES, owner_of, role_of
from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...bridge.takes import takes
from ...bridge.takes.order_storage import set_units
from ...bridge.takes.take_edits import EDIT, has_edits
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.polls import is_editable
from ..properties.common.references import note_order_edit
from .add_order import cursor_point, selected_references

ORDER_MEMBER = "rts_order"  # of the context: the order that a panel draws, which may be a trigger's


def _order_in_hand(context: Context) -> OrderProperties | None:
    return getattr(context, ORDER_MEMBER, None) or stored_orders.chosen_order(context.scene)


class OnChosenOrder(ReportingOperator):
    """The base of the operators that change the order that is shown. Subclasses implement `edit`."""

    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        order = _order_in_hand(context)
        return is_editable(cls, context) and needs(cls, order, "Choose an order in the list first")

    def run(self, context: Context) -> None:
        if order := _order_in_hand(context):
            note_order_edit(order, context)  # first, since the order may not outlast its edit
            self.edit(context, order)

    def edit(self, context: Context, order: OrderProperties) -> None:
        raise NotImplementedError


class RTS_OT_remove_order(OnChosenOrder):
    """Remove the chosen order from the take. The scene keeps the value that an edit gave it"""

    bl_idname = "rts.remove_order"
    bl_label = "Remove Order"

    def edit(self, context: Context, _order: OrderProperties) -> None:
        take = takes.require_take(context.scene)
        takes.remove_orders(take, lambda index, _order: index == take.order_index)


class RTS_OT_apply_edits(ReportingOperator):
    """Remove recorded edits, so the scene's current values apply from the start"""

    bl_idname = "rts.apply_edits"
    bl_label = "Apply Edits from Start"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        take = takes.current_take(context.scene)
        return is_editable(cls, context) and needs(cls, take and has_edits(take), "The take has no edits")

    def run(self, context: Context) -> None:
        takes.remove_orders(takes.require_take(context.scene), lambda _index, order: order.kind == EDIT)
        takes.edits.note()
        redraw_viewports()


class RTS_OT_assign_order(OnChosenOrder):
    """Give the chosen order to the selected units, in place of those that have it"""

    bl_idname = "rts.assign_order"
    bl_label = "Assign"

    def edit(self, context: Context, order: OrderProperties) -> None:
        is_a_triggers = order.path_from_id().startswith("rts.triggers")  # which may go to those just spawned
        if not (units := selected_references(context)) and not is_a_triggers:
            raise Problem("", "No unit is selected", "Select those that get the order")
        set_units(order, units)


class RTS_OT_add_recipient(OnChosenOrder):
    """Also give the order to units that come into play later: from a building, a spawn point or a spawn"""

    bl_idname = "rts.add_recipient"
    bl_label = "Add Later Units"

    def edit(self, _context: Context, order: OrderProperties) -> None:
        order.units.add()


class RTS_OT_remove_recipient(OnChosenOrder):
    """Take the order away from these units"""

    bl_idname = "rts.remove_recipient"
    bl_label = "Remove Units"

    index: IntProperty(min=0, options={"SKIP_SAVE"})

    def edit(self, _context: Context, order: OrderProperties) -> None:
        order.units.remove(self.index)


class RTS_OT_select_ordered(OnChosenOrder):
    """Select the units that get the chosen order"""

    bl_idname = "rts.select_ordered"
    bl_label = "Select"

    def run(self, context: Context) -> None:
        order = _order_in_hand(context)
        units = list(order.units) if order else []
        if running := session.game():
            preview = running.preview
            names = preview.stored_ids.all(units, "units")
            preview.selected = running.living(names)
            redraw_viewports()
            return
        wanted = {entry.obj for entry in units}
        for obj in context.view_layer.objects:
            obj.select_set(obj in wanted)
            if obj in wanted:
                context.view_layer.objects.active = obj


class RTS_OT_aim_order(OnChosenOrder):
    """Move this point to the 3D cursor"""

    bl_idname = "rts.aim_order"
    bl_label = "Aim at Cursor"

    index: IntProperty(name="Point", description="Of a patrol", min=0, options={"SKIP_SAVE"})

    def edit(self, context: Context, order: OrderProperties) -> None:
        stored_orders.set_point(order, cursor_point(context), self.index)


class RTS_OT_add_waypoint(OnChosenOrder):
    """Add a point to the order, at the 3D cursor"""

    bl_idname = "rts.add_waypoint"
    bl_label = "Add Point"

    def edit(self, context: Context, order: OrderProperties) -> None:
        stored_orders.set_point(order, cursor_point(context), len(order.points))


class RTS_OT_remove_waypoint(OnChosenOrder):
    """Remove this point from the order"""

    bl_idname = "rts.remove_waypoint"
    bl_label = "Remove Point"

    index: IntProperty(name="Point", min=0, options={"SKIP_SAVE"})

    def edit(self, _context: Context, order: OrderProperties) -> None:
        order.points.remove(self.index)


class RTS_OT_hand_over(OnChosenOrder):
    """Replace this unit or Job Factory with the active object in all of the take's orders"""

    bl_idname = "rts.hand_over"
    bl_label = "Replace with Active"

    name: StringProperty(name="Name", description="Of the unit or target that is replaced")

    def edit(self, context: Context, _order: OrderProperties) -> None:
        active = context.view_layer.objects.active
        if not (replacement := active and owner_of(active)) or role_of(replacement) not in (
            *TARGET_ROLES,
            "SPAWN_POINT",
        ):
            raise Problem(
                "",
                "The active object is no unit, building or Job Factory",
                "Click the one that takes its place",
            )
        stored_orders.hand_over(takes.require_take(context.scene), self.name, replacement)


CLASSES = (
    RTS_OT_remove_order,
    RTS_OT_apply_edits,
    RTS_OT_assign_order,
    RTS_OT_add_recipient,
    RTS_OT_remove_recipient,
    RTS_OT_select_ordered,
    RTS_OT_aim_order,
    RTS_OT_add_waypoint,
    RTS_OT_remove_waypoint,
    RTS_OT_hand_over,
)
