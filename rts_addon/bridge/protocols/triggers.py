"""Interfaces of a scene's triggers. The fields of conditions and actions follow from the core's."""

from __future__ import annotations

from .base import GroupBase, PropertyList
from .rules import RuleProperties
from .take import OrderProperties


class TriggerPartProperties(GroupBase):
    """A condition or an action. Its kind decides which of its other properties apply."""

    kind: str


class TriggerConditionProperties(TriggerPartProperties):
    """A condition, which may count the time from another trigger's firing."""

    after: str


class TriggerActionProperties(TriggerPartProperties):
    """An action, which may be to give an order."""

    order: OrderProperties


class TriggerProperties(RuleProperties):
    """A trigger: its conditions, its actions, and how often it fires."""

    when: PropertyList[TriggerConditionProperties]
    then: PropertyList[TriggerActionProperties]
    use_every: bool
    every: float
    times: int
