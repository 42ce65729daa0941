"""The puppets of a running preview, kept in step with the world."""

from typing import Any

import numpy as np

from ..core.world import Moment
from .puppet import Puppet
from .reader import Reader
from .repertoire import Repertoire
from .stage import mark_throwaway
from .survey import Survey


class Cast:
    def __init__(self, survey: Survey, reader: Reader, collection: Any) -> None:
        self._ids = [reader.id_of(actor.obj) for actor in survey.actors]
        self.height = np.array([actor.size.height for actor in survey.actors])
        self.puppets = [
            Puppet(
                f"{name} (playing)",
                actor.parts,
                actor.size.frame(actor.unit_type),
                collection,
                mark_throwaway,
            )
            for name, actor in zip(self._ids, survey.actors, strict=True)
        ]
        # For clicks: a puppet's object -> its unit's row, and the session_uid of the object that it copies.
        self.stands_for: dict[int, tuple[int, int]] = {}
        for row, (puppet, actor) in enumerate(zip(self.puppets, survey.actors, strict=True)):
            for copy, part in zip(puppet.objects, actor.parts, strict=True):
                self.stands_for[copy.session_uid] = (
                    row,
                    (actor.obj if part.instanced else part.obj).session_uid,
                )
                copy.hide_viewport |= copy.type in ("ARMATURE", "EMPTY")  # a game shows no bones
        self._shown = np.ones(len(self.puppets), bool)
        self._lamps: dict[int, list[tuple[Any, bool, bool]]] = {}  # of the dead, and how they were hidden
        self._groups: dict[Repertoire, list[int]] = {}
        self.learn(reader)

    def learn(self, reader: Reader) -> None:
        """Take in changed wiring and edited actions."""
        self._groups = {}
        for row, name in enumerate(self._ids):
            self._groups.setdefault(reader.repertoires[name], []).append(row)

    def show(self, moment: Moment) -> None:
        for row in np.flatnonzero(self._shown != moment.shown).tolist():
            self._set_shown(row, bool(moment.shown[row]))
        self._shown = moment.shown
        positions, headings, layers = moment.position.tolist(), moment.heading.tolist(), moment.layers
        for repertoire, everyone in self._groups.items():
            rows = [row for row in everyone if self._shown[row]]
            for row, pose in zip(rows, repertoire.poses(layers[rows]), strict=True):
                self.puppets[row].place(positions[row], headings[row])
                self.puppets[row].pose(repertoire.channels, pose)

    def _set_shown(self, row: int, shown: bool) -> None:
        """By its scale, since hiding makes Blender rebuild its depsgraph. A seek brings the dead back."""
        puppet = self.puppets[row]
        puppet.root.scale = (float(shown),) * 3
        if not shown:
            lamps = (obj for obj in puppet.objects if obj.type == "LIGHT")  # which shine at any scale
            self._lamps[row] = [(obj, obj.hide_viewport, obj.hide_render) for obj in lamps]
        for obj, *hidden in self._lamps[row]:
            obj.hide_viewport, obj.hide_render = hidden if shown else (True, True)
