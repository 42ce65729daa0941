"""The property groups of the entries in the small lists that tags, unit types and rules hold."""

from typing import Any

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

from ....core.scenario.entities import DEFAULT_TEAM
from ....core.scenario.rules.effects import CASTER_KINDS, EFFECT_KINDS, FACTOR_LIMITS, Effect, FactorRange
from ....core.scenario.rules.skills import Skill
from . import searches
from .live_property import amount, entries, length, note_edit, seconds, setting

EFFECTS = [(name.upper(), kind.label, kind.description, kind.number) for name, kind in EFFECT_KINDS.items()]


def named(name: str, description: str, search: Any, **more: Any) -> Any:
    """Return a text property whose search suggests values but accepts any."""
    return setting(StringProperty, name, description, search=search, search_options={"SUGGESTION"}, **more)


class _Amount:
    name: named("Resource", "Any name will do", searches.resources, default="wood")
    amount: setting(IntProperty, "Amount", "How much of it", default=10, min=0, max=10**6)


class RTSCost(_Amount, bpy.types.PropertyGroup):
    """An amount of one resource"""


class RTSStock(_Amount, bpy.types.PropertyGroup):
    """An amount of a resource that a team starts with"""

    team: named("Team", "The team that starts with it", searches.teams, default=DEFAULT_TEAM)


def _kind_changed(effect: Any, context: bpy.types.Context) -> None:
    """Reset a factor that the new kind does not allow, since all kinds share the property."""
    low, high, default = EFFECT_KINDS[effect.kind.lower()].factor
    if not low <= round(effect.factor, 6) <= high:
        effect.factor = default
    note_edit(effect, context)


class _EffectFields:
    amount: amount("Amount", "Of health; each second, for damage over time", Effect.amount, 200)
    seconds: seconds("Duration", "How long it lasts", Effect.seconds)
    factor: setting(
        FloatProperty,
        "Speed",
        "Multiplies the victim's speed",
        default=FactorRange().default,
        min=FACTOR_LIMITS.low,
        max=FACTOR_LIMITS.high,
        subtype="FACTOR",
    )


class RTSEffect(_EffectFields, bpy.types.PropertyGroup):
    """One effect of an ability"""

    kind: setting(EnumProperty, "Effect", "What it does to its target", items=EFFECTS, update=_kind_changed)


class RTSBlowEffect(_EffectFields, bpy.types.PropertyGroup):
    """One effect of an attack or an Action Skill"""

    kind: setting(
        EnumProperty,
        "Effect",
        "What it does to the victim",
        items=[item for item in EFFECTS if item[0].lower() not in CASTER_KINDS],
        default="SLOW",
        update=_kind_changed,
    )


class RTSSkill(bpy.types.PropertyGroup):
    """An Action Skill: a heavy blow that replaces an attack whenever it is ready"""

    state: named("State", "The animation state that shows it", searches.states, default=Skill.state)
    damage: amount("Damage", "Of the skill's blow", Skill.damage, 200)
    stun: seconds("Stun", "How long the victim is stunned", Skill.stun)
    cooldown: seconds("Cooldown", "The time until it is ready again", Skill.cooldown)
    radius: length("Radius", "It also strikes the enemies this near its victim")
    effects: entries(RTSBlowEffect, "Effects", "What it does besides its damage")
    is_unrounded: BoolProperty(description="Its damage and times play as stored, not rounded to six digits")


class RTSAbilityName(bpy.types.PropertyGroup):
    """A reference to an ability"""

    name: named("Ability", "A shipped ability, or one of this scene's", searches.abilities)


class RTSTopicName(bpy.types.PropertyGroup):
    """A reference to a research topic"""

    name: named("Topic", "A topic of the research tree", searches.topics)


class RTSTeamName(bpy.types.PropertyGroup):
    """A reference to a team"""

    name: named("Team", "The team's name", searches.teams)


class RTSAlliance(bpy.types.PropertyGroup):
    """Teams that are each other's friends"""

    teams: entries(RTSTeamName, "Allies", "These teams are each other's friends")


class RTSOffer(bpy.types.PropertyGroup):
    """A job that a unit gives to its friends"""

    name: named("Job", "What a friend does when it is sent to this unit", searches.offers)


class RTSJobChoice(bpy.types.PropertyGroup):
    """Whether a unit type takes one job"""

    name: setting(StringProperty, "Job", "Build, Repair or a job type of this scene")
    takes: setting(BoolProperty, "Takes", "Whether it takes this job", default=True)


class RTSImportedClip(bpy.types.PropertyGroup):
    """An action that was imported or retargeted for a unit type, under the name that it came with"""

    action: PointerProperty(type=bpy.types.Action)
    origin: StringProperty(description="The file, unit type or rig that it came from")
    checksum: StringProperty(description="Of its keys when it came, which tells whether it has been edited")


class RTSBonePair(bpy.types.PropertyGroup):
    """A bone of another skeleton, and the unit's bone that follows it"""

    role: StringProperty(description="Its part in a humanoid, if it has one")
    source: named("Source", "The bone of the clips' skeleton", searches.source_bones)
    target: named("Target", "The unit's bone that follows it", searches.own_bones)


class RTSBoneMap(bpy.types.PropertyGroup):
    """How the bones of one other skeleton correspond to a unit type's"""

    source_bones: StringProperty(description="The other skeleton's bones, one on each line")
    origins: StringProperty(description="Where its clips came from, one place on each line")
    rows: CollectionProperty(type=RTSBonePair)
    row_index: IntProperty(
        name="Bone Pair", description="A bone of the clips, and the unit's that follows it"
    )


CLASSES = (
    RTSImportedClip,
    RTSBonePair,
    RTSBoneMap,
    RTSCost,
    RTSStock,
    RTSEffect,
    RTSBlowEffect,
    RTSSkill,
    RTSAbilityName,
    RTSTopicName,
    RTSTeamName,
    RTSAlliance,
    RTSOffer,
    RTSJobChoice,
)
