"""The property groups of a scene's triggers.

The properties of conditions and actions are generated from the declarations in `core/scenario/triggers.py`.
All kinds of condition share one group, in which each uses only its own fields, and so do all actions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context

from ...bridge.blender.hierarchy import role_of
from ...core.scenario.order_kind import FlagField, NumberField, RuleField, TeamField
from ...core.scenario.orders import ACTION_KINDS, CONDITION_KINDS
from ...core.scenario.triggers import (
    Area,
    CommandField,
    ObjectField,
    RecordField,
    TextField,
    TriggerPartKind,
    UnitFilter,
    declared_fields,
)
from .common import searches
from .common.entries import named
from .common.live_property import entries, note_edit, seconds, setting
from .common.references import RTSGateReference, RTSGroupReference, type_name, type_pointer
from .rules import RuleSettings
from .take import RTSOrder, number_property


def _properties_of(field: Any) -> Iterator[tuple[str, Any]]:
    """Yield the names and declarations of the properties that hold a field."""
    match field:
        case NumberField():
            yield field.name, number_property(field)
            if field.checkbox:
                yield field.checkbox, setting(BoolProperty, field.label, field.checkbox_description)
        case FlagField():
            yield field.name, setting(BoolProperty, field.label, field.description, default=field.default)
        case TeamField():
            yield field.name, named(field.label, field.description, searches.teams)
        case RuleField():
            yield field.name, type_name(field.table, field.name)
            yield field.stored, type_pointer(field.table, field.name, field.description)
        case TextField(names="groups"):
            yield field.name, PointerProperty(type=RTSGroupReference)
        case TextField(names=str(names)):
            yield field.name, named(field.label, field.description, getattr(searches, names))
        case TextField():
            yield field.name, setting(StringProperty, field.label, field.description)
        case ObjectField():
            yield field.name, PointerProperty(type=RTSGateReference)
        case CommandField():
            yield field.name, PointerProperty(type=RTSOrder)
        case RecordField() if field.record is Area:
            only_areas = {"type": bpy.types.Object, "poll": lambda _part, obj: role_of(obj) == "AREA"}
            yield field.name, setting(PointerProperty, field.label, field.description, **only_areas)
        case RecordField() if field.record is UnitFilter:
            yield field.name, PointerProperty(type=RTSUnitFilter)
            if field.optional:
                yield f"use_{field.name}", setting(BoolProperty, field.label, field.description)
        case _:
            raise TypeError(f"no property holds a {field}")


def _shared_fields(kinds: Iterable[TriggerPartKind]) -> Iterable[Any]:
    """Return the kinds' fields, one of each name. A number that several have gets their lowest limit."""
    found: dict[str, Any] = {}
    for field in (field for kind in kinds for field in kind.fields.values()):
        first = found.setdefault(field.name, field)
        if isinstance(field, NumberField) and field.limits.low < first.limits.low:
            found[field.name] = replace(first, limits=field.limits, default=field.default)
    return found.values()


def _kind_menu(label: str, description: str, kinds: Iterable[TriggerPartKind]) -> Any:
    by_identifier = {kind.identifier: kind for kind in kinds}

    def fit_fields(part: Any, context: Context) -> None:
        """Raise the numbers to the new kind's limits, and give it the team that it needs."""
        for name, field in by_identifier[part.kind].fields.items():
            if isinstance(field, NumberField) and getattr(part, name) < field.limits.low:
                setattr(part, name, field.default or int(field.limits.low))
            elif isinstance(field, TeamField) and field.default and not getattr(part, name):
                setattr(part, name, field.default)
        note_edit(part, context)

    items = [(key, kind.label, kind.description, kind.number) for key, kind in by_identifier.items()]
    return setting(EnumProperty, label, description, items=items, update=fit_fields)


class RTSUnitFilter(bpy.types.PropertyGroup):
    """Chooses the living units that match all that is given"""

    __annotations__ = dict(
        each for field in declared_fields(UnitFilter).values() for each in _properties_of(field)
    )


class RTSTriggerCondition(bpy.types.PropertyGroup):
    """A condition of any kind"""

    __annotations__ = {
        "kind": _kind_menu("Condition", "What has to hold", CONDITION_KINDS),
        **dict(each for field in _shared_fields(CONDITION_KINDS) for each in _properties_of(field)),
    }


class RTSTriggerAction(bpy.types.PropertyGroup):
    """An action of any kind"""

    __annotations__ = {
        "kind": _kind_menu("Action", "What happens", ACTION_KINDS),
        **dict(each for field in _shared_fields(ACTION_KINDS) for each in _properties_of(field)),
    }


def _every_changed(trigger: Any, context: Context) -> None:
    trigger.use_every = True
    note_edit(trigger, context)


class RTSTrigger(RuleSettings, bpy.types.PropertyGroup):
    """Carries out its actions when all of its conditions hold"""

    KIND = "triggers"

    when: entries(
        RTSTriggerCondition, "When", "All of these have to hold. Without any, it fires at the start"
    )
    then: entries(RTSTriggerAction, "Then", "These happen one after the other")
    use_every: setting(BoolProperty, "Repeat", "It fires again and again for as long as its conditions hold")
    every: seconds("Repeat", "The time after which it fires again", 10, update=_every_changed)
    times: setting(
        IntProperty,
        "At Most",
        "The most times that it fires. At 0 once, or with Repeat for ever",
        min=0,
        max=10**6,
    )


CLASSES = (RTSUnitFilter, RTSTriggerCondition, RTSTriggerAction, RTSTrigger)
