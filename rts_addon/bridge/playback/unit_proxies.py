"""The proxies that show the units of a running preview, kept in step with its world."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Collection

from ...core.base.arrays import Bools, Ints
from ...core.base.problem import Problem
from ...core.scenario.entities import UnitType
from ...core.state.units import Units
from ...core.world import RenderState, World
from ..armies.instance_batch import BatchSpec, InstanceBatch
from ..armies.level_of_detail import UnitGroups, Viewer, instanced_groups
from ..armies.rig_pool import RigPool
from ..armies.team_colours import linear_colour, paint
from ..posing.offsets import PoseOffsets, with_offsets
from ..rig.clip_table import ClipTable
from ..rig.puppet import Puppet
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..stage.followers import find_followers, follow, release
from ..stage.stage import TemporaryData
from .unit_proxy import UnitProxy

CUT = 10  # ticks between two frames, from which on the eye cannot follow a unit
DETAIL_WAITS = "Detail has changed. The next Play takes that in"
CANNOT_FOLLOW = "is linked, so it follows its unit only in a bake. Give it a library override"
# Followers that need a unit's place even when it is an instance or dead. A material, for one, does without.
_PLACED = (bpy.types.Object, bpy.types.Camera, bpy.types.Light)


class DetailSetting(NamedTuple):
    """The level of detail: which units are real rigs, and how many an army may borrow."""

    mode: str  # AUTO, RIGS or INSTANCES
    budget: int


ALL_RIGS = DetailSetting("RIGS", 0)


class UnitProxies:
    """Creates and poses what is drawn for each unit.

    A unit either has a rig of its own, a `UnitProxy`, or is an instance in an `InstanceBatch`. The `RigPool`
    lends real rigs to the instanced units that matter most.
    """

    def __init__(
        self,
        scan: SceneScan,
        builder: ScenarioBuilder,
        units: Units,
        collection: Collection,
        notify: Callable[[str], None],
        detail: DetailSetting | None = None,
    ) -> None:
        """`detail` overrides the scene's own level of detail."""
        self._fixed_detail = detail
        self.height = builder.member_table.height
        self._members, self._collection, self._notify = builder.member_table, collection, notify
        self._ids = [builder.id_of(scene_unit.obj) for scene_unit in scan.scene_units]
        # A change of these waits for the next Play.
        self._armies = [scene_unit.army for scene_unit in scan.scene_units]
        self._own: dict[int, UnitProxy] = {}  # by row
        self._anchors: dict[int, UnitProxy] = {}  # by row: unseen rigs of instanced units that are followed
        self._followed: set[int] = set()  # rows
        self._left_behind: set[ID] = set()  # the linked followers that the user has been told of
        self._batches: dict[tuple[int, ...], InstanceBatch] = {}  # by the indices of their scene units
        self._pool = RigPool((), self.height, 0)
        self._setting, self._tick = DetailSetting("", 0), -CUT
        self._painted: tuple[list[str], Ints] | None = None  # the teams, and each unit's
        self._clickable: tuple[dict[int, Puppet], dict[int, tuple[int, int]]] = {}, {}
        self.update(scan, builder)
        self._rebuild(units)
        self._retarget_followers(units)

    @property
    def puppets(self) -> dict[int, Puppet]:
        """The puppets of the units that are real rigs now, by row."""
        return {row: proxy.puppet for row, proxy in self._own.items()} | self._pool.assigned

    @property
    def rigs(self) -> int:
        return len(self._own) + len(self._pool.assigned)

    @property
    def instanced(self) -> Bools:
        """[N]: the units that are instances now."""
        return self._pool.instanced

    @property
    def batches(self) -> list[InstanceBatch]:
        return self._pool.batches

    @property
    def stands_for(self) -> dict[int, tuple[int, int]]:
        """For picking: maps a puppet's object to its unit's row and the object it copies, by session_uid."""
        puppets = self.puppets
        if self._clickable[0] != puppets:
            self._clickable = puppets, {}
            for row, puppet in puppets.items():
                originals = (self._own.get(row) or self._pool.batch_of(row)).originals
                for copy, original in zip(puppet.objects, originals, strict=True):
                    self._clickable[1][copy.session_uid] = row, original
        return self._clickable[1]

    def update(self, scan: SceneScan, builder: ScenarioBuilder) -> None:
        """Take in changed wiring, actions, meshes and detail. A unit that is missing plays on as it was."""
        present = {builder.id_of(scene_unit.obj): scene_unit for scene_unit in scan.scene_units}
        self._scene_units = {
            index: replace(present[name], army=self._armies[index])
            for index, name in enumerate(self._ids)
            if name in present
        }
        self._clip_tables = [builder.clip_tables[name] for name in self._ids]
        detail = scan.scene.rts.detail
        self._wanted = self._fixed_detail or DetailSetting(detail.mode, detail.budget)
        self._types: list[UnitType] | None = None
        self._scene = scan.scene

    def show(
        self,
        render_state: RenderState,
        world: World,
        viewer: Viewer,
        selected: Bools,
        needed: int | None = None,
    ) -> None:
        """Pose every proxy. The `needed` row gets a real rig whatever the level of detail."""
        units = world.units
        if self._types != list(units.types):  # an edit reaches the world a tick after `update`
            try:
                self._rebuild(units)
            except Problem as problem:
                self._notify(str(problem))
            self._retarget_followers(units)
        if not self._painted or self._painted[0] != units.teams or (self._painted[1] != units.team).any():
            self._paint(render_state, units)
        if (pool := self._pool).batches:
            cut = not 0 <= world.tick - self._tick < CUT
            self._tick = world.tick
            for row in pool.assign(render_state, viewer, units.alive, selected, needed, cut):
                paint(pool.assigned[row].objects, units.team_of(row))
            for batch in pool.batches:
                batch.show(render_state, pool.instanced)
        self._pose(render_state)

    def _pose(self, render_state: RenderState) -> None:
        for row, proxy in self._own.items():
            proxy.set_shown(bool(render_state.shown[row]), keep_size=row in self._followed)
        self._pose_puppets(self.puppets, render_state)
        self._pose_puppets({row: anchor.puppet for row, anchor in self._anchors.items()}, render_state)

    def _pose_puppets(self, puppets: dict[int, Puppet], render_state: RenderState) -> None:
        groups = defaultdict(list)
        for row in puppets:
            if render_state.shown[row]:
                groups[self._clip_table_of(row)].append(row)
            elif row in self._followed:  # a seek may have skipped its last steps
                rotation = render_state.rotations([row])[0]
                puppets[row].place(render_state.position[row].tolist(), rotation.tolist())
        for clip_table, rows in groups.items():
            places = render_state.position[rows].tolist(), render_state.rotations(rows).tolist()
            poses = clip_table.poses(render_state.layers[np.array(rows)])
            offsets: list[PoseOffsets] = []
            channels, poses = with_offsets(clip_table.channels, puppets[rows[0]], poses, offsets)
            for row, position, rotation, pose in zip(rows, *places, poses, strict=True):
                puppets[row].place(position, rotation)
                puppets[row].pose(channels, pose)

    def _clip_table_of(self, row: int) -> ClipTable:
        own: ClipTable = self._clip_tables[self._members.scene_unit[row]]
        return own if row in self._own else self._pool.batch_of(row).clip_table

    def _paint(self, render_state: RenderState, units: Units) -> None:
        self._painted = list(units.teams), units.team.copy()
        for row, puppet in self.puppets.items():
            paint(puppet.objects, units.team_of(row))
        colours = np.array(list(map(linear_colour, units.teams)), np.float32)[units.team]
        for batch in self.batches:
            batch.write_constants(render_state, self.height, colours)

    def _rebuild(self, units: Units) -> None:
        """Decide again which units are rigs and which instances. After a Problem, all stays as it was."""
        release()  # or new puppets would copy pointers to those that go
        self._types = list(units.types)
        setting, groups = self._wanted, list(self._batches)
        if len(self._scene_units) == len(self._ids):
            groups = instanced_groups(list(self._scene_units.values()), self._clip_tables, *setting)
        elif setting != self._setting:
            self._notify(DETAIL_WAITS)
            setting = self._setting
        batches = self._create_batches(groups, units, forced=setting.mode == "INSTANCES")
        if (batches, setting) == (self._batches, self._setting):
            return
        self._pool.release_all()
        for batch in set(self.batches).difference(batches.values()):
            batch.remove()
        self._batches, self._setting = batches, setting
        self._tick, self._painted = -CUT, None
        self._pool = RigPool(batches.values(), self.height, setting.budget if setting.mode == "AUTO" else 0)
        self._set_own_proxies(np.flatnonzero(~self.instanced).tolist(), units)

    def _create_batches(
        self, groups: UnitGroups, units: Units, forced: bool
    ) -> dict[tuple[int, ...], InstanceBatch]:
        batches: dict[tuple[int, ...], InstanceBatch] = {}
        for group in groups:
            known, scene_unit = self._batches.get(group), self._scene_units.get(group[0])
            if scene_unit:
                rows = np.flatnonzero(np.isin(self._members.scene_unit, group))
                spec = BatchSpec(scene_unit, self._clip_tables[group[0]], units.type_of(rows[0]), rows)
                try:
                    if not known or known.stamp != spec.stamp():
                        known = InstanceBatch(spec, self._collection, len(groups))
                except Problem:
                    if scene_unit.army or forced or known:  # others were placed by hand, and can do without
                        for batch in set(batches.values()).difference(self.batches):
                            batch.remove()
                        raise
            if known:
                batches[group] = known
        return batches

    def _retarget_followers(self, units: Units) -> None:
        """Point the constraints, parents and drivers that target a unit at its proxy, or an army's first."""
        scene, first_rows = self._scene, np.unique(self._members.scene_unit, return_index=True)[1].tolist()
        parts = {
            part.obj: (first_rows[index], number)
            for index, scene_unit in self._scene_units.items()
            for number, part in enumerate(scene_unit.parts)
            if not part.instanced
        }
        own = {row: self._own[row].puppet for row in first_rows if row in self._own}
        originals = {own[row].objects[number]: obj for obj, (row, number) in parts.items() if row in own}
        # Nothing shows the original of a unit's part, but the scene may look through it.
        ignored = parts.keys() - {scene.camera, *(marker.camera for marker in scene.timeline_markers)}
        ignored |= {obj.data for copy, obj in originals.items() if copy.data != obj.data}
        found = find_followers(scene, set(parts), set(originals), ignored)
        for block in [block for block in found if block.library]:  # it cannot point at anything local
            del found[block]
            if block not in self._left_behind:
                self._left_behind.add(block)
                self._notify(f"{block.name} {CANNOT_FOLLOW}")
        self._followed = {
            parts[originals.get(target, target)][0]
            for block, targets in found.items()
            for target in targets
            if isinstance(block, _PLACED)
        }
        self._set_anchors(self._followed - own.keys(), units)
        own |= {row: anchor.puppet for row, anchor in self._anchors.items()}
        proxies = {obj: own[row].objects[number] for obj, (row, number) in parts.items() if row in own}
        for block in found:
            follow(block, proxies, originals)

    def _set_anchors(self, rows: set[int], units: Units) -> None:
        """An instance is no object. So give each of these a rig in no scene, which only its followers see."""
        gone = (block for row in self._anchors.keys() - rows for block in self._anchors.pop(row).made)
        TemporaryData(gone).remove_all()
        for row in rows - self._anchors.keys():
            scene_unit = self._scene_units[self._members.scene_unit[row]]
            unseen = bpy.data.collections.new(units.ids[row])
            self._anchors[row] = UnitProxy(units.ids[row], scene_unit, self._members.size[row], unseen)
            self._anchors[row].made.mark(unseen)

    def _set_own_proxies(self, rows: list[int], units: Units) -> None:
        """Give these units a rig of their own, and take it from all others."""
        gone = (block for row in self._own.keys() - set(rows) for block in self._own.pop(row).made)
        TemporaryData(gone).remove_all()
        for row in rows:
            if row not in self._own:
                scene_unit = self._scene_units[self._members.scene_unit[row]]
                self._own[row] = UnitProxy(
                    units.ids[row], scene_unit, self._members.size[row], self._collection
                )
