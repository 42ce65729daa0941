"""Gives each name in a scenario or an order one spelling, so that the game can compare names with `==`.

There are two sorts of name. Teams, resources and facts exist by being mentioned, so all spellings of one are
merged. Ids, rules and animation states are defined somewhere, so a reference takes its definition's spelling,
and definitions are never merged. A reference that is unknown or ambiguous is refused in `name_check.py`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter, is_
from typing import Any, TypeVar

from ..base.schema import LARGEST
from ..base.spelling import NameIndex, name_key, reference_key, tidy
from .animation.states import USUAL_STATES
from .buildings import Building, BuildingType
from .entities import MEMBER_ID, Factory, SpawnPoint, Store, Unit, UnitType, split_member_id
from .order_kind import BuildingField, EntityField, OrderKind, RuleField, SpawnPointField, TeamField
from .orders import ORDER_KINDS, Edit, GiveOrder, LevelEdit, Order, Trigger, units_of, with_fields
from .rule_registry import TABLES, Rules
from .rules.abilities import Ability
from .rules.job_types import DERIVED, GATHER, JobType
from .rules.research import Topic, Upgrade
from .rules.skills import Skill
from .triggers import AreaEntered, CountReached, EndPlay, LossesReached, OpenGate, StockReached, UnitFilter

T = TypeVar("T")
Rename = Callable[[str, str], str]  # from a kind of name, and a name, to its new spelling


def _name_fields_of(kind: OrderKind) -> dict[str, str]:
    return {
        **{field.name: field.table for field in kind.fields_of(RuleField)},
        **{field.name: "teams" for field in kind.fields_of(TeamField)},
        **{field.name: "ids" for field in kind.fields_of(BuildingField)},
        **{field.name: "sites" for field in kind.fields_of(SpawnPointField)},
        **{field.name: "units" if field.units_only else "ids" for field in kind.fields_of(EntityField)},
    }


NESTED = "records"  # as a field's kind: it holds records that have names of their own
_TEAM_AND_TYPE = {"team": "teams", "type": "unit_types"}
# By record, the kind of name that each field holds: alone, in a tuple, or as the keys of amounts.
# The ids of an order's units, of which there may be very many, are left to `Speller.respell`.
NAME_FIELDS: dict[type, dict[str, str]] = {
    Unit: {"team": "teams", "type": "unit_types", "offers": "job_types"},
    Store: {"team": "teams"},
    SpawnPoint: {"team": "teams", "type": "unit_types"},
    Factory: {"job": "job_types", "resource": "resources", "cost": "resources"},
    UnitType: {"jobs": "job_types", "offers": "job_types", "abilities": "abilities", "skills": NESTED}
    | {"cost": "resources"},
    BuildingType: {"trains": "unit_types", "researches": "research", "cost": "resources"},
    Building: {"team": "teams", "type": "building_types", "trains": "unit_types", "researches": "research"}
    | {"rally": "ids"},
    Skill: {"state": "states"},
    JobType: dict.fromkeys(("result", "needs", "uses_up"), "facts")
    | {"resource": "resources", "cost": "resources", "state": "states"},
    Ability: {"state": "states"},
    Topic: {"children": "research", "cost": "resources", "unlocks": "abilities", "upgrades": NESTED}
    | {"unlocks_units": "unit_types", "unlocks_buildings": "building_types"},
    Upgrade: {"unit_types": "unit_types"},
    **{kind.order_class: _name_fields_of(kind) for kind in ORDER_KINDS},
    Trigger: {"when": NESTED, "then": NESTED},
    **dict.fromkeys((UnitFilter, AreaEntered, LossesReached), _TEAM_AND_TYPE),
    CountReached: {"count": NESTED},
    StockReached: {"stock": "resources", "team": "teams"},
    GiveOrder: {"order": NESTED, "to": NESTED},
    OpenGate: {"open": "sites"},
    EndPlay: {"winner": "teams"},
    Edit: {"edit": NESTED},
    LevelEdit: dict.fromkeys(("units", "stores", "factories", "unit_types", "job_types", "abilities"), NESTED)
    | {"building_types": NESTED, "buildings": NESTED, "research": NESTED, "stock": "teams", "remove": "ids"}
    | {"spawn_points": NESTED, "alliances": "teams", "neutral": "teams", "triggers": NESTED},
}

# An army or a forest has few combinations of names. These tell them apart, so that one of each can be tried.
_NAME_COMBINATION: dict[type, Callable[[Any], object]] = {
    Unit: attrgetter(*NAME_FIELDS[Unit]),
    Factory: lambda factory: (factory.job, factory.resource, *(factory.cost or ())),
}


def renamed(record: T, rename: Rename) -> T:
    """Return the record with `rename` applied to each name in it, or the same object if none changes."""
    changed = {}
    for field, kind in NAME_FIELDS.get(type(record), {}).items():
        if old := getattr(record, field):
            new = _renamed_records(old, rename) if kind == NESTED else _renamed_names(old, kind, rename)
            if new is not old:
                changed[field] = new
    return replace(record, **changed) if changed else record  # type: ignore[type-var]


def names_in(records: Iterable[Any]) -> set[tuple[str, str]]:
    """Return the kind and the spelling of every name that these records mention."""
    found = set()

    def note(kind: str, name: str) -> str:
        found.add((kind, name))
        return name

    for record in records:
        renamed(record, note)
    return found


def _renamed_records(value: Any, rename: Rename) -> Any:
    if not isinstance(value, tuple | dict):
        return renamed(value, rename)
    old = tuple(value.values()) if isinstance(value, dict) else value
    if combination := _NAME_COMBINATION.get(type(old[0])):
        samples = dict(zip(map(combination, old), old, strict=True)).values()
        if all(renamed(record, rename) is record for record in samples):
            return value
    new = tuple(renamed(record, rename) for record in old)
    if all(map(is_, new, old)):
        return value
    return dict(zip(value, new, strict=True)) if isinstance(value, dict) else new


def _renamed_names(value: Any, kind: str, rename: Rename) -> Any:
    new: Any
    if isinstance(value, str):
        new = rename(kind, value)
    elif isinstance(value, tuple) and value and isinstance(value[0], tuple):
        new = tuple(_renamed_names(names, kind, rename) for names in value)
    elif not isinstance(value, dict):
        new = tuple([rename(kind, name) if isinstance(name, str) else name for name in value])  # or a point
    elif kind == "teams":
        amounts: dict[str, list[tuple[str, int]]] = {}
        for team, stock in value.items():
            amounts.setdefault(rename(kind, team), []).extend(stock.items())
        new = {team: _totals(entries, rename) for team, entries in amounts.items()}
    else:
        new = _totals(value.items(), rename)
    return value if new == value else new


def _totals(amounts: Iterable[tuple[str, int]], rename: Rename) -> dict[str, int]:
    """Sum the amounts by respelled resource, so that two spellings of one are merged."""
    totals: dict[str, int] = {}
    for typed, amount in amounts:
        resource = rename("resources", typed)
        totals[resource] = min(totals.get(resource, 0) + amount, int(LARGEST))
    return totals


def _states_of(unit_type: UnitType) -> list[str]:
    """Return the states that a type's clips and transitions mention, whose spelling has to stay."""
    ends = [end for each in unit_type.transitions or () for end in (each.source, each.target)]
    fallbacks = [keys.fallback for keys in unit_type.states.values()]
    return [name for name in (*unit_type.states, *unit_type.clips, *ends, *fallbacks) if name]


