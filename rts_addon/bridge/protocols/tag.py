"""Interfaces of the tags that give objects and collections their part in the game."""

from __future__ import annotations

from collections.abc import Sequence

from bpy.types import Object

from .base import GroupBase, PropertyList
from .entries import CostProperties, NameProperties
from .references import ReferenceProperties, UnitTypeChoiceProperties
from .unit_type import (
    UnitTypeProperties,
)


class ArmyProperties(GroupBase):
    """The size and the placing of the army that a tagged unit stands for."""

    count: int
    placing: str
    shape: str
    files: int
    spacing: float
    area: Sequence[float]
    mesh: Object | None
    size_variation: float
    seed: int


class CollectionTagProperties(GroupBase):
    """`Collection.rts`: the part of a tag that a collection gives to its objects."""

    role: str
    job: str
    own_job: str
    team: str
    click_layer: str
    is_elder: bool


class GroundProperties(GroupBase):
    """`Material.rts`, and part of an object's tag: the kind of ground that it is."""

    ground: str
    speed_factor: float


class BuildingProperties(GroupBase):
    """The part of an object's tag that is for buildings and spawn points."""

    building_type: Object | None
    label: str
    health: float
    store: bool
    trains: PropertyList[UnitTypeChoiceProperties]
    researches: PropertyList[NameProperties]
    damage: float
    range: float
    cooldown: float
    projectile_speed: float
    projectile: Object | None
    vision: float
    build_time: float
    use_rally: bool
    rally: Sequence[float]
    rally_target: ReferenceProperties
    count: int
    time: float
    interval: float
    waves: int


class TagProperties(CollectionTagProperties, GroundProperties, BuildingProperties):
    """`Object.rts`: an object's role in the game, and the settings of that role."""

    id_data: Object
    per_instance: bool
    unit_type: UnitTypeProperties | None
    resource: str
    resource_name: str
    amount: int
    per_stroke: int
    places: int
    drops_chunks: bool
    use_cost: bool
    cost: PropertyList[CostProperties]
    radius: float
    leaves: Object | None
    chunk_object: Object | None
    navigation_range: float
    route: Object | None
    health_share: float
    is_model: bool
    stance: str
    from_collection: str
    army: ArmyProperties
