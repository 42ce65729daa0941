"""Writes the baked copies of the units."""

from collections.abc import Generator
from typing import Any

import numpy as np

from ...core.animation.layers import Layers
from ..armies.colours import object_colour, paint
from ..puppet import Puppet
from ..reader import Reader
from ..repertoire import Repertoire
from ..survey import Actor, Survey, team_of
from .keys import PLACE_TOLERANCE, TURN_TOLERANCE, size_keys, vector_keys
from .sources import Sources
from .sparse import sparse
from .strips import Performance, block_of
from .studio import Studio


class Units:
    def __init__(self, studio: Studio, survey: Survey, reader: Reader, collection: Any) -> None:
        self._studio, self._actors, self._reader, self._collection = studio, survey.actors, reader, collection
        self._sources: dict[Repertoire, Sources] = {}
        self.puppets: dict[int, Puppet] = {}  # by row

    def write(self, as_strips: bool) -> Generator[float, None, None]:
        """Yields the share that is done."""
        studio, film = self._studio, self._studio.film
        count = len(film.armies) + len(film.rigs)
        for done, army in enumerate(film.armies, 1):
            obj = army.write(film.height, studio.frames[0], self._collection, studio.mark)
            actor = self.actor(army.rows.start)
            parts, obj.color = actor.parts, object_colour(actor)
            studio.stand_ins |= {p.obj: obj for p in parts if not p.instanced and p.obj.type != "CAMERA"}
            yield done / count
        for done, row in enumerate(film.rigs.tolist(), len(film.armies) + 1):
            self._add_rig(row, as_strips)
            yield done / count

    def actor(self, row: int) -> Actor:
        return self._actors[self._reader.roll.actor[row]]

    def move(self, obj: Any, row: int) -> None:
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
        if not shown.all():
            studio.resize(puppet, np.outer(shown, puppet.root.scale))
        repertoire = self._reader.repertoires[self._reader.id_of(actor.obj)]
        if repertoire not in self._sources:
            self._sources[repertoire] = Sources(repertoire, actor, studio.mark)
        sources = self._sources[repertoire]
        puppet.pose(sources.channels, sources.channels.rest)
        if as_strips:
            for block in Performance(sources, studio.frames, layers, studio.mark).write(puppet):
                studio.motion.include(block, studio.frames)
        if sources.channels.props or not as_strips:
            self._key_poses(puppet, sources, layers, as_strips)

    def _key_poses(self, puppet: Puppet, sources: Sources, layers: Layers, as_strips: bool) -> None:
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
