"""Editing a take's orders without playing."""

from itertools import chain
from typing import Any

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Scene

from ...bridge.blender.hierarchy import UNIT_ROLES, owner_of, role_of
from ...bridge.blender.members import named, references
from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...bridge.scene.scene_scan import team_of
from ...bridge.storage.rule_names import NOUNS
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes import takes
from ...bridge.takes.take_edits import EDIT, has_edits
from ...core.base.problem import Problem
from ...core.base.schema import suggest
from ...core.scenario.entities import DEFAULT_TEAM
from ...core.scenario.rules.skills import STANCES
from ..common.operator import ReportingOperator, needs, selection
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.panel_subject import selected_units
from ..play.polls import is_editable
from ..properties.take import KINDS

_FAR = 10**6


def _time() -> Any:
    return FloatProperty(
        name="Time", description="When the order is given", min=0, max=_FAR, unit="TIME_ABSOLUTE"
    )


def _point(name: str) -> Any:
    return FloatVectorProperty(
        name=name, description="Where they go, as X and Y", size=2, min=-_FAR, max=_FAR, subtype="TRANSLATION"
    )


def _ordered(context: Context) -> list[tuple[Any, str]]:
    """The selected units, as an order names them."""
    preview = session.current and session.current.preview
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
        max=_FAR,
        unit="VELOCITY",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context) and needs(cls, selected_units(context), "Select some units first")

    def invoke(self, context: Context, _event: Event) -> Any:
        if not self.properties.is_property_set("target", ghost=False):
            self.target = context.scene.cursor.location[:2]
        return self.execute(context)

    def run(self, context: Context) -> None:
        order = stored_orders.take_to_add_to(context.scene, self.time).orders.add()
        order.kind, order.time, order.point, order.speed = "MOVE", self.time, self.target, self.speed
        order.formation = context.window_manager.rts.formation
        takes.set_units(order, _ordered(context))


class RTS_OT_add_order(ReportingOperator):
    """Add an order for the selected units, aimed at the 3D cursor or at a selected Job Factory"""

    bl_idname = "rts.add_order"
    bl_label = "Add Order"
    bl_options = {"UNDO"}

    kind: EnumProperty(name="Kind", items=[item for item in KINDS if item[0] not in ("CHUNK", EDIT)])
    time: _time()
    point: _point("Point")
    target: StringProperty(name="Target", description="An object's name", options={"SKIP_SAVE"})
    subject: StringProperty(name="Subject", description="The stance, ability or topic", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context)

    def run(self, context: Context) -> None:
        scene, units = context.scene, selected_units(context)
        if not units and self.kind != "RESEARCH":
            raise Problem("", "No unit is selected", "Select those that get the order")
        subject, target, time = self._subject(scene, units), self._target(context), self._start_time(scene)
        order = stored_orders.take_to_add_to(scene, time).orders.add()
        order.kind, order.time, order.subject, order.target.obj = self.kind, time, subject, target
        if self.kind == "RESEARCH":
            order.team = team_of(units[0]) if units else DEFAULT_TEAM
        else:
            takes.set_units(order, _ordered(context))
        stored_orders.fit_aim(order, (self.point if self._has("point") else scene.cursor.location)[:2])

    def _has(self, name: str) -> bool:
        return bool(self.properties.is_property_set(name, ghost=False))

    def _start_time(self, scene: Scene) -> float:
        """Unless it is given: the moment that is playing, or a second after the chosen order."""
        if self._has("time"):
            return float(self.time)
        if session.current:
            return session.current.preview.world.time
        return chosen.time + 1 if (chosen := stored_orders.chosen_order(scene)) else 0

    def _target(self, context: Context) -> Any:
        if not self.target:
            owners = filter(None, map(owner_of, selection(context) if self.kind == "TARGET" else ()))
            return next((obj for obj in owners if role_of(obj) == "FACTORY"), None)
        fit = {obj.name: obj for obj in context.scene.objects if role_of(obj) in (*UNIT_ROLES, "FACTORY")}
        if self.target not in fit:
            raise Problem(self.target, "is no unit or Job Factory of this scene", suggest(self.target, fit))
        return fit[self.target]

    def _subject(self, scene: Scene, units: list[Any]) -> str:
        if self.kind == "STANCE":
            if (stance := self.subject.lower() or "hold") not in STANCES:
                raise Problem("", f"There is no stance {self.subject!r}", suggest(stance, STANCES))
            return stance
        if not (kind := stored_orders.RULES.get(self.kind)):
            return ""
        book, types = SceneRules(scene), filter(None, (obj.rts.unit_type for obj in units))
        own = [entry.name for each in types for entry in each.abilities] if self.kind == "ABILITY" else []
        names = [self.subject] if self.subject else [*own, *book.labels(kind)]
        if not (key := next(filter(None, (book.resolve(kind, name) for name in names)), None)):
            fault = f"This scene has no {NOUNS[kind].lower()} {self.subject and repr(self.subject)}"
            raise Problem("", fault.strip(), suggest(self.subject, book.labels(kind)))
        return key


