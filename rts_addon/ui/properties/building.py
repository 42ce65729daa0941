"""The properties of an object's tag that are for buildings and spawn points."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context

from ...core.base.schema import LARGEST
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import SpawnPoint
from .common.entries import RTSTopicName
from .common.live_property import amount, entries, length, note_edit, seconds, setting
from .common.references import RTSRallyReference, RTSUnitTypeChoice, is_building_type
from .common.stats import LEAST_POSITIVE


def _rally_moved(tag: Any, context: Context) -> None:
    tag.use_rally = True
    note_edit(tag, context)


class BuildingSettings:
    """The mix-in that gives a tag the keys of a building, a building type and a spawn point."""

    building_type: setting(
        PointerProperty,
        "Building Type",
        "A building that is set to Model Only, whose settings this one shares",
        type=bpy.types.Object,
        poll=is_building_type,
    )
    label: setting(StringProperty, "Label", "What its button in the bar says, if not the object's name")
    health: amount("Health", "How much damage makes it fall", BuildingType.health, 5000, min=LEAST_POSITIVE)
    store: setting(BoolProperty, "Store", "Its team's workers deliver to it")
    trains: entries(RTSUnitTypeChoice, "Trains", "The unit types that it can train")
    researches: entries(RTSTopicName, "Researches", "The topics that a team needs such a building for")
    damage: amount("Damage", "Of each shot. At 0 it never shoots", BuildingType.damage, 200)
    range: length(
        "Range", "How far it shoots, from its walls", default=BuildingType.range, min=LEAST_POSITIVE
    )
    cooldown: seconds("Cooldown", "The time between two shots", BuildingType.cooldown)
    projectile_speed: length("Shot Speed", "At 0 it follows from the range", "VELOCITY")
    projectile: setting(
        PointerProperty, "Projectile", "What its shots look like, pointing along +X", type=bpy.types.Object
    )
    vision: length("Vision", "How far it sees, from its walls. At 0 that follows from the range")
    build_time: seconds("Build Time", "How long one worker takes to put it up", BuildingType.build_time)
    use_rally: setting(BoolProperty, "Rally Point", "Send new units to a point")
    rally: setting(
        FloatVectorProperty,
        "Rally Point",
        "Where new units go, as X and Y",
        size=2,
        min=-LARGEST,
        max=LARGEST,
        subtype="TRANSLATION",
        update=_rally_moved,
    )
    rally_target: PointerProperty(type=RTSRallyReference, override={"LIBRARY_OVERRIDABLE"})
    count: setting(
        IntProperty,
        "Count",
        "How many units come in each wave",
        default=SpawnPoint.count,
        min=1,
        max=10**6,
        soft_max=100,
    )
    time: seconds("First Wave", "When the first wave comes", SpawnPoint.time)
    interval: seconds(
        "Interval", "The time from one wave to the next", SpawnPoint.interval, min=LEAST_POSITIVE
    )
    waves: setting(
        IntProperty,
        "Waves",
        "How many waves come. At 0, units come only when a trigger or an order says so",
        default=SpawnPoint.waves,
        min=0,
        max=10**6,
    )
