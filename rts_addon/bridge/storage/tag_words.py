"""Spells an object's tag out in words, for files that other programs read. Blender stores it as numbers."""

from typing import Any

from bpy.types import Object

from ...core.scenario.entities import DEFAULT_TEAM
from ..blender.hierarchy import UNIT_ROLES, is_model, role_of, settings_holder
from . import from_properties
from .click_layers import click_layer, own_layer
from .rule_names import key_of


def tag_words(obj: Object) -> dict[str, Any]:
    """Return the role, the click layer and what goes with the role. An untagged object gives nothing."""
    role = role_of(obj)
    if role == "NONE" and not own_layer(obj):
        return {}
    words: dict[str, Any] = {"role": role.lower(), "click_layer": click_layer(obj).name.lower()}
    if role in (*UNIT_ROLES, "STORE", "BUILDING", "SPAWN_POINT"):
        words["team"] = obj.rts.team.strip() or DEFAULT_TEAM
    if role in (*UNIT_ROLES, "SPAWN_POINT") and obj.rts.unit_type:
        words["unit_type"] = obj.rts.unit_type.name
    if role == "FACTORY":
        factory = from_properties.factory(obj.rts)
        words |= {"job": factory.job, "amount": factory.amount, "per_stroke": factory.per_stroke}
        words |= {"resource": factory.resource} if factory.resource else {}
    if is_model(obj):
        words["model_only"] = True
    if role == "BUILDING":
        words |= _building_words(obj)
    if role == "SPAWN_POINT":
        words |= {key: getattr(obj.rts, key) for key in ("count", "waves")}
        words |= {key: from_properties.typed(getattr(obj.rts, key)) for key in ("time", "interval")}
    return words


def _building_words(obj: Object) -> dict[str, Any]:
    """A list is given as one text with commas, since FBX holds no lists."""
    holder = settings_holder(obj)
    tag, kind = holder.rts, from_properties.building_type(holder.rts)
    words: dict[str, Any] = {"health": kind.health, "store": kind.store}
    if is_model(holder):
        words["building_type"] = holder.name
    if kind.damage:
        words |= {"damage": kind.damage, "range": kind.range, "cooldown": kind.cooldown}
    lists = {
        "trains": [(each.unit_type or each).name for each in tag.trains],
        "researches": [key_of(each.name) for each in tag.researches],
    }
    return words | {key: ",".join(filter(None, names)) for key, names in lists.items() if any(names)}


def tag_properties(obj: Object) -> dict[str, Any]:
    """Return the same words as flat custom properties, such as `rts_role`, which FBX can hold too."""
    return {f"rts_{key}": value for key, value in tag_words(obj).items()}
