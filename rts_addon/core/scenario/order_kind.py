"""The vocabulary in which `orders.py` declares the kinds of order.

An order's class holds an `OrderKind`, and annotates each of its fields with one of the field types here.
Everything else is written once for each type of field, and not for each kind of order: the name checks, the
properties in a .blend, the order list, the panel, the overlay and the import.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from ..base.schema import Place, Range, split_annotation
from .rule_registry import Rules

CHUNK_ID = "chunk:{}"  # of the loose chunks that are dropped during play, from 1
# Takes store two enum items beside those of the kinds: a Target that is a loose chunk, and an Edit.
CHUNK_NUMBER, EDIT_NUMBER = 8, 9
SUBJECT = "subject"  # the stored property for what an order is mainly about: a stance, an ability, a topic

_CHUNK = re.compile(CHUNK_ID.format(r"[1-9]\d*"))


def is_chunk_id(name: str) -> bool:
    return bool(_CHUNK.fullmatch(name))


@dataclass(frozen=True, kw_only=True)
class DeclaredField:
    """What every type of field has. `OrderKind.fields` fills these in from the order's dataclass."""

    name: str = ""
    optional: bool = False  # its value may be None
    default: Any = None

    @property
    def stored(self) -> str:
        """The name of the property that holds it in a .blend."""
        return self.name


@dataclass(frozen=True)
class UnitsField(DeclaredField):
    """The ids of the units that get the order. The field must be called `units`."""


@dataclass(frozen=True)
class PointField(DeclaredField):
    """A point on the ground at which the order is aimed, or with `many`, a tuple of them."""

    many: bool = False

    @property
    def stored(self) -> str:
        return "points" if self.many or self.optional else "point"

    def to_points(self, value: Any) -> tuple[Place, ...]:
        """Return the field's value as a tuple of points, which is empty for None."""
        if value is None:
            return ()
        return tuple(value) if self.many else (value,)

    def from_points(self, points: tuple[Place, ...]) -> Any:
        """The reverse of `to_points`."""
        if not points:
            return None
        return points if self.many else points[0]


@dataclass(frozen=True)
class EntityField(DeclaredField):
    """The id of the unit, building, Job Factory or loose chunk at which the order is aimed."""

    units_only: bool = False

    @property
    def stored(self) -> str:
        return "target"


@dataclass(frozen=True)
class BuildingField(DeclaredField):
    """The id of the building that gets the order."""

    label: str = "Building"
    description: str = "The building that gets the order"

    @property
    def stored(self) -> str:
        return "building"


@dataclass(frozen=True)
class SpawnPointField(DeclaredField):
    """The id of a spawn point."""

    label: str = "Spawn Point"
    description: str = "The spawn point at which they come into play, in place of a point on the ground"


@dataclass(frozen=True)
class NewIdField(DeclaredField):
    """The id that the order gives to what it creates."""

    label: str = "Name"
    description: str = "By which later orders know what this one creates"


@dataclass(frozen=True)
class TeamField(DeclaredField):
    """The name of a team."""

    label: str
    description: str
    may_be_new: bool = False  # the order may bring the team into play


@dataclass(frozen=True)
class RuleField(DeclaredField):
    """The key of a rule. The panel shows the rule's label, through the property `shown`."""

    table: Literal["job_types", "abilities", "formations", "research", "unit_types", "building_types"]
    label: str
    description: str
    stored_as: str = SUBJECT

    @property
    def stored(self) -> str:
        return self.stored_as

    @property
    def shown(self) -> str:
        return f"{self.label.lower().replace(' ', '_')}_name"


@dataclass(frozen=True)
class ChoiceField(DeclaredField):
    """One of a fixed set of words. The panel shows it as a menu, through the property `shown`."""

    label: str
    description: str
    choices: tuple[tuple[str, str], ...]  # each word, with its tooltip
    initial: str  # for an order that is added in the panel
    stored_as: str = SUBJECT

    @property
    def stored(self) -> str:
        return self.stored_as

    @property
    def shown(self) -> str:
        return self.name

    @property
    def words(self) -> list[str]:
        return [word for word, _ in self.choices]


@dataclass(frozen=True)
class NumberField(DeclaredField):
    """A number. If it is optional, a take stores None as 0 or, where 0 is a valid value, in a checkbox."""

    label: str
    description: str
    unit: Literal["NONE", "LENGTH", "VELOCITY", "TIME_ABSOLUTE", "ROTATION"] = "NONE"
    checkbox_description: str = ""
    # These two are filled in from the annotation.
    whole: bool = False
    limits: Range = dataclasses.field(default_factory=Range)

    @property
    def checkbox(self) -> str | None:
        """The name of the stored checkbox that says whether it has a value, if it needs one."""
        return f"use_{self.name}" if self.optional and self.limits.low <= 0 else None


@dataclass(frozen=True)
class FlagField(DeclaredField):
    """A boolean."""

    label: str
    description: str


OrderField = (
    UnitsField
    | PointField
    | EntityField
    | TeamField
    | RuleField
    | ChoiceField
    | NumberField
    | FlagField
    | BuildingField
    | NewIdField
    | SpawnPointField
)
FieldType = TypeVar("FieldType", bound=OrderField)


