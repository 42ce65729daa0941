"""Works out which model shows each unit of a world, as units come into play and rows change hands."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Bools, Ints
from ...core.scenario.entities import Unit
from ...core.state.units import Units
from ..blender.members import split_id
from ..bodies.moving_parts import MovingParts, moving_parts_of
from ..legs.leg_rig import LegRig
from ..rig.clip_table import ClipTable
from ..scene.army_spawner import MemberTable
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit

NO_LOOK = -1  # of a vacant row, and of a building's


class Look(NamedTuple):
    """What some units look like: a tagged unit or army itself, or one team's copies of it.

    Copies show the units that are trained or spawned, which have no object of their own.
    """

    model: str  # the tagged object's id
    parts: tuple[int, ...]  # the session_uids of its objects
    copies_for: str | None = None  # a team


class Roster:
    """The looks of a play or a bake, and the `MemberTable` of its world at the last `follow`.

    The table's `scene_unit` is an index into `looks`, which only grows. It begins with the starting units.
    """

    def __init__(self, scan: SceneScan, builder: ScenarioBuilder, units: Units) -> None:
        self.table = self._start = builder.member_table
        starting = scan.scene_units[: len(builder.history.start["units"])]
        self.looks = [Look(builder.id_of(each.obj), each.part_uids) for each in starting]
        # By look. One whose objects have been deleted or changed has no scene unit, and keeps its clips.
        self.scene_units: dict[int, SceneUnit] = {}
        self.clip_tables: dict[int, ClipTable] = {}
        self.legs: dict[int, LegRig | None] = {}
        self.is_copy: Bools = np.zeros(self.start_count, bool)  # [N]
        self._armies = {index: each.army for index, each in enumerate(starting)}  # a change of these waits
        self._ids = units.ids[: self.start_count]
        self.update(scan, builder)
        self.follow(units)

    @property
    def start_count(self) -> int:
        """How many units the play starts with. They keep the first rows."""
        return len(self._start.size)

    def update(self, scan: SceneScan, builder: ScenarioBuilder) -> None:
        """Take in an edited scene."""
        self._scan, self._builder = scan, builder
        self._tagged = {builder.id_of(each.obj): each for each in scan.scene_units}
        self._copied: dict[tuple[str | None, str], int] = {}  # looks, by unit type and team
        present = self._tagged | {builder.id_of(each.obj): each for each in scan.unit_models}
        self.scene_units = {}
        self.moving_parts: dict[ClipTable, MovingParts | None] = {}
        for index, look in enumerate(self.looks):
            if (scene_unit := present.get(look.model)) and scene_unit.part_uids == look.parts:
                self._keep(index, scene_unit)

    def start_over(self) -> None:
        """Forget the later units. In a world that was built from a changed level, their ids mean others."""
        self.table, self._ids = self._start, self._ids[: self.start_count]

    def follow(self, units: Units) -> None:
        """Bring the table up to date. It is replaced if any row has changed hands, and never changed."""
        if units.ids is self._ids:
            return
        known, self._ids, first = self._ids, units.ids, self.start_count
        changed = [
            row for row in range(first, len(units)) if row >= len(known) or known[row] != units.ids[row]
        ]
        if not changed and len(known) == len(units):
            return
        table = MemberTable(*(np.resize(column, len(units)) for column in vars(self.table).values()))
        for row in changed:
            is_unit = units.ids[row] and not units.building[row]
            look = table.scene_unit[row] = self._look_of(units.authored[row]) if is_unit else NO_LOOK
            table.size[row], table.height[row], table.spawned[row] = 1, units.height[row], False
            if scene_unit := self.scene_units.get(look):
                if scene_unit.army:
                    table.size[row] = units.scale[row] / scene_unit.scale
                table.height[row] = scene_unit.size.height * table.size[row]
                table.spawned[row] = bool(scene_unit.army or self.looks[look].copies_for)
        self.table = table
        self.is_copy = np.array([*(bool(look.copies_for) for look in self.looks), False])[table.scene_unit]

    def rows_of(self, looks: tuple[int, ...]) -> Ints:
        return np.flatnonzero(np.isin(self.table.scene_unit, looks))

    def model_of(self, row: int) -> str | None:
        """Return the id of the tagged object that a unit is, is a member of, or is a copy of."""
        look = int(self.table.scene_unit[row])
        return None if look == NO_LOOK else self.looks[look].model

    def _look_of(self, unit: Unit) -> int:
        army = self._tagged.get(split_id(unit.id)[0])
        if own := self._tagged.get(unit.id) or (army if army and army.army else None):
            return self._index_of(own, None)
        if (key := (unit.type, unit.team)) not in self._copied:
            model = self._builder.unit_model(self._scan, unit.type or "", unit.team)
            model = model or next(iter(self._scan.units_and_models), None)  # rather than show nothing
            self._copied[key] = self._index_of(model, unit.team) if model else NO_LOOK
        return self._copied[key]

    def _index_of(self, scene_unit: SceneUnit, copies_for: str | None) -> int:
        look = Look(self._builder.id_of(scene_unit.obj), scene_unit.part_uids, copies_for)
        if look not in self.looks:
            self._armies[len(self.looks)] = None if copies_for else scene_unit.army
            self.looks.append(look)
            self._keep(len(self.looks) - 1, scene_unit)
        return self.looks.index(look)

    def _keep(self, index: int, scene_unit: SceneUnit) -> None:
        self.scene_units[index] = replace(scene_unit, army=self._armies[index])
        self.clip_tables[index] = table = self._builder.clip_tables[self.looks[index].model]
        self.legs[index] = self._builder.legs_of(scene_unit)
        if table not in self.moving_parts:
            model = scene_unit.parts, scene_unit.size, scene_unit.unit_type
            self.moving_parts[table] = moving_parts_of(*model, table)
