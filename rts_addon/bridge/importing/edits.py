"""Turns a scenario's `edit` orders into the patches that a take stores (`bridge/takes/take_edits.py`)."""

from collections import Counter
from dataclasses import replace
from typing import Any

from mathutils import Matrix, Vector

from ...core.base.clock import to_ticks
from ...core.editing.level_history import Baseline, EditStep, LevelHistory
from ...core.editing.level_patch import (
    ENTITIES,
    PRESENT,
    WHOLE_TABLES,
    Fields,
    Level,
    RecordKey,
    fields_of,
    level_of,
)
from ...core.scenario.entities import UnitType
from ...core.scenario.orders import Edit, LevelEdit
from ...core.scenario.rule_registry import Rules
from ...core.scenario.scenario import Scenario
from ..blender.members import split_id
from ..scene.scenario_builder import ScenarioBuilder
from ..takes.take_edits import PLACEMENTS
from .buildings import as_authored
from .scene_names import SceneNames
from .unit_types import PER_UNIT_KEYS

_SCENERY = ("obstacles", "factories", "stores", "buildings")


def with_later_entities(scenario: Scenario) -> Scenario:
    """Return the scenario without orders, and with the entities that its edits add later."""
    level, rules = level_of(scenario), Rules().extend(scenario)
    taken = {name for section in ENTITIES for name in level[section]}
    added: dict[str, Any] = {section: getattr(scenario, section) for section in ENTITIES}
    tables: dict[str, Any] = {table: level[table] for table in ("job_types", "unit_types", "building_types")}
    for _, changes in _edits(scenario):
        for table, records in tables.items():
            for name in getattr(changes, table).keys() - getattr(rules, table):
                records.setdefault(name, getattr(changes, table)[name])
        for section in ENTITIES:
            added[section] += tuple(each for each in getattr(changes, section) if each.id not in taken)
            taken.update(each.id for each in getattr(changes, section))
    return replace(scenario, orders=(), **tables | added)


def split_armies(scenario: Scenario) -> set[str]:
    """Return the armies whose members an edit treats differently, which cannot be one object."""
    sizes = Counter(split_id(unit.id)[0] for unit in scenario.units)
    split = set()
    for _, changes in _edits(scenario):
        fates: dict[str, list[Any]] = {}
        for unit in changes.units:
            fates.setdefault(split_id(unit.id)[0], []).append(
                replace(unit, id="", position=(0, 0), heading=0, scale=1)
            )
        for name in changes.remove:
            fates.setdefault(split_id(name)[0], []).append(None)
        split |= {owner for owner, each in fates.items() if each != each[:1] * sizes[owner]}
    return split


