"""Finds the names in triggers that mean nothing, by the declarations of their fields.

Such a name does not make a scenario invalid. It is reported, and the rest plays on.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ...base.known_names import suggest
from ...base.problem import Problem
from ...base.spelling import NameIndex
from ...scenario.buildings import placed_type
from ...scenario.entities import DEFAULT_TEAM
from ...scenario.order_kind import (
    BuildingField,
    EntityField,
    RuleField,
    SpawnPointField,
    TeamField,
    UnitsField,
    is_chunk_id,
)
from ...scenario.orders import Edit, GiveOrder, LevelEdit, Order, Spawn, Trigger, TriggerAction, units_of
from ...scenario.rule_registry import TABLES, Rules
from ...scenario.scenario import Scenario
from ...scenario.triggers import (
    CommandField,
    CustomCondition,
    ObjectField,
    RecordField,
    TextField,
    declared_fields,
)
from .selection import group_of

Names = defaultdict[str, dict[str, None]]  # by sort of name, in the order in which they are defined

NOUNS = {
    "teams": "team",
    "resources": "resource",
    "triggers": "trigger",
    "groups": "unit, building or spawn",
    "targets": "unit, building or Job Factory",
    "buildings": "building",
    "obstacles": "obstacle",
    "spawn_points": "spawn point",
}


def trigger_problems(scenario: Scenario) -> list[Problem]:
    """Return a Problem for each name in the scenario's triggers that nothing in it defines."""
    return list(unknown_names(scenario.triggers, defined_names([scenario.level()], scenario.orders)))


def defined_names(levels: Iterable[LevelEdit], orders: Collection[Order]) -> Names:
    """Return every name that these levels and orders, and the triggers in them, can bring into play."""
    levels = [*levels, *(order.edit for order in orders if isinstance(order, Edit))]
    actions = (action for level in levels for each in (level.triggers or {}).values() for action in each.then)
    given = [*orders, *(action.order for action in actions if isinstance(action, GiveOrder))]
    names: Names = defaultdict(dict)
    rules = Rules()

    def add(sort: str, found: Iterable[str | None]) -> None:
        names[sort].update(dict.fromkeys(filter(None, found)))

    for level in levels:
        rules.extend(level)
        for sort in ("obstacles", "buildings", "spawn_points"):
            add(sort, (each.id for each in getattr(level, sort)))
        add("groups", (group_of(unit.id) for unit in level.units))
        add("targets", (factory.id for factory in level.factories))
        for pieces in (level.units, level.stores, level.buildings, level.spawn_points):
            add("teams", (each.team for each in pieces))
        add("teams", level.stock or ())
        add("resources", (resource for amounts in (level.stock or {}).values() for resource in amounts))
        add("resources", (factory.resource for factory in level.factories))
        add("research", level.research or ())
        add("triggers", level.triggers or ())
    for order in given:
        if isinstance(order, Spawn):
            add("teams", [order.team or DEFAULT_TEAM])
            add("groups", [order.series])
        else:
            add("buildings", [getattr(order, "id", None)])
    for table in TABLES:
        add(table, getattr(rules, table))
    add("resources", (job.resource for job in rules.job_types.values()))
    add("groups", [*names["buildings"], *names["spawn_points"]])
    add("targets", names["groups"])
    return names


def unknown_names(triggers: Mapping[str, Trigger], names: Names) -> Iterator[Problem]:
    """Yield a Problem, whose subject is the trigger, for each unknown name and incomplete order."""
    indices = {sort: NameIndex(known) for sort, known in names.items()}
    for subject, trigger in triggers.items():
        parts = (part for part in (*trigger.when, *trigger.then) if not isinstance(part, CustomCondition))
        for sort, noun, name in dict.fromkeys(found for part in parts for found in _references(part)):
            index, owner = indices.get(sort, NameIndex(())), name
            if sort in ("groups", "targets", "buildings"):
                owner = group_of(name)
                if is_chunk_id(name) or placed_type(owner) in names["building_types"]:
                    continue
            if not (index.matches(name) or index.matches(owner)):
                yield Problem(subject, f"there is no {noun} {name!r}", suggest(name, index.names))
        for fault in filter(None, (lack_of(trigger, action) for action in trigger.then)):
            yield Problem(subject, *fault)


def lack_of(trigger: Trigger, action: TriggerAction) -> tuple[str, str] | None:
    """Return the fault and its remedy, if an action's order lacks its units or its place."""
    if not isinstance(action, GiveOrder):
        return None
    order, earlier = action.order, trigger.then[: trigger.then.index(action)]
    if isinstance(order, Spawn) and order.at is None and order.spawn_point is None:
        return "its spawn has nowhere to appear", "Give it a point or a spawn point"
    if not order.KIND.has_units or action.to or units_of(order):
        return None
    if any(isinstance(each, GiveOrder) and isinstance(each.order, Spawn) for each in earlier):
        return None
    return f"its {order.KIND.label} order goes to nobody", "Choose its units, or put it after a spawn"


def _references(record: Any) -> Iterator[tuple[str, str, str]]:
    """Yield the sort, the noun and the spelling of each name in a condition, an action or an order."""
    kind: Any = type(record)
    fields = kind.KIND.fields if hasattr(kind, "KIND") else declared_fields(kind)
    for key, field in fields.items():
        if (value := getattr(record, key)) is None:
            continue
        if isinstance(field, RecordField | CommandField):
            yield from _references(value)
        elif isinstance(field, RuleField):
            yield field.table, field.label.lower(), value
        elif sort := _sort_of(field):
            yield from ((sort, NOUNS[sort], name) for name in ([value] if isinstance(value, str) else value))


def _sort_of(field: object) -> str | None:
    match field:
        case TextField():
            return field.names
        case SpawnPointField():
            return "spawn_points"
        case TeamField(may_be_new=False):
            return "teams"
        case ObjectField():
            return "obstacles"
        case BuildingField():
            return "buildings"
        case UnitsField() | EntityField(units_only=True):
            return "groups"
        case EntityField():
            return "targets"
    return None
