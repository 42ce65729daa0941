"""The property groups of an object's tag, which gives it its role, and of a material's kind of ground."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...bridge.authoring.tagging import UNIT_TYPE
from ...bridge.geometry.landscape import USUAL_SPEEDS
from ...bridge.geometry.routes import ROUTE_TYPES
from ...bridge.protocols import TagProperties
from ...bridge.scene.scene_unit import stats_of
from ...bridge.storage.rule_names import OWN_JOB
from ...core.navigation.geometry.level import MAX_SPEED_FACTOR
from ...core.scenario.entities import DEFAULT_TEAM, Factory
from ...core.scenario.rules.stats import SIZE_STATS, UNIT_STATS
from ..common import scene_summary
from .army import RTSArmy
from .building import BuildingSettings
from .common import searches
from .common.entries import RTSCost, named
from .common.live_property import JOBS, entries, length, numbered, setting
from .common.stats import stat_property
from .unit_type import STANCES

ROLES = [
    ("NONE", "None", "Takes no part in the game", "X", 0),
    ("UNIT", "Unit", "Can be selected and given orders", "USER", 1),
    ("LANDSCAPE", "Landscape", "The ground that units walk on", "RNDCURVE", 2),
    ("FACTORY", "Job Factory", "Gives a job to the units that are sent to it", "TOOL_SETTINGS", 3),
    ("STORE", "Store", "Where its team delivers resources", "HOME", 4),
    ("OBSTACLE", "Obstacle", "Units walk round its footprint", "MESH_CUBE", 5),
    ("CARAVAN", "Caravan", "A unit that carries the navigation mesh with it", "AUTO", 6),
    ("BUILDING", "Building", "Can store, train and shoot, be attacked and be repaired", "MOD_BUILD", 7),
    ("SPAWN_POINT", "Spawn Point", "Where units come into play", "OUTLINER_OB_FORCE_FIELD", 8),
    ("AREA", "Area", "A stretch of ground that triggers watch", "SELECT_SET", 9),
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
RESOURCES = numbered(
    ("WOOD", "Wood", ""), ("FOOD", "Food", ""), ("MINERALS", "Minerals", ""), ("OTHER", "Other", "Any name")
)
GROUNDS = numbered(
    ("DEFAULT", "Default", "A material is like the object that has it, and an object is plain"),
    ("PLAIN", "Plain", "Units walk on it at their own speed"),
    ("ROAD", "Road", "Units walk faster on it, and make a detour to use it"),
    ("MUD", "Mud", "Units walk slower on it, and go round if that is quicker"),
    ("NO_GO", "No-Go", "Units never walk on it"),
    ("WATER", "Water", "Boats and swimmers keep to it, and walkers keep off it and off what lies under it"),
)
FACTORY_JOBS = [
    *JOBS,
    ("BUILD", "Build", "Pay for it and build it. Until then it is in nobody's way", 16),
    ("REPAIR", "Repair", "Work on it until it is whole", 32),
]


def _effective(key: str) -> Any:
    """Return a property that shows the stat this unit plays with, even if derived, and edits its type."""

    def read(tag: TagProperties) -> float:
        size = scene_summary.size_of(tag.id_data)
        return stats_of(size, tag.unit_type)[key] if size else getattr(tag.unit_type, key, 0.0)

    def write(tag: TagProperties, value: float) -> None:
        if tag.unit_type and tag.unit_type.is_editable:
            setattr(tag.unit_type, key, value)

    return stat_property(UNIT_STATS[key], get=read, set=write, override=set())


class _EffectiveStats:
    __annotations__ = {f"unit_{name}": _effective(name) for name in SIZE_STATS}


class GroundSettings:
    """The properties that an object's tag and a material share."""

    ground: setting(
        EnumProperty,
        "Ground",
        "What kind of ground it is, as part of the landscape. A material's wins over its object's",
        items=GROUNDS,
    )
    speed_factor: setting(
        FloatProperty,
        "Speed Factor",
        "Multiplies the speed of the units on it. "
        f"At 0 it is {USUAL_SPEEDS['ROAD']:g} for a road and {USUAL_SPEEDS['MUD']:g} for mud",
        min=0,
        max=MAX_SPEED_FACTOR,
        soft_max=3,
    )


