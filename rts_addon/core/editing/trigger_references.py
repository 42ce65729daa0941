"""Finds the names in the JSON form of a trigger or an order, so that they can follow a rename."""

from collections.abc import Callable
from typing import Any

from ..scenario.order_kind import BuildingField, EntityField, RuleField, SpawnPointField, UnitsField
from ..scenario.orders import ACTION_KINDS, CONDITION_KINDS, ORDER_KINDS
from ..scenario.triggers import ObjectField, TextField, UnitFilter, declared_fields

IDS = "ids"  # in the place of a section: the id of an entity of any section, or of one that is yet to come


def _section_of(field: Any) -> str | None:
    """Return the section of the level in which a field's value is a name, or None if it is no name."""
    if isinstance(field, RuleField):
        return field.table
    if isinstance(field, TextField):
        return {"groups": IDS, "triggers": "triggers"}.get(field.names or "")
    is_id = isinstance(field, UnitsField | EntityField | BuildingField | SpawnPointField | ObjectField)
    return IDS if is_id else None


_KINDS: tuple[Any, ...] = (*ORDER_KINDS, *CONDITION_KINDS, *ACTION_KINDS)
# By key. No key means one thing in one kind and something else in another.
_SECTIONS = {
    name: section
    for fields in (*(kind.fields for kind in _KINDS), declared_fields(UnitFilter))
    for name, field in fields.items()
    if (section := _section_of(field))
}


def map_nested_references(value: Any, rename: Callable[[str, Any], Any], section: str | None = None) -> Any:
    """Pass each name in a JSON value through `rename(section, name)`, at any depth.

    A name for which it gives None stays, since without it a filter would choose other units.
    """
    if isinstance(value, dict):
        return {key: map_nested_references(each, rename, _SECTIONS.get(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [map_nested_references(each, rename, section) for each in value]
    renamed = rename(section, value) if section and value is not None else None
    return value if renamed is None else renamed
