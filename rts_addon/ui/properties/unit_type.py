"""The unit type. It is a data-block, so that units share it and it travels with them when they are appended.

A node tree is the only kind of data-block that an add-on can define. Its nodes show its state machines.
"""

from typing import Any, cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, SpaceNodeEditor

from ...bridge.authoring.tagging import UNIT_TYPE
from ...bridge.graph.sync import sync_at
from ...core.scenario.rules.skills import STANCE_DESCRIPTIONS
from ...core.scenario.rules.stats import LOCOMOTIONS
from ..play.panel_subject import subject_unit
from .animation import AnimationSettings
from .common.entries import (
    RTSAbilityName,
    RTSBlowEffect,
    RTSBoneMap,
    RTSCost,
    RTSImportedClip,
    RTSJobChoice,
    RTSOffer,
    RTSSkill,
)
from .common.live_property import JOBS, entries, numbered, setting
from .common.stats import StatSettings

ATTACKS = numbered(
    ("MELEE", "Melee", "It strikes what it touches"), ("RANGED", "Ranged", "It shoots projectiles")
)
STANCES = numbered(*((name.upper(), name.title(), description) for name, description in STANCE_DESCRIPTIONS))
LOCOMOTION_ITEMS = numbered(*((name.upper(), name.title(), text) for name, text in LOCOMOTIONS.items()))


class RTSUnitType(StatSettings, AnimationSettings, bpy.types.NodeTree):
    """The stats and the animation that units of one kind share"""

    bl_idname = UNIT_TYPE
    bl_label = "RTS Unit Type"
    bl_icon = "COMMUNITY"
    bl_use_group_interface = False

    file_format: IntProperty(description="The version of what is stored here")
    can_move: setting(BoolProperty, "Can Move", "Turn off for a tower or a training dummy", default=True)
    locomotion: setting(EnumProperty, "Locomotion", "How it gets about", items=LOCOMOTION_ITEMS)
    attack: setting(EnumProperty, "Attack", "How it fights", items=ATTACKS)
    stance: setting(EnumProperty, "Stance", "What it does about enemies by itself", items=STANCES)
    fires_on_the_move: setting(BoolProperty, "Fires on the Move", "It shoots without stopping")
    walks_through_friends: setting(
        BoolProperty, "Walks Through Friends", "While it works, it does not collide with its own team"
    )
    cost: entries(RTSCost, "Cost", "Paid from the team's stock when the training of one starts")
    effects: entries(RTSBlowEffect, "Effects", "What each attack does besides its damage")
    skills: entries(RTSSkill, "Action Skills", "Heavy blows that replace an attack whenever they are ready")
    skill_index: setting(IntProperty, "Action Skill", "The skill that is shown below")
    abilities: entries(RTSAbilityName, "Abilities", "What the player can have it do")
    offers: entries(RTSOffer, "Offers", "The jobs that it gives to its friends, as an elder gives Follow")
    job_choices: entries(RTSJobChoice, "Other Jobs", "Whether it takes the jobs that Jobs does not list")
    projectile: setting(
        PointerProperty, "Projectile", "What its shots look like, pointing along +X", type=bpy.types.Object
    )
    jobs: setting(
        EnumProperty,
        "Jobs",
        "The jobs that it takes at Job Factories",
        items=JOBS,
        options={"ENUM_FLAG"},
        default={job[0] for job in JOBS},
    )
    gait_speed: FloatProperty(description="The speed of its gait in heights a second, for when Speed is 0")
    found_forward: StringProperty(description="The Forward that Auto Wire set, and may set again")
    found_locomotion: StringProperty(description="The Locomotion that Auto Wire set, and may set again")
    body_length: FloatProperty(description="The length of an animal in heights, for when Length is 0")
    boat_turning_radius: FloatProperty(description="In lengths, for when Turning Radius is 0 on water")
    clips: CollectionProperty(type=RTSImportedClip)
    clip_notes: StringProperty(description="Why Auto Wire passed over each action, one on each line")
    bone_maps: CollectionProperty(type=RTSBoneMap)
    bone_map_index: IntProperty(name="Skeleton", description="The skeleton whose bone map shows below")

    @classmethod
    def get_from_context(cls, context: Context) -> tuple[Any, Any, Any]:
        """The Node Editor shows the selected unit's type. Without a unit it keeps what it has."""
        unit, space = subject_unit(context), cast(SpaceNodeEditor, context.space_data)
        return (unit and unit.rts.unit_type) or space.node_tree, None, None

    def update(self) -> None:
        """Blender calls this after each edit of the nodes or links.

        Once the add-on has been enabled again, `self` may still be of the RNA type that was freed, and
        reading any attribute of it would crash. So only its address is taken.
        """
        sync_at(bpy.types.bpy_struct.as_pointer(self))


CLASSES = (RTSUnitType,)
