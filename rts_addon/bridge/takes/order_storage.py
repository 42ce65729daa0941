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
)
from ...core.scenario.orders import ORDER_KINDS, Command, Target, with_fields
from ..blender.members import Members, references, split_id
from ..protocols import OrderProperties, TakeProperties
from . import order_points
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

_CHUNK_PREFIX = CHUNK_ID.format("")


def kind_of(order: OrderProperties) -> OrderKind | None:
    """Return a stored order's kind. It is None for an edit, and for a kind that a newer version has added."""
    return KIND_BY_IDENTIFIER.get(order.kind)


def names_a_chunk(order: OrderProperties) -> bool:
    """Whether the order is aimed at a loose chunk, which has a name but no object."""
    if order.target.obj or order.kind == Target.KIND.identifier:
        return False
    return order.kind == CHUNK or order.target.name.startswith(_CHUNK_PREFIX)


def set_units(order: OrderProperties, units: Iterable[tuple[Object, str]]) -> None:
    """Replace the order's units. Each is an object, with the ranges of its members that are meant."""
    order.units.clear()
    for obj, runs in units:
        entry = order.units.add()
        entry.name, entry.obj, entry.members = obj.name_full, obj, runs


def append(take: TakeProperties, command: Command, object_of: Mapping[str, Object], members: Members) -> None:
    """Add an order to a take, without the units that are gone. If its target is gone, nothing is added."""
    kind = command.KIND
    objectless = [name for name in kind.entities(command) if name not in object_of]
    if not all(name.startswith(_CHUNK_PREFIX) for name in objectless):
        return
    order = take.orders.add()
    order.time = command.time
    order.kind = CHUNK if objectless and kind is Target.KIND else kind.identifier
    for name, field in kind.fields.items():
        if (value := getattr(command, name)) is not None:
            _write_field(order, field, value, object_of, members)


def to_command(order: OrderProperties, units: tuple[str, ...], target: str | None) -> Command | None:
    """Return the game's form of a stored order, or None if it lacks something that it needs.

    `units` and `target` are the ids that its references have in the scenario.
    """
    if not (kind := kind_of(order)):
        return None
    values = {name: read_field(order, field, units, target) for name, field in kind.fields.items()}
    for name, field in kind.fields.items():
        has_lost_target = isinstance(field, EntityField) and order.target.name
        if values[name] is None and (has_lost_target or not field.optional):
            return None
    return kind.order_class(time=order.time, **values)


def read_field(
    order: OrderProperties, field: OrderField, units: tuple[str, ...] = (), target: str | None = None
) -> Any:
    """Return a field's value as the game takes it, or None if it has no valid one."""
    match field:
        case UnitsField():
            return units or None
        case PointField():
            return field.from_points(order_points.read(order, field))
        case EntityField():
            return order.target.name if names_a_chunk(order) and not field.units_only else target
        case ChoiceField():
            word = getattr(order, field.stored)
            return word if word in field.words else None
        case NumberField():
            number = getattr(order, field.stored)
            if field.optional and not (getattr(order, field.checkbox) if field.checkbox else number):
                return None
            return min(
                max(number, field.limits.low), field.limits.high
            )  # a single float may fall just outside
        case TeamField() | RuleField() | BuildingField() | NewIdField() | SpawnPointField():
            return getattr(order, field.stored) or (None if field.optional else "")
        case FlagField():
            return getattr(order, field.stored)
        case _:
            assert_never(field)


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
            set_units(order, references(value, object_of, members))
        case PointField():
            for index, point in enumerate(field.to_points(value)):
                order_points.write(order, field, index, point)
        case EntityField():
            order.target.name, order.target.obj = value, object_of.get(value)
            owner, number = split_id(value)
            if value in members.get(owner, ()):
                order.target.members = number
        case NumberField():
            setattr(order, field.stored, value)
            if field.checkbox:
                setattr(order, field.checkbox, True)
        case (
            TeamField()
            | RuleField()
            | ChoiceField()
            | FlagField()
            | BuildingField()
            | NewIdField()
            | SpawnPointField()
        ):
            setattr(order, field.stored, value)
        case _:
            assert_never(field)