class Speller:
    """Holds the spellings of one play, and applies them to its level and then to each order."""

    def __init__(self, level: LevelEdit, orders: Sequence[Order]) -> None:
        # By kind and key, the spelling of each name that exists by being mentioned.
        self._merged: dict[str, dict[str, str]] = {"teams": {}, "resources": {}, "facts": {}}
        self._built_in = {kind: NameIndex(getattr(Rules(), kind)) for kind in TABLES}
        self._defined = {kind: NameIndex({}) for kind in (*TABLES, "research", "sites")}
        self._defined["units"] = NameIndex(dict.fromkeys(map(attrgetter("id"), level.units)))
        self._defined["states"] = NameIndex(USUAL_STATES)
        self._series: dict[str, str] = {}  # the names of spawned units without their numbers, by key
        self._define(level)
        edits = [order.edit for order in orders if isinstance(order, Edit)]
        teams = Counter(
            map(attrgetter("team"), (*level.units, *level.stores, *level.buildings, *level.spawn_points))
        )
        preferred = {
            "teams": sorted(teams, key=lambda team: (team != tidy(team), -teams[team])),
            "resources": self._built_in_resources([level, *edits]),
            "facts": [*DERIVED, *(job.result for job in level.job_types.values())],
        }
        for kind, names in preferred.items():
            for name in names:
                self.spell(kind, name)
        self.level = renamed(self._with_overrides(level, orders), self.spell)

    def respell(self, order: Order) -> Order:
        """Return the order in the play's spellings. An edit's new definitions are registered first."""
        if isinstance(order, Edit):
            order = Edit(self._with_unit_ids(order.edit), order.time)
            self._define(order.edit)
        elif not all(map(self.unit_ids.__contains__, units := units_of(order))):
            order = with_fields(order, {"units": tuple(self.spell("units", name) for name in units)})
        return renamed(order, self.spell)

    @property
    def unit_ids(self) -> Collection[str]:
        return self._defined["units"].names

    def spell(self, kind: str, name: str) -> str:
        """Return the play's spelling of a name. A scenario's own rules come before the built-in ones."""
        if kind in self._merged:
            return self._merged[kind].setdefault(name_key(name), name)
        if kind == "ids":
            units, sites = self._defined["units"], self._defined["sites"]
            if name in units.names or name in sites.names:
                return name
            found = units.matches(name) + sites.matches(name)
            return found[0] if len(found) == 1 else self._spell_member(name)
        if kind == "units" and not self._defined[kind].matches(name):
            return self._spell_member(name)
        own = self._defined[kind]
        if name in own.names:
            return name
        if kind in TABLES and (name in self._built_in[kind].names or not own.matches(name)):
            return self._built_in[kind].resolve(name)
        return own.resolve(name)

    def define_series(self, series: str) -> None:
        """Take in the name that spawned units have before their numbers."""
        self._series[series] = series
        self._series.setdefault(reference_key(series), series)

    def define_building(self, name: str) -> None:
        """Take in the id of a building, which is also the series of the units that it trains."""
        self.define_series(name)
        if name not in (known := self._defined["sites"].names):
            self._defined["sites"] = NameIndex(dict.fromkeys([*known, name]))

    def define_units(self, names: Collection[str]) -> None:
        if names:
            self._defined["units"] = NameIndex(dict.fromkeys([*self.unit_ids, *names]))

    def _spell_member(self, name: str) -> str:
        if not (member := split_member_id(name)):
            return name
        series = self._series.get(member[0]) or self._series.get(reference_key(member[0]), member[0])
        return MEMBER_ID.format(series, member[1])

    def _define(self, changes: LevelEdit) -> None:
        sites = changes.sites()
        unit_types = changes.unit_types.values()
        definitions = {kind: getattr(changes, kind) or {} for kind in (*TABLES, "research")}
        definitions["sites"] = dict.fromkeys(site.id for site in sites)
        definitions["states"] = {name: None for each in unit_types for name in _states_of(each)}
        for kind, names in definitions.items():
            known = self._defined[kind].names
            if not all(map(known.__contains__, names)):
                self._defined[kind] = NameIndex(dict.fromkeys([*known, *names]))
        for building in changes.buildings:
            self.define_building(building.id)

    def _built_in_resources(self, levels: list[LevelEdit]) -> list[str]:
        """Return the resources that the level uses through built-in job types, whose spelling is fixed."""
        job_types, found = Rules().job_types, []
        factories = (factory for level in levels for factory in level.factories)
        for job, own_yield, own_cost in {(f.job, bool(f.resource), f.cost is not None) for f in factories}:
            if (job := self.spell("job_types", job)) in job_types and job not in levels[0].job_types:
                if not own_yield:
                    found.append(job_types[job].resource or "")
                if not own_cost:
                    found.extend(job_types[job].cost)
        return found

    def _with_overrides(self, level: LevelEdit, orders: Sequence[Order]) -> LevelEdit:
        """Let an own rule "Worker" replace the built-in "worker", unless something uses its own spelling."""
        overrides = [
            (kind, name, built_in)
            for kind in TABLES
            for name in getattr(level, kind)
            if (built_in := "_".join(name.casefold().split())) in self._built_in[kind].names
            if built_in != GATHER and built_in not in getattr(level, kind)
        ]
        mentioned = names_in([level, *orders]) if overrides else set()
        for kind, name, built_in in overrides:
            if (kind, built_in) in mentioned and (kind, name) not in mentioned:
                table = {built_in if key == name else key: rule for key, rule in getattr(level, kind).items()}
                section: dict[str, Any] = {kind: table}
                level = replace(level, **section)
                self._defined[kind] = NameIndex(table)
        return level

    def _with_unit_ids(self, changes: LevelEdit) -> LevelEdit:
        """Respell the ids of an edit's units. One that spells no known id is that of a new unit."""
        ids = [self.spell("units", unit.id) for unit in changes.units]
        pairs = zip(changes.units, ids, strict=True)
        return replace(changes, units=tuple(u if u.id == name else replace(u, id=name) for u, name in pairs))
