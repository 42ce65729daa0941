"""Finds what is wrong with the stored orders of a take or a trigger, for the panels and the scene check."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from bpy.types import Object, Scene

from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.base.spelling import NameIndex, name_key
from ...core.scenario.entities import DEFAULT_TEAM
from ...core.scenario.order_kind import (
    BuildingField,
    EntityField,
    RuleField,
    SpawnPointField,
    TeamField,
)
from ...core.scenario.orders import Spawn
from ..protocols import OrderProperties, ReferenceProperties, TakeProperties
from ..storage.rule_names import MODEL_TABLES, find
from ..takes import take_edits
from ..takes.id_references import all_orders, comes_into_play, given_ids, name_of
from ..takes.order_storage import ReferenceField, chosen_type, kind_of, names_a_chunk, read_field
from ..takes.take_edits import EDIT
from .scene_scan import SceneScan, team_of
from .stored_orders import aim_fields, first_id, is_aimed

SKIPPED = "is skipped"


def playing_teams(scan: SceneScan) -> set[str]:
    """Return the `name_key` of each team that has units or buildings, or can come by some."""
    owners = (obj for role in ("UNIT", "BUILDING", "SPAWN_POINT") for obj in scan.with_role(role))
    spawned = (
        order.team or DEFAULT_TEAM for order in _spawns(scan.scene) if order.team or not order.spawn_point.obj
    )
    return set(map(name_key, (*map(team_of, owners), *spawned)))


def _spawns(scene: Scene) -> Iterator[OrderProperties]:
    return (order for order in all_orders(scene) if order.kind == Spawn.KIND.identifier)


def faults(scan: SceneScan, take: TakeProperties) -> dict[int, list[Problem]]:
    """Return, by the index of each faulty order, the reasons why all or part of it is skipped."""
    checker, found = OrderChecker(scan, take_edits.removed_names(take)), {}
    for index, order in enumerate(take.orders):
        fault = f"{take.name} has orders for it, but it is gone, hidden or untagged, so they are skipped"
        remedy = "Bring it back, or hand them to another under Takes"
        problems = [Problem(name, fault, remedy) for name in checker.lost_names(order)]
        for fault, outcome in checker.field_faults(order):
            problems.append(
                Problem("", f"An order of {take.name} {fault}, so it {outcome}", "Mend it under Takes")
            )
        if problems:
            found[index] = problems
    return found


class OrderChecker:
    """Checks stored orders against one scan of their scene."""

    def __init__(self, scan: SceneScan, removed: Collection[str] = ()) -> None:
        """`removed` has the names of what was deleted during the take, and still plays in it."""
        self._scan, self._removed = scan, removed
        self._units = set(scan.with_role("UNIT"))
        self._buildings = set(scan.with_role("BUILDING"))
        self._sources = {*self._buildings, *scan.building_types, *scan.with_role("SPAWN_POINT")}

    def has_team(self, team: str) -> bool:
        return name_key(team) in self._teams

    def names_nothing(self, reference: ReferenceProperties) -> bool:
        """Whether it holds a typed name that no order gives to what it creates."""
        return bool(reference.typed and not reference.obj and not self._given.matches(name_of(reference)))

    def lost_names(self, order: OrderProperties) -> Iterator[str]:
        """Yield the names of the objects in the order that no longer take part in the game."""
        ordered = self._units | self._sources if self._sources else self._units
        wanted: list[tuple[ReferenceProperties, set[Object]]] = [(each, ordered) for each in order.units]
        for field in kind.fields.values() if (kind := kind_of(order)) else ():
            if isinstance(field, BuildingField):
                wanted.append((order.building, self._buildings))
            elif isinstance(field, SpawnPointField):
                wanted.append((order.spawn_point, set(self._scan.with_role("SPAWN_POINT"))))
            elif isinstance(field, EntityField) and not names_a_chunk(order):
                wanted.append((order.target, self._units if field.units_only else self._targets))
        lost = (self._lost_name(reference, among) for reference, among in wanted)
        return (name for name in lost if name and name not in self._removed)

    def field_faults(self, order: OrderProperties, in_trigger: bool = False) -> Iterator[tuple[str, str]]:
        """Yield what is wrong with the order's own fields, each with what becomes of the order."""
        if not (kind := kind_of(order)):
            if order.kind != EDIT:
                yield "is of a kind that only a newer version knows", SKIPPED
            return
        for field in kind.fields.values():
            if isinstance(field, RuleField):
                yield from (self._type_faults if field.table in MODEL_TABLES else self._rule_faults)(
                    order, field
                )
            elif isinstance(field, TeamField) and not field.may_be_new:
                if (team := read_field(order, field)) is not None and not self.has_team(team):
                    yield f"names the team {team!r}, which is not here", SKIPPED
            elif isinstance(field, BuildingField) and not name_of(order.building):
                yield "has no building", SKIPPED
        single = (
            getattr(order, each.stored) for each in kind.fields.values() if isinstance(each, ReferenceField)
        )
        for reference in (*order.units, *single):
            if self.names_nothing(reference):
                yield f"names {reference.typed!r}, which no order creates", SKIPPED
        if not in_trigger and kind.has_units and not order.units:
            yield "has no units", SKIPPED
        for group in () if in_trigger else (each for each in order.units if not each.members):
            if group.obj in self._sources or (group.typed and not group.obj):
                yield f"gives no Numbers for the units of {name_of(group)}", SKIPPED
        needed = (aim for aim in aim_fields(order, self._scan.rules) if kind.aims or not aim.optional)
        is_nowhere = kind is Spawn.KIND and not (order.points or name_of(order.spawn_point))
        if is_nowhere or not all(is_aimed(order, aim) for aim in needed):
            yield "has no target", SKIPPED

    def _lost_name(self, reference: ReferenceProperties, among: set[Object]) -> str:
        obj, scatter = reference.obj, self._scan.scatter
        if comes_into_play(reference):
            return name_of(reference) if obj and obj not in self._sources else ""
        entity = obj and (scatter.entity(obj, first_id(reference)) or obj)
        if entity in among:
            return ""
        return first_id(reference) if entity in scatter.by_scatterer else name_of(reference)

    def _rule_faults(self, order: OrderProperties, field: RuleField) -> Iterator[tuple[str, str]]:
        rules = self._scan.rules
        if (key := read_field(order, field)) is None:
            return
        fault = f"names the {field.label.lower()} {label_of(key)!r}, which is not here"
        if field.table == "formations":
            if key not in rules.rules.formations:
                yield fault, "uses a square"
        elif rules.resolve(field.table, key) != key:
            yield fault if key else f"has no {field.label.lower()}", SKIPPED

    def _type_faults(self, order: OrderProperties, field: RuleField) -> Iterator[tuple[str, str]]:
        known: list[Any] = self._scan.unit_types if field.table == "unit_types" else self._scan.building_types
        chosen, name, noun = chosen_type(order, field), getattr(order, field.stored), field.label.lower()
        name = chosen.name if chosen else name
        if not name and not field.optional:
            yield f"has no {noun}", SKIPPED
        elif name and (chosen or find(known, name)) not in known and name not in self._removed:
            yield f"names the {noun} {name!r}, of which this scene has no model", SKIPPED

    @cached_property
    def _targets(self) -> set[Object]:
        return self._units | self._buildings | set(self._scan.entities_with_role("FACTORY"))

    @cached_property
    def _given(self) -> NameIndex:
        scene = self._scan.scene
        after_types = {
            (order.unit_type.name if order.unit_type else order.subject) for order in _spawns(scene)
        }
        return NameIndex(given_ids(scene) | after_types)

    @cached_property
    def _teams(self) -> set[str]:
        scan = self._scan
        others = (*map(team_of, scan.entities_with_role("STORE")), *scan.rules.stock())
        return playing_teams(scan) | set(map(name_key, others))
