"""Holds the sampled positions and rotations of a group of units."""

import math

import numpy as np

from ....core.base.arrays import Floats, Ints
from ....core.world import RenderState


class Trajectories:
    """The positions and rotations of some units over a bake, in arrays of shape [sample, unit, ...]."""

    def __init__(self, frames: Floats, count: int) -> None:
        self.frames = frames  # [S], from 0
        self.position = np.zeros((len(frames), count, 3), np.float32)
        self.heading = np.zeros((len(frames), count), np.float32)  # it counts whole turns, so nothing spins
        self.tilt: Floats | None = None  # [S, N, 2]: roll and pitch, once any of them has tilted
        self.teleported = np.zeros((len(frames), count), bool)  # since the sample before, as in a teleport

    def record(self, sample: int, render_state: RenderState, rows: Ints | slice) -> None:
        position, heading, tilt = (
            render_state.position[rows],
            render_state.heading[rows],
            render_state.tilt[rows],
        )
        turns = np.round((self.heading[sample - 1] - heading) / math.tau) if sample else 0
        self.position[sample], self.heading[sample] = position, heading + turns * math.tau
        if tilt.any():
            if self.tilt is None:
                self.tilt = np.zeros((*self.heading.shape, 2), np.float32)
            self.tilt[sample] = tilt

    def rotations(self, column: int) -> Floats:
        """Returns one unit's XYZ Euler angles, [S, 3]."""
        tilt = np.zeros((len(self.frames), 2), np.float32) if self.tilt is None else self.tilt[:, column]
        return np.column_stack([tilt, self.heading[:, column]])

    def at(self, frames: Floats, column: int) -> Floats:
        """Returns one unit's interpolated position at these frames, [n, 3]."""
        return np.column_stack([np.interp(frames, self.frames, axis) for axis in self.position[:, column].T])
