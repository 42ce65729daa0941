"""Describes and edits the stored orders of a take or a trigger, for the panels.

Nothing here names a kind of order. It all follows from the declarations in `core/scenario/orders.py`.
"""

from types import SimpleNamespace
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...core.base.clock import to_ticks
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.navigation.ground.places import place_under
from ...core.scenario.buildings import PLACED_ID
from ...core.scenario.order_kind import (
    BuildingField,
    ChoiceField,
    EntityField,
    OrderField,
    OrderKind,
    PointField,
    RuleField,
    SpawnPointField,
    TeamField,
)
from ..blender.hierarchy import role_of
from ..blender.members import from_runs, member_id
from ..blender.versions import set_quietly
from ..protocols import OrderProperties, ReferenceProperties, TakeProperties
from ..storage.army import army_of
from ..storage.rule_names import MODEL_TABLES
from ..storage.scene_rules import SceneRules
from ..takes import order_points, take_edits, takes
from ..takes.id_references import IdReference, comes_into_play, name_of
from ..takes.order_storage import chosen_type, entity_references, kind_of, read_field
from ..takes.take_edits import EDIT
from .scene_scan import SceneScan

AimField = PointField | EntityField


def chosen_order(scene: Scene) -> OrderProperties | None:
    """Return the active order in the current take's list."""
    take = takes.current_take(scene)
    return take.orders[take.order_index] if take and 0 <= take.order_index < len(take.orders) else None


def indices_by_time(take: TakeProperties) -> list[int]:
    """Return the indices of the take's orders, in the sequence in which they are given."""
    ticks = [to_ticks(order.time) for order in take.orders]
    return sorted(range(len(ticks)), key=ticks.__getitem__)


def add_order(scene: Scene, identifier: str, time: float) -> OrderProperties:
    """Add a blank order of this kind to the current take, or to a new one, and make it the active order.

    With an order in it, the take No Orders becomes a take like any other.
    """
    take = takes.current_take(scene) or takes.new_take(scene)
    if take.name == takes.NO_ORDERS and not take.orders:
        take.name = takes.unused_name(scene)
        if take.duration <= time + takes.SECONDS_AFTER_LAST_ORDER:
            take.duration = 0
    set_quietly(take, order_index=len(take.orders))
    takes.edits.note()
    order = take.orders.add()
    set_quietly(order, kind=identifier, time=time)
    return order


def unit_count(order: OrderProperties) -> int:
    """Return how many units get the order. Each member of an army counts."""

    def count(entry: ReferenceProperties) -> int:
        if comes_into_play(entry):
            return sum(map(len, from_runs(entry.members)))
        army = army_of(entry.obj) if entry.obj and role_of(entry.obj) == "UNIT" else None
        if not army:
            return 1
        runs = from_runs(entry.members) or [range(army.count)]
        return sum(len(range(run.start, min(run.stop, army.count))) for run in runs)

    return sum(map(count, order.units))


def recipients_text(take: TakeProperties, order: OrderProperties) -> str:
    """Return who gets the order, such as "Pike#7 +5" or "Team blue". For an edit, it is what was edited."""
    if order.kind == EDIT:
        return take_edits.name_of(take.edited[order.edited_index])
    if (kind := kind_of(order)) and not kind.has_units:
        teams = [getattr(order, field.stored) for field in kind.fields_of(TeamField)]
        return f"Team {teams[0]}" if any(teams) else kind.label
    if not order.units:
        return "Nobody"
    first, others = first_id(order.units[0]), unit_count(order) - 1
    return f"{first} +{others:,}" if others > 0 else first


def action_text(order: OrderProperties) -> str:
    """Return what the order does, such as "then move to 3, 4"."""
    if not (kind := kind_of(order)):
        return order.subject if order.kind == EDIT else "unknown order"
    texts = {name: _field_text(order, field) for name, field in kind.fields.items()}
    summary = kind.summary(SimpleNamespace(**texts))
    return f"then {summary}" if texts.get("queue") else summary


