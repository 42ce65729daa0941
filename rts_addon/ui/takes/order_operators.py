"""The operators that add, edit and remove a take's orders without playing them."""

from itertools import chain
from typing import Any

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, Scene

from ...bridge.blender.hierarchy import UNIT_ROLES, owner_of, role_of
from ...bridge.blender.members import named, references
from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...bridge.scene.scene_scan import team_of
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes import order_points, takes
from ...bridge.takes.order_storage import COMMAND_ITEMS, KIND_BY_IDENTIFIER, set_units
from ...bridge.takes.take_edits import EDIT, has_edits
from ...core.base.problem import Problem
from ...core.base.schema import suggest
from ...core.scenario.entities import DEFAULT_TEAM
from ...core.scenario.order_kind import ChoiceField, EntityField, OrderKind, OrderPoint, RuleField, TeamField
from ...core.scenario.orders import Move
from ..common.operator import ReportingOperator, needs, selection
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.panel_subject import selected_units
from ..play.polls import is_editable

_LIMIT = 10**6


def _time() -> Any:
    return FloatProperty(
        name="Time", description="When the order is given", min=0, max=_LIMIT, unit="TIME_ABSOLUTE"
    )


def _point(name: str) -> Any:
    return FloatVectorProperty(
        name=name,
        description="Where they go, as X and Y",
        size=len(order_points.AXES),
        min=-_LIMIT,
        max=_LIMIT,
        subtype="TRANSLATION",
    )


def _cursor_point(context: Context) -> OrderPoint:
    return order_points.point_at(context.scene.cursor.location)


def _selected_references(context: Context) -> list[tuple[Object, str]]:
    """Return the selected units as an order stores them: objects, each with the ranges of its members."""
    running = session.game()
    preview = running.preview if running else None
    if preview and preview.selected.any():
        return references(preview.selected_ids, preview.objects_by_id(), preview.members)
    return [(obj, "") for obj in selected_units(context)]


class RTS_OT_add_move(ReportingOperator):
    """Add a move of the selected units to the current take. The target starts at the 3D cursor"""

    bl_idname = "rts.add_move"
    bl_label = "Add Move"

    time: _time()
    target: _point("Target")
    speed: FloatProperty(
        name="Speed",
        description="How fast they go. At 0, as fast as the slowest of them",
        min=0,
        max=_LIMIT,
        unit="VELOCITY",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context) and needs(cls, selected_units(context), "Select some units first")

    def invoke(self, context: Context, _event: Event) -> Any:
        if not self.properties.is_property_set("target", ghost=False):
            self.target = _cursor_point(context)
        return self.execute(context)

    def run(self, context: Context) -> None:
        order = stored_orders.add_order(context.scene, Move.KIND.identifier, self.time)
        stored_orders.set_point(order, order_points.point_at(self.target))
        order.speed = self.speed
        order.formation = context.window_manager.rts.formation
        set_units(order, _selected_references(context))


class RTS_OT_add_order(ReportingOperator):
    """Add an order for the selected units, aimed at the 3D cursor or at a selected Job Factory"""

    bl_idname = "rts.add_order"
    bl_label = "Add Order"
    bl_options = {"UNDO"}

    kind: EnumProperty(name="Kind", items=COMMAND_ITEMS)
    time: _time()
    point: _point("Point")
    target: StringProperty(name="Target", description="An object's name", options={"SKIP_SAVE"})
    subject: StringProperty(name="Subject", description="The stance, ability or topic", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context)

    def run(self, context: Context) -> None:
        scene, units, kind = context.scene, selected_units(context), KIND_BY_IDENTIFIER[self.kind]
        if kind.has_units and not units:
            raise Problem("", "No unit is selected", "Select those that get the order")
        # These may raise a Problem, so they come before the take is changed.
        names = self._names(kind, scene, units)
        target = self._target(kind, context)
        order = stored_orders.add_order(scene, self.kind, self._start_time(scene))
        order.target.obj = target
        for stored, name in names.items():
            setattr(order, stored, name)
        if kind.has_units:
            set_units(order, _selected_references(context))
        point = order_points.point_at(self.point) if self._is_given("point") else _cursor_point(context)
        stored_orders.fit_aim(order, point)

    def _is_given(self, name: str) -> bool:
        return bool(self.properties.is_property_set(name, ghost=False))

    def _start_time(self, scene: Scene) -> float:
        """Return the given time, or else the preview's, or else a second after the chosen order."""
        if self._is_given("time"):
            return float(self.time)
        if session.current:
            return session.current.preview.world.time
        return chosen.time + 1 if (chosen := stored_orders.chosen_order(scene)) else 0

    def _target(self, kind: OrderKind, context: Context) -> Object | None:
        """Return the named target, or else a selected Job Factory if the kind can be aimed at one."""
        if not self.target:
            if all(field.units_only for field in kind.fields_of(EntityField)):
                return None
            owners = filter(None, map(owner_of, selection(context)))
            return next((obj for obj in owners if role_of(obj) == "FACTORY"), None)
        candidates = {
            obj.name: obj for obj in context.scene.objects if role_of(obj) in (*UNIT_ROLES, "FACTORY")
        }
        if self.target not in candidates:
            raise Problem(
                self.target, "is no unit or Job Factory of this scene", suggest(self.target, candidates)
            )
        return candidates[self.target]

    def _names(self, kind: OrderKind, scene: Scene, units: list[Object]) -> dict[str, str]:
        """Return the new order's team, choices and rules, by stored property."""
        names = {}
        for field in kind.fields.values():
            typed = self.subject if field is kind.subject else ""
            if isinstance(field, TeamField):
                names[field.stored] = team_of(units[0]) if units else DEFAULT_TEAM
            elif isinstance(field, ChoiceField):
                names[field.stored] = _choice(field, typed)
            elif isinstance(field, RuleField) and (typed or not field.optional):
                names[field.stored] = _rule_key(field, typed or field.default, scene, units)
        return names


