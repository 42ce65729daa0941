"""Converts one order between the game's dataclass and the property group that a take stores.

The conversion follows the kind's declaration in `core/scenario/orders.py`, field by field. All kinds share
one property group, in which each uses only the properties of its own fields.
"""

from collections.abc import Iterable, Mapping
from typing import Any, assert_never

import numpy as np
from bpy.types import Object

from ...core.scenario.order_kind import (
    CHUNK_ID,
    CHUNK_NUMBER,
    EDIT_NUMBER,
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
    is_chunk_id,
)
from ...core.scenario.orders import ORDER_KINDS, Command, Target, with_fields
from ..blender.members import Members
from ..blender.versions import set_quietly
from ..protocols import OrderProperties, ReferenceProperties
from ..storage.rule_names import MODEL_TABLES, find, unit_types_in
from . import order_points
from .id_references import TARGETS, IdReference, SceneIds, reference_to, references_to
from .take_edits import EDIT

CHUNK = "CHUNK"  # a Target that is aimed at a loose chunk is stored under this identifier

# The items of the stored enum `kind`: first those that the user can add, then those that only a play makes.
COMMAND_ITEMS = [(kind.identifier, kind.label, kind.description, kind.number) for kind in ORDER_KINDS]
KIND_ITEMS = [
    *COMMAND_ITEMS,
    (CHUNK, "Gather", "A target that was dropped during play, and so has a name but no object", CHUNK_NUMBER),
    (EDIT, "Edit", "A change that was made to the scene during play", EDIT_NUMBER),
]
KIND_BY_IDENTIFIER = {kind.identifier: kind for kind in ORDER_KINDS} | {CHUNK: Target.KIND}

ReferenceField = EntityField | BuildingField | SpawnPointField  # each is stored as one reference

_CHUNK_PREFIX = CHUNK_ID.format("")


def kind_of(order: OrderProperties) -> OrderKind | None:
    """Return a stored order's kind. It is None for an edit, and for a kind that a newer version has added."""
    return KIND_BY_IDENTIFIER.get(order.kind)


def names_a_chunk(order: OrderProperties) -> bool:
    """Whether the order is aimed at a loose chunk, which has a name but no object."""
    if order.target.obj or order.kind == Target.KIND.identifier:
        return False
    return order.kind == CHUNK or order.target.name.startswith(_CHUNK_PREFIX)


def entity_references(order: OrderProperties) -> list[ReferenceProperties]:
    """Return the references that the order's kind has, whether or not they are set."""
    kind = kind_of(order)
    fields = (field for field in (kind.fields.values() if kind else ()) if isinstance(field, ReferenceField))
    return [*order.units, *(getattr(order, field.stored) for field in fields)]


def chosen_type(order: OrderProperties, field: RuleField) -> Any:
    """Return the unit type or the building type that an order points at, if any."""
    return getattr(order, field.table.removesuffix("s"))


def set_units(order: OrderProperties, units: Iterable[IdReference]) -> None:
    order.units.clear()
    for reference in units:
        reference.store(order.units.add())


def write(
    order: OrderProperties, command: Command, object_of: Mapping[str, Object], members: Members
) -> None:
    """Fill a blank order. A unit type goes by its present name, and all else by its id."""
    kind = command.KIND
    is_chunk = kind is Target.KIND and any(map(is_chunk_id, kind.entities(command)))
    set_quietly(order, time=command.time, kind=CHUNK if is_chunk else kind.identifier)
    for name, field in kind.fields.items():
        if (value := getattr(command, name)) is not None:
            _write_field(order, field, value, object_of, members)


def to_command(order: OrderProperties, ids: SceneIds, in_trigger: bool = False) -> Command | None:
    """Return the game's form of a stored order, or None if it lacks something that it needs.

    A trigger's order may have no units, and may name groups of them.
    """
    if not (kind := kind_of(order)):
        return None
    values: dict[str, Any] = {}
    for name, field in kind.fields.items():
        value, is_set = _resolved(order, field, ids)
        if isinstance(field, UnitsField) and in_trigger:
            value = (ids.groups(order.units) or None) if is_set else ()
        if value is None and (is_set or not field.optional):
            return None
        values[name] = value
    return kind.order_class(time=order.time, **values)