@dataclass(eq=False)
class OrderKind:
    """Describes one kind of order to the interface and to takes. It is the `KIND` of the order's class."""

    number: int  # of its enum item. Files store it, so a new kind takes a free one
    label: str
    description: str  # the tooltip
    # Returns its words in the order list. The argument has each field as an attribute: flags and numbers as
    # they are, and the others as text.
    summary: Callable[[Any], str]
    marker: str = "move"  # the style of the ground marker that acknowledges it
    # For a kind whose subject decides what it is aimed at. Given the subject's key, it returns the names of
    # the point and entity fields of which one has to be set, the usual one first.
    aims: Callable[[str, Rules], tuple[str, ...]] | None = None

    def __set_name__(self, order_class: Any, _name: str) -> None:
        self.order_class = order_class

    @property
    def identifier(self) -> str:
        """The identifier of its enum item."""
        return str(self.order_class.KEY.upper())

    @cached_property
    def fields(self) -> dict[str, OrderField]:
        """The declared fields by name. `time`, and a key that can only be true, need no declaration."""
        hints = get_type_hints(self.order_class, include_extras=True)
        return {
            field.name: complete_field(f"{self.order_class.__name__}.{field.name}", field, hints[field.name])
            for field in dataclasses.fields(self.order_class)
            if field.name != "time" and hints[field.name] != Literal[True]
        }

    @property
    def has_units(self) -> bool:
        return "units" in self.fields

    @property
    def subject(self) -> RuleField | ChoiceField | None:
        """The field that says what the order is mainly about, if it has one."""
        named = (field for field in self.fields.values() if isinstance(field, RuleField | ChoiceField))
        return next((field for field in named if field.stored == SUBJECT), None)

    def fields_of(self, field_type: type[FieldType]) -> list[FieldType]:
        return [field for field in self.fields.values() if isinstance(field, field_type)]

    def points(self, order: object) -> list[Place]:
        """Return the points at which an order of this kind is aimed."""
        fields = self.fields_of(PointField)
        return [point for field in fields for point in field.to_points(getattr(order, field.name))]

    def entities(self, order: object) -> list[str]:
        """Return the ids at which an order of this kind is aimed."""
        ids = (getattr(order, field.name) for field in self.fields_of(EntityField))
        return [name for name in ids if name is not None]


def checked_kinds(order_classes: Iterable[Any]) -> tuple[OrderKind, ...]:
    """Return the kinds of these classes, sorted by number. Declarations that clash raise a TypeError."""
    kinds = sorted((order_class.KIND for order_class in order_classes), key=lambda kind: kind.number)
    keys = {"edit", *(kind.order_class.KEY for kind in kinds)}
    numbers = {CHUNK_NUMBER, EDIT_NUMBER}
    settings: dict[str, OrderField] = {}
    for kind in kinds:
        name = kind.order_class.__name__
        if kind.number in numbers:
            raise TypeError(f"{name}: the number {kind.number} is taken")
        numbers.add(kind.number)
        if keys & {field.name for field in dataclasses.fields(kind.order_class)} != {kind.order_class.KEY}:
            raise TypeError(f"{name}: it needs a field named as its KEY, and none named as another kind's")
        if len({field.stored for field in kind.fields.values()}) < len(kind.fields):
            raise TypeError(f"{name}: two of its fields would be stored in one property")
        if len(kind.fields_of(PointField)) > 1:
            raise TypeError(f"{name}: it may have only one field of points, though that may hold many")
        for field in kind.fields.values():
            # A team is stored as text, whatever an empty one means.
            setting = TeamField(field.label, field.description) if isinstance(field, TeamField) else field
            is_shared = isinstance(field, PointField | EntityField | BuildingField) or field.stored == SUBJECT
            if not is_shared and settings.setdefault(field.stored, setting) != setting:
                raise TypeError(f"{name}.{field.name}: another kind declares this property differently")
            unnamed = replace(field, name="")
            if (
                isinstance(field, RuleField | ChoiceField)
                and settings.setdefault(field.shown, unnamed) != unnamed
            ):
                raise TypeError(f"{name}.{field.name}: another kind declares {field.shown} differently")
    return tuple(kinds)


def complete_field(where: str, field: dataclasses.Field[Any], hint: Any) -> Any:
    """Return the declaration in a field's annotation, with all that the dataclass says of it filled in."""
    notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    declared = next((note for note in notes if isinstance(note, DeclaredField)), None)
    if declared is None:
        raise TypeError(f"{where}: annotate it with one of the field types of order_kind.py")
    value_type = split_annotation(hint)[0]
    optional = type(None) in get_args(value_type)
    default = None if field.default is dataclasses.MISSING else field.default
    if optional and default is not None:
        raise TypeError(f"{where}: an optional field must default to None")
    if isinstance(declared, NumberField):
        number, limits = split_annotation(get_args(value_type)[0] if optional else hint)
        declared = replace(declared, whole=number is int, limits=limits)
    return replace(declared, name=field.name, optional=optional, default=default)
