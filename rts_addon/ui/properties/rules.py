"""The property groups of a scene's own job types, abilities, formations and research topics."""

import string
from typing import ClassVar

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context

from ...bridge.protocols import RuleProperties
from ...bridge.storage.from_properties import LEAST_SPACING
from ...bridge.storage.rule_names import NOUNS, follow_rename, key_of, unused
from ...core.movement.common.settings import MovementSettings
from ...core.movement.formations.shapes import FORMATIONS
from ...core.scenario.rules.job_types import AT_TARGET, LOADED, JobType
from ...core.scenario.rules.research import Topic
from ...core.scenario.rules.stats import UNIT_STATS, UPGRADABLE_STATS
from .common import searches
from .common.entries import RTSAbilityName, RTSCost, RTSEffect, named
from .common.live_property import amount, entries, length, note_edit, numbered, seconds, setting
from .common.references import RTSBuildingTypeChoice, RTSUnitTypeChoice

TARGETS = numbered(
    ("SELF", "Self", "It acts on its user at once"),
    ("UNIT", "Any Unit", "The player clicks a unit"),
    ("FRIEND", "Friend", "The player clicks a unit of the user's team"),
    ("ENEMY", "Enemy", "The player clicks a unit of another team"),
    ("POINT", "Point", "The player clicks the ground"),
    ("AREA", "Area", "The player clicks the ground, and it acts on the units round that point"),
)
AFFECTED = numbered(
    ("ALL", "All", "Friends and enemies alike"),
    ("FRIENDS", "Friends", "Only the user's team"),
    ("ENEMIES", "Enemies", "Only the other teams"),
)
HOTKEYS = numbered(("NONE", "None", "Only its button"), *((key, key, "") for key in string.ascii_uppercase))
SHAPES = numbered(*((shape.upper(), shape.title(), f"Stand in a {shape}") for shape in FORMATIONS))
UPGRADED = [
    (name.upper(), UNIT_STATS[name].label, upgrade.description, upgrade.number)
    for name, upgrade in UPGRADABLE_STATS.items()
]


def _renamed(rule: RuleProperties, context: Context) -> None:
    """Keep a rule's name unique in its list, and update the references to it."""
    if rule.uid and rule.name == rule.known_as:
        return
    scene, old = rule.id_data, rule.known_as
    taken = {key_of(other.name) for other in getattr(scene.rts, rule.KIND) if other != rule}
    if not rule.uid:
        rule.uid = scene.rts.rules_made = scene.rts.rules_made + 1
    rule.known_as = unused(rule.name.strip() or old or NOUNS[rule.KIND], taken)
    rule.name = rule.known_as
    if old:
        if key_of(old) not in rule.former_names:
            rule.former_names.add().name = key_of(old)
        follow_rename(scene, rule.KIND, old, rule.name)
    note_edit(rule, context)


class RTSName(bpy.types.PropertyGroup):
    """A reference by name"""

    name: setting(StringProperty, "Name", "What it refers to")


class RuleSettings:
    """The properties that every kind of rule has."""

    KIND: ClassVar[str]  # the scene's list

    name: setting(StringProperty, "Name", "What refers to it follows a new name", update=_renamed)
    known_as: StringProperty(description="Its name before the present edit")
    former_names: CollectionProperty(type=RTSName, description="For what could not follow a new name")
    uid: IntProperty(description="Tells it from the others while it is renamed during play")


class RTSNeed(bpy.types.PropertyGroup):
    """A fact that has to hold before a job's work starts"""

    name: named(
        "Need", "A fact of the game, or the result of another job type", searches.needs, default=AT_TARGET
    )


class RTSUsedUp(bpy.types.PropertyGroup):
    """A fact that no longer holds after a job's work"""

    name: named(
        "Fact", "The result of another job type, which no longer holds afterwards", searches.remembered
    )