class EditImporter:
    """Replays a scenario's edits under the scene's names, and keeps a patch for each."""

    def __init__(self, scenario: Scenario, builder: ScenarioBuilder, names: SceneNames) -> None:
        self._builder, self._names = builder, names
        self._scene, self._start = builder.history.scene, level_of(scenario)
        # A unit has no stats of its own in a scene. They went into a unit type that was made for it.
        self._folded: dict[str | None, Fields] = {}
        self._first = {unit.id: unit for unit in with_later_entities(scenario).units}
        for unit in self._first.values() if names.ids else ():
            own = {key: getattr(unit, key) for key in PER_UNIT_KEYS if getattr(unit, key) is not None}
            self._folded.setdefault(self._scene["units"][self._id(unit.id, "units")].type, own)
        levels, level = {}, self._start
        for index, changes in _edits(scenario):
            levels[index] = level = _edited(level, changes)
        self._edited = {
            (section, name)
            for level in levels.values()
            for section, records in level.items()
            for name in (records | self._start[section] if records is not self._start[section] else ())
            if records.get(name) is not self._start[section].get(name)
        }
        self._history = LevelHistory(self._translated(self._start), {})
        self.steps: dict[int, EditStep] = {}  # by the index of the scenario's order
        for index, level in levels.items():
            if step := self._history.record(to_ticks(scenario.orders[index].time), self._translated(level)):
                self.steps[index] = step
        self.baselines = {
            key: self._against_scene(key, each) for key, each in self._history.baselines.items()
        }

    def _against_scene(self, key: RecordKey, baseline: Baseline) -> Baseline:
        """A baseline whose `scene` values are this scene's. The take itself keeps what the scene lacks."""
        section, name = key
        if (record := self._scene[section].get(name)) is not None:
            now = fields_of(section, record) | {PRESENT: True}
            return Baseline(baseline.start, {each: now.get(each) for each in baseline.start})
        for step in self.steps.values():
            if key in step.patch:
                step.patch[key].setdefault(PRESENT, True)
        last = baseline.removed or fields_of(section, self._history.scene[section][name])
        start = baseline.start | {PRESENT: name in self._history.start[section]}
        order = list(self._start.get(section, ()))
        scene = {each: last.get(each) for each in start} | {PRESENT: False}
        return Baseline(start, scene, last, order.index(name) if name in order else 0)

    def _id(self, name: str, section: str) -> str:
        """Return the scene's name for an id. An army's members go by its tagged unit."""
        name = self._names.rename(section, name)
        owner = split_id(name)[0]
        return owner if section == "units" and owner in self._builder.members else name

    def _translated(self, level: Level) -> Level:
        """The edited records of a level, as the scene would have them."""
        found: Level = {section: {} for section in self._scene}
        for section, name in sorted(self._edited):
            if (record := level[section].get(name)) is None:
                continue
            if section == "buildings":
                record = as_authored(
                    record, Rules(building_types=Rules().building_types | level["building_types"])
                )
            key, record = (section, self._id(name, section)), self._names.record(section, name, record)
            if section == "unit_types":
                for derived in self._names.unit_types.get(name, [name]):
                    found[section][derived] = replace(record, **self._folded.get(derived, {}))
            elif section == "units":
                found[section].setdefault(key[1], self._unit(level, name, replace(record, id=key[1])))
            else:
                found[section][key[1]] = record
            if section in _SCENERY and key[1] in self._scene[PLACEMENTS]:
                found[PLACEMENTS][key[1]] = {"matrix": list(map(list, self._matrix(record)))}
        return found

    def _unit(self, level: Level, name: str, unit: Any) -> Any:
        """Translate an edited unit. It keeps its place, and its made type unless it is given another."""
        first, given = self._first[name], level["units"][name]
        unit = replace(unit, position=first.position, heading=first.heading, scale=first.scale)
        in_scene = self._scene["units"].get(unit.id)
        if not (self._names.ids and in_scene and given.type == first.type):
            return unit
        kind = level["unit_types"].get(given.type, UnitType())
        unfolded = (key for key in self._folded.get(in_scene.type, ()) if getattr(unit, key) is None)
        return replace(unit, type=in_scene.type, **{key: getattr(kind, key) for key in unfolded})

    def _matrix(self, entity: Any) -> Matrix:
        """Its object's world matrix, moved and turned from where the scene has it."""
        there = next(
            self._scene[section][entity.id] for section in _SCENERY if entity.id in self._scene[section]
        )
        turn = Matrix.Rotation(_angle(entity) - _angle(there), 4, "Z")
        to, back = (Matrix.Translation(Vector((*each.position[:2], 0))) for each in (entity, there))
        matrix = Matrix(self._scene[PLACEMENTS][entity.id]["matrix"])
        return matrix if (to, turn) == (back, Matrix()) else to @ turn @ back.inverted() @ matrix


def _angle(entity: Any) -> float:
    return float(getattr(entity, "angle", getattr(entity, "heading", 0)))


def _edits(scenario: Scenario) -> list[tuple[int, LevelEdit]]:
    """Return the edits in the order of time, each with the index of its order."""
    timed = sorted(enumerate(scenario.orders), key=lambda entry: to_ticks(entry[1].time))
    return [(index, order.edit) for index, order in timed if isinstance(order, Edit)]


def _edited(level: Level, changes: LevelEdit) -> Level:
    """The level after an edit. It shares the sections that stay as they are."""
    level = dict(level)
    for section in ENTITIES if changes.remove else ():
        level[section] = {name: each for name, each in level[section].items() if name not in changes.remove}
    for section, records in level_of(changes).items():
        if section in WHOLE_TABLES and getattr(changes, section) is not None:
            level[section] = records
        elif records:
            level[section] = level[section] | records
    return level
