"""Spells an object's tag out in words, for files that other programs read. Blender stores it as numbers."""

from typing import Any

from bpy.types import Object

from ...core.scenario.entities import DEFAULT_TEAM
from ..blender.hierarchy import UNIT_ROLES, role_of
from . import from_properties
from .click_layers import click_layer, own_layer


def tag_words(obj: Object) -> dict[str, Any]:
    """Return the role, the click layer and what goes with the role. An untagged object gives nothing."""
    role = role_of(obj)
    if role == "NONE" and not own_layer(obj):
        return {}
    words: dict[str, Any] = {"role": role.lower(), "click_layer": click_layer(obj).name.lower()}
    if role in (*UNIT_ROLES, "STORE"):
        words["team"] = obj.rts.team.strip() or DEFAULT_TEAM
    if role in UNIT_ROLES and obj.rts.unit_type:
        words["unit_type"] = obj.rts.unit_type.name
    if role == "FACTORY":
        factory = from_properties.factory(obj.rts)
        words |= {"job": factory.job, "amount": factory.amount, "per_stroke": factory.per_stroke}
        words |= {"resource": factory.resource} if factory.resource else {}
    return words


def tag_properties(obj: Object) -> dict[str, Any]:
    """Return the same words as flat custom properties, such as `rts_role`, which FBX can hold too."""
    return {f"rts_{key}": value for key, value in tag_words(obj).items()}