class RTSGround(GroundSettings, bpy.types.PropertyGroup):
    """`Material.rts`: the kind of ground that the landscape's faces with this material are"""


class RTSTag(_EffectiveStats, GroundSettings, BuildingSettings, bpy.types.PropertyGroup):
    """`Object.rts`: an object's role in the game, and the settings of that role"""

    role: setting(EnumProperty, "Role", "Its part in the game", items=ROLES)
    click_layer: setting(EnumProperty, "Click Layer", "What it does to a click", items=CLICK_LAYERS)
    per_instance: setting(
        BoolProperty,
        "Each Instance",
        "Each thing that it scatters or holds has the role by itself. Without this, all of it is one thing",
    )
    team: named(
        "Team",
        "Different teams are enemies, unless they are allied or neutral",
        searches.teams,
        default=DEFAULT_TEAM,
    )
    unit_type: setting(
        PointerProperty,
        "Unit Type",
        "The stats and the animation that it shares with its kind",
        type=bpy.types.NodeTree,
        poll=lambda _tag, tree: tree.bl_idname == UNIT_TYPE,
    )
    job: setting(
        EnumProperty,
        "Job",
        "The job that it gives",
        items=[*FACTORY_JOBS, (OWN_JOB, "Other", "A job type of this scene, or a shipped one", 64)],
        default="CHOP_WOOD",
    )
    own_job: named("Job Type", "The job type that it gives", searches.jobs)
    resource: setting(EnumProperty, "Resource", "What the chunk is made of", items=RESOURCES)
    resource_name: named("Resource", "What it yields, if not the usual for its job", searches.resources)
    amount: setting(
        IntProperty,
        "Amount",
        "How much it holds, or how much work it takes",
        default=Factory.amount,
        min=0,
        max=10**6,
    )
    per_stroke: setting(
        IntProperty, "Per Stroke", "How much one stroke yields", default=Factory.per_stroke, min=1, max=10**6
    )
    places: setting(
        IntProperty, "Places", "How many work at it at once. At 0, as many as fit", min=0, max=1000
    )
    drops_chunks: setting(
        BoolProperty, "Drops Chunks", "What is cut falls as chunks, which anyone may gather"
    )
    use_cost: setting(BoolProperty, "Own Cost", "Use another cost than that of its job type")
    cost: entries(RTSCost, "Cost", "From the team's stock: once to build, and otherwise for each stroke")
    radius: length("Radius", "The ground that it takes up. At 0 that follows from its shape")
    leaves: setting(
        PointerProperty,
        "Turns Into",
        "What takes its place once it is emptied or has fallen, such as a stump or rubble",
        type=bpy.types.Object,
    )
    chunk_object: setting(
        PointerProperty, "Chunk", "What the chunks that it drops look like", type=bpy.types.Object
    )
    navigation_range: length(
        "Caravan Range", "The navigation mesh's radius. At 0 it follows from the units' size"
    )
    route: setting(
        PointerProperty,
        "Route",
        "A curve along which it rolls; round and round, if the curve is cyclic",
        type=bpy.types.Object,
        poll=lambda _tag, obj: obj.type in ROUTE_TYPES and not (obj.type == "MESH" and obj.data.polygons),
    )
    health_share: setting(
        FloatProperty,
        "Start Health",
        "The share of its health with which it starts",
        default=1,
        min=0.001,
        max=1,
        subtype="FACTOR",
    )
    is_model: setting(
        BoolProperty,
        "Model Only",
        "It is not in play, and may be hidden. It is the model of those that are trained, spawned or placed",
    )
    is_elder: setting(BoolProperty, "Elder", "Friends that are sent to it follow it")
    stance: setting(
        EnumProperty,
        "Stance",
        "What this one unit does about enemies by itself",
        items=numbered(("TYPE", "By Unit Type", "That of its unit type"), *(item[:3] for item in STANCES)),
    )
    from_collection: setting(StringProperty, "From Collection", "What its collection last gave it, as JSON")
    army: PointerProperty(type=RTSArmy, override={"LIBRARY_OVERRIDABLE"})


CLASSES = (
    RTSGround,
    RTSTag,
)