class RTSJobType(RuleSettings, bpy.types.PropertyGroup):
    """A job type: what it needs, what it brings about and what it costs"""

    KIND = "job_types"

    result: named(
        "Result",
        "What it brings about: a fact of the game, or words of your own that another job type needs",
        searches.results,
        default=LOADED,
    )
    needs: entries(RTSNeed, "Needs", "What the planner brings about first")
    state: named(
        "State", "The animation state that shows each stroke", searches.states, default=JobType.state
    )
    resource: named("Resource", "What it yields. Any name will do", searches.resources, default="food")
    uses_up: entries(RTSUsedUp, "Uses Up", "The facts that have to be brought about again afterwards")
    cost: entries(RTSCost, "Cost", "From the team's stock: once to build, and otherwise for each stroke")
    mends: amount("Mends", "The health that a stroke gives back to a unit", JobType.mends, 100, min=0.001)
    pace: setting(
        FloatProperty,
        "Pace",
        "On the way there, as a factor on the natural speed",
        default=1,
        min=0.05,
        max=2,
    )


class RTSAbility(RuleSettings, bpy.types.PropertyGroup):
    """An ability that the player can have a unit use"""

    KIND = "abilities"

    target: setting(EnumProperty, "Target", "What it is used on", items=TARGETS, default="ENEMY")
    effects: entries(RTSEffect, "Effects", "What it does")
    hotkey: setting(EnumProperty, "Hotkey", "The key that arms it", items=HOTKEYS)
    cooldown: seconds("Cooldown", "The time until a unit can use it again", 0)
    range: length("Range", "The user walks this near first. At 0 any distance will do")
    radius: length("Radius", "The area's radius. At 0 it follows from the user's size")
    affects: setting(EnumProperty, "Affects", "Whom it acts on within the area", items=AFFECTED)
    state: named(
        "State", "The animation state on whose hit it acts. Without one it acts at once", searches.states
    )
    everyone: setting(BoolProperty, "All Selected", "Every selected unit uses it, and not just the nearest")


class RTSFormation(RuleSettings, bpy.types.PropertyGroup):
    """A formation's shape and spacing"""

    KIND = "formations"

    shape: setting(EnumProperty, "Shape", "How the units stand", items=SHAPES)
    files: setting(IntProperty, "Files", "How many stand abreast. At 0 the shape decides", min=0, max=1000)
    use_spacing: setting(BoolProperty, "Own Spacing", "Use another spacing than the scene's")
    spacing: setting(
        FloatProperty,
        "Spacing",
        "The room that a unit has, as a factor on its width",
        default=MovementSettings.formation_spacing,
        min=LEAST_SPACING,
        max=5,
    )


class RTSUpgrade(bpy.types.PropertyGroup):
    """A change that a research topic makes to one unit stat"""

    figure: setting(EnumProperty, "Stat", "What it changes", items=UPGRADED, default="DAMAGE")
    factor: setting(FloatProperty, "Factor", "The stat is multiplied by this", default=1, min=0, max=100)
    add: setting(FloatProperty, "Add", "And then this is added", min=-(10**6), max=10**6, step=10)
    unit_types: entries(RTSUnitTypeChoice, "Only For", "The unit types that get it. Without any, all do")


class RTSTopic(RuleSettings, bpy.types.PropertyGroup):
    """A topic of the research tree"""

    KIND = "research"

    children: entries(RTSName, "Leads To", "The topics that need this one")
    cost: entries(RTSCost, "Cost", "Paid from the team's stock at the start")
    time: seconds("Time", "How long it takes", Topic.time)
    upgrades: entries(RTSUpgrade, "Upgrades", "The stats that it changes for the team")
    unlocks: entries(RTSAbilityName, "Unlocks", "The abilities that the team cannot use until then")
    unlocks_units: entries(
        RTSUnitTypeChoice, "Unlocks Units", "The unit types that it cannot train until then"
    )
    unlocks_buildings: entries(
        RTSBuildingTypeChoice, "Unlocks Buildings", "The building types that it cannot place until then"
    )


CLASSES = (
    RTSName,
    RTSNeed,
    RTSUsedUp,
    RTSJobType,
    RTSAbility,
    RTSFormation,
    RTSUpgrade,
    RTSTopic,
)
