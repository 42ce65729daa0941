"""Samples where each unit goes during a play, for the picture. Units may come, and rows change hands."""

from dataclasses import dataclass

import numpy as np

from ..core import Unit, World
from ..core.base.arrays import Bools, Floats, Ints
from ..core.base.geometry2d import Points


@dataclass(frozen=True, eq=False)
class Tracks:
    """The track of every unit that has been in play, one after the other."""

    # For each unit.
    ids: list[str]
    teams: list[str]
    radius: Floats
    height: Floats
    alive: Bools  # at the end
    ends: Ints  # the index after its last point
    # For each point.
    unit: Ints
    points: Points
    z: Floats


class TrackRecorder:
    """Collects the points of the tracks. The more it has, the less often it asks to be sampled."""

    def __init__(self, world: World, every: int, most_points: int) -> None:
        self.every = every  # ticks between samples
        self._world, self._most_points, self._room = world, most_points, 2 * most_points
        self._looks: dict[int, tuple[str, str, float, float]] = {}  # by serial: id, team, radius and height
        self._samples: list[tuple[Ints, Points, Floats]] = []  # serials, points and z
        self._authored: tuple[Unit, ...] = ()
        self._ended = np.zeros(0, int)  # the serials of the dead whose last points have been taken
        self.sample()

    def sample(self) -> None:
        units = self._world.units
        for row in units.changed_since(self._authored) if units.authored is not self._authored else ():
            if units.ids[row]:
                size = units.radius.item(row), units.height.item(row)
                self._looks[units.serial.item(row)] = units.ids[row], units.team_of(row), *size
        self._authored = units.authored
        rows = np.flatnonzero((units.serial >= 0) & ~units.building & ~np.isin(units.serial, self._ended))
        self._samples.append((units.serial[rows], units.point[rows], units.z[rows]))
        self._ended = units.serial[~units.alive]
        self._room -= len(rows)
        if self._room < 0:
            self.every, self._room = 2 * self.every, self._most_points

    def finish(self) -> Tracks:
        units = self._world.units
        serials, points, z = map(np.concatenate, zip(*self._samples, strict=True))
        order = serials.argsort(kind="stable")
        seen, unit, counts = np.unique(serials[order], return_inverse=True, return_counts=True)
        looks = [self._looks[serial] for serial in seen.tolist()]
        return Tracks(
            ids=[look[0] for look in looks],
            teams=[look[1] for look in looks],
            radius=np.array([look[2] for look in looks]),
            height=np.array([look[3] for look in looks]),
            alive=np.isin(seen, units.serial[units.alive]),
            ends=counts.cumsum(),
            unit=unit,
            points=points[order],
            z=z[order],
        )
