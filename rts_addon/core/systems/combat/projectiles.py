"""Homing projectiles. Each flies straight at its victim, never misses, and hits when it arrives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import to_pairs
from ...state.footprints import nearest_points
from ...state.units import Units

_PROJECTILE = np.dtype(
    [
        ("id", np.int64),
        ("source", np.int64),
        ("victim", np.int64),
        ("skill", np.int64),  # index into the source's skills, or NO_SKILL
        ("speed", float),
        ("flown", float),
        ("point", complex),
        ("z", float),  # from the shooter's floor to the victim's
        ("stride", complex),  # of the last tick
        ("climb", float),  # likewise
    ]
)
NO_SKILL = -1


@dataclass(frozen=True, eq=False)
class ProjectileSnapshot:
    """The projectiles in flight at one moment, for drawing. Arrays have a row for each projectile."""

    id: Ints  # counts up through the play
    source: Ints  # rows
    victim: Ints
    position: Floats  # [P, 2]
    z: Floats  # on the straight line from where the shooter's feet were to the victim's feet
    direction: Floats  # [P, 3], of length 1, along that line
    progress: Floats  # from 0 to 1, for the arc
    length: Floats  # of the whole flight


class Projectiles:
    """Moves all projectiles in flight, which it holds in one structured array."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._in_flight = np.zeros(0, _PROJECTILE)
        self._fired = 0

    def fire(self, sources: Ints, victims: Ints, skills: Ints, speeds: Floats) -> None:
        new = np.zeros(len(sources), _PROJECTILE)
        new["id"] = self._fired + np.arange(len(sources))
        new["source"], new["victim"], new["skill"], new["speed"] = sources, victims, skills, speeds
        new["point"], new["z"] = self._units.point[sources], self._units.z[sources]
        self._fired += len(sources)
        self._in_flight = np.concatenate([self._in_flight, new])

    def referenced_rows(self) -> list[int]:
        """Return the rows of the units that have fired a projectile in flight, or are its victims."""
        return [*self._in_flight["source"].tolist(), *self._in_flight["victim"].tolist()]

    def keep(self, test: Callable[[Ints, Ints], Bools]) -> None:
        """Drop the projectiles whose source and victim fail the test."""
        self._in_flight = self._in_flight[test(self._in_flight["source"], self._in_flight["victim"])]

    def step(self) -> list[tuple[int, int, int]]:
        """Move the projectiles by one tick. Returns the source, victim and skill of each that arrives."""
        flights = self._in_flight
        if not len(flights):
            return []
        offset = nearest_points(self._units, flights["victim"], flights["point"]) - flights["point"]
        rise = self._units.z[flights["victim"]] - flights["z"]
        left = np.hypot(np.abs(offset), rise)
        # No victim outruns its shot.
        stride = np.maximum(flights["speed"], 1.5 * self._units.speed[flights["victim"]]) * DT
        there, share = left <= stride, stride / np.maximum(left, stride)
        flights["stride"], flights["climb"] = offset * share, rise * share
        flights["point"] += flights["stride"]
        flights["z"] += flights["climb"]
        flights["flown"] += stride
        self._in_flight = flights[~there]
        return flights[["source", "victim", "skill"]][there].tolist()

    def shots(self, lag: float) -> ProjectileSnapshot:
        """Return the projectiles as they were `lag` ticks ago, which is at most 1."""
        flights = self._in_flight
        point = flights["point"] - flights["stride"] * lag
        z = flights["z"] - flights["climb"] * lag
        flown = flights["flown"] - np.hypot(np.abs(flights["stride"]), flights["climb"]) * lag
        offset = nearest_points(self._units, flights["victim"], point) - point
        rise = self._units.z[flights["victim"]] - z
        left = np.hypot(np.abs(offset), rise)
        length = flown + left
        return ProjectileSnapshot(
            flights["id"].copy(),
            flights["source"].copy(),
            flights["victim"].copy(),
            to_pairs(point),
            z,
            np.column_stack([to_pairs(offset + (left == 0)), rise]) / (left + (left == 0))[:, None],
            flown / np.maximum(length, 1e-12),
            length,
        )
