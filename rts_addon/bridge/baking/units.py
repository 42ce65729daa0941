"""Writes the baked copy of a unit."""

from typing import Any

import numpy as np

from ...core.animation.layers import Layers
from ..puppet import Puppet
from ..repertoire import Repertoire
from ..survey import Actor
from .keys import PLACE_TOLERANCE, TURN_TOLERANCE, size_keys, vector_keys
from .sources import Sources
from .sparse import sparse
from .strips import Performance, block_of
from .studio import Studio


class Units:
    def __init__(self, studio: Studio, collection: Any, as_strips: bool) -> None:
        self._studio, self._collection, self._as_strips = studio, collection, as_strips
        self._sources: dict[Repertoire, Sources] = {}
        self.puppets: dict[str, Puppet] = {}  # by id

    def add(self, row: int, actor: Actor, repertoire: Repertoire) -> None:
        studio, film = self._studio, self._studio.film
        name, layers = film.world.units.ids[row], film.layers[:, row]
        puppet = self.puppets[name] = studio.copy(
            actor, name, actor.size.frame(actor.unit_type), self._collection
        )
        puppet.root["rts_unit"] = name
        self._move(puppet, row)
        if repertoire not in self._sources:
            self._sources[repertoire] = Sources(repertoire, actor, studio.mark)
        sources = self._sources[repertoire]
        puppet.pose(sources.channels, sources.channels.rest)
        if self._as_strips:
            for block in Performance(sources, studio.frames, layers, studio.mark).write(puppet):
                studio.motion.include(block, studio.frames)
        if sources.channels.props or not self._as_strips:
            self._key_poses(puppet, sources, layers)

    def _move(self, puppet: Puppet, row: int) -> None:
        studio, film = self._studio, self._studio.film
        position, heading, leapt = film.position[:, row], film.heading[:, row], film.leapt[:, row]
        puppet.place(position[0].tolist(), float(heading[0]))
        curves = vector_keys("location", studio.frames, position, PLACE_TOLERANCE * film.height[row], leapt)
        (curves["rotation_euler", 2],) = sparse(
            studio.frames, heading[:, None], TURN_TOLERANCE, leapt[:, None]
        )
        studio.motion.key(puppet.root, curves)
        studio.show_while(puppet, film.shown[:, row])

    def _key_poses(self, puppet: Puppet, sources: Sources, layers: Layers) -> None:
        """The props, and where there are no strips, all else."""
        studio, channels, poses = self._studio, sources.channels, sources.repertoire.poses(layers)
        left = (np.abs(poses - channels.rest) > 1e-5).any(axis=0) & (not self._as_strips)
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
