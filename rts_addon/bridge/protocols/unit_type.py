"""Interfaces of the unit type data-block, its animation states and its other lists."""

from __future__ import annotations

from collections.abc import Sequence

from bpy.types import Action, Object

from .base import GroupBase, NodeTreeBase, PropertyList
from .entries import CostProperties, EffectProperties, NameProperties


class ClipProperties(GroupBase):
    """An action that a state plays, with its weight among the state's variants."""

    action: Action | None
    action_name: str
    weight: float


class HeldObjectProperties(GroupBase):
    """A prop: a part of the unit that shows only in the states that list it."""

    obj: Object | None


class WireProperties(ClipProperties):
    """An animation state and the action wired to it. Its name is the state's."""

    id_data: UnitTypeProperties
    title: str
    variants: PropertyList[ClipProperties]
    props: PropertyList[HeldObjectProperties]
    machine: str
    playback: str
    body: str
    root_motion: str
    fallback: str
    hit: float
    rate: float
    stride_speed: float
    doubt: str
    others: str


class TransitionProperties(GroupBase):
    """A transition between two animation states, with its conditions and its cross-fade."""

    id_data: UnitTypeProperties
    source: str
    target: str
    when: set[str]
    unless: set[str]
    priority: int
    fade: float
    use_exit_time: bool
    exit_time: float
    interruptible: bool


class SkillProperties(GroupBase):
    """An action skill: a heavy blow that replaces an attack whenever it is ready."""

    id_data: UnitTypeProperties
    state: str
    damage: float
    stun: float
    cooldown: float
    is_unrounded: bool
    radius: float
    effects: PropertyList[EffectProperties]


class JobChoiceProperties(GroupBase):
    """Says whether a unit type takes the job that the entry is named after."""

    takes: bool


class ImportedClipProperties(GroupBase):
    """An action that was imported or retargeted for a unit type, under the name that it came with."""

    action: Action | None
    origin: str
    checksum: str


class BonePairProperties(GroupBase):
    """A row of a bone map: a bone of another skeleton, and the unit's bone that follows it."""

    role: str
    source: str
    target: str


class BoneMapProperties(GroupBase):
    """How the bones of one other skeleton correspond to a unit type's."""

    source_bones: str
    origins: str
    rows: PropertyList[BonePairProperties]
    row_index: int


class UnitTypeProperties(NodeTreeBase):
    """The stats and the animation that units of one kind share, stored as a node tree.

    It has a property for each of `UNIT_STATS`. Only those that code reads by name need a line here.
    """

    file_format: int
    radius: float
    speed: float
    vision: float
    can_move: bool
    locomotion: str
    length: float
    turning_radius: float
    turret_turn_rate: float
    turret_arc: float
    turret_elevation: float
    found_locomotion: str
    body_length: float
    boat_turning_radius: float
    health: float
    damage: float
    attack: str
    range: float
    cooldown: float
    stance: str
    fires_on_the_move: bool
    walks_through_friends: bool
    cost: PropertyList[CostProperties]
    use_stagger: bool
    stagger: float
    projectile_speed: float
    projectile: Object | None
    effects: PropertyList[EffectProperties]
    skills: PropertyList[SkillProperties]
    skill_index: int
    abilities: PropertyList[NameProperties]
    offers: PropertyList[NameProperties]
    capacity: int
    jobs: set[str]
    job_choices: PropertyList[JobChoiceProperties]
    forward: str
    upper_body: str
    blend_gaits: bool
    foot_ik: bool
    posed_size: Sequence[float]
    gait_speed: float
    found_forward: str
    clips: PropertyList[ImportedClipProperties]
    clip_notes: str
    bone_maps: PropertyList[BoneMapProperties]
    bone_map_index: int
    wiring: PropertyList[WireProperties]
    wire_index: int
    transitions: PropertyList[TransitionProperties]
    transition_index: int
    has_transitions: bool
    graph_checksum: str
    graph_places: str