class OnChosenOrder(ReportingOperator):
    """Subclasses write `edit`."""

    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        order = stored_orders.chosen_order(context.scene)
        return is_editable(cls, context) and needs(cls, order, "Choose an order in the list first")

    def run(self, context: Context) -> None:
        self.edit(context, stored_orders.chosen_order(context.scene))
        takes.edits.note()
        redraw_viewports()

    def edit(self, context: Context, order: OrderProperties) -> None:
        raise NotImplementedError


class RTS_OT_remove_order(OnChosenOrder):
    """Remove the chosen order from the take. The scene keeps the value that an edit gave it"""

    bl_idname = "rts.remove_order"
    bl_label = "Remove Order"

    def edit(self, context: Context, _order: OrderProperties) -> None:
        take = takes.current_take(context.scene)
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
        takes.remove_orders(takes.current_take(context.scene), lambda _index, order: order.kind == EDIT)
        takes.edits.note()
        redraw_viewports()


class RTS_OT_assign_order(OnChosenOrder):
    """Give the chosen order to the selected units, in place of those that have it"""

    bl_idname = "rts.assign_order"
    bl_label = "Assign"

    def edit(self, context: Context, order: OrderProperties) -> None:
        if not (units := _ordered(context)):
            raise Problem("", "No unit is selected", "Select those that get the order")
        takes.set_units(order, units)


class RTS_OT_select_ordered(OnChosenOrder):
    """Select the units that get the chosen order"""

    bl_idname = "rts.select_ordered"
    bl_label = "Select"

    def run(self, context: Context) -> None:
        entries = [entry for entry in stored_orders.chosen_order(context.scene).units if entry.obj]
        if session.current:
            preview = session.current.preview
            owners = ((preview.id_by_uid.get(entry.obj.session_uid, ""), entry.members) for entry in entries)
            names = chain.from_iterable(named(owner, runs, preview.members) for owner, runs in owners)
            preview.selected = session.current.living(names)
            redraw_viewports()
            return
        wanted = {entry.obj for entry in entries}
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
        stored_orders.aim(order, context.scene.cursor.location[:2], self.index)


class RTS_OT_add_waypoint(OnChosenOrder):
    """Add a point to the patrol, at the 3D cursor"""

    bl_idname = "rts.add_waypoint"
    bl_label = "Add Point"

    def edit(self, context: Context, order: OrderProperties) -> None:
        order.points.add().point = context.scene.cursor.location[:2]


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
        if not (heir := active and owner_of(active)) or role_of(heir) not in (*UNIT_ROLES, "FACTORY"):
            raise Problem(
                "", "The active object is no unit or Job Factory", "Click the one that takes its place"
            )
        stored_orders.hand_over(takes.current_take(context.scene), self.name, heir)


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
