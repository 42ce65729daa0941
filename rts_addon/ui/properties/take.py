"""The property groups in which a scene stores its takes and their orders.

The properties for the orders' own fields are generated from the declarations in `core/scenario/orders.py`.
"""

from collections.abc import Callable, Iterator
from typing import Any, assert_never

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...bridge.storage.rule_names import MODEL_TABLES, key_of
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes import order_points
from ...bridge.takes.order_storage import COMMAND_ITEMS, KIND_ITEMS, kind_of
from ...core.base.known_names import label_of
from ...core.base.schema import LARGEST
from ...core.scenario.order_kind import (
    SUBJECT,
    BuildingField,
    ChoiceField,
    EntityField,
    FlagField,
    NewIdField,
    NumberField,
    OrderField,
    PointField,
    RuleField,
    SpawnPointField,
    TeamField,
    UnitsField,
)
from ...core.scenario.orders import ORDER_KINDS
from ..common.redraw import redraw_viewports
from .bake import BakeSettings
from .common import searches
from .common.live_property import numbered, setting
from .common.references import (
    RTSBuildingReference,
    RTSReference,
    RTSSpawnPointReference,
    note_order_edit,
    type_pointer,
)

# The options of a property that is not saved, since it only shows a stored one in a friendlier form.
_UNSTORED: dict[str, Any] = {"options": {"SKIP_SAVE"}, "override": set()}


def _editable(make: Callable[..., Any], name: str, description: str, **more: Any) -> Any:
    """Declare a property whose change counts as an edit of the take."""
    return setting(make, name, description, **{"update": note_order_edit} | more)


def _point(description: str) -> Any:
    limits = {"size": len(order_points.AXES), "min": -LARGEST, "max": LARGEST}
    return _editable(FloatVectorProperty, "Point", description, subtype="TRANSLATION", **limits)


def _use_height() -> Any:
    description = "Aim at one floor, where several lie above each other. If off, it is the quickest to reach"
    return _editable(BoolProperty, "Own Floor", description)


def _height() -> Any:
    description = "The point is on the floor that is nearest to this height"
    return _editable(FloatProperty, "Height", description, unit="LENGTH", min=-LARGEST, max=LARGEST)


def _rule_label(field: RuleField) -> Any:
    """Declare the search field for a rule. An order stores the rule's key, and the user knows its label."""

    def write(order: OrderProperties, text: str) -> None:
        setattr(order, field.stored, SceneRules(order.id_data).resolve(field.table, text) or key_of(text))
        if (kind := kind_of(order)) and kind.aims:
            stored_orders.fit_aim(order, stored_orders.cursor_place(order.id_data, bpy.context.view_layer))

    return _editable(
        StringProperty,
        field.label,
        field.description,
        get=lambda order: label_of(getattr(order, field.stored)),
        set=write,
        search=lambda order, _context, _text: SceneRules(order.id_data).labels(field.table),
        search_options=set(),
        **_UNSTORED,
    )


def _choice_menu(field: ChoiceField) -> Any:
    """Declare the menu for a choice, which an order stores as a word."""

    def read(order: OrderProperties) -> int:
        word = getattr(order, field.stored)
        return field.words.index(word) if word in field.words else 0

    def write(order: OrderProperties, index: int) -> None:
        setattr(order, field.stored, field.words[index])

    items = numbered(*((word.upper(), label_of(word), tooltip) for word, tooltip in field.choices))
    return _editable(
        EnumProperty, field.label, field.description, items=items, get=read, set=write, **_UNSTORED
    )


def number_property(field: NumberField) -> Any:
    low = min(field.limits.low, 0) if field.optional else field.limits.low  # 0 may stand for None
    values = {"min": low, "max": field.limits.high, "default": field.default or max(low, 0)}
    if field.whole:
        whole = {key: int(value) for key, value in values.items()}
        return _editable(IntProperty, field.label, field.description, **whole)
    unit = {"subtype": "ANGLE"} if field.unit == "ROTATION" else {"unit": field.unit}
    return _editable(FloatProperty, field.label, field.description, **values, **unit)


