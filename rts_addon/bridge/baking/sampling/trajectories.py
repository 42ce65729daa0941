"""Holds the sampled positions and rotations of a group of units."""

import math

import numpy as np

from ....core.base.arrays import Floats, Ints
from ....core.render_state import RenderState


class Trajectories:
    """The positions and rotations of some units over a bake, in arrays of shape [sample, unit, ...]."""

    def __init__(self, frames: Floats, count: int, has_joints: bool = True) -> None:
        """Only units that have joints, unlike instances, need what turns their wheels and turrets."""
        self.frames = frames  # [S], from 0
        self.position = np.zeros((len(frames), count, 3), np.float32)
        self.heading = np.zeros((len(frames), count), np.float32)  # it counts whole turns, so nothing spins
        self.pairs: dict[str, Floats] = {}  # [S, N, 2] by field of `RenderState`, once it is not all 0
        self._fields = ("tilt", "odometer", "aim") if has_joints else ("tilt",)
        self.teleported = np.zeros((len(frames), count), bool)  # since the sample before, as in a teleport

    def record(self, sample: int, render_state: RenderState, rows: Ints | slice) -> None:
        position, heading = render_state.position[rows], render_state.heading[rows]
        turns = np.round((self.heading[sample - 1] - heading) / math.tau) if sample else 0
        self.position[sample], self.heading[sample] = position, heading + turns * math.tau
        for name in self._fields:
            if (values := getattr(render_state, name)[rows]).any():
                if name not in self.pairs:
                    self.pairs[name] = np.zeros((*self.heading.shape, 2), np.float32)
                self.pairs[name][sample] = values

    def pairs_of(self, name: str, column: int) -> Floats:
        """Returns one unit's tilt, odometer or aim, [S, 2]."""
        return (
            self.pairs[name][:, column] if name in self.pairs else np.zeros((len(self.frames), 2), np.float32)
        )

    def rotations(self, column: int) -> Floats:
        """Returns one unit's XYZ Euler angles, [S, 3]."""
        return np.column_stack([self.pairs_of("tilt", column), self.heading[:, column]])

    def at(self, frames: Floats, column: int) -> Floats:
        """Returns one unit's interpolated position at these frames, [n, 3]."""
        return np.column_stack([np.interp(frames, self.frames, axis) for axis in self.position[:, column].T])
