"""The damage numbers that are baked: all of a hand-placed unit's, and a readable few of the armies'."""

import math
from itertools import compress
from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.damage_numbers import Number, Numbers
from ...core.world import World

BURST = 16  # numbers over members of armies, at once. After those, there is one more for each tick


class Tally:
    """`spawned` is by row."""

    def __init__(self, spawned: Bools, camera: Any) -> None:
        self.numbers: list[Number] = []
        self._spawned, self._floating, self._allowed = spawned, Numbers(), BURST
        self._random = np.random.default_rng(0)
        self._to_view = np.array(camera.matrix_world.normalized().inverted_safe() if camera else np.eye(4))
        self._spread = math.tan(camera.data.angle / 2) if camera and camera.type == "CAMERA" else None

    def step(self, world: World) -> None:
        self._allowed = min(self._allowed + 1, BURST)
        if not (events := [event for event in world.events if event.kind in ("health", "delivered")]):
            return
        rows = np.array([world.units.row[event.subject] for event in events])
        kept, members = ~self._spawned[rows], np.flatnonzero(self._spawned[rows])
        rank = self._remoteness(world.on_ground(world.units.position[rows[members]]))
        chosen = members[np.argsort(rank * self._random.random(len(rank)))[: self._allowed]]
        kept[chosen], self._allowed = True, self._allowed - len(chosen)
        self._floating.step(world.tick, list(compress(events, kept)))
        self.numbers += [number for number in self._floating if number.born == world.time]

    def _remoteness(self, points: Floats) -> Floats:
        """What is near the camera and in its view comes first."""
        if self._spread is None:
            return np.ones(len(points))
        seen = points @ self._to_view[:3, :3].T + self._to_view[:3, 3]
        in_view = np.abs(seen[:, :2]).max(axis=1) < -self._spread * seen[:, 2]
        remoteness: Floats = np.linalg.norm(seen, axis=1) * np.where(in_view, 1, 1e6)
        return remoteness
