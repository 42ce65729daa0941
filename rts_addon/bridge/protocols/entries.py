"""Interfaces of the list entries that tags, unit types and rules share."""

from __future__ import annotations

from .base import GroupBase


class NameProperties(GroupBase):
    """An entry that holds only a name, such as a job's need or a unit's ability."""


class CostProperties(GroupBase):
    """An amount of the resource that the entry is named after."""

    amount: int


class StockProperties(CostProperties):
    """An amount of a resource that a team starts with."""

    team: str


class EffectProperties(GroupBase):
    """One effect of an ability, an attack or an action skill."""

    kind: str
    amount: float
    seconds: float
    factor: float
