"""A unit type is a data-block, so that units share it and it travels with them when they are appended.

A node tree is the only kind of data-block that an add-on can define. This one has no nodes.
"""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
)

from ...bridge.tagging import UNIT_TYPE
from ...core.combat.spec import Skill
from ...core.pieces import UnitType
from ...core.schema import LARGEST
from .animation import AnimationSettings
from .setting import JOBS, setting

_USUAL, _SKILL = UnitType(), Skill()
_FROM_SIZE = ". At 0 it follows from each unit's size"
FIGURES = {
    "radius": ("Radius", "The room that a unit of this type takes up" + _FROM_SIZE, "LENGTH"),
    "speed": ("Speed", "The natural speed of a unit of this type" + _FROM_SIZE, "VELOCITY"),
    "vision": ("Vision", "How far a unit of this type sees enemies and work" + _FROM_SIZE, "LENGTH"),
}


def figure(key: str, **more: Any) -> Any:
    name, description, unit = FIGURES[key]
    return setting(FloatProperty, name, description, unit=unit, min=0, max=LARGEST / 100, **more)


def _amount(name: str, description: str, default: float, soft_max: float, **more: Any) -> Any:
    limits = {"min": 0, "max": LARGEST, "soft_max": soft_max, "precision": 1, "step": 10}
    return setting(FloatProperty, name, description, default=default, **limits | more)


class RTSUnitType(AnimationSettings, bpy.types.NodeTree):
    """The figures and the animation that units of one kind share"""

    bl_idname = UNIT_TYPE
    bl_label = "RTS Unit Type"
    bl_icon = "COMMUNITY"

    file_format: IntProperty(description="The version of what is stored here")
    radius: figure("radius")
    speed: figure("speed")
    vision: figure("vision")
    can_move: setting(BoolProperty, "Can Move", "Turn off for a tower or a training dummy", default=True)
    health: _amount("Health", "The damage that kills it", _USUAL.health, 1000, min=0.001)
    damage: _amount("Damage", "Of each attack. At 0 it never fights", _USUAL.damage, 200)
    use_skill: setting(BoolProperty, "Skill", "Strike a heavy, stunning blow whenever it is ready")
    skill_damage: _amount("Damage", "Of the skill's blow", _SKILL.damage, 200)
    skill_stun: _amount("Stun", "How long the victim is stunned", _SKILL.stun, 10, unit="TIME_ABSOLUTE")
    skill_cooldown: _amount(
        "Cooldown", "The time until it is ready", _SKILL.cooldown, 60, unit="TIME_ABSOLUTE"
    )
    projectile: setting(
        PointerProperty, "Projectile", "What its shots look like, pointing along +X", type=bpy.types.Object
    )
    capacity: setting(
        IntProperty, "Capacity", "How much it carries in one trip", default=_USUAL.capacity, min=1, max=10**6
    )
    jobs: setting(
        EnumProperty,
        "Jobs",
        "The jobs that it takes at Job Factories",
        items=JOBS,
        options={"ENUM_FLAG"},
        default={job[0] for job in JOBS},
    )

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return False  # keeps it out of the list of node editors


CLASSES = (RTSUnitType,)
