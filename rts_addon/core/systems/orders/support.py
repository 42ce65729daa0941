"""Keeps the unarmed members of an attacking group near its fighters, and out of the enemy's reach."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, least_of_each, to_pairs, unit
from ...movement.common.broad_phase import pairs_between
from ...movement.crowd import Crowd
from ...state.units import Units
from ..approach.targets import REACH

# Lengths are in the unarmed unit's radii.
CAUTION = 2.0  # that it keeps beyond an enemy's reach
WARNING = 3.0  # further out, where it stops walking up
WARNING_SECONDS = 0.4  # of its own walk, added to that, since it does not look in every tick
NEAR, FAR = 5.0, 9.0  # from the nearest fighter: where it stops following, and where it starts
MAX_PAIRS = 100_000  # with more pairs of an unarmed unit and a fighter, they follow a sample of the fighters


class Support:
    """Steers unarmed units, such as healers, for `AttackMoves`."""

    def __init__(self, units: Units, crowd: Crowd) -> None:
        self._units, self._crowd = units, crowd

    def exposed(self, rows: Ints, fighters: Ints) -> Bools:
        """Whether each unit is about to come within reach of an enemy, ahead of the group's fighters."""
        units = self._units
        enemies, room = self._threats(rows)
        threat = units.point[enemies]
        ahead = np.abs(threat - units.point[rows]) < np.abs(threat - units.point[fighters].mean())
        return (room < self._warning(rows)) & ahead

    def steer(self, rows: Ints, fighters: Ints) -> None:
        """Send each unit out of danger, or else after the nearest fighter, or else let it stand."""
        units, crowd = self._units, self._crowd
        point, radius = units.point[rows], units.radius[rows]
        if len(rows) * len(fighters) > MAX_PAIRS:
            fighters = fighters[units.lot[fighters].argsort()[: MAX_PAIRS // len(rows) + 1]]
        leader = fighters[np.abs(units.point[fighters] - point[:, None]).argmin(axis=1)]
        apart = np.abs(units.point[leader] - point) - units.radius[leader]
        apart += np.abs(units.z[leader] - units.z[rows])
        enemies, room = self._threats(rows)
        # Running from a pursuer would only take it away from those who can help.
        flees = (room < 0) & ((units.range[enemies] > 0) | (apart < FAR * radius))
        follows = apart > np.where(crowd.travelling[rows], NEAR, FAR) * radius
        follows &= room > self._warning(rows) * np.where(crowd.travelling[rows], 1, 1.5)
        away: Points = unit(point - units.point[enemies]) * np.where(flees, radius - room, 0)
        goals, z = np.where(flees, point + away, units.point[leader]), units.z[np.where(flees, rows, leader)]
        going = flees | follows
        crowd.approach(rows[going], to_pairs(goals[going]), z=z[going])
        crowd.halt(rows[~going & crowd.travelling[rows]])

    def _warning(self, rows: Ints) -> Floats:
        return WARNING * self._units.radius[rows] + WARNING_SECONDS * self._units.speed[rows]

    def _threats(self, rows: Ints) -> tuple[Ints, Floats]:
        """Return the armed enemy whose reach is nearest to each unit, and how far that is. It may be inf."""
        units = self._units
        armed = np.flatnonzero(units.alive & (units.damage > 0))
        if not np.ptp(units.team[rows]):
            armed = armed[units.hostile(armed, rows.item(0))]
        found, room = rows.copy(), np.full(len(rows), np.inf)
        if not len(armed):
            return found, room
        reach, margin = np.maximum(units.range, REACH * units.radius), (1 + CAUTION) * units.radius[rows]
        own, enemy = pairs_between(
            units.point[rows], margin + 2 * self._warning(rows), units.point[armed], reach[armed]
        )
        row, enemy = rows[own], armed[enemy]
        real = units.hostile(row, enemy) & ((units.range[enemy] > 0) | units.bodies.on_one_floor(row, enemy))
        order = np.flatnonzero(real)[np.argsort(own[real], kind="stable")]
        own, enemy = own[order], enemy[order]
        gaps = np.abs(units.point[enemy] - units.point[rows[own]]) - reach[enemy] - margin[own]
        worst = least_of_each(own, gaps)
        found[own[worst]], room[own[worst]] = enemy[worst], gaps[worst]
        return found, room
