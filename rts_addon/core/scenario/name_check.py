"""Checks that every id, team and rule that a scenario or an order refers to exists."""

import math
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse
from operator import attrgetter
from typing import Any

from ..base.known_names import require_known
from ..base.problem import Problem
from .buildings import BuildingType, placed_type
from .entities import DEFAULT_TEAM, MEMBER_ID, split_member_id
from .order_kind import (
    BuildingField,
    ChoiceField,
    EntityField,
    FlagField,
    NewIdField,
    NumberField,
    OrderField,
    PointField,
    RuleField,
    SpawnPointField,
    TeamField,
    UnitsField,
    is_chunk_id,
)
from .orders import Build, Command, Edit, GiveOrder, LevelEdit, Order, Spawn, Trigger
from .respelling import Speller
from .rule_registry import TABLES, Rules
from .rules import job_types
from .rules.job_tasks import RESERVED_NAMES
from .rules.research import Topic, require_tree

OFFERED_BY_UNITS = (job_types.REPAIRED, *job_types.ESCORTS)

_NAMELESS = (PointField, NumberField, FlagField, ChoiceField, NewIdField)  # the schema checks these in full


class NameChecker:
    """Validates the references of a level and then of each order, and tracks the names that edits add."""

    def __init__(self, start: LevelEdit, orders: Sequence[Order]) -> None:
        """The orders are read only for their spellings. Each still has to be passed to `admit`."""
        self.speller = Speller(start, orders)
        start = self.speller.level
        self._sites: dict[str, None] = {}  # all but the units
        self._factories: dict[str, None] = {}
        self._buildings: dict[str, None] = {}
        self._spawn_points: dict[str, None] = {}
        self._spawned: dict[str, float] = {}  # by series, the most units that it may come to have
        self._teams: dict[str, None] = {}
        self._rules = Rules()
        self._topics: dict[str, Topic] = {}
        used: set[str] = set()
        for key in ("units", "factories", "stores", "obstacles", "buildings", "spawn_points"):
            for index, entity in enumerate(getattr(start, key)):
                if entity.id in used:
                    raise Problem(
                        f"{key}[{index}].id", f"{entity.id!r} is used twice", "Give each its own id"
                    )
                used.add(entity.id)
        self._admit_changes(start, "")

    @property
    def _units(self) -> Collection[str]:
        return self.speller.unit_ids

    @property
    def teams(self) -> Collection[str]:
        """The teams that are in play, or that may come."""
        return self._teams

    def admit(self, order: Order, key: str) -> Order:
        """Return the order in the play's spellings, and register any names that it defines.

        An order that names something unknown or ambiguous raises a Problem.
        """
        order = self.speller.respell(order)
        self._check(order, key)
        return order

    def _check(self, order: Order, key: str) -> None:
        if isinstance(order, Edit):
            self._admit_changes(order.edit, f"{key}.edit.")
            return
        for name, field in order.KIND.fields.items():
            if not isinstance(field, _NAMELESS) and (value := getattr(order, name)) is not None:
                self._check_field(field, value, f"{key}.{name}")
        require_aim(order, self._rules, key)
        if isinstance(order, Build) and order.id is not None:
            self._admit_placed(order.id, f"{key}.id")
        if isinstance(order, Spawn):
            self._admit_spawn(order, key)

    def _admit_spawn(self, order: Spawn, key: str) -> None:
        """Register the ids and the team that a Spawn order brings."""
        if order.at is None and order.spawn_point is None:
            raise Problem(f"{key}.at", "is missing", "Give it as [x, y], or name a spawn_point")
        if order.id is not None:
            self._require_free_series(order.id, f"{key}.id")
        self._extend_series(order.series, order.count if order.id else math.inf)
        if order.team or not order.spawn_point:
            self._teams[order.team or DEFAULT_TEAM] = None

    def _admit_triggers(self, triggers: dict[str, Trigger]) -> None:
        """Register the ids and teams that triggers may bring. Their own references are checked in play."""
        actions = (action for trigger in triggers.values() for action in trigger.then)
        for order in (action.order for action in actions if isinstance(action, GiveOrder)):
            if isinstance(order, Spawn):
                self._extend_series(order.series, math.inf)
                self._teams.update({order.team: None} if order.team else {})
            elif isinstance(order, Build) and order.id:
                self._sites[order.id] = self._buildings[order.id] = None

    def _require_free_series(self, series: str, key: str) -> None:
        if not series:
            raise Problem(key, "is empty", "Give it a name")
        if series not in self._spawned and (first := MEMBER_ID.format(series, 0)) in self._units:
            raise Problem(key, f"{first!r} is the id of another unit", "Give each its own id")

    def _extend_series(self, series: str, count: float) -> None:
        self._spawned[series] = self._spawned.get(series, 0) + count
        self.speller.define_series(series)

    def _admit_placed(self, name: str, key: str) -> None:
        """Register the id that a Build order gives. It may try again with the id of one that was refused."""
        if name not in self._buildings and (name in self._sites or self.is_unit(name) or not name):
            raise Problem(key, f"{name!r} is in use" if name else "is empty", "Give each its own id")
        self._sites[name] = self._buildings[name] = None
        self.speller.define_building(name)

    def _is_building(self, name: str) -> bool:
        """Whether a building has this id, or one that workers place may get it."""
        return name in self._buildings or placed_type(name) in self._rules.building_types

    def is_unit(self, name: str) -> bool:
        """Whether a unit has this id, or one that is spawned or trained may get it."""
        if (member := split_member_id(name)) and member[1] < self._spawned.get(member[0], 0):
            return True
        return name in self._units or bool(member and self._is_building(member[0]))

    def _require_target(self, key: str, name: str, others: Collection[str] = ()) -> None:
        if not (is_chunk_id(name) or self.is_unit(name) or self._is_building(name) or name in others):
            self._require(key, name, self._factories | self._buildings, "Job Factory, unit or building")

    def _check_field(self, field: OrderField, value: Any, key: str) -> None:
        match field:
            case UnitsField():
                unknown = filterfalse(self.is_unit, filterfalse(self._units.__contains__, value))
                _require_all(key, unknown, self._units, "unit")
            case EntityField(units_only=True):
                if not self.is_unit(value):
                    require_known(key, value, self._units, "unit")
            case EntityField():
                self._require_target(key, value)
            case BuildingField():
                if not self._is_building(value):
                    require_known(key, value, self._buildings, "building")
            case TeamField():
                if not field.may_be_new:
                    require_known(key, value, self._teams, "team")
            case SpawnPointField():
                require_known(key, value, self._spawn_points, "spawn point")
            case RuleField():
                known = self._topics if field.table == "research" else getattr(self._rules, field.table)
                require_known(key, value, known, field.label.lower())
            case _:
                raise NotImplementedError(f"a {type(field).__name__} has no name check")

    def _require(self, key: str, name: str, others: dict[str, None], what: str) -> None:
        """Refuse a name that is neither a unit's id nor among `others`."""
        if name not in self._units and name not in others:
            require_known(key, name, [*self._units, *others], what)

    def _admit_changes(self, changes: LevelEdit, prefix: str) -> None:
        """Check a level or an edit, and register its names. A refused one registers nothing."""
        rules = Rules(**{table: dict(getattr(self._rules, table)) for table in TABLES}).extend(changes)
        for name in changes.remove:
            if not (self.is_unit(name) or self._is_building(name)):
                self._require(f"{prefix}remove", name, self._sites, "id")
        added = self._added_units(changes, prefix)
        for index, point in enumerate(changes.spawn_points):
            self._require_free_series(point.id, f"{prefix}spawn_points[{index}].id")
            if point.type is not None:
                require_known(
                    f"{prefix}spawn_points[{index}].type", point.type, rules.unit_types, "unit type"
                )
        _check_tables(changes, rules, prefix)
        _check_entities(changes, rules, prefix)
        sites = changes.sites()
        _check_buildings(changes, rules, self._topics | (changes.research or {}), prefix)
        for index, building in enumerate(changes.buildings):
            if isinstance(building.rally, str):
                new_sites = set(map(attrgetter("id"), (*changes.factories, *changes.buildings)))
                self._require_target(f"{prefix}buildings[{index}].rally", building.rally, new_sites)
        if taken := [site.id for site in sites if site.id in self._units or site.id in added]:
            raise Problem(prefix.rstrip("."), f"{taken[0]!r} is the id of a unit", "Give each its own id")
        self._rules = rules
        self._admit_triggers(changes.triggers or {})
        self._topics = self._topics | (changes.research or {})
        self._sites.update(dict.fromkeys(site.id for site in sites if site.id))
        self._factories.update(dict.fromkeys(factory.id for factory in changes.factories))
        self._teams.update(dict.fromkeys(changes.stock or ()))
        self._teams.update(dict.fromkeys(map(attrgetter("team"), changes.units)))
        self._teams.update(dict.fromkeys(store.team for store in changes.stores))
        self._buildings.update(dict.fromkeys(building.id for building in changes.buildings))
        self._teams.update(dict.fromkeys(building.team for building in changes.buildings))
        self.speller.define_units(added)
        self._admit_sources(changes)

    def _added_units(self, changes: LevelEdit, prefix: str) -> Collection[str]:
        """Return the ids of the units that an edit adds."""
        added: dict[str, None] = {}
        for name in filterfalse(self._units.__contains__, map(attrgetter("id"), changes.units)):
            if not name or name in added or (name in self._sites and name not in changes.remove):
                fault = f"the id {name!r} is in use" if name else "an id is empty"
                raise Problem(f"{prefix}units", fault, "Give each its own id")
            added[name] = None
        return added

    def _admit_sources(self, changes: LevelEdit) -> None:
        """Register the ids and teams of the units that spawn points and triggers may bring."""
        for point in changes.spawn_points:
            self._spawn_points[point.id] = self._teams[point.team] = None
            self._extend_series(point.id, math.inf)
        for trigger in (changes.triggers or {}).values():
            for action in trigger.then:
                if isinstance(action, GiveOrder) and isinstance(order := action.order, Spawn):
                    self._extend_series(order.series, math.inf)
                    self._teams[self.speller.spell("teams", order.team or DEFAULT_TEAM)] = None


