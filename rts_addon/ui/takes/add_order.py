"""The operators that add an order to the current take without playing it."""

from collections.abc import Sequence
from typing import Any

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object, Scene

from ...bridge.blender.hierarchy import TARGET_ROLES, is_model, owner_of, role_of, settings_holder
from ...bridge.blender.versions import set_quietly
from ...bridge.scene import stored_orders
from ...bridge.scene.scene_scan import team_of
from ...bridge.storage.rule_names import MODEL_TABLES, building_types_in, find, unit_types_in
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes import order_points
from ...bridge.takes.id_references import IdReference, references_to
from ...bridge.takes.order_storage import COMMAND_ITEMS, KIND_BY_IDENTIFIER, set_units
from ...core.base.known_names import suggest
from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.scenario.entities import DEFAULT_TEAM
from ...core.scenario.order_kind import (
    BuildingField,
    ChoiceField,
    EntityField,
    OrderKind,
    RuleField,
    SpawnPointField,
    TeamField,
)
from ...core.scenario.orders import Move
from ..common.operator import ReportingOperator, needs, selection
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.panel_subject import selected_units
from ..play.polls import OnEditableScene, is_editable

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


def _height() -> Any:
    return FloatProperty(
        name="Height",
        description="They go to the floor that is nearest to this height. If left out, to the quickest one",
        min=-_LIMIT,
        max=_LIMIT,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )


def _is_given(operator: ReportingOperator, name: str) -> bool:
    return bool(operator.properties.is_property_set(name, ghost=False))


def _with_height(operator: "RTS_OT_add_move | RTS_OT_add_order", point: Sequence[float]) -> Place:
    """Return the point with the operator's height, if that was given."""
    return (point[0], point[1], operator.height) if _is_given(operator, "height") else tuple(point)


def cursor_point(context: Context) -> Place:
    return stored_orders.cursor_place(context.scene, context.view_layer)


def selected_references(context: Context) -> list[IdReference]:
    """Return the selected units as an order stores them: objects, each with the ranges of its members."""
    running = session.game()
    preview = running.preview if running else None
    if preview and preview.selected.any():
        return references_to(preview.selected_ids, preview.objects_by_id(), preview.members)
    return [IdReference(obj) for obj in selected_units(context) if not is_model(obj)]


class RTS_OT_add_move(ReportingOperator):
    """Add a move of the selected units to the current take. The target starts at the 3D cursor"""

    bl_idname = "rts.add_move"
    bl_label = "Add Move"

    time: _time()
    target: _point("Target")
    height: _height()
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
        if not _is_given(self, "target"):
            place = _with_height(self, cursor_point(context))
            self.target = place[:2]
            if len(place) > 2:
                self.height = place[2]
        return self.execute(context)

    def run(self, context: Context) -> None:
        order = stored_orders.add_order(context.scene, Move.KIND.identifier, self.time)
        stored_orders.set_point(order, _with_height(self, self.target))
        set_quietly(order, speed=self.speed, formation=context.window_manager.rts.formation)
        set_units(order, selected_references(context))
        redraw_viewports()


class RTS_OT_add_order(OnEditableScene):
    """Add an order for the selected units, aimed at the 3D cursor or at a selected Job Factory"""

    bl_idname = "rts.add_order"
    bl_label = "Add Order"
    bl_options = {"UNDO"}

    kind: EnumProperty(name="Kind", items=COMMAND_ITEMS)
    time: _time()
    point: _point("Point")
    height: _height()
    target: StringProperty(name="Target", description="An object's name", options={"SKIP_SAVE"})
    subject: StringProperty(
        name="Subject", description="The stance, ability, topic or type", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        scene, units, kind = context.scene, selected_units(context), KIND_BY_IDENTIFIER[self.kind]
        if kind.has_units and not units:
            raise Problem("", "No unit is selected", "Select those that get the order")
        # These may raise a Problem, so they come before the take is changed.
        names = self._names(kind, scene, units)
        target, sources = self._target(kind, context), _sources(kind, context)
        types = self._types(kind, scene, [*sources.values(), *units])
        order = stored_orders.add_order(scene, self.kind, self._start_time(scene))
        if target:
            order.target.obj = target
        set_quietly(order, **names)
        for stored, chosen in types.items():
            setattr(order, stored, chosen)
        for stored, source in sources.items():
            getattr(order, stored).obj = source
        if kind.has_units:
            set_units(order, selected_references(context))
        point = self.point if _is_given(self, "point") else cursor_point(context)
        stored_orders.fit_aim(order, _with_height(self, point))
        redraw_viewports()

    def _start_time(self, scene: Scene) -> float:
        """Return the given time, or else the preview's, or else a second after the chosen order."""
        if _is_given(self, "time"):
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
            roles = ("FACTORY",) if kind.fields_of(BuildingField) else ("FACTORY", "BUILDING")
            return next((obj for obj in owners if role_of(obj) in roles), None)
        candidates = {obj.name: obj for obj in context.scene.objects if role_of(obj) in TARGET_ROLES}
        if self.target not in candidates:
            raise Problem(
                self.target,
                "is no unit, building or Job Factory of this scene",
                suggest(self.target, candidates),
            )
        return candidates[self.target]

    def _names(self, kind: OrderKind, scene: Scene, units: list[Object]) -> dict[str, str]:
        """Return the new order's team, choices and rules, by stored property."""
        names = {}
        for field in kind.fields.values():
            typed = self.subject if field is kind.subject else ""
            if isinstance(field, RuleField) and field.table in MODEL_TABLES:
                continue
            if isinstance(field, TeamField) and (units or not field.optional):
                names[field.stored] = team_of(units[0]) if units else DEFAULT_TEAM
            elif isinstance(field, ChoiceField):
                names[field.stored] = _choice(field, typed)
            elif isinstance(field, RuleField) and (typed or not field.optional):
                names[field.stored] = _rule_key(field, typed or field.default, scene, units)
        return names

    def _types(self, kind: OrderKind, scene: Scene, selected: list[Object]) -> dict[str, Any]:
        """Return the named unit type or building type, or else the likeliest, by stored property."""
        found = {}
        for field in (field for field in kind.fields_of(RuleField) if field.table in MODEL_TABLES):
            known = building_types_in(scene)
            if field.table == "unit_types":
                tags = [settings_holder(obj).rts for obj in selected]
                likely = [
                    *(each.unit_type for tag in tags for each in tag.trains),
                    *(tag.unit_type for tag in tags),
                ]
                known = list(dict.fromkeys([*filter(None, likely), *unit_types_in(scene)]))
            if not (chosen := find(known, self.subject) if self.subject else next(iter(known), None)):
                fault = f"This scene has no {field.label.lower()}" + (
                    f" {self.subject!r}" * bool(self.subject)
                )
                raise Problem("", fault, suggest(self.subject, [each.name for each in known]))
            found[field.table.removesuffix("s")] = chosen
        return found


def _sources(kind: OrderKind, context: Context) -> dict[str, Object]:
    """Return the selected building or spawn point that the new order is for, by stored property."""
    owners = {role_of(obj): obj for obj in map(owner_of, selection(context)) if obj}
    found = {field.stored: owners.get("SPAWN_POINT") for field in kind.fields_of(SpawnPointField)}
    for field in kind.fields_of(BuildingField):
        if "BUILDING" not in owners:
            raise Problem("", "No building is selected", "Select the one that gets the order")
        found[field.stored] = owners["BUILDING"]
    return {stored: obj for stored, obj in found.items() if obj}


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


CLASSES = (RTS_OT_add_move, RTS_OT_add_order)
