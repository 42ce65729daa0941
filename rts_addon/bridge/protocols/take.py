"""Interfaces of a stored take, its orders and its bake."""

from __future__ import annotations

from collections.abc import Sequence

from bpy.types import Collection, Object, Scene

from .base import GroupBase, PropertyList
from .references import ReferenceProperties
from .unit_type import (
    UnitTypeProperties,
)


class PointProperties(GroupBase):
    """A point on the ground, as X and Y, and perhaps the height of its floor."""

    point: Sequence[float]
    use_height: bool
    height: float


class EditStepProperties(GroupBase):
    """One patch of an edit that was made during play."""

    delay: int
    patch: str


class EditedRecordProperties(GroupBase):
    """An object, a unit type or a rule that a take's edits change or name."""

    section: str
    obj: Object | None
    member: str
    unit_type: UnitTypeProperties | None
    rule_uid: int
    baseline: str
    children: PropertyList[ReferenceProperties]
    stand_in: Object | None


class OrderProperties(GroupBase):
    """A recorded order. Its kind decides which of the other members apply."""

    id_data: Scene
    time: float
    kind: str
    units: PropertyList[ReferenceProperties]
    queue: bool
    target: ReferenceProperties
    point: Sequence[float]
    use_height: bool
    height: float
    speed: float
    formation: str
    use_facing: bool
    facing: float
    width: float
    attack: bool
    points: PropertyList[PointProperties]
    subject: str
    team: str
    cancel: bool
    steps: PropertyList[EditStepProperties]
    edited_index: int
    formation_name: str
    ability_name: str
    topic_name: str
    stance: str
    spawn_point: ReferenceProperties
    building: ReferenceProperties
    unit_type: UnitTypeProperties | None
    building_type: Object | None
    id: str


class MirrorProperties(GroupBase):
    """An authored collection, and the one that stands for it in the baked scene."""

    source: Collection | None
    mirror: Collection | None


class TakeProperties(GroupBase):
    """A recorded play: its orders, and the settings and the results of its bake."""

    id_data: Scene
    duration: float
    orders: PropertyList[OrderProperties]
    edited: PropertyList[EditedRecordProperties]
    order_index: int
    serial: int
    trial_name: str
    notes: str
    bake: Collection | None
    scenery: Collection | None
    mirrors: PropertyList[MirrorProperties]
    baked_scene: Scene | None
    bake_poses: str
    bake_armies: str
    bake_seconds: float
    bake_numbers: bool
    bake_cameras: bool