def require_aim(order: Command, rules: Rules, key: str) -> None:
    """Refuse an order that lacks the point or the unit that its subject needs."""
    kind = order.KIND
    if not (kind.aims and kind.subject):
        return
    subject = getattr(order, kind.subject.name)
    aims = kind.aims(subject, rules)
    if not aims or any(getattr(order, name) is not None for name in aims):
        return
    if isinstance(kind.fields[aims[0]], PointField):
        raise Problem(f"{key}.{aims[0]}", f"{subject} is used at a point", "Give it as [x, y]")
    raise Problem(f"{key}.{aims[0]}", f"{subject} is used on a unit", "Give its id")


def _require_all(key: str, names: Iterable[str], known: Collection[str], what: str) -> None:
    for name in filterfalse(known.__contains__, names):  # no Python runs for each member of an army
        require_known(key, name, known, what)


def _check_tables(changes: LevelEdit, rules: Rules, prefix: str) -> None:
    for name in changes.job_types:
        if name in (*RESERVED_NAMES, job_types.GATHER):
            raise Problem(f"{prefix}job_types.{name}", "the game needs this name", "Choose another")
    for name, unit_type in changes.unit_types.items():
        key = f"{prefix}unit_types.{name}"
        _require_all(f"{key}.jobs", unit_type.jobs or (), rules.job_types, "job")
        _require_all(f"{key}.abilities", unit_type.abilities, rules.abilities, "ability")
        _check_offers(f"{key}.offers", unit_type.offers, rules)
    require_tree(changes.research or {}, f"{prefix}research")
    for name, topic in (changes.research or {}).items():
        key = f"{prefix}research.{name}"
        _require_all(f"{key}.unlocks", topic.unlocks, rules.abilities, "ability")
        _require_all(f"{key}.unlocks_units", topic.unlocks_units, rules.unit_types, "unit type")
        _require_all(
            f"{key}.unlocks_buildings", topic.unlocks_buildings, rules.building_types, "building type"
        )
        for upgrade in topic.upgrades:
            _require_all(f"{key}.upgrades", upgrade.unit_types, rules.unit_types, "unit type")


