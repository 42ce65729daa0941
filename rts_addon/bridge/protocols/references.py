"""Interfaces of the references to objects and unit types, which follow a rename."""

from __future__ import annotations

from bpy.types import Object

from .base import GroupBase
from .unit_type import UnitTypeProperties


class ReferenceProperties(GroupBase):
    """A reference to one or more entities. The entry's name stands in for a deleted object."""

    obj: Object | None
    members: str
    placed: int
    typed: str
    unit_type: UnitTypeProperties | None


class UnitTypeChoiceProperties(GroupBase):
    """A chosen unit type. Without one, the entry's name says which is meant."""

    unit_type: UnitTypeProperties | None


class BuildingTypeChoiceProperties(GroupBase):
    """A chosen building type, which is its model. Without one, the entry's name says which is meant."""

    building_type: Object | None
