"""Holds the sampled positions and headings of a group of units."""

import math

import numpy as np

from ....core.base.arrays import Floats


class Trajectories:
    """The positions and headings of some units over a bake, in arrays of shape [sample, unit, ...]."""

    def __init__(self, frames: Floats, count: int) -> None:
        self.frames = frames  # [S], from 0
        self.position = np.zeros((len(frames), count, 3), np.float32)
        self.heading = np.zeros((len(frames), count), np.float32)  # it counts whole turns, so nothing spins
        self.teleported = np.zeros((len(frames), count), bool)  # since the sample before, as in a teleport

    def record(self, sample: int, position: Floats, heading: Floats) -> None:
        turns = np.round((self.heading[sample - 1] - heading) / math.tau) if sample else 0
        self.position[sample], self.heading[sample] = position, heading + turns * math.tau

    def at(self, frames: Floats, column: int) -> Floats:
        """Returns one unit's interpolated position at these frames, [n, 3]."""
        return np.column_stack([np.interp(frames, self.frames, axis) for axis in self.position[:, column].T])
