"""Walking round units that will not give way.

Sidestepping each of them alone leads into the notch between two. So a unit looks at all of them together,
takes the free direction nearest to the one it wants, and keeps to that side until it is past.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints
from .neighbours import Neighbours
from .plane import Points, direction
from .settings import MovementSettings
from .walkers import Walkers
from .yielding import stands_firm

TURNS = np.radians(np.arange(-170, 171, 5))  # the directions tried, from the wanted one
BERTH = 1.08  # the distance at which to pass, as a factor on touching
LOYALTY = 2.5  # radians of extra turn that a unit accepts to stay on its side
BLOCKED = 100.0  # costs more than any turn


class Detours:
    def __init__(self, walkers: Walkers, neighbours: Neighbours) -> None:
        self._walkers, self._neighbours = walkers, neighbours

    def choose(self, wanted: Points, settings: MovementSettings) -> None:
        """Set each unit's `detour`."""
        walkers = self._walkers
        before, walkers.detour = walkers.detour, np.zeros(walkers.count)
        rows, others = self._firm_neighbours()
        if len(rows) == 0:
            return
        held_up = np.zeros(walkers.count, bool)
        held_up[rows[self._blocks(rows, others, wanted, np.zeros(1), settings)[:, 0]]] = True
        kept = np.flatnonzero(held_up[rows])
        if len(kept) == 0:
            return
        kept = kept[np.argsort(rows[kept], kind="stable")]
        blocks = self._blocks(rows[kept], others[kept], wanted, TURNS, settings)
        rows, starts = np.unique(rows[kept], return_index=True)
        blocked = np.logical_or.reduceat(blocks, starts) | self._into_wall(rows, wanted)
        cost = np.abs(TURNS) + LOYALTY * (TURNS * before[rows, None] < 0) + BLOCKED * blocked
        walkers.detour[rows] = TURNS[cost.argmin(axis=1)]

    def _firm_neighbours(self) -> tuple[Ints, Ints]:
        """Walking units, each with a neighbour that stands firm."""
        walkers = self._walkers
        active = walkers.walking & walkers.free
        team = walkers.bodies.team
        if (active | ~walkers.bodies.solid).all() or (walkers.free.all() and (team == team[0]).all()):
            return np.zeros(0, int), np.zeros(0, int)
        first, second = self._neighbours.first, self._neighbours.second
        mixed = np.flatnonzero(active[first] != active[second])
        first, second = first[mixed], second[mixed]
        rows, others = np.where(active[first], first, second), np.where(active[first], second, first)
        firm = stands_firm(walkers, others, rows)
        return rows[firm], others[firm]

    def _blocks(
        self, rows: Ints, others: Ints, wanted: Points, turns: Floats, settings: MovementSettings
    ) -> Bools:
        """[pairs, turns]: whether the other is in the way of a walk in that direction."""
        walkers = self._walkers
        radius = walkers.bodies.radius
        touch = radius[rows] + radius[others]
        offset = (walkers.position[others] - walkers.position[rows]) * direction(wanted[rows]).conj()
        # A goal right beside the other must stay within reach.
        berth = np.minimum(BERTH * touch, np.abs(walkers.aim[rows] - walkers.position[others]) * 0.99)
        length = np.minimum(
            np.abs(walkers.aim[rows] - walkers.position[rows]), settings.look_ahead * radius[rows]
        )
        seen = offset[:, None] * np.exp(-1j * turns)
        miss = np.abs(seen - np.minimum(seen.real, length[:, None]))
        return (seen.real > 0) & (miss < berth[:, None])

    def _into_wall(self, rows: Ints, wanted: Points) -> Bools:
        away = self._walkers.off_wall[rows] * direction(wanted[rows]).conj()
        return (away[:, None] * np.exp(-1j * TURNS)).real < -0.2
