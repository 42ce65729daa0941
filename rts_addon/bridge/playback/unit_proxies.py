"""The proxies that show the units of a running preview, kept in step with its world."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Scene

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.problem import Problem
from ...core.render_state import RenderState
from ...core.state.units import Units
from ...core.world import World
from ..armies.instance_batch import BatchSpec, InstanceBatch
from ..armies.level_of_detail import MOST_COPIES, MOST_RIGS, UnitGroups, Viewer, instanced_groups
from ..armies.rig_pool import RigPool
from ..armies.roster import NO_LOOK, Roster
from ..armies.team_colours import linear_colour, paint
from ..legs.foot_tracker import FootTracker
from ..legs.leg_rig import LegRig
from ..posing.offsets import PoseOffsets, with_offsets
from ..rig.clip_table import ClipTable
from ..rig.puppet import Puppet
from ..scene.army_spawner import MemberTable
from ..stage.followers import release
from .proxy_followers import ProxyFollowers
from .unit_proxy import OwnRigs

DETAIL_WAITS = "Detail has changed. The next Play takes that in"


class DetailSetting(NamedTuple):
    """The level of detail: which units are real rigs, and how many an army may borrow."""

    mode: str  # AUTO, RIGS or INSTANCES
    budget: int


ALL_RIGS = DetailSetting("RIGS", 0)


class UnitProxies:
    """Creates and poses what is drawn for each unit.

    A unit either has a rig of its own, a `UnitProxy`, or is an instance in an `InstanceBatch`. The `RigPool`
    lends real rigs to the instanced units that matter most. Trained and spawned units have rigs of their own
    until there are too many, and from then on those of the commonest looks are instances.
    """

    def __init__(
        self,
        scene: Scene,
        roster: Roster,
        units: Units,
        collection: Collection,
        notify: Callable[[str], None],
        detail: DetailSetting | None = None,
    ) -> None:
        """`detail` overrides the scene's own level of detail."""
        self._scene, self._roster, self._fixed_detail = scene, roster, detail
        self._collection, self._notify = collection, notify
        self._own = OwnRigs(roster, collection)
        self._followers = ProxyFollowers(roster, notify)
        self._batches: dict[tuple[int, ...], InstanceBatch] = {}  # by their looks
        self._crowded: set[int] = set()  # the looks of copies that have been too many to be rigs
        self._pool = RigPool((), self.height, 0)
        self._setting = DetailSetting("", 0)
        self._seated: tuple[MemberTable | None, list[str]] = None, units.ids  # what the rows were last
        self._painted: tuple[list[str], Ints] | None = None  # the teams, and each unit's
        self._clickable: tuple[dict[int, Puppet], dict[int, tuple[int, int]]] = {}, {}
        self.feet = FootTracker()
        self.update()
        self._rebuild(units)
        self._assign_own(units, units.alive)
        self._followers.retarget(scene, self._own.by_row, units.ids)
        self._track_feet()
        self._built_for: object = self._stamp(units)

    @property
    def height(self) -> Floats:
        """[N]: how tall each unit is drawn."""
        return self._roster.table.height

    @property
    def puppets(self) -> dict[int, Puppet]:
        """The puppets of the units that are real rigs now, by row."""
        return {row: proxy.puppet for row, proxy in self._own.by_row.items()} | self._pool.assigned

    @property
    def rigs(self) -> int:
        return len(self._own.by_row) + len(self._pool.assigned)

    @property
    def instanced(self) -> Bools:
        """[N]: the units that are instances now."""
        return self._pool.instanced

    @property
    def own_legs(self) -> list[LegRig]:
        """The legs of the units that have foot IK and a rig of their own."""
        return list(filter(None, map(self._roster.legs.get, self._own.looks)))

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
                originals = (self._own.by_row.get(row) or self._pool.batch_of(row)).originals
                for copy, original in zip(puppet.objects, originals, strict=True):
                    self._clickable[1][copy.session_uid] = row, original
        return self._clickable[1]

    def update(self) -> None:
        """Take in changed wiring, actions, meshes and detail. A unit that is missing plays on as it was."""
        detail = self._scene.rts.detail
        self._wanted = self._fixed_detail or DetailSetting(detail.mode, detail.budget)
        if self._wanted.mode != self._setting.mode:
            self._crowded.clear()
        self._built_for = None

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
        self._roster.follow(units)
        self._follow_roster(units, render_state.shown)
        if not self._painted or self._painted[0] != units.teams or (self._painted[1] != units.team).any():
            self._paint(render_state, units)
        if (pool := self._pool).batches:
            for row in pool.assign(render_state, viewer, units.alive, selected, needed, world.tick):
                paint(pool.assigned[row].objects, units.team_of(row))
            for batch in pool.batches:
                batch.show(render_state, pool.instanced)
        self._pose(render_state)

    def _stamp(self, units: Units) -> object:
        """All that decides which looks are instances. An edit reaches the world a tick after `update`."""
        roster = self._roster
        later = roster.table.scene_unit[roster.start_count :][~roster.is_copy[roster.start_count :]]
        return list(units.types), len(roster.looks), set(self._crowded), set(later.tolist()) - {NO_LOOK}

    def _follow_roster(self, units: Units, shown: Bools) -> None:
        """Give every unit that shows a rig or a place in a batch."""
        self._note_crowds(shown)
        if rebuilds := self._built_for != (stamp := self._stamp(units)):
            self._built_for = stamp
            try:
                self._rebuild(units)
            except Problem as problem:
                self._notify(str(problem))
        if rebuilds or self._seated[0] is not self._roster.table or self._roster.is_copy.any():
            self._assign_own(units, shown)
        if rebuilds:
            self._followers.retarget(self._scene, self._own.by_row, units.ids)

    def _note_crowds(self, shown: Bools) -> None:
        """Choose the looks whose copies become instances, the commonest first, until few enough are rigs."""
        most = {"AUTO": MOST_COPIES, "RIGS": MOST_RIGS, "INSTANCES": 0}[self._wanted.mode]
        counts = np.bincount(self._roster.table.scene_unit[self._roster.is_copy & shown], minlength=1)
        counts[[look for look in self._crowded if look < len(counts)]] = 0
        while counts.sum() > most:
            self._crowded.add(look := int(counts.argmax()))
            counts[look] = 0

    def _assign_own(self, units: Units, shown: Bools) -> None:
        """Update the batches' rows, and give the other units rigs. A copy has one only while it shows."""
        roster = self._roster
        if self._seated[0] is not roster.table:
            for group, batch in self._batches.items():
                batch.set_rows(roster.rows_of(group))
            self._pool.follow(self.height, [row for row in self._pool.assigned if self._has_left(row, units)])
            self._seated, self._painted = (roster.table, units.ids), None
        own = (roster.table.scene_unit != NO_LOOK) & ~self._pool.belongs
        copies = np.flatnonzero(own & roster.is_copy & shown)[:MOST_RIGS]
        rows = [*np.flatnonzero(own & ~roster.is_copy).tolist(), *copies.tolist()]
        for row in self._own.assign(rows, units.ids):
            paint(self._own.by_row[row].puppet.objects, units.team_of(row))
        self._own.remove_spare({look for group in self._batches for look in group})

    def _has_left(self, row: int, units: Units) -> bool:
        """Whether the unit that had this row when the batches were last updated no longer has it."""
        table, ids = self._seated
        if not table or row >= len(units):
            return True
        return bool(ids[row] != units.ids[row] or table.scene_unit[row] != self._roster.table.scene_unit[row])

    def _pose(self, render_state: RenderState) -> None:
        for row, proxy in self._own.by_row.items():
            proxy.set_shown(bool(render_state.shown[row]), keep_size=row in self._followers.rows)
        legs = self._track_feet()
        self._pose_puppets(self.puppets, render_state, legs)
        anchors = self._followers.anchors
        self._pose_puppets({row: anchor.puppet for row, anchor in anchors.items()}, render_state, legs)

    def _pose_puppets(
        self, puppets: dict[int, Puppet], render_state: RenderState, legs: dict[int, LegRig]
    ) -> None:
        groups = defaultdict(list)
        for row in puppets:
            if render_state.shown[row]:
                groups[self._clip_table_of(row), legs.get(row)].append(row)
            elif row in self._followers.rows:  # a seek may have skipped its last steps
                rotation = render_state.rotations([row])[0]
                puppets[row].place(render_state.position[row].tolist(), rotation.tolist())
        for (clip_table, rig), rows in groups.items():
            places = render_state.position[rows].tolist(), render_state.rotations(rows).tolist()
            poses = clip_table.poses(render_state.layers[np.array(rows)])
            offsets: list[PoseOffsets] = []
            if rig:
                goals = self.feet.goals(rig, np.array(rows), render_state, poses)
                if self.batches:
                    self._pool.fades.pace(rows, goals.distance())
                    goals = goals.weighted(self._pool.fades.weights(rows))
                offsets.append(rig.solver.solve(goals))
            if moving := self._roster.moving_parts.get(clip_table):
                motion = render_state.odometer[rows], render_state.aim[rows], self.height[rows]
                offsets.append(moving.offsets(poses, *motion))
            channels, poses = with_offsets(clip_table.channels, puppets[rows[0]], poses, offsets)
            for row, position, rotation, pose in zip(rows, *places, poses, strict=True):
                puppets[row].place(position, rotation)
                puppets[row].pose(channels, pose)

    def _track_feet(self) -> dict[int, LegRig]:
        """Tell the tracker which rows have foot IK now, and return their legs."""
        legs = {row: rig for row in self.puppets if (rig := self._legs_of(row))}
        self.feet.set_rigs(legs, self.height)
        return legs

    def _legs_of(self, row: int) -> LegRig | None:
        legs = self._roster.legs.get(self._roster.table.scene_unit.item(row))
        return legs if legs and legs.clip_table is self._clip_table_of(row) else None

    def _clip_table_of(self, row: int) -> ClipTable:
        if row in self._own.by_row:
            return self._roster.clip_tables[self._roster.table.scene_unit.item(row)]
        return self._pool.batch_of(row).clip_table

    def _paint(self, render_state: RenderState, units: Units) -> None:
        self._painted = list(units.teams), units.team.copy()
        for row, puppet in self.puppets.items():
            paint(puppet.objects, units.team_of(row))
        colours = np.array(list(map(linear_colour, units.teams or [""])), np.float32)[units.team]
        for batch in self.batches:
            batch.write_constants(render_state, self.height, colours)

    def _rebuild(self, units: Units) -> None:
        """Decide again which looks are instances. After a Problem, all stays as it was."""
        release()  # or new puppets would copy pointers to those that go
        setting, groups = self._instanced_groups()
        batches = self._create_batches(groups, units, forced=setting.mode == "INSTANCES")
        if (batches, setting) == (self._batches, self._setting):
            return
        self._pool.release_all()
        for batch in set(self.batches).difference(batches.values()):
            batch.remove()
        self._batches, self._setting = batches, setting
        self._seated = None, units.ids
        for group, batch in batches.items():
            batch.set_rows(self._roster.rows_of(group))
        self._pool = RigPool(batches.values(), self.height, setting.budget if setting.mode == "AUTO" else 0)

    def _instanced_groups(self) -> tuple[DetailSetting, UnitGroups]:
        """Return the detail that applies, and the groups of looks. While a unit is missing, they stay."""
        roster, setting = self._roster, self._wanted
        own = [index for index, look in enumerate(roster.looks) if not look.copies_for]
        if roster.scene_units.keys() >= set(own):
            looks = [roster.scene_units[index] for index in own], [roster.clip_tables[index] for index in own]
            groups = [tuple(own[each] for each in group) for group in instanced_groups(*looks, *setting)]
        else:
            groups = [group for group in self._batches if group[0] in own]
            if setting != self._setting:
                self._notify(DETAIL_WAITS)
                setting = self._setting
        return setting, [*groups, *((look,) for look in sorted(self._crowded))]

    def _create_batches(
        self, groups: UnitGroups, units: Units, forced: bool
    ) -> dict[tuple[int, ...], InstanceBatch]:
        roster = self._roster
        batches: dict[tuple[int, ...], InstanceBatch] = {}
        for group in groups:
            known, scene_unit = self._batches.get(group), roster.scene_units.get(group[0])
            if scene_unit and len(rows := roster.rows_of(group)):
                grows = bool(roster.looks[group[0]].copies_for)
                spec = BatchSpec(
                    scene_unit, roster.clip_tables[group[0]], units.type_of(rows[0]), rows, grows
                )
                try:
                    if not known or known.stamp != spec.stamp():
                        known = InstanceBatch(spec, self._collection, len(groups))
                except Problem as problem:
                    if grows:
                        self._notify(str(problem))
                    elif scene_unit.army or forced or known:  # others were placed by hand, and can do without
                        for batch in set(batches.values()).difference(self.batches):
                            batch.remove()
                        raise
            if known:
                batches[group] = known
        return batches