def _properties_of(field: OrderField) -> Iterator[tuple[str, Any]]:
    """Yield the names and declarations of the properties that a field needs beyond those of `RTSOrder`."""
    match field:
        case UnitsField() | PointField() | EntityField():
            pass
        case RuleField() if field.table in MODEL_TABLES:
            yield field.table.removesuffix("s"), type_pointer(field.table, field.stored, field.description)
        case RuleField() | ChoiceField():
            if field.stored != SUBJECT:
                yield field.stored, StringProperty(default=field.default or "", update=note_order_edit)
            if isinstance(field, RuleField):
                yield field.shown, _rule_label(field)
            else:
                yield field.shown, _choice_menu(field)
        case TeamField():
            yield (
                field.stored,
                _editable(StringProperty, field.label, field.description, search=searches.teams),
            )
        case BuildingField():
            yield field.stored, PointerProperty(type=RTSBuildingReference)
        case SpawnPointField():
            yield field.stored, PointerProperty(type=RTSSpawnPointReference)
        case NewIdField():
            yield field.stored, _editable(StringProperty, field.label, field.description)
        case NumberField():
            yield field.stored, number_property(field)
            if field.checkbox:
                yield (
                    field.checkbox,
                    _editable(BoolProperty, f"Own {field.label}", field.checkbox_description),
                )
        case FlagField():
            default = bool(field.default)
            yield field.stored, _editable(BoolProperty, field.label, field.description, default=default)
        case _:
            assert_never(field)


def _command(order: OrderProperties) -> int:
    return kind.number if (kind := kind_of(order)) else 0


def _set_command(order: OrderProperties, number: int) -> None:
    kind = next(kind for kind in ORDER_KINDS if kind.number == number)
    stored_orders.change_kind(order, kind, stored_orders.cursor_place(order.id_data, bpy.context.view_layer))


class RTSPoint(bpy.types.PropertyGroup):
    """One of the points of an order that has several."""

    point: _point("Where on the ground, as X and Y")
    use_height: _use_height()
    height: _height()


class RTSEditStep(bpy.types.PropertyGroup):
    """One patch of an order of the kind EDIT. `bridge/takes/take_edits.py` describes the format."""

    delay: IntProperty(description="Ticks after its order's time")
    patch: StringProperty(description="The new values, as JSON")


class RTSEditedRecord(bpy.types.PropertyGroup):
    """An object, unit type or rule that a take's edits change or name. Its `name` outlasts a deletion."""

    section: StringProperty(description="The part of the scenario that it is in")
    obj: PointerProperty(type=bpy.types.Object)
    member: StringProperty(description="Its number, if it is one of the entities that the object scatters")
    unit_type: PointerProperty(type=bpy.types.NodeTree)
    rule_uid: IntProperty(description="Of the scene's job type, ability, formation or topic")
    baseline: StringProperty(description="Its values at the take's start, as JSON")
    children: CollectionProperty(type=RTSReference, description="Of a deleted object, which stay in the file")
    stand_in: PointerProperty(
        type=bpy.types.Object, description="An empty that plays the part of a unit whose object is gone"
    )


class RTSOrder(bpy.types.PropertyGroup):
    """A stored order of any kind. These properties are shared, and the fields' own are added below."""

    time: _editable(
        FloatProperty,
        "Time",
        "When it is given, from the take's start",
        min=0,
        max=10**6,
        step=10,
        unit="TIME_ABSOLUTE",
    )
    kind: EnumProperty(items=KIND_ITEMS, update=note_order_edit)
    command: _editable(
        EnumProperty,
        "Order",
        "The kind of order",
        items=COMMAND_ITEMS,
        get=_command,
        set=_set_command,
        **_UNSTORED,
    )
    units: CollectionProperty(type=RTSReference)
    target: PointerProperty(type=RTSReference)
    point: _point("Where they go, as X and Y")
    use_height: _use_height()
    height: _height()
    points: CollectionProperty(type=RTSPoint, description="Of a patrol, or the one where an ability is used")
    subject: StringProperty(
        description="The key of the stance, the ability or the topic", update=note_order_edit
    )
    steps: CollectionProperty(type=RTSEditStep, description="Of an edit. A drag has one for each tick")
    edited_index: IntProperty(description="The edited record under whose name an edit is listed")


RTSOrder.__annotations__.update(
    entry for kind in ORDER_KINDS for field in kind.fields.values() for entry in _properties_of(field)
)


class RTSTake(BakeSettings, bpy.types.PropertyGroup):
    """A stored take: its orders, the edits made during it, and its bake."""

    duration: _editable(
        FloatProperty,
        "Length",
        "How long it lasts. If an order comes later, it runs on past that one",
        min=0,
        max=10**6,
        unit="TIME_ABSOLUTE",
    )
    orders: CollectionProperty(type=RTSOrder)
    edited: CollectionProperty(type=RTSEditedRecord)
    order_index: IntProperty(
        name="Order",
        description="The order that is shown below, and in the viewport",
        default=-1,
        update=lambda _take, _context: redraw_viewports(),
    )
    serial: IntProperty(description="Tells a play which take it is in, whatever that is called")
    trial_name: StringProperty(description="The name that a play gave it. It is a trial while it has that")
    notes: StringProperty(description="What its import could not carry over, one thing to a line")


CLASSES = (RTSPoint, RTSEditStep, RTSEditedRecord, RTSOrder, RTSTake)
