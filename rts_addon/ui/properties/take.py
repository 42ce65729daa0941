"""Takes, as they are stored in a scene."""

from collections.abc import Callable
from typing import Any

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
from bpy.types import Context

from ...bridge.blender.hierarchy import UNIT_ROLES, role_of
from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...bridge.storage.rule_names import key_of
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.takes import takes
from ...core.base.schema import LARGEST, label_of
from ..common.redraw import redraw_viewports
from . import searches
from .bake import BakeSettings
from .live_property import setting
from .unit_type import STANCES

KINDS = [
    ("MOVE", "Move", "Go to a point", 0),
    ("TARGET", "Target", "What a right click on a Job Factory or a unit means", 1),
    ("STOP", "Stop", "Drop all orders", 2),
    ("PATROL", "Patrol", "Go through some points and back, for ever", 3),
    ("RESUME", "Resume", "Go back on to the route", 4),
    ("STANCE", "Stance", "Change what they do about enemies by themselves", 5),
    ("ABILITY", "Ability", "Use an ability", 6),
    ("RESEARCH", "Research", "Start or cancel a topic", 7),
    ("CHUNK", "Gather", "A target that was dropped during play, and so has a name but no object", 8),
    ("EDIT", "Edit", "A change that was made to the scene during play", 9),
]
_STANCE_NAMES = [item[0].lower() for item in STANCES]
# For a field that shows another in a friendlier form.
_UNSTORED: dict[str, Any] = {"options": {"SKIP_SAVE"}, "override": set()}


def _edited(_owner: Any, _context: Context) -> None:
    if not takes.edits.ours:
        takes.edits.note()
        redraw_viewports()


def _field(kind: Callable[..., Any], name: str, description: str, **more: Any) -> Any:
    return setting(kind, name, description, **{"update": _edited} | more)


def _point(description: str) -> Any:
    return _field(
        FloatVectorProperty, "Point", description, size=2, min=-LARGEST, max=LARGEST, subtype="TRANSLATION"
    )


def _remember_name(reference: Any, context: Context) -> None:
    if not takes.edits.ours:
        reference.name = reference.obj.name_full if reference.obj else ""
        reference.members = ""
    _edited(reference, context)


def _rule_name(name: str, description: str, field: str, kind: str) -> Any:
    """An order stores a rule's key, and the user knows its name."""

    def write(order: OrderProperties, text: str) -> None:
        setattr(order, field, SceneRules(order.id_data).resolve(kind, text) or key_of(text))
        if order.kind == "ABILITY":
            stored_orders.fit_aim(order, order.id_data.cursor.location[:2])

    return _field(
        StringProperty,
        name,
        description,
        get=lambda order: label_of(getattr(order, field)),
        set=write,
        search=lambda order, _context, _text: SceneRules(order.id_data).labels(kind),
        search_options=set(),
        **_UNSTORED,
    )


def _get_stance(order: OrderProperties) -> int:
    return _STANCE_NAMES.index(order.subject) if order.subject in _STANCE_NAMES else 0


def _set_stance(order: OrderProperties, index: int) -> None:
    order.subject = _STANCE_NAMES[index]


class RTSReference(bpy.types.PropertyGroup):
    """Its name is what the object was called, for when it is gone."""

    obj: _field(
        PointerProperty,
        "Target",
        "A Job Factory or a unit",
        type=bpy.types.Object,
        poll=lambda _reference, obj: role_of(obj) in (*UNIT_ROLES, "FACTORY"),
        update=_remember_name,
    )
    members: StringProperty(
        description="Which of those that the object stands for, such as 0-9,12. Empty for all"
    )


class RTSPoint(bpy.types.PropertyGroup):
    point: _point("Where on the ground, as X and Y")


class RTSEditStep(bpy.types.PropertyGroup):
    """One patch of an order of the kind EDIT. `bridge/takes/take_edits.py` describes the format."""

    delay: IntProperty(description="Ticks after its order's time")
    patch: StringProperty(description="The new values, as JSON")


class RTSEditedRecord(bpy.types.PropertyGroup):
    """Something that a take's edits change or name. Its name is what it was called, for when it is gone."""

    section: StringProperty(description="The part of the scenario that it is in")
    obj: PointerProperty(type=bpy.types.Object)
    member: StringProperty(description="Its number, if it is one of the things that the object scatters")
    unit_type: PointerProperty(type=bpy.types.NodeTree)
    rule_uid: IntProperty(description="Of the scene's job type, ability, formation or topic")
    baseline: StringProperty(description="Its values at the take's start, as JSON")
    children: CollectionProperty(type=RTSReference, description="Of a deleted object, which stay in the file")
    stand_in: PointerProperty(
        type=bpy.types.Object, description="An empty that plays the part of a unit whose object is gone"
    )


class RTSOrder(bpy.types.PropertyGroup):
    time: _field(
        FloatProperty,
        "Time",
        "When it is given, from the take's start",
        min=0,
        max=10**6,
        step=10,
        unit="TIME_ABSOLUTE",
    )
    kind: EnumProperty(items=KINDS)
    units: CollectionProperty(type=RTSReference)
    queue: _field(BoolProperty, "Queue", "Carry it out after the orders that they have, as with Shift")
    target: PointerProperty(type=RTSReference)
    point: _point("Where they go, as X and Y")
    speed: _field(
        FloatProperty, "Speed", "At 0, that of the slowest of them", min=0, max=LARGEST, unit="VELOCITY"
    )
    formation: StringProperty(default="square", update=_edited)
    use_facing: _field(BoolProperty, "Own Facing", "Face a given way, and not the way that they came in")
    facing: _field(FloatProperty, "Facing", "From +X towards +Y", min=-LARGEST, max=LARGEST, subtype="ANGLE")
    width: _field(FloatProperty, "Width", "At 0, the formation's own", min=0, max=LARGEST, unit="LENGTH")
    attack: _field(BoolProperty, "Attack", "Fight what they meet on the way")
    points: CollectionProperty(type=RTSPoint, description="Of a patrol, or the one where an ability is used")
    subject: StringProperty(description="The key of the stance, the ability or the topic", update=_edited)
    team: _field(StringProperty, "Team", "Who researches it", search=searches.teams)
    cancel: _field(BoolProperty, "Cancel", "Cancel the topic, and get the cost back")
    steps: CollectionProperty(type=RTSEditStep, description="Of an edit. A drag has one for each tick")
    edited_index: IntProperty(description="The edited record under whose name an edit is listed")

    formation_name: _rule_name("Formation", "How they stand", "formation", "formations")
    ability_name: _rule_name("Ability", "What they use", "subject", "abilities")
    topic_name: _rule_name("Topic", "What is researched", "subject", "research")
    stance: _field(
        EnumProperty,
        "Stance",
        "What they do about enemies by themselves",
        items=STANCES,
        get=_get_stance,
        set=_set_stance,
        **_UNSTORED,
    )


class RTSTake(BakeSettings, bpy.types.PropertyGroup):
    duration: _field(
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
    notes: StringProperty(description="What its import could not carry over, one thing to a line")


CLASSES = (RTSReference, RTSPoint, RTSEditStep, RTSEditedRecord, RTSOrder, RTSTake)
