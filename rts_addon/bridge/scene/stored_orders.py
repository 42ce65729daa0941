"""Describes, edits and checks the stored orders of a take, for the Orders panel and the scene check.

Nothing here names a kind of order. It all follows from the declarations in `core/scenario/orders.py`.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...core.base.clock import to_ticks
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.base.spelling import name_key
from ...core.navigation.ground.places import place_under
from ...core.scenario.order_kind import (
    ChoiceField,
    EntityField,
    OrderField,
    PointField,
    RuleField,
    TeamField,
)
from ..blender.hierarchy import role_of
from ..blender.members import from_runs, member_id
from ..protocols import OrderProperties, ReferenceProperties, TakeProperties
from ..storage.army import army_of
from ..storage.scene_rules import SceneRules
from ..takes import order_points, take_edits, takes
from ..takes.order_storage import kind_of, names_a_chunk, read_field
from ..takes.take_edits import EDIT
from .scene_scan import SceneScan, team_of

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
    take.order_index = len(take.orders)
    takes.edits.note()
    order = take.orders.add()
    order.kind, order.time = identifier, time
    return order


def name_of(reference: ReferenceProperties) -> str:
    return reference.obj.name if reference.obj else reference.name


def unit_count(order: OrderProperties) -> int:
    """Return how many units get the order. Each member of an army counts."""

    def count(entry: ReferenceProperties) -> int:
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
        teams = kind.fields_of(TeamField)
        return f"Team {getattr(order, teams[0].stored)}" if teams else kind.label
    if not order.units:
        return "Nobody"
    first, others = _first_id(order.units[0]), unit_count(order) - 1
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
        case EntityField():
            return _first_id(order.target)
        case RuleField() | ChoiceField():
            return label_of(getattr(order, field.stored))
    return read_field(order, field)


def _first_id(reference: ReferenceProperties) -> str:
    """Return the id of the first member that a reference means, or else its object's name."""
    runs = from_runs(reference.members)
    return member_id(name_of(reference), runs[0][0]) if runs and runs[0] else name_of(reference)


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
    return ([field for field in alternatives if _is_set(order, field)] or alternatives)[:1]


def _is_set(order: OrderProperties, field: AimField) -> bool:
    return bool(order_points.read(order, field) if isinstance(field, PointField) else name_of(order.target))


def fit_aim(order: OrderProperties, point: Place) -> None:
    """Give a new or changed order this point if it needs one, and clear the aim that it does not need."""
    used = {field.stored for field in aim_fields(order, SceneRules(order.id_data))}
    if "target" not in used:
        order.target.name, order.target.obj = "", None
    if "points" not in used:
        order.points.clear()
    if "point" in used or ("points" in used and not order.points):
        set_point(order, point)


def hand_over(take: TakeProperties, old: str, new: Object) -> None:
    """Point every reference to the unit or target that is listed as `old` at the object `new`."""
    is_ordered = any(name_of(entry) == old for order in take.orders for entry in order.units)
    if is_ordered and role_of(new) == "FACTORY":
        raise Problem(
            new.name, "is no unit, and so takes no orders", f"Click a unit to take the place of {old}"
        )
    entries = [
        entry for order in take.orders for entry in (*order.units, order.target) if name_of(entry) == old
    ]
    for entry in entries:
        members = entry.members
        entry.obj = new
        entry.members = members  # setting the object clears them, which would mean all of its members


def faults(scan: SceneScan, take: TakeProperties) -> dict[int, list[Problem]]:
    """Return, by the index of each faulty order, the reasons why all or part of it is skipped."""
    units = set(scan.with_role("UNIT"))
    teams = set(map(team_of, (*units, *scan.entities_with_role("STORE")))) | set(scan.rules.stock())
    targets = units | set(scan.entities_with_role("FACTORY"))
    removed = take_edits.removed_names(take)
    found = {}
    for index, order in enumerate(take.orders):
        lost = [name for name in _lost_names(scan, order, units, targets) if name not in removed]
        fault = f"{take.name} has orders for it, but it is gone, hidden or untagged, so they are skipped"
        problems = [
            Problem(name, fault, "Bring it back, or hand them to another under Takes") for name in lost
        ]
        for fault, outcome in _field_faults(order, scan.rules, teams):
            problems.append(
                Problem("", f"An order of {take.name} {fault}, so it {outcome}", "Mend it under Takes")
            )
        if problems:
            found[index] = problems
    return found


def _lost_names(
    scan: SceneScan, order: OrderProperties, units: set[Object], targets: set[Object]
) -> Iterator[str]:
    """Yield the names of the order's units and target that no longer take part in the game."""
    yield from (name_of(entry) for entry in order.units if entry.obj not in units)
    if not name_of(order.target) or names_a_chunk(order):
        return
    kind = kind_of(order)
    units_only = kind and any(field.units_only for field in kind.fields_of(EntityField))
    obj = order.target.obj
    target = obj and (scan.scatter.entity(obj, _first_id(order.target)) or obj)
    if target not in (units if units_only else targets):
        yield _first_id(order.target) if target in scan.scatter.by_scatterer else name_of(order.target)


def _field_faults(order: OrderProperties, rules: SceneRules, teams: set[str]) -> Iterator[tuple[str, str]]:
    """Yield what is wrong with the order's own fields, each with what becomes of the order."""
    skipped = "is skipped"
    if not (kind := kind_of(order)):
        if order.kind != EDIT:
            yield "is of a kind that only a newer version knows", skipped
        return
    for rule in kind.fields_of(RuleField):
        if (key := read_field(order, rule)) is None:
            continue
        fault = f"names the {rule.label.lower()} {label_of(key)!r}, which is not here"
        if rule.table == "formations":
            if key not in rules.rules.formations:
                yield fault, "uses a square"
        elif rules.resolve(rule.table, key) != key:
            yield fault, skipped
    for field in kind.fields_of(TeamField):
        team = read_field(order, field)
        if team is not None and not field.may_be_new and name_key(team) not in set(map(name_key, teams)):
            yield f"names the team {team!r}, which is not here", skipped
    if kind.has_units and not order.units:
        yield "has no units", skipped
    needed = (aim for aim in aim_fields(order, rules) if kind.aims or not aim.optional)
    if not all(_is_set(order, aim) for aim in needed):
        yield "has no target", skipped
