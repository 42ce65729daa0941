"""The properties that store a take's bake and its settings."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, PointerProperty

from .common.live_property import numbered

POSES = numbered(
    ("STRIPS", "NLA Strips", "Strips that play your own actions, so that an edit of one shows in the bake"),
    ("KEYS", "Keyframes", "Keys on every bone. Larger and slower, but needs no NLA to play or to export"),
)
ARMIES = numbered(
    ("INSTANCES", "Instances", "One object for each army, which shows its cached poses by Geometry Nodes"),
    ("RIGS", "Real Rigs", "A copy for each member of a small army, with true fades, to edit or to export"),
)


class RTSMirror(bpy.types.PropertyGroup):
    """An authored collection, and the one that stands for it in the baked scene."""

    source: PointerProperty(type=bpy.types.Collection)
    mirror: PointerProperty(type=bpy.types.Collection)


class BakeSettings:
    """The bake's settings and results, as a mixin of the take's property group."""

    bake: PointerProperty(type=bpy.types.Collection)
    scenery: PointerProperty(type=bpy.types.Collection)
    mirrors: CollectionProperty(type=RTSMirror)
    baked_scene: PointerProperty(type=bpy.types.Scene)
    bake_poses: EnumProperty(name="Poses", description="How the poses are baked", items=POSES, options=set())
    bake_armies: EnumProperty(
        name="Armies", description="What the members of armies become", items=ARMIES, options=set()
    )
    bake_seconds: FloatProperty(
        name="Only the First",
        description="How much of the take to bake. At 0, all of it",
        min=0,
        max=10**6,
        step=100,
        unit="TIME_ABSOLUTE",
        options=set(),
    )
    bake_numbers: BoolProperty(
        name="Damage Numbers",
        description="Bake damage, healing and deliveries as text that faces the camera",
        options=set(),
    )
    bake_cameras: BoolProperty(
        name="Camera Cuts",
        description="Bake each use of Switch Camera as a camera marker, in the scene that shows the bake",
        options=set(),
    )


CLASSES = (RTSMirror,)
