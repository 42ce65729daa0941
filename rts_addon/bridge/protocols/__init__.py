"""Static interfaces of the add-on's property groups, for use in annotations.

`ui/properties` declares each property by a call, from which mypy learns no type, and `bridge` may not import
`ui`. These classes list the members that code reads by name. They are never registered or instantiated, so
`isinstance` does not work with them. A property that is reached only through `getattr` or `layout.prop`
needs no entry. The mypy plugin in `scripts/mypy_bpy` attaches them to `Object.rts`, `Scene.rts` and the rest.
"""

from .base import PropertyList
from .entries import CostProperties, EffectProperties, NameProperties, StockProperties
from .references import BuildingTypeChoiceProperties, ReferenceProperties, UnitTypeChoiceProperties
from .rules import (
    AbilityProperties,
    FormationProperties,
    JobTypeProperties,
    RuleProperties,
    TopicProperties,
    UpgradeProperties,
)
from .scene import (
    AllianceProperties,
    DemoProperties,
    DetailProperties,
    HintProperties,
    MovementProperties,
    OverlayProperties,
    SceneProperties,
)
from .tag import ArmyProperties, CollectionTagProperties, GroundProperties, TagProperties
from .take import (
    EditedRecordProperties,
    EditStepProperties,
    MirrorProperties,
    OrderProperties,
    PointProperties,
    TakeProperties,
)
from .triggers import (
    TriggerActionProperties,
    TriggerConditionProperties,
    TriggerPartProperties,
    TriggerProperties,
)
from .unit_type import (
    BoneMapProperties,
    BonePairProperties,
    ClipProperties,
    HeldObjectProperties,
    ImportedClipProperties,
    JobChoiceProperties,
    SkillProperties,
    TransitionProperties,
    UnitTypeProperties,
    WireProperties,
)
from .window_manager import AnimationViewProperties, PlaybackProperties

__all__ = [
    "AbilityProperties",
    "AllianceProperties",
    "AnimationViewProperties",
    "ArmyProperties",
    "BoneMapProperties",
    "BonePairProperties",
    "BuildingTypeChoiceProperties",
    "ClipProperties",
    "CollectionTagProperties",
    "CostProperties",
    "DemoProperties",
    "DetailProperties",
    "EditStepProperties",
    "EditedRecordProperties",
    "EffectProperties",
    "FormationProperties",
    "GroundProperties",
    "HeldObjectProperties",
    "HintProperties",
    "ImportedClipProperties",
    "JobChoiceProperties",
    "JobTypeProperties",
    "MirrorProperties",
    "MovementProperties",
    "NameProperties",
    "OrderProperties",
    "OverlayProperties",
    "PlaybackProperties",
    "PointProperties",
    "PropertyList",
    "ReferenceProperties",
    "RuleProperties",
    "SceneProperties",
    "SkillProperties",
    "StockProperties",
    "TagProperties",
    "TakeProperties",
    "TopicProperties",
    "TransitionProperties",
    "TriggerActionProperties",
    "TriggerConditionProperties",
    "TriggerPartProperties",
    "TriggerProperties",
    "UnitTypeChoiceProperties",
    "UnitTypeProperties",
    "UpgradeProperties",
    "WireProperties",
]