def _choice(field: ChoiceField, typed: str) -> str:
    word = typed.lower() or field.initial
    if word not in field.words:
        raise Problem("", f"There is no {field.label.lower()} {typed!r}", suggest(word, field.words))
    return word


def _rule_key(field: RuleField, typed: str | None, scene: Scene, units: list[Object]) -> str:
    """Return the key of the named rule. With no name it is the first one, and the units' abilities lead."""
    rules = SceneRules(scene)
    candidates = [typed] if typed else rules.labels(field.table)
    if not typed and field.table == "abilities":
        unit_types = filter(None, (obj.rts.unit_type for obj in units))
        candidates = [entry.name for each in unit_types for entry in each.abilities] + candidates
    for name in candidates:
        if key := rules.resolve(field.table, name):
            return key
    fault = f"This scene has no {field.label.lower()}" + (f" {typed!r}" if typed else "")
    raise Problem("", fault, suggest(typed or "", rules.labels(field.table)))


class OnChosenOrder(ReportingOperator):
    """The base of the operators that change the active order in the list. Subclasses implement `edit`."""

    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        order = stored_orders.chosen_order(context.scene)
        return is_editable(cls, context) and needs(cls, order, "Choose an order in the list first")

    def run(self, context: Context) -> None:
        if order := stored_orders.chosen_order(context.scene):
            self.edit(context, order)
        takes.edits.note()
        redraw_viewports()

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
    """Remove the edits that were made during play from the take, so the scene's values act from its start"""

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
        if not (units := _selected_references(context)):
            raise Problem("", "No unit is selected", "Select those that get the order")
        set_units(order, units)


class RTS_OT_select_ordered(OnChosenOrder):
    """Select the units that get the chosen order"""

    bl_idname = "rts.select_ordered"
    bl_label = "Select"

    def run(self, context: Context) -> None:
        order = stored_orders.chosen_order(context.scene)
        units = [(entry.obj, entry.members) for entry in order.units if entry.obj] if order else []
        if running := session.game():
            preview = running.preview
            owners = ((preview.id_by_uid.get(obj.session_uid, ""), runs) for obj, runs in units)
            names = chain.from_iterable(named(owner, runs, preview.members) for owner, runs in owners)
            preview.selected = running.living(names)
            redraw_viewports()
            return
        wanted = {obj for obj, _ in units}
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
        stored_orders.set_point(order, _cursor_point(context), self.index)


class RTS_OT_add_waypoint(OnChosenOrder):
    """Add a point to the patrol, at the 3D cursor"""

    bl_idname = "rts.add_waypoint"
    bl_label = "Add Point"

    def edit(self, context: Context, order: OrderProperties) -> None:
        stored_orders.set_point(order, _cursor_point(context), len(order.points))


class RTS_OT_remove_waypoint(OnChosenOrder):
    """Remove this point from the patrol"""

    bl_idname = "rts.remove_waypoint"
    bl_label = "Remove Point"

    index: IntProperty(name="Point", min=0, options={"SKIP_SAVE"})

    def edit(self, _context: Context, order: OrderProperties) -> None:
        order.points.remove(self.index)


class RTS_OT_hand_over(OnChosenOrder):
    """Put the active unit or Job Factory in this one's place, in all of the take's orders"""

    bl_idname = "rts.hand_over"
    bl_label = "Replace with Active"

    name: StringProperty(name="Name", description="Of the unit or target that is replaced")

    def edit(self, context: Context, _order: OrderProperties) -> None:
        active = context.view_layer.objects.active
        if not (replacement := active and owner_of(active)) or role_of(replacement) not in (
            *UNIT_ROLES,
            "FACTORY",
        ):
            raise Problem(
                "", "The active object is no unit or Job Factory", "Click the one that takes its place"
            )
        stored_orders.hand_over(takes.require_take(context.scene), self.name, replacement)


CLASSES = (
    RTS_OT_add_move,
    RTS_OT_add_order,
    RTS_OT_remove_order,
    RTS_OT_apply_edits,
    RTS_OT_assign_order,
    RTS_OT_select_ordered,
    RTS_OT_aim_order,
    RTS_OT_add_waypoint,
    RTS_OT_remove_waypoint,
    RTS_OT_hand_over,
)
