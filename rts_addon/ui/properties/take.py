"""Takes, as they are stored in a scene."""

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

from .bake import BakeSettings
from .setting import setting

KINDS = [
    ("MOVE", "Move", "", 0),
    ("TARGET", "Target", "", 1),
    ("STOP", "Stop", "", 2),
    ("PATROL", "Patrol", "", 3),
    ("RESUME", "Resume", "", 4),
    ("STANCE", "Stance", "", 5),
    ("ABILITY", "Ability", "", 6),
    ("RESEARCH", "Research", "", 7),
    ("CHUNK", "Gather", "A target that was dropped during play, and so has a name but no object", 8),
]


class RTSReference(bpy.types.PropertyGroup):
    """Its name is what the object was called, for when it is gone."""

    obj: PointerProperty(type=bpy.types.Object)


class RTSPoint(bpy.types.PropertyGroup):
    point: FloatVectorProperty(size=2)


class RTSOrder(bpy.types.PropertyGroup):
    time: FloatProperty(min=0, max=10**6, description="When it is given, in seconds from the take's start")
    kind: EnumProperty(items=KINDS)
    units: CollectionProperty(type=RTSReference)
    queue: BoolProperty()
    target: PointerProperty(type=RTSReference)
    point: FloatVectorProperty(size=2)
    speed: FloatProperty(min=0, description="At 0, the slowest unit's")
    formation: StringProperty(default="square")
    use_facing: BoolProperty()
    facing: FloatProperty()
    width: FloatProperty(min=0, description="At 0, the formation's own")
    attack: BoolProperty()
    points: CollectionProperty(type=RTSPoint, description="Of a patrol, or the one where an ability is used")
    subject: StringProperty(description="The name of the stance, the ability or the research topic")
    team: StringProperty()
    cancel: BoolProperty()


class RTSTake(BakeSettings, bpy.types.PropertyGroup):
    duration: setting(
        FloatProperty,
        "Length",
        "How long it lasts. If an order comes later, it runs on past that one",
        min=0,
        max=10**6,
        unit="TIME_ABSOLUTE",
    )
    orders: CollectionProperty(type=RTSOrder)
    serial: IntProperty(description="Tells a play which take it is writing, whatever that is called")


CLASSES = (RTSReference, RTSPoint, RTSOrder, RTSTake)