def _resolved(order: OrderProperties, field: OrderField, ids: SceneIds) -> tuple[Any, bool]:
    """Return a field's value or None, and whether it refers to something, even if that is gone."""
    match field:
        case UnitsField():
            return ids.all(order.units, "units") or None, bool(order.units)
        case EntityField(units_only=False) if names_a_chunk(order):
            return order.target.name, True
        case EntityField():
            return ids.one(order.target, *TARGETS), bool(order.target.name)
        case BuildingField():
            return ids.one(order.building, "buildings"), bool(order.building.name)
        case SpawnPointField():
            return ids.one(order.spawn_point, "spawn_points"), bool(order.spawn_point.name)
        case RuleField() if field.table in MODEL_TABLES:
            chosen, name = chosen_type(order, field), getattr(order, field.stored)
            return ids.type_name(field.table, chosen, name), bool(chosen or name)
    return read_field(order, field), False


def read_field(order: OrderProperties, field: OrderField) -> Any:
    """Return a field's value as the game takes it, or None if it has no valid one or is a reference."""
    match field:
        case UnitsField() | EntityField() | BuildingField() | SpawnPointField():
            return None
        case PointField():
            return field.from_points(order_points.read(order, field))
        case ChoiceField():
            word = getattr(order, field.stored)
            return word if word in field.words else None
        case NumberField():
            return read_number(order, field)
        case TeamField() | RuleField() | NewIdField():
            return getattr(order, field.stored) or (None if field.optional else "")
        case FlagField():
            return getattr(order, field.stored)
        case _:
            assert_never(field)


def read_number(owner: Any, field: NumberField) -> Any:
    """Return a stored number within its limits, which a single float may just miss, or None if it is off."""
    number = getattr(owner, field.stored)
    if field.optional and not (getattr(owner, field.checkbox) if field.checkbox else number):
        return None
    return type(number)(min(max(number, field.limits.low), field.limits.high))


def as_stored(command: Command) -> Command:
    """Round an order's numbers to the single floats of a take, so that its replay matches bit for bit."""
    kind = command.KIND
    numbers = (field for field in kind.fields_of(NumberField) if not field.whole)
    names = (field.name for field in (*kind.fields_of(PointField), *numbers))
    return with_fields(command, {name: to_single(getattr(command, name)) for name in names})


def to_single(value: Any) -> Any:
    """Round a number, or nested tuples of numbers, to single precision. None stays None."""
    if isinstance(value, tuple | list):
        return tuple(map(to_single, value))
    return None if value is None else float(np.float32(value))


def _write_field(
    order: OrderProperties, field: OrderField, value: Any, object_of: Mapping[str, Object], members: Members
) -> None:
    match field:
        case UnitsField():
            set_units(order, references_to(value, object_of, members))
        case PointField():
            for index, point in enumerate(field.to_points(value)):
                order_points.write(order, field, index, point)
        case EntityField() if is_chunk_id(value):
            order.target.name = value
        case EntityField() | BuildingField() | SpawnPointField():
            reference_to(value, object_of, members).store(getattr(order, field.stored))
        case RuleField() if field.table in MODEL_TABLES:
            setattr(order, field.stored, value)
            if field.table == "unit_types":
                order.unit_type = find(unit_types_in(order.id_data), value)
            else:
                order.building_type = object_of.get(value)
        case NumberField():
            set_quietly(order, **{field.stored: value}, **({field.checkbox: True} if field.checkbox else {}))
        case TeamField() | RuleField() | ChoiceField() | FlagField() | NewIdField():
            set_quietly(order, **{field.stored: value})
        case _:
            assert_never(field)
