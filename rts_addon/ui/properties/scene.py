"""The property groups of a scene's settings."""

import math
from typing import Any, get_type_hints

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

from ...bridge.blender.change_tracker import changes
from ...core.movement.common.settings import MovementSettings
from ...core.navigation.geometry.level import NavigationSettings
from .common.entries import RTSAlliance, RTSStock, RTSTeamName
from .common.live_property import entries, setting
from .demo import RTSDemo
from .detail import RTSDetail
from .playback import RTSOverlays
from .rules import RTSAbility, RTSFormation, RTSJobType, RTSTopic
from .take import RTSTake
from .triggers import RTSTrigger

STEERING = [
    ("ANTICIPATE", "Anticipate", "Avoid collisions before they happen", 0),
    ("CLASSIC", "Classic", "Head for the target and push away from what is touched, as many games do", 1),
]


def _note_tuning(_owner: Any, _context: Context) -> None:
    changes.note_tuning()


def _movement(key: str, name: str, description: str) -> Any:
    """Return the property of a movement setting, with the limits and the default that the core declares."""
    (allowed,) = get_type_hints(MovementSettings, include_extras=True)[key].__metadata__
    default = getattr(MovementSettings, key)
    return setting(
        FloatProperty,
        name,
        description,
        default=default,
        min=allowed.low,
        max=allowed.high,
        update=_note_tuning,
    )


class RTSMovement(bpy.types.PropertyGroup):
    """The scene's steering model and its tuning"""

    steering: setting(EnumProperty, "Steering", "How units get past each other", items=STEERING)
    separation_distance: _movement(
        "separation_distance", "Separation", "The distance that a unit keeps, as a factor on its radius"
    )
    separation_strength: _movement(
        "separation_strength", "Strength", "How hard units push apart when they are nearer than that"
    )
    formation_spacing: _movement(
        "formation_spacing", "Spacing", "The room that a unit has in a formation, as a factor on its width"
    )
    look_ahead: _movement("look_ahead", "Look Ahead", "How far a unit looks for collisions, in its own radii")
    turn_rate: _movement("turn_rate", "Turn Rate", "The fastest that a unit turns, in radians a second")
    classic_target_weight: _movement("classic_target_weight", "Target", "The weight of the way to the target")
    classic_separation_weight: _movement(
        "classic_separation_weight", "Neighbours", "The weight of separation"
    )
    classic_obstacle_weight: _movement(
        "classic_obstacle_weight", "Obstacles", "The weight of the push away from a touched obstacle"
    )


class RTSScene(bpy.types.PropertyGroup):
    """The scene's settings, rules and takes"""

    file_format: IntProperty(description="The version of what is stored here")
    seed: setting(IntProperty, "Seed", "Varies what is left to chance, from the next Play on", min=0)
    movement: PointerProperty(type=RTSMovement)
    slope_limit: setting(
        FloatProperty,
        "Slope Limit",
        "The steepest ground that units walk on",
        default=NavigationSettings.slope_limit,
        min=0,
        max=math.pi / 2,
        subtype="ANGLE",
    )
    step_height: setting(
        FloatProperty,
        "Step Height",
        "The highest ledge or threshold that units step up. At 0 it follows from the smallest unit",
        min=0,
        max=10**5,
        unit="LENGTH",
    )
    strict_range: setting(
        BoolProperty,
        "Strict Range",
        "A unit beyond the Caravan's range gets no path: it stays where it is, and says why",
    )
    obstacles_block_sight: setting(
        BoolProperty,
        "Obstacles Block Sight",
        "Units neither see nor shoot through what they cannot walk through",
    )
    stock: entries(RTSStock, "Starting Stock", "What each team has in store at the start")
    job_types: entries(RTSJobType, "Job Types", "The jobs that this scene adds to the shipped ones")
    job_types_index: setting(IntProperty, "Job Type", "The job type that is shown below")
    abilities: entries(RTSAbility, "Abilities", "The abilities that this scene adds to the shipped ones")
    abilities_index: setting(IntProperty, "Ability", "The ability that is shown below")
    formations: entries(RTSFormation, "Formations", "The formations that this scene adds to the shipped ones")
    formations_index: setting(IntProperty, "Formation", "The formation that is shown below")
    research: entries(RTSTopic, "Research", "The topics of the research tree")
    research_index: setting(IntProperty, "Topic", "The topic that is shown below")
    triggers: entries(RTSTrigger, "Triggers", "What happens by itself when some conditions hold")
    triggers_index: setting(IntProperty, "Trigger", "The trigger that is shown below")
    alliances: entries(RTSAlliance, "Alliances", "The groups of teams that are each other's friends")
    neutral: entries(RTSTeamName, "Neutral", "The teams that attack nobody, and that nobody attacks unasked")
    rules_made: IntProperty(description="The last uid that was given to an entry of those lists")
    dismissed_problems: StringProperty(description="A checksum of each problem that the user has dismissed")
    overlays: PointerProperty(type=RTSOverlays)
    detail: PointerProperty(type=RTSDetail)
    demo: PointerProperty(type=RTSDemo)
    takes: CollectionProperty(type=RTSTake)
    take_index: setting(IntProperty, "Current Take", "The take that is replayed, added to and baked")
    baked_from: PointerProperty(type=bpy.types.Scene, description="Set on a scene that shows a bake")


CLASSES = (RTSMovement, RTSScene)
