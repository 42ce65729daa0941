"""Writes the baked copies of the units."""

from collections.abc import Generator
from typing import Any

import numpy as np
from bpy.types import Collection, Object

from ....core.animation.layers import Layers
from ...armies.team_colours import object_colour, paint
from ...rig.clip_table import ClipTable
from ...rig.puppet import Puppet
from ...scene.scenario_builder import ScenarioBuilder
from ...scene.scene_scan import SceneScan, SceneUnit, team_of
from ..sampling.key_reduction import sparse
from .context import BakeContext, body_of, inherit_ray_visibility
from .keyed_visibility import keyed_hidden
from .keys import PLACE_TOLERANCE, TURN_TOLERANCE, size_keys, vector_keys
from .nla import NlaWriter, block_of
from .strip_actions import StripActions


class UnitWriter:
    def __init__(
        self, studio: BakeContext, survey: SceneScan, reader: ScenarioBuilder, collection: Collection
    ) -> None:
        self._studio, self._actors, self._reader, self._collection = studio, survey.actors, reader, collection
        self._sources: dict[ClipTable, StripActions] = {}
        self.puppets: dict[int, Puppet] = {}  # by row

    def write(self, as_strips: bool) -> Generator[float, None, None]:
        """Yields the share that is done."""
        studio, film = self._studio, self._studio.film
        count = len(film.armies) + len(film.rigs)
        for done, army in enumerate(film.armies, 1):
            obj = army.write(film.height, studio.frames[0], self._collection, studio.mark)
            actor = self.actor(army.rows.start)
            obj.color, body = object_colour(actor), body_of(actor)
            studio.replacements.substitutes |= {part.obj: [] for part in actor.parts if not part.instanced}
            studio.replacements.substitutes[body].append(obj)
            inherit_ray_visibility(obj, body)
            obj.pass_index, obj.lightgroup = body.pass_index, body.lightgroup
            for path, hidden in keyed_hidden(body, studio.frames).items():
                studio.hide(obj, path, hidden)
            yield done / count
        for done, row in enumerate(film.rigs.tolist(), len(film.armies) + 1):
            self._add_rig(row, as_strips)
            yield done / count

    def add_targets(self, followed: set[Any]) -> None:
        """Give pointers at an instanced army a target: an unseen rig that goes its first member's way."""
        for row in (army.rows.start for army in self._studio.film.armies):
            actor = self.actor(row)
            if not followed.isdisjoint(part.obj for part in actor.parts):
                name, frame = self._studio.film.world.units.ids[row], actor.size.frame(actor.unit_type)
                puppet = self._studio.copy(actor, f"{name} Target", frame, self._collection)
                for obj in (obj for obj in puppet.objects if obj.type != "CAMERA"):
                    obj.hide_viewport = obj.hide_render = True
                self.move(puppet.root, row)
                self._lead_pointers(actor, puppet)

    def _lead_pointers(self, actor: SceneUnit, puppet: Puppet) -> None:
        """Of an army's members, the first is the one that is followed."""
        for part, copy in zip(actor.parts, puppet.objects, strict=True):
            if not part.instanced:
                self._studio.replacements.targets.setdefault(part.obj, copy)

    def actor(self, row: int) -> SceneUnit:
        return self._actors[self._reader.roll.actor[row]]

    def move(self, obj: Object, row: int) -> None:
        """Have it stand and face as this unit does, and be as large."""
        studio, film = self._studio, self._studio.film
        ways, column = film.way(row)
        frames = studio.frames[0] + ways.frames
        position, heading, leapt = ways.position[:, column], ways.heading[:, column], ways.leapt[:, column]
        obj.location, obj.rotation_euler = position[0].tolist(), (0, 0, float(heading[0]))
        obj.scale = (float(self._reader.roll.size[row]),) * 3
        curves = vector_keys("location", frames, position, PLACE_TOLERANCE * film.height[row], leapt)
        (curves["rotation_euler", 2],) = sparse(frames, heading[:, None], TURN_TOLERANCE, leapt[:, None])
        studio.motion.key(obj, curves)

    def _add_rig(self, row: int, as_strips: bool) -> None:
        studio, actor = self._studio, self.actor(row)
        name, (layers, shown) = studio.film.world.units.ids[row], studio.film.performance(row)
        puppet = studio.copy(actor, name, actor.size.frame(actor.unit_type), self._collection)
        self.puppets[row], puppet.root["rts_unit"] = puppet, name
        paint(puppet.objects, team_of(actor.obj))
        self.move(puppet.root, row)
        studio.replace(actor, puppet)
        self._lead_pointers(actor, puppet)
        repertoire = self._reader.repertoires[self._reader.id_of(actor.obj)]
        if repertoire not in self._sources:
            self._sources[repertoire] = StripActions(repertoire, actor, studio.mark)
        sources = self._sources[repertoire]
        puppet.pose(sources.channels, sources.channels.rest)
        studio.copy_keyed_visibility(actor, puppet, sources.channels.column)
        if not shown.all():
            studio.resize(puppet, np.outer(shown, puppet.root.scale))
        for index in sources.channels.props:  # the states say when a prop shows, wherever it is filed
            if not (actor.parts[index].shown and actor.parts[index].rendered):
                studio.replacements.companions[body_of(actor)].append(puppet.objects[index])
        if as_strips:
            for block in NlaWriter(sources, studio.frames, layers, studio.mark).write(puppet):
                studio.motion.include(block, studio.frames)
        if sources.channels.props or not as_strips:
            self._key_poses(puppet, sources, layers, as_strips)

    def _key_poses(self, puppet: Puppet, sources: StripActions, layers: Layers, as_strips: bool) -> None:
        """The props, and where there are no strips, all else."""
        studio, channels, poses = self._studio, sources.channels, sources.repertoire.poses(layers)
        left = (np.abs(poses - channels.rest) > 1e-5).any(axis=0) & (not as_strips)
        for part, columns in channels.props.items():
            left[columns] = False
            path, _ = sources.path_of(columns[0])
            studio.motion.key(puppet.objects[part], size_keys(studio.frames, poses[:, columns], path))
        if left.any():
            channels.make_continuous(poses)
            poses = np.where(sources.switches, np.round(poses), poses)
            for target, its_own in sources.columns.items():
                if (keyed := sources.whole_turns(left) & its_own).any():
                    curves = sources.sparse_columns(studio.frames, poses, keyed)
                    studio.motion.key(block_of(puppet, target), curves)
