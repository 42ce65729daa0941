"""Writes the baked copies of the units."""

from collections.abc import Generator

import numpy as np
from bpy.types import Collection, Object

from ....core.animation.layers import Layers
from ....core.base.arrays import Bools, Floats
from ...armies.roster import NO_LOOK, Roster
from ...armies.team_colours import object_colour, paint
from ...posing.offsets import PoseOffsets
from ...rig.clip_table import ClipTable
from ...rig.puppet import Puppet
from ...scene.scene_scan import team_of
from ...scene.scene_unit import SceneUnit
from ..sampling.foot_samples import FootSamples
from .context import MODEL, BakeContext, body_of, inherit_ray_visibility
from .keyed_visibility import keyed_hidden
from .keys import PLACE_TOLERANCE, TURN_TOLERANCE, size_keys, vector_keys
from .nla import NlaWriter, block_of
from .offset_layers import OffsetWriter
from .strip_actions import StripActions


class UnitWriter:
    """Creates and keys a copy of each real rig, and an instancer for each army."""

    def __init__(self, bake: BakeContext, roster: Roster, collection: Collection) -> None:
        self._bake = bake
        self._roster, self._members = roster, bake.samples.slots.table
        self._collection = collection
        self._sources: dict[ClipTable, StripActions] = {}
        legs = {
            row: roster.legs.get(self._members.scene_unit.item(row)) for row in bake.samples.rigs.tolist()
        }
        self._feet = FootSamples(bake.samples, {row: rig for row, rig in legs.items() if rig})
        self.puppets: dict[int, Puppet] = {}  # by slot
        self.warnings: list[str] = []  # lines for the report

    def write(self, as_strips: bool) -> Generator[float, None, None]:
        """Write every unit. Yields the fraction that is done."""
        bake, samples = self._bake, self._bake.samples
        rigs = samples.rigs[self._members.scene_unit[samples.rigs] != NO_LOOK].tolist()
        count = len(samples.armies) + len(rigs)
        for done, army in enumerate(samples.armies, 1):
            obj = army.write(samples.height, bake.frames[0], self._collection, bake.mark)
            scene_unit = self.scene_unit(army.rows.start)
            obj.color, body = object_colour(scene_unit), body_of(scene_unit)
            if not self._copies_for(army.rows.start):
                own = (part.obj for part in scene_unit.parts if not part.instanced)
                bake.replacements.substitutes |= {each: [] for each in own}
                bake.replacements.substitutes[body].append(obj)
                for path, hidden in keyed_hidden(body, bake.frames).items():
                    bake.hide(obj, path, hidden)
            inherit_ray_visibility(obj, body)
            obj.pass_index, obj.lightgroup = body.pass_index, body.lightgroup
            if any(part.obj.type == "LIGHT" and part.rendered for part in scene_unit.parts):
                self.warnings.append(f"Instances of {army.name} have no lights: set Armies to Real Rigs")
            yield done / count
        for done, row in enumerate(rigs, len(samples.armies) + 1):
            self._add_rig(row, as_strips)
            yield done / count

    def add_targets(self, followed: set[Object]) -> None:
        """Give pointers at an instanced army a target: a hidden rig that moves as its first member does."""
        for row in (army.rows.start for army in self._bake.samples.armies):
            scene_unit = self.scene_unit(row)
            if not self._copies_for(row) and not followed.isdisjoint(part.obj for part in scene_unit.parts):
                name = self._bake.samples.slots.ids[row]
                frame = scene_unit.size.frame(scene_unit.unit_type)
                puppet = self._bake.copy(scene_unit, f"{name} Target", frame, self._collection)
                for obj in (obj for obj in puppet.objects if obj.type != "CAMERA"):
                    obj.hide_viewport = obj.hide_render = True
                self.move(puppet.root, row)
                self._register_targets(scene_unit, puppet)

    def _register_targets(self, scene_unit: SceneUnit, puppet: Puppet) -> None:
        """Make the puppet the target of pointers at the unit. For an army, the first member wins."""
        for part, copy in zip(scene_unit.parts, puppet.objects, strict=True):
            if not part.instanced:
                self._bake.replacements.targets.setdefault(part.obj, copy)

    def scene_unit(self, row: int) -> SceneUnit:
        return self._roster.scene_units[self._members.scene_unit.item(row)]

    def _copies_for(self, row: int) -> str | None:
        """Return the team of a trained or spawned unit, and None for one that replaces its object."""
        return self._roster.looks[self._members.scene_unit.item(row)].copies_for

    def move(self, obj: Object, row: int) -> None:
        """Key the object with this unit's position and rotation, and give it the unit's scale."""
        bake, samples = self._bake, self._bake.samples
        trajectories, column = samples.trajectories_of(row)
        frames = bake.frames[0] + trajectories.frames
        position, rotation, teleported = (
            trajectories.position[:, column],
            trajectories.rotations(column),
            trajectories.teleported[:, column],
        )
        obj.location, obj.rotation_euler = position[0].tolist(), rotation[0].tolist()
        obj.scale = (float(self._members.size[row]),) * 3
        curves = vector_keys("location", frames, position, PLACE_TOLERANCE * samples.height[row], teleported)
        turns = vector_keys("rotation_euler", frames, rotation, TURN_TOLERANCE, teleported)
        curves |= {key: keys for key, keys in turns.items() if key[1] == 2 or rotation[:, :2].any()}
        bake.motion.key(obj, curves)

    def _add_rig(self, row: int, as_strips: bool) -> None:
        bake, scene_unit = self._bake, self.scene_unit(row)
        name, (layers, shown) = bake.samples.slots.ids[row], bake.samples.animation_of(row)
        puppet = bake.copy(scene_unit, name, scene_unit.size.frame(scene_unit.unit_type), self._collection)
        self.puppets[row], puppet.root["rts_unit"] = puppet, name
        paint(puppet.objects, (team := self._copies_for(row)) or team_of(scene_unit.obj))
        self.move(puppet.root, row)
        if team:
            puppet.root[MODEL], puppet.root["rts_team"] = scene_unit.obj.name, team
        else:
            bake.replace(scene_unit, puppet)
            self._register_targets(scene_unit, puppet)
        clip_table = self._roster.clip_tables[self._members.scene_unit.item(row)]
        if clip_table not in self._sources:
            self._sources[clip_table] = StripActions(clip_table, scene_unit, bake.mark)
        sources = self._sources[clip_table]
        puppet.pose(sources.channels, sources.channels.rest)
        if not team:
            bake.copy_keyed_visibility(scene_unit, puppet, sources.channels.column)
        if not shown.all():
            bake.resize(puppet, np.outer(shown, puppet.root.scale))
        for index in sources.channels.props:  # the states say when a prop shows, wherever it is filed
            if not team and not (scene_unit.parts[index].shown and scene_unit.parts[index].rendered):
                bake.replacements.companions[body_of(scene_unit)].append(puppet.objects[index])
        offsets: dict[str, PoseOffsets] = {}  # by the name of their track
        if planted := self._feet.offsets(row):
            offsets["Foot IK"] = planted
        if moving := self._roster.moving_parts.get(clip_table):
            trajectories, column = bake.samples.trajectories_of(row)
            odometer, aim = trajectories.pairs_of("odometer", column), trajectories.pairs_of("aim", column)
            height = np.full(len(shown), bake.samples.height[row])
            offsets["Wheels and Aim"] = moving.offsets(clip_table.poses(layers), odometer, aim, height)
        self._animate(puppet, sources, layers, offsets, as_strips)

    def _animate(
        self,
        puppet: Puppet,
        sources: StripActions,
        layers: Layers,
        offsets: dict[str, PoseOffsets],
        as_strips: bool,
    ) -> None:
        """Write the clips with the offsets above them, as strips or else as plain keys."""
        bake, width = self._bake, len(sources.channels.rest)
        needs_poses = offsets or sources.channels.props or not as_strips
        poses = sources.clip_table.poses(layers if needs_poses else layers[:1])
        writer = OffsetWriter(bake, puppet, sources.channels, offsets)
        offset_poses, changed = writer.add_to(poses)
        if as_strips:
            writer.write_rest(changed)
            for block in NlaWriter(sources, bake.frames, layers, bake.mark).write(puppet):
                bake.motion.include(block, bake.frames)
            writer.write_tracks()
        else:
            writer.key(offset_poses, changed)
        self._key_poses(puppet, sources, poses, ~changed[:width] & (not as_strips))

    def _key_poses(self, puppet: Puppet, sources: StripActions, poses: Floats, wanted: Bools) -> None:
        """Key the scale of the props, and those of the `wanted` columns that leave their rest."""
        bake, channels = self._bake, sources.channels
        left = (np.abs(poses - channels.rest) > 1e-5).any(axis=0) & wanted
        for part, columns in channels.props.items():
            left[columns] = False
            path, _ = sources.path_of(columns[0])
            bake.motion.key(puppet.objects[part], size_keys(bake.frames, poses[:, columns], path))
        if left.any():
            channels.make_continuous(poses)
            poses = np.where(sources.switches, np.round(poses), poses)
            for target, its_own in sources.columns.items():
                if (keyed := sources.whole_quaternions(left) & its_own).any():
                    curves = sources.reduce_columns(bake.frames, poses, keyed)
                    bake.motion.key(block_of(puppet, target), curves)
