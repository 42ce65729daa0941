"""The property group of the army that a tagged unit stands for."""

import bpy
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty

from ...bridge.storage.army import MOST_IN_ARMY
from ...bridge.storage.from_properties import LEAST_SPACING
from ...core.base.schema import LARGEST
from ...core.movement.common.settings import MovementSettings
from .common.live_property import numbered, setting
from .rules import SHAPES

PLACINGS = numbered(
    ("FORMATION", "Formation", "In ranks round the tagged unit, facing as it does"),
    ("AREA", "Area", "Scattered over a rectangle round the tagged unit"),
    ("MESH", "Mesh", "Scattered over a mesh, as seen from above"),
)


class RTSArmy(bpy.types.PropertyGroup):
    """The size and the placing of an army"""

    count: setting(
        IntProperty,
        "Count",
        f"How many units it stands for, up to {MOST_IN_ARMY:,}. At 0 it is only itself",
        min=0,
        soft_max=MOST_IN_ARMY,
    )
    placing: setting(EnumProperty, "Placing", "Where they stand at the start", items=PLACINGS)
    shape: setting(EnumProperty, "Shape", "The formation's shape", items=SHAPES)
    files: setting(
        IntProperty,
        "Files",
        "How many stand abreast. At 0 that follows from the shape",
        min=0,
        max=MOST_IN_ARMY,
    )
    spacing: setting(
        FloatProperty,
        "Spacing",
        "The room that each has, as a factor on its width",
        default=MovementSettings.formation_spacing,
        min=LEAST_SPACING,
        max=5,
    )
    area: setting(
        FloatVectorProperty,
        "Area",
        "Its width and depth. At 0 a side follows from the count",
        size=2,
        min=0,
        max=LARGEST / 100,
        unit="LENGTH",
    )
    mesh: setting(
        PointerProperty,
        "Mesh",
        "They are scattered over the ground under it. It may be hidden",
        type=bpy.types.Object,
        poll=lambda _army, obj: obj.type == "MESH",
    )
    size_variation: setting(
        FloatProperty,
        "Size Variation",
        "By how much one may look larger or smaller. All take up the same room",
        default=0.06,
        min=0,
        max=0.5,
        subtype="FACTOR",
    )
    seed: setting(IntProperty, "Seed", "Random seed for positions and sizes", min=0)


CLASSES = (RTSArmy,)