def _check_entities(changes: LevelEdit, rules: Rules, prefix: str) -> None:
    for index, unit in enumerate(changes.units):
        if unit.type is not None and unit.type not in rules.unit_types:
            require_known(f"{prefix}units[{index}].type", unit.type, rules.unit_types, "unit type")
        if unit.offers:
            _check_offers(f"{prefix}units[{index}].offers", unit.offers, rules)
    for index, factory in enumerate(changes.factories):
        key = f"{prefix}factories[{index}].job"
        if factory.job == job_types.ATTACK:
            raise Problem(key, "only an enemy offers attack", "Make it a unit of another team, with speed 0")
        require_known(key, factory.job, rules.job_types, "job")


def _check_buildings(changes: LevelEdit, rules: Rules, topics: Collection[str], prefix: str) -> None:
    kinds = {f"{prefix}building_types.{name}": kind for name, kind in changes.building_types.items()}
    for index, building in enumerate(changes.buildings):
        key = f"{prefix}buildings[{index}]"
        if building.type is not None:
            require_known(f"{key}.type", building.type, rules.building_types, "building type")
        kinds[key] = building.over(BuildingType())
    for key, kind in kinds.items():
        _require_all(f"{key}.trains", kind.trains, rules.unit_types, "unit type")
        _require_all(f"{key}.researches", kind.researches, topics, "topic")


def _check_offers(key: str, offers: tuple[str, ...], rules: Rules) -> None:
    offerable = [name for name, kind in rules.job_types.items() if kind.result in OFFERED_BY_UNITS]
    _require_all(key, offers, offerable, "job that a unit can offer called")
