"""Chooses the damage numbers to bake: all of a hand-placed unit's, and a readable few of the armies'."""

import math
from itertools import compress

import numpy as np
from bpy.types import Object

from ....core.base.arrays import Floats, Ints
from ....core.base.clock import DT
from ....core.base.events import of_kind
from ....core.view.damage_numbers import LIFETIME, Number, Numbers
from ....core.world import World
from ...blender.meshes import transformed
from .census import Slots

SIZE = 0.3  # of a number, in heights of its unit
BURST = 16  # numbers over members of armies, at once. After those, there is one more for each tick
FEW = 50  # members. The numbers of more than these have to keep clear of each other
CLEAR = 1.5  # by so many of their sizes
_OUT_OF_VIEW = 1e6  # a unit outside the camera's view counts as so many times further away


class NumberSamples:
    """Collects the damage numbers tick by tick, and thins out those over army members.

    Without a perspective camera, overlap is judged from above.
    """

    def __init__(self, slots: Slots, camera: Object | None) -> None:
        height, spawned = slots.table.height, slots.table.spawned
        self._slots = slots
        self.numbers: list[Number] = []
        self._spawned = spawned
        self._floating = Numbers()
        self._allowed = BURST
        self._clearance = CLEAR * SIZE * height if spawned.sum() > FEW else np.zeros_like(height)
        self._taken = np.zeros((0, 3))  # the place in the picture of each that floats, and when it was born
        self._random = np.random.default_rng(0)
        # Into the camera's space, and its picture's half width.
        self._view: tuple[Floats, float] | None = None
        if camera and camera.type == "CAMERA" and camera.data.type == "PERSP":
            self._view = (
                np.array(camera.matrix_world.normalized().inverted_safe()),
                math.tan(camera.data.angle / 2),
            )

    def step(self, world: World) -> None:
        self._allowed = min(self._allowed + 1, BURST)
        if events := of_kind(world.events, "health", "delivered"):
            rows = np.array([world.units.row[event.subject] for event in events])
            spawned = self._spawned[self._slots.by_row(world)[rows]]
            kept, members = ~spawned, np.flatnonzero(spawned)
            kept[members[self._choose(world, rows[members])]] = True
            self._floating.step(world.tick, list(compress(events, kept)))
            self.numbers += map(
                self._floating.spell_out, self._floating.born_after(world.time - DT / 2).tolist()
            )

    def _choose(self, world: World, rows: Ints) -> list[int]:
        """Returns the indices into `rows` that get a number, favouring those near the camera and in view."""
        spots, depth, remoteness = self._project(
            np.column_stack([world.units.position[rows], world.units.z[rows]])
        )
        self._taken = self._taken[self._taken[:, 2] > world.time - LIFETIME]
        chosen: list[int] = []
        clearance = self._clearance[self._slots.by_row(world)[rows]]
        for index in np.argsort(remoteness * self._random.random(len(rows)))[: 2 * BURST].tolist():
            gaps = np.linalg.norm(self._taken[:, :2] - spots[index], axis=1) * depth[index]
            if self._allowed and (gaps >= clearance[index]).all():
                self._taken = np.vstack([self._taken, (*spots[index], world.time)])
                self._allowed -= 1
                chosen.append(index)
        return chosen

    def _project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the points' screen positions [n, 2], their depths, and how remote they count as."""
        if not self._view:
            return points[:, :2], np.ones(len(points)), np.ones(len(points))
        seen = transformed(points, self._view[0])
        depth = np.maximum(-seen[:, 2], 1e-6)
        spots = seen[:, :2] / depth[:, None]
        in_view = np.abs(spots).max(axis=1) < self._view[1]
        return spots, depth, np.linalg.norm(seen, axis=1) * np.where(in_view, 1, _OUT_OF_VIEW)
