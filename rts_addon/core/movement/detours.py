"""Walking round units that will not give way.

Sidestepping each of them alone leads into the notch between two. So a unit looks at all of them together,
takes the free direction nearest to the one it wants, and keeps to that side until it is past.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..plane import Points
from .neighbours import Neighbours
from .vectors import direction, length
from .walkers import Walkers
from .yielding import stands_firm

TURNS = np.radians(np.arange(-175, 176, 5))  # the directions that are tried, from the wanted one
STRAIGHT_ON = np.zeros(1)
BERTH = 1.08  # the distance at which to pass, as a factor on touching
BESIDE = 1.5  # and the one within which it has come up to the other
LOYALTY = 3.0  # radians of extra turn that a unit accepts to stay on its side
MEMORY = 4.0  # radii that it must walk straight on to forget the side
INTO_WALL = 0.2  # sine of the angle at which a direction runs into a touched wall
BLOCKED = 100.0  # costs more than any turn


class Detours:
    def __init__(self, walkers: Walkers, neighbours: Neighbours) -> None:
        self._walkers, self._neighbours = walkers, neighbours
        self._last_turn = np.zeros(walkers.count)  # [N]
        self._turned_at = walkers.position.copy()  # [N]

    def choose(self, wanted: Points, look_ahead: float) -> None:
        """Set each unit's `detour` and `aim_covered`."""
        walkers = self._walkers
        walkers.detour[:], walkers.aim_covered[:] = 0, False
        if walkers.all_give_way:
            return
        rows, others = self._firm_neighbours()
        self._notice_covered_aims(rows, others)
        held_up = np.zeros(walkers.count, bool)
        held_up[rows[self._blocks(rows, others, wanted, STRAIGHT_ON, look_ahead)[:, 0]]] = True
        kept = np.flatnonzero(held_up[rows])
        if len(kept):
            kept = kept[np.argsort(rows[kept], kind="stable")]
            blocks = self._blocks(rows[kept], others[kept], wanted, TURNS, look_ahead)
            starts = np.flatnonzero(np.diff(rows[kept], prepend=-1))
            rows = rows[kept[starts]]
            self._turn(rows, np.logical_or.reduceat(blocks, starts) | self._into_wall(rows, wanted))

    def _turn(self, rows: Ints, blocked: Bools) -> None:
        walkers = self._walkers
        recent = length(walkers.position[rows] - self._turned_at[rows]) < MEMORY * walkers.bodies.radius[rows]
        changes_side = TURNS * (self._last_turn[rows] * recent)[:, None] < 0
        cost = np.abs(TURNS) + LOYALTY * changes_side + BLOCKED * blocked
        walkers.detour[rows] = self._last_turn[rows] = TURNS[cost.argmin(axis=1)]
        self._turned_at[rows] = walkers.position[rows]

    def _firm_neighbours(self) -> tuple[Ints, Ints]:
        """Walking units, each with a neighbour that stands firm."""
        active = self._walkers.walking & self._walkers.free
        first, second = self._neighbours.first, self._neighbours.second
        mixed = np.flatnonzero(active[first] != active[second])
        first, second = first[mixed], second[mixed]
        rows, others = np.where(active[first], first, second), np.where(active[first], second, first)
        firm = stands_firm(self._walkers, others, rows)
        return rows[firm], others[firm]

    def _notice_covered_aims(self, rows: Ints, others: Ints) -> None:
        walkers = self._walkers
        touch, centre = walkers.bodies.radius[rows] + walkers.bodies.radius[others], walkers.position[others]
        covered = length(walkers.aim[rows] - centre) < BERTH * touch
        walkers.aim_covered[rows[covered & (length(walkers.position[rows] - centre) < BESIDE * touch)]] = True

    def _blocks(self, rows: Ints, others: Ints, wanted: Points, turns: Floats, look_ahead: float) -> Bools:
        """[pairs, turns]: whether the other is in the way of a walk in that direction."""
        walkers = self._walkers
        radius, centre = walkers.bodies.radius, walkers.position[others]
        berth = BERTH * (radius[rows] + radius[others])
        # A goal right beside the other, or under it, must still be approached.
        berth = np.minimum(berth, 0.99 * length(walkers.goal[rows] - centre))
        reach = np.minimum(length(walkers.aim[rows] - walkers.position[rows]), look_ahead * radius[rows])
        offset = (centre - walkers.position[rows]) * direction(wanted[rows]).conj()
        seen = offset[:, None] * np.exp(-1j * turns)
        return (seen.real > 0) & (length(seen - np.minimum(seen.real, reach[:, None])) < berth[:, None])

    def _into_wall(self, rows: Ints, wanted: Points) -> Bools:
        away = self._walkers.off_wall[rows] * direction(wanted[rows]).conj()
        return (away[:, None] * np.exp(-1j * TURNS)).real < -INTO_WALL
