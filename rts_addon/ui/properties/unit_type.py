"""The unit type. It is a data-block, so that units share it and it travels with them when they are appended.

A node tree is the only kind of data-block that an add-on can define. This one has no nodes.
"""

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
from bpy.types import Context

from ...bridge.authoring.tagging import UNIT_TYPE
from ...core.scenario.rules.skills import STANCE_DESCRIPTIONS
from .animation import AnimationSettings
from .entries import (
    RTSAbilityName,
    RTSBlowEffect,
    RTSBoneMap,
    RTSImportedClip,
    RTSJobChoice,
    RTSOffer,
    RTSSkill,
)
from .live_property import JOBS, entries, numbered, setting
from .stats import StatSettings

ATTACKS = numbered(
    ("MELEE", "Melee", "It strikes what it touches"), ("RANGED", "Ranged", "It shoots projectiles")
)
STANCES = numbered(*((name.upper(), name.title(), description) for name, description in STANCE_DESCRIPTIONS))


class RTSUnitType(StatSettings, AnimationSettings, bpy.types.NodeTree):
    """The stats and the animation that units of one kind share"""

    bl_idname = UNIT_TYPE
    bl_label = "RTS Unit Type"
    bl_icon = "COMMUNITY"

    file_format: IntProperty(description="The version of what is stored here")
    can_move: setting(BoolProperty, "Can Move", "Turn off for a tower or a training dummy", default=True)
    attack: setting(EnumProperty, "Attack", "How it fights", items=ATTACKS)
    stance: setting(EnumProperty, "Stance", "What it does about enemies by itself", items=STANCES)
    fires_on_the_move: setting(BoolProperty, "Fires on the Move", "It shoots without stopping")
    walks_through_friends: setting(
        BoolProperty, "Walks Through Friends", "While it works, it does not collide with its own team"
    )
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
    clips: CollectionProperty(type=RTSImportedClip)
    clip_notes: StringProperty(description="Why Auto Wire passed over each action, one on each line")
    bone_maps: CollectionProperty(type=RTSBoneMap)
    bone_map_index: IntProperty(name="Skeleton", description="The skeleton whose bone map shows below")

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return False  # keeps it out of the list of node editors


CLASSES = (RTSUnitType,)