def _field_text(order: OrderProperties, field: OrderField) -> Any:
    """Return a field's value as `OrderKind.summary` takes it."""
    match field:
        case PointField():
            return order_points.as_text(order_points.read(order, field))
        case EntityField() | BuildingField() | SpawnPointField():
            return first_id(getattr(order, field.stored))
        case RuleField() if field.table in MODEL_TABLES and (chosen := chosen_type(order, field)):
            return chosen.name
        case RuleField() | ChoiceField():
            return label_of(getattr(order, field.stored))
    return read_field(order, field)


def first_id(reference: ReferenceProperties) -> str:
    """Return the id of the first member that a reference means, or else its object's name."""
    runs, name = from_runs(reference.members), name_of(reference)
    name = PLACED_ID.format(name, reference.placed) if reference.placed else name
    return member_id(name, runs[0][0]) if runs and runs[0] else name


def point_field(order: OrderProperties) -> PointField | None:
    kind = kind_of(order)
    return next(iter(kind.fields_of(PointField)), None) if kind else None


def points_of(order: OrderProperties) -> tuple[Place, ...]:
    return order_points.read(order, field) if (field := point_field(order)) else ()


def cursor_place(scene: Scene, view_layer: ViewLayer) -> Place:
    """Return the place of the 3D cursor. Where floors overlap, it names the one that the cursor is on."""
    location = scene.cursor.location[:]
    try:
        return place_under(SceneScan(scene, view_layer).terrain()[1], location)
    except Problem:  # the scene check reports what is wrong with the landscape
        return location[:2]


def set_point(order: OrderProperties, point: Place, index: int = 0) -> None:
    """Move one of the order's points. An index past the last adds one."""
    if not (field := point_field(order)):
        raise Problem("", "This order has no point", "Choose one that has, such as a move")
    order_points.write(order, field, index, point)


def aim_fields(order: OrderProperties, rules: SceneRules) -> list[AimField]:
    """Return the point and entity fields that the order uses. Its subject may decide which those are."""
    if not (kind := kind_of(order)):
        return []
    fields = {name: field for name, field in kind.fields.items() if isinstance(field, AimField)}
    if not kind.aims:
        return list(fields.values())
    alternatives = [fields[name] for name in kind.aims(order.subject, rules.rules)]
    return ([field for field in alternatives if is_aimed(order, field)] or alternatives)[:1]


def is_aimed(order: OrderProperties, field: AimField) -> bool:
    return bool(order_points.read(order, field) if isinstance(field, PointField) else name_of(order.target))


def fit_aim(order: OrderProperties, point: Place) -> None:
    """Give a new or changed order this point if it needs one, and clear the aim that it does not need."""
    used = {field.stored for field in aim_fields(order, SceneRules(order.id_data))}
    if "target" not in used:
        IdReference(None).store(order.target)
    if "points" not in used:
        order.points.clear()
    if "point" in used or ("points" in used and not order.points):
        set_point(order, point)


def change_kind(order: OrderProperties, kind: OrderKind, point: Place) -> None:
    """Make a stored order one of another kind. It keeps what both kinds have, and is aimed at the point."""
    old = kind_of(order)
    order.kind = kind.identifier
    if not old or old.subject != kind.subject:
        order.subject, order.unit_type, order.building_type = "", None, None
    for field in kind.fields.values():
        if isinstance(field, ChoiceField) and read_field(order, field) is None:
            setattr(order, field.stored, field.initial)
        elif isinstance(field, TeamField) and field.default and not getattr(order, field.stored):
            setattr(order, field.stored, field.default)
    if not kind.has_units:
        order.units.clear()
    fit_aim(order, point)


def hand_over(take: TakeProperties, old: str, new: Object) -> None:
    """Point every reference to the unit or target that is listed as `old` at the object `new`."""
    is_ordered = any(name_of(entry) == old for order in take.orders for entry in order.units)
    if is_ordered and role_of(new) == "FACTORY":
        raise Problem(
            new.name, "is no unit, and so takes no orders", f"Click a unit to take the place of {old}"
        )
    entries = [entry for order in take.orders for entry in entity_references(order) if name_of(entry) == old]
    for entry in entries:
        members = entry.members
        entry.obj = new
        entry.members = members  # setting the object clears them, which would mean all of its members
