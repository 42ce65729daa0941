"""The arrays that go into foot planting and come out of it, for n units with L legs each.

Points and vectors in plan are complex numbers.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points

_Rows = TypeVar("_Rows", bound="RowArrays")


@dataclass(eq=False)
class RowArrays:
    """A record of arrays that share their first axis, and can be indexed together."""

    def __getitem__(self: _Rows, index: Any) -> _Rows:
        return type(self)(*(array[index] for array in vars(self).values()))

    def __setitem__(self: _Rows, index: Any, other: _Rows) -> None:
        for array, values in zip(vars(self).values(), vars(other).values(), strict=True):
            array[index] = values

    @classmethod
    def joined(cls: type[_Rows], records: list[_Rows]) -> _Rows:
        return cls(*(np.concatenate([vars(each)[f.name] for each in records]) for f in fields(cls)))


@dataclass(frozen=True, eq=False)
class StandingPose:
    """How a rig stands, in its own heights, with +X ahead."""

    home: Points  # [L]: the middle of each sole
    half_size: Points  # [L]: half its length, and half its width
    reach: float  # the length of a leg
    hip_height: float
    step_ticks: int  # how long a step takes that no clip shows
    tail_length: float = 0  # how far behind it a tail trails near the ground

    @property
    def pitches(self) -> bool:
        """Whether it has feet ahead of others, as a quadruped does."""
        return len(self.home) > 2 and bool(np.ptp(self.home.real) > 0.3 * self.hip_height)

    @property
    def rolls(self) -> bool:
        """Whether it stands too wide to stay upright across a slope, as a spider does."""
        return len(self.home) > 2 and bool(np.ptp(self.home.imag) > 1.5 * self.hip_height)


@dataclass(eq=False)
class BodyPlaces(RowArrays):
    """Where the game has the units. Each is [n]."""

    position: Points
    z: Floats
    heading: Floats
    size: Floats  # the unit's height
    tick: Ints  # shifted by a number of the unit's own, so that a crowd does not step in unison


@dataclass(eq=False)
class ClipFeet(RowArrays):
    """What the blended clips do with the feet, in a unit's heights, with +X ahead."""

    centre: Points  # [n, L]: the middle of each sole
    points: Points  # [n, L, Q]: of the sole, from its middle
    rise: Floats  # [n, L, Q]: how far each of those is above the lowest
    lift: Floats  # [n, L]: of the lowest over the ground
    is_down: Bools  # [n, L]
    to_go: Points  # [n, L]: from a foot that swings to where it will land
    travel: Floats  # [n, L]: the part of that which the body covers, at the speed of its planted feet
    gait: Floats  # [n]: the weight of the clips that take steps
    is_single: Bools  # [n]: one clip shows alone
    lying: Floats  # [n]: from 0 for a body on its feet to 1 for one on the ground

    def stalled(self, stall: Floats) -> "ClipFeet":
        """Return the same with the gaits put down by these shares [n], so that no foot is left in the air."""
        if not stall.any():
            return self
        left, is_down = 1 - stall[:, None], self.is_down | (stall[:, None] == 1)
        lift, to_go, travel, gait = (
            self.lift * left,
            self.to_go * left,
            self.travel * left,
            self.gait * left[:, 0],
        )
        return replace(self, lift=lift, is_down=is_down, to_go=to_go, travel=travel, gait=gait)


@dataclass(eq=False)
class Footing(RowArrays):
    """Where the feet and the bodies are put, in the world."""

    spot: Points  # [n, L]: the middle of each sole
    drift: Points  # [n, L]: of that from where the clips have it
    is_locked: Bools  # [n, L]
    yaw: Floats  # [n, L]: of the foot, from the body's heading
    hop: Floats  # [n, L]: the lift of a step that no clip shows
    stall: Floats  # [n]: the share of the gait's lift that is left out, while the body turns on the spot
    body_level: Floats  # [n]: of the plane that carries the body, at its position
    body_slope: Points  # [n]: that plane's gradient
    body_shift: Points  # [n]: of the body from its position, towards the feet that reach furthest
    tail_rise: Floats  # [n]: the ground's rise over run, from the body back along its tail
    level: Floats  # [n, L]: of the plane that the foot moves over, at its spot
    slope: Points  # [n, L]
    is_on_edge: Bools  # [n, L]: its sole lies across a step in the ground

    def back_towards(self, earlier: "Footing", lag: Floats) -> "Footing":
        """Interpolate towards the footing of the tick before, by shares [n] from 0 to 1."""
        mixed = {
            name: now + (vars(earlier)[name] - now) * (lag[:, None] if now.ndim > 1 else lag)
            for name, now in vars(self).items()
            if now.dtype != bool
        }
        return replace(self, **mixed)


def tilted(slope: Points, plan: Points, rise: Floats | float) -> Points:
    """Return where points are in plan, once they are turned about the origin to stand on this gradient."""
    secant = np.sqrt(1 + slope.real**2 + slope.imag**2)
    along = plan.real * slope.real + plan.imag * slope.imag
    return plan - slope * (along / (1 + secant) + rise) / secant
