"""Where some units stand and face over a film."""

import math

import numpy as np

from ....core.base.arrays import Floats


class Trajectories:
    """Arrays are [sample, unit, ...]."""

    def __init__(self, frames: Floats, count: int) -> None:
        self.frames = frames  # [S], from 0
        self.position = np.zeros((len(frames), count, 3), np.float32)
        self.heading = np.zeros((len(frames), count), np.float32)  # it counts whole turns, so nothing spins
        self.teleported = np.zeros((len(frames), count), bool)  # since the sample before, as in a teleport

    def record(self, sample: int, position: Floats, heading: Floats) -> None:
        turns = np.round((self.heading[sample - 1] - heading) / math.tau) if sample else 0
        self.position[sample], self.heading[sample] = position, heading + turns * math.tau

    def at(self, frames: Floats, column: int) -> Floats:
        """[n, 3]: one unit's position at these frames."""
        return np.column_stack([np.interp(frames, self.frames, axis) for axis in self.position[:, column].T])
