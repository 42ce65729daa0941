"""Translates a scenario's names to those that Blender gave the objects and unit types made from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...core.base.schema import decode, encode
from ...core.editing.level_patch import ENTITIES, fields_of, level_of, map_references, record_of
from ...core.editing.trigger_references import IDS, map_nested_references
from ...core.scenario.buildings import PLACED_ID, placed_type
from ...core.scenario.order_kind import RuleField
from ...core.scenario.orders import Command, Edit, GiveOrder, LevelEdit, Spawn
from ...core.scenario.rule_registry import Rules
from ...core.scenario.scenario import Scenario
from ..blender.members import member_id, split_id
from ..storage.rule_names import MODEL_TABLES, NOUNS, scenario_key

_NAMING_TYPES = ("buildings", "building_types", "spawn_points", "triggers", "research")


@dataclass(frozen=True)
class SceneNames:
    """What a scenario's names have become. All is empty if the scene was not made from the scenario."""

    ids: Mapping[str, str] = field(default_factory=dict)
    # A unit type becomes several if its units have stats of their own. The first is the one that is trained.
    unit_types: Mapping[str | None, list[str]] = field(default_factory=dict)
    building_types: Mapping[str, str] = field(default_factory=dict)
    named_after_types: frozenset[str] = frozenset()  # the unit types that a spawn calls its units after

    def rename(self, section: str, name: str) -> str:
        if section == "unit_types":
            return self.unit_types.get(name, [name])[0]
        if section == "building_types":
            return self.building_types.get(name, name)
        if section in NOUNS:
            return scenario_key(section, name)
        return self._id(name) if section in (IDS, *ENTITIES) else name

    def record(self, section: str, name: str, record: Any) -> Any:
        """Return a record of the level with the scene's names in it."""
        key = section, self.rename(section, name)
        return record_of(key, map_references(section, fields_of(section, record), self.rename))

    def command(self, command: Command) -> Command:
        translated: Command = decode(type(command), map_nested_references(encode(command), self.rename))
        return translated

    def _id(self, name: str) -> str:
        if name in self.ids:
            return self.ids[name]
        if name in self.named_after_types:
            return self.rename("unit_types", name)
        if (kind := placed_type(name) or "") in self.building_types:
            return PLACED_ID.format(self.building_types[kind], name.rpartition(":")[2])
        owner, number = split_id(name)
        return member_id(self._id(owner), number) if owner else name


def _levels(scenario: Scenario) -> list[Scenario | LevelEdit]:
    return [scenario, *(order.edit for order in scenario.orders if isinstance(order, Edit))]


def commands_of(scenario: Scenario) -> Iterator[Command]:
    """Yield the orders that a scenario gives, at a time or by a trigger."""
    yield from (order for order in scenario.orders if not isinstance(order, Edit))
    for level in _levels(scenario):
        actions = (action for trigger in (level.triggers or {}).values() for action in trigger.then)
        yield from (action.order for action in actions if isinstance(action, GiveOrder))


def spawned_without_a_name(scenario: Scenario) -> frozenset[str]:
    """Return the unit types after which a spawn calls its units."""
    spawns = (each for each in commands_of(scenario) if isinstance(each, Spawn))
    return frozenset(each.spawn for each in spawns if not (each.id or each.spawn_point))


def types_to_come(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """Return, by table, the unit types and building types that anything but a unit names.

    They include the shipped ones, since a scene needs a model of each.
    """
    levels, rules = _levels(scenario), Rules()
    for level in reversed(levels):
        rules.extend(level)
    found: dict[str, dict[str, Any]] = {table: {} for table in MODEL_TABLES}

    def note(section: str, name: str) -> str:
        if section in found and name in getattr(rules, section):
            found[section][name] = getattr(rules, section)[name]
        return name

    for records in map(level_of, levels):
        for section in _NAMING_TYPES:
            for name, record in records[section].items():
                map_references(section, fields_of(section, record), note)
                note(section, name)
    for command in commands_of(scenario):
        for each in command.KIND.fields_of(RuleField):
            note(each.table, getattr(command, each.name))
    for kind in found["building_types"].values():
        for name in kind.trains:
            note("unit_types", name)
    return found
