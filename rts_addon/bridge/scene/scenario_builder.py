"""Builds a `Scenario` from a scene's level and a take, and turns later edits of the scene into patches.

`LevelReader` reads the level as it is now. The take's recorded edits say what it was when the play began.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.base.clock import DT
from ...core.base.problem import Problem
from ...core.base.schema import decode
from ...core.base.spelling import name_key
from ...core.editing.level_history import EditStep, LevelHistory
from ...core.editing.level_patch import Level, changes_of
from ...core.navigation.geometry.level import Terrain
from ...core.scenario.order_kind import RuleField
from ...core.scenario.orders import Command, Edit, with_fields
from ...core.scenario.scenario import FORMAT, Scenario
from ..legs.leg_rig import LegRig
from ..protocols import TakeProperties
from ..rig.size import measure
from ..storage.army import army_of
from ..storage.rule_names import key_of
from ..takes import take_edits, takes
from ..takes.id_references import SceneIds
from ..takes.take_edits import OPEN_GROUND, PLACEMENTS, PackedStep, Placements
from .army_spawner import ArmySpawner
from .clip_cache import clip_reader
from .level_reader import LevelReader, read_movement
from .removed_objects import parts_in_take
from .scene_scan import SceneScan, team_of
from .scene_unit import SceneUnit


class ScenarioBuilder:
    """Builds the scenario that a scene plays with a take, and keeps the ids of the scene's objects."""

    def __init__(
        self, scan: SceneScan, take: TakeProperties | None = None, earlier: "ScenarioBuilder | None" = None
    ) -> None:
        """Scan and build within `at_start`. An `earlier` builder of the scene shares its sampled clips."""
        terrain, land = scan.terrain()
        with nullcontext(earlier._reader.clips) if earlier else clip_reader(scan) as clips:
            self._reader: LevelReader = LevelReader(land, clips)
            level = self._reader.read(scan)
        self.names, self.id_by_uid = self._reader.names, self._reader.names.id_by_uid
        self.members, self.clip_tables = self._reader.members, self._reader.clip_tables
        self.type_name_of = self._reader.type_name_of
        self._present = {obj.session_uid for obj in scan.hierarchy.objects}
        self._edited_keys = [self.names.key_of(row) for row in take.edited] if take else []
        baselines, steps = take_edits.read(take, self._edited_keys) if take else ({}, {})
        self.history = LevelHistory(level, baselines, (step for each in steps.values() for step in each))
        start = changes_of(self.history.start)
        self._reader.playing = {unit.id for unit in start.units}
        if (ground := self.history.start[OPEN_GROUND]) != level[OPEN_GROUND]:
            self._reader.land = scan.ground_of(terrain := decode(Terrain, ground[""]))
        rows = zip(self._edited_keys, take.edited if take else (), strict=True)
        self._removed = {name: row.obj or row.stand_in for (_, name), row in rows if row.stand_in}
        self._unplaced: dict[str, tuple[SceneScan, SceneUnit]] = {}  # the armies that join later, by id
        self.arrange_units(scan)
        self._note_new_units(scan)
        self._spawner = ArmySpawner(scan, start, terrain)
        self.member_table = self._spawner.member_table
        self.members.update(self._spawner.members)
        parts: dict[str, Any] = {
            key: value for key, value in vars(start).items() if key not in ("remove", "terrain")
        }
        parts["units"] = self._spawner.units(start.units)
        try:
            scenario = Scenario(FORMAT, terrain, seed=scan.scene.rts.seed, **parts)
        except Problem as problem:
            if not take or not steps:
                raise
            fault = f"the values from before its edits no longer fit the scene ({problem.fault})"
            raise Problem(take.name, fault, "Press Apply Edits from Start, under Takes") from None
        edits = {index: list(filter(None, map(self.edit_order, each))) for index, each in steps.items()}
        self.keyed = self._reader.read_keys(scan)
        keyed = tuple(self.keyed.orders)
        levels = [scenario, *(edit.edit for each in (keyed, *edits.values()) for edit in each)]
        removed = take_edits.removed_names(take) if take else set()
        self.stored_ids = ids = SceneIds(self.names, self.members, cache(partial(_names_in, levels)), removed)
        orders, problems = takes.read_orders(take, scenario, ids, edits, keyed) if take else (keyed, [])
        self.scenario = replace(scenario, orders=orders, duration=takes.length_of(take))
        # What the take names and the scene no longer has, and the edits that no longer fit.
        refused = (*problems, *self._misfits())
        self.refusals = list(dict.fromkeys(f"{take.name}: {each}" for each in refused)) if take else []
        self.refusals += self.keyed.notes

    def arrange_units(self, scan: SceneScan) -> None:
        """Put the scan's starting units first, in the game's order, and then those that the take's edits add.

        Units that its edits remove are put back, since they play until then.
        """
        by_id = {self.id_of(each.obj): each for each in scan.scene_units}
        for name, obj in self._removed.items():
            if name not in self.history.scene["units"]:
                self.names.assign(obj, name)
                parts = parts_in_take(scan, obj)
                by_id[name] = SceneUnit(obj, parts, measure(parts), army_of(obj))
                self.clip_tables[name] = self._reader.clips.clip_table(by_id[name])
        scan.scene_units = [by_id.pop(name) for name in self.history.start["units"]]
        scan.scene_units += by_id.values()

    def read_edit(self, scan: SceneScan, frozen: set[str], tick: int) -> EditStep | None:
        """Record what differs from the last scan. `frozen` units stay as they were."""
        old, new = self.history.scene, self._reader.read(scan)
        self._note_new_units(scan)
        new["units"] |= {name: unit for name, unit in old["units"].items() if name in frozen}
        used = {unit.type for unit in new["units"].values()} | new["unit_types"].keys()
        new["unit_types"] = {
            n: kind for n, kind in (old["unit_types"] | new["unit_types"]).items() if n in used
        }
        new[OPEN_GROUND] = new[OPEN_GROUND] if new[OPEN_GROUND] and old[OPEN_GROUND] else old[OPEN_GROUND]
        self._keep_placements(scan, old, new)
        self.keyed.leave_out_changes(old, new)
        return self.history.record(tick, new)

    def read_tuning(self, scene: Scene, tick: int) -> EditStep | None:
        """Like `read_edit`, but quicker, for when only the movement settings may differ."""
        return self.history.record(
            tick, self.history.scene | {"movement": {"": read_movement(scene.rts.movement)}}
        )

    def edit_order(self, step: EditStep) -> Edit | None:
        """Return the order that applies this step, with armies expanded into their members."""
        if not (changes := step.changes):
            return None
        for unit in (unit for unit in changes.units if unit.id in self._unplaced):
            types = self.history.scene["unit_types"] | self.history.start["unit_types"]
            self._spawner.add_army(*self._unplaced.pop(unit.id), unit, types[str(unit.type)])
            self.members.update(self._spawner.members)
        units, remove = self._spawner.units(changes.units), self._spawner.ids(changes.remove)
        return Edit(replace(changes, units=units, remove=remove), takes.stored_time(step.tick))

    def pack(self, step: EditStep, take: TakeProperties | None) -> PackedStep:
        """Serialize a step for this builder's take, or a copy of it. The take may have been deleted since."""
        del self._edited_keys[len(take.edited) if take else 0 :]
        return take_edits.pack(step, self.history.baselines, self._edited_keys, self.names.source_of)

    def placements(self) -> Placements:
        """Return the transforms of the scenery that is moved, added or removed during the take."""
        tracks = self.history.tracks(PLACEMENTS)
        unkeyed = {name: track for name, track in tracks.items() if not self.keyed.controls(name)}
        return take_edits.placements(unkeyed, self.id_by_uid)

    def legs_of(self, scene_unit: SceneUnit) -> LegRig | None:
        """Return a unit's legs, if it has foot IK."""
        legs = self._reader.clips.legs(scene_unit)
        return legs if isinstance(legs, LegRig) else None

    def id_of(self, obj: Object) -> str:
        """Return the game id of an object or a scattered entity."""
        return self._reader.id_of(obj)

    def unit_model(self, scan: SceneScan, type_name: str, team: str) -> SceneUnit | None:
        """Return what a trained or spawned unit looks like: one of its type, and if possible of its team."""
        fitting = [
            each
            for each in (*scan.unit_models, *scan.scene_units)
            if self._reader.type_name_of(each) == type_name
        ]
        return min(fitting, key=lambda each: name_key(team_of(each.obj)) != name_key(team), default=None)

    def named_now(self, scene: Scene, command: Command) -> Command:
        """Return the command with the present names of its rules, which may have been renamed in play."""
        keys = {
            field.name: key_of(entry.name)
            for field in command.KIND.fields_of(RuleField)
            for entry in getattr(scene.rts, field.table, ())
            if (key := getattr(command, field.name))
            and self.names.rule_keys.get((field.table, entry.uid)) == key
        }
        for field in command.KIND.fields_of(RuleField):
            if field.table == "unit_types" and (
                kind := self.names.unit_type_named(getattr(command, field.name))
            ):
                keys[field.name] = kind.name
        return with_fields(command, keys)

    def _note_new_units(self, scan: SceneScan) -> None:
        for scene_unit in scan.scene_units:
            if (name := self.id_of(scene_unit.obj)) not in self._reader.playing:
                self._reader.playing.add(name)
                if scene_unit.army:
                    self._unplaced[name] = scan, scene_unit

    def _misfits(self) -> Iterator[Problem]:
        """Yield a problem for each recorded edit that no longer applies to the scene."""
        for problem in self.history.problems:
            yield Problem(
                problem.subject, f"its earlier value no longer fits ({problem.fault})", "It starts as it is"
            )
        for step in (step for step in self.history.steps if step.problem):
            yield Problem(
                "", f"the edit at {step.tick * DT:.1f} s no longer fits ({step.problem})", "It is skipped"
            )

    def _keep_placements(self, scan: SceneScan, old: Level, new: Level) -> None:
        """Keep an object that only gains or loses its tag from counting as added or removed."""
        for name in new[PLACEMENTS].keys() - old[PLACEMENTS]:
            is_back = (PLACEMENTS, name) in self.history.baselines
            if self.names.source_of((PLACEMENTS, name)).object_uid in self._present and not is_back:
                old[PLACEMENTS][name] = new[PLACEMENTS][name]
        if lost := old[PLACEMENTS].keys() - new[PLACEMENTS]:
            objects = (obj for obj in scan.hierarchy.objects if self.id_by_uid.get(obj.session_uid) in lost)
            new[PLACEMENTS] |= self._reader.placements_of(filter(scan.visibility.shows, objects))


def _names_in(levels: list[Any], section: str) -> set[str]:
    """Return the ids or the keys that a scenario and its edits have in one section."""
    records = (record for level in levels for record in getattr(level, section, ()))
    return {record if isinstance(record, str) else record.id for record in records}


def same_level(one: Scenario, other: Scenario) -> bool:
    """Whether the same orders would play alike in both."""
    if any(
        vars(one)[key] != vars(other)[key] for key in vars(one).keys() - {"terrain", "orders", "duration"}
    ):
        return False
    return one.terrain is other.terrain or _same_values(one.terrain, other.terrain)


def _same_values(one: Any, other: Any) -> bool:
    """Compare two dataclasses that may hold arrays, field by field."""
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(one, other, equal_nan=True)
    if type(one) is not type(other):
        return False
    if not dataclasses.is_dataclass(one):
        return bool(one == other)
    return all(_same_values(getattr(one, f.name), getattr(other, f.name)) for f in dataclasses.fields(one))
