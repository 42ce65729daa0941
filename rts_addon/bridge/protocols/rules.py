"""Interfaces of a scene's own job types, abilities, formations and research topics."""

from __future__ import annotations

from typing import ClassVar

from bpy.types import Scene

from .base import GroupBase, PropertyList
from .entries import CostProperties, EffectProperties, NameProperties
from .references import BuildingTypeChoiceProperties, UnitTypeChoiceProperties


class RuleProperties(GroupBase):
    """What every kind of rule has: an identity that survives a change of name."""

    KIND: ClassVar[str]  # the name of the scene's list of such rules

    id_data: Scene
    known_as: str
    former_names: PropertyList[NameProperties]
    uid: int


class JobTypeProperties(RuleProperties):
    """A job type: what it needs, what it brings about and what it costs."""

    result: str
    needs: PropertyList[NameProperties]
    uses_up: PropertyList[NameProperties]
    state: str
    resource: str
    cost: PropertyList[CostProperties]
    mends: float
    pace: float


class AbilityProperties(RuleProperties):
    """An ability that the player can have a unit use."""

    target: str
    effects: PropertyList[EffectProperties]
    hotkey: str
    cooldown: float
    range: float
    radius: float
    affects: str
    state: str
    everyone: bool


class FormationProperties(RuleProperties):
    """A formation's shape and spacing."""

    shape: str
    files: int
    use_spacing: bool
    spacing: float


class UpgradeProperties(GroupBase):
    """A change that a research topic makes to one unit stat."""

    figure: str
    factor: float
    add: float
    unit_types: PropertyList[UnitTypeChoiceProperties]


class TopicProperties(RuleProperties):
    """A topic of the research tree."""

    children: PropertyList[NameProperties]
    cost: PropertyList[CostProperties]
    time: float
    upgrades: PropertyList[UpgradeProperties]
    unlocks: PropertyList[NameProperties]
    unlocks_units: PropertyList[UnitTypeChoiceProperties]
    unlocks_buildings: PropertyList[BuildingTypeChoiceProperties]
