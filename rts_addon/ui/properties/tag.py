"""An object's part in the game."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...bridge.tagging import UNIT_TYPE
from ...core.pieces import DEFAULT_TEAM, Factory
from ...core.schema import LARGEST
from .. import authored
from .setting import JOBS, setting
from .unit_type import figure

ROLES = [
    ("NONE", "None", "Takes no part in the game", "X", 0),
    ("UNIT", "Unit", "Can be selected and given orders", "USER", 1),
    ("LANDSCAPE", "Landscape", "The ground that units walk on", "RNDCURVE", 2),
    ("FACTORY", "Job Factory", "Gives a job to the units that are sent to it", "TOOL_SETTINGS", 3),
    ("STORE", "Store", "Where its team delivers resources", "HOME", 4),
    ("OBSTACLE", "Obstacle", "Units walk round its footprint", "MESH_CUBE", 5),
    ("CARAVAN", "Caravan", "A unit that carries the navigation mesh with it", "AUTO", 6),
]
CLICK_LAYERS = [
    (
        "ROLE",
        "By Role",
        "Units and the landscape block, other tagged things pass, and the rest is ignored",
        0,
    ),
    ("IGNORE", "Ignore", "A click never hits it, as with grass", 1),
    ("PASS", "Pass Through", "A click notes it and goes on, as with a tree", 2),
    ("BLOCK", "Block", "A click ends on it, as with a unit or the ground", 3),
]
RESOURCES = [("WOOD", "Wood", "", 0), ("FOOD", "Food", "", 1), ("MINERALS", "Minerals", "", 2)]


def _effective(key: str) -> Any:
    """Shows the figure that this unit plays with, even where that follows from its size. Edits the type."""

    def read(tag: Any) -> float:
        size = authored.size_of(tag.id_data)
        return size.figures(tag.unit_type)[key] if size else getattr(tag.unit_type, key, 0.0)

    def write(tag: Any, value: float) -> None:
        if tag.unit_type and tag.unit_type.is_editable:
            setattr(tag.unit_type, key, value)

    return figure(key, get=read, set=write, override=set())


def _teams(_tag: Any, context: Any, _text: str) -> list[str]:
    return sorted({"blue", "red", *authored.view(context).teams})


def _length(name: str, description: str) -> Any:
    return setting(FloatProperty, name, description, min=0, max=LARGEST / 100, unit="LENGTH")


class RTSTag(bpy.types.PropertyGroup):
    role: setting(EnumProperty, "Role", "Its part in the game", items=ROLES)
    click_layer: setting(EnumProperty, "Click Layer", "What it does to a click", items=CLICK_LAYERS)
    team: setting(
        StringProperty, "Team", "Units of different teams are enemies", default=DEFAULT_TEAM, search=_teams
    )
    unit_type: setting(
        PointerProperty,
        "Unit Type",
        "The figures and the animation that it shares with its kind",
        type=bpy.types.NodeTree,
        poll=lambda _tag, tree: tree.bl_idname == UNIT_TYPE,
    )
    job: setting(EnumProperty, "Job", "The job that it gives", items=JOBS, default="CHOP_WOOD")
    resource: setting(EnumProperty, "Resource", "What the chunk is made of", items=RESOURCES)
    amount: setting(IntProperty, "Amount", "How much it holds", default=Factory.amount, min=0, max=10**6)
    per_stroke: setting(
        IntProperty, "Per Stroke", "How much one stroke yields", default=Factory.per_stroke, min=1, max=10**6
    )
    radius: _length("Radius", "The ground that it takes up. At 0 that follows from its shape")
    leaves: setting(
        PointerProperty,
        "Turns Into",
        "What takes its place once it is emptied, such as a stump",
        type=bpy.types.Object,
    )
    chunk_object: setting(
        PointerProperty, "Chunk", "What the chunks that it drops look like", type=bpy.types.Object
    )
    navigation_range: _length("Range", "The navigation mesh's radius. At 0 it follows from the units' size")

    unit_radius: _effective("radius")
    unit_speed: _effective("speed")
    unit_vision: _effective("vision")


CLASSES = (RTSTag,)
