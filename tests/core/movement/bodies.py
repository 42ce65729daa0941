"""Records how bodies move, and measures the recording with geometry of its own."""

from dataclasses import dataclass

import numpy as np

from rts_addon.core import Move
from tests.core.scenes import unit


def block(kind, count, x, files, gaps, prefix="u", **more):
    """Units of a type in ranks that go back from x."""
    return [
        unit(
            f"{prefix}{n}",
            x - n // files * gaps[0],
            (n % files - (files - 1) / 2) * gaps[1],
            type=kind,
            **more,
        )
        for n in range(count)
    ]


def gate(width):
    return [{"position": [0, side * (20 + width / 2)], "size": [1.5, 40]} for side in (1, -1)]


@dataclass
class Recording:
    """Every array is [ticks, units]."""

    point: np.ndarray
    heading: np.ndarray
    z: np.ndarray

    @property
    def turns(self):
        return np.diff(np.unwrap(self.heading, axis=0), axis=0)

    @property
    def steps(self):
        """Real along the hull, and imaginary across it."""
        return np.diff(self.point, axis=0) * np.exp(-1j * (self.heading[:-1] + self.turns / 2))

    def spines(self, world):
        """[ticks, units, 21]: points from tail to nose."""
        half = world.units.half_length * np.exp(1j * self.heading)
        return self.point[..., None] + half[..., None] * np.linspace(-1, 1, 21)

    def overlap(self, world, ticks):
        """The deepest between two bodies in these ticks, as a share of their radii."""
        first, second = np.triu_indices(len(world.units), 1)
        touch = world.units.radius[first] + world.units.radius[second]
        apart = (
            np.abs(at[first, :, None] - at[second, None]).min(axis=(1, 2)) for at in self.spines(world)[ticks]
        )
        return max((1 - each / touch).max() for each in apart)


def record(world, seconds, until_still=False):
    units, frames = world.units, []
    for tick in range(round(seconds * 30) + 1):
        frames.append((units.point.copy(), units.heading.copy(), units.z.copy()))
        is_still = tick > 1 and all((now == before).all() for now, before in zip(*frames[-2:], strict=True))
        if until_still and is_still and not world.movement.travelling.any():
            break
        world.step()
    else:
        assert not until_still, f"{world.movement.travelling.sum()} are still under way"
    return Recording(*map(np.array, zip(*frames, strict=True)))


def drive(world, goal, within=40, names=None, **more):
    world.give(Move(tuple(names or world.units.ids), goal, **more))
    return record(world, within, until_still=True)
