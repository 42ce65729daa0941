"""Interfaces of a scene's settings."""

from __future__ import annotations

from bpy.types import Scene

from .base import GroupBase, PropertyList
from .entries import NameProperties, StockProperties
from .rules import (
    AbilityProperties,
    FormationProperties,
    JobTypeProperties,
    TopicProperties,
)
from .take import (
    TakeProperties,
)
from .triggers import TriggerProperties


class MovementProperties(GroupBase):
    """The scene's steering model and its tuning."""

    steering: str
    separation_distance: float
    separation_strength: float
    formation_spacing: float
    look_ahead: float
    turn_rate: float
    classic_target_weight: float
    classic_separation_weight: float
    classic_obstacle_weight: float


class OverlayProperties(GroupBase):
    """The switches of the viewport overlays."""

    roles: bool
    walkable: bool
    health: bool
    numbers: bool
    sight: bool
    fog: bool
    readout: bool
    order: bool
    tracks: bool
    ghosts: bool
    mesh: bool
    paths: bool
    slots: bool
    separation: bool
    steering: bool
    click: bool
    unit: bool


class DetailProperties(GroupBase):
    """The level of detail: which units are real rigs, and which are instances."""

    mode: str
    budget: int


class HintProperties(GroupBase):
    """A line of text that a demo shows from a given game time on."""

    time: float
    text: str


class DemoProperties(GroupBase):
    """A demo scene's hints, and the view to restore when the demo is removed."""

    is_demo: bool
    hints: PropertyList[HintProperties]
    show_hints: bool
    home: Scene | None
    kept_view: str
    kept_look: str


class AllianceProperties(GroupBase):
    """Teams that are each other's friends."""

    teams: PropertyList[NameProperties]


class SceneProperties(GroupBase):
    """`Scene.rts`: the scene's settings, rules and takes."""

    id_data: Scene
    file_format: int
    seed: int
    movement: MovementProperties
    slope_limit: float
    step_height: float
    strict_range: bool
    obstacles_block_sight: bool
    stock: PropertyList[StockProperties]
    job_types: PropertyList[JobTypeProperties]
    job_types_index: int
    abilities: PropertyList[AbilityProperties]
    abilities_index: int
    formations: PropertyList[FormationProperties]
    formations_index: int
    research: PropertyList[TopicProperties]
    research_index: int
    triggers: PropertyList[TriggerProperties]
    triggers_index: int
    alliances: PropertyList[AllianceProperties]
    neutral: PropertyList[NameProperties]
    rules_made: int
    dismissed_problems: str
    overlays: OverlayProperties
    detail: DetailProperties
    demo: DemoProperties
    takes: PropertyList[TakeProperties]
    take_index: int
    baked_from: Scene | None
