"""Walking round units that will not give way.

Sidestepping each of them alone leads into the notch between two. So a unit looks at all of them together,
takes the free direction nearest to the one it wants, and keeps to that side until it is past.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..plane import Points
from .neighbours import Neighbours
from .vectors import TINY, direction, length
from .walkers import Walkers
from .yielding import slip_past, stands_firm

WAYS = 64  # the directions that are tried. Each is a bit, the lowest straight back and the rest to its left
STEP = 2 * np.pi / WAYS
BERTH = 1.08  # the distance at which to pass, as a factor on touching
BESIDE = 1.5  # and the one within which it has come up to the other
LOYALTY = 3.0  # radians of extra turn that a unit accepts to stay on its side
MEMORY = 4.0  # radii that it must walk straight on to forget the side
INTO_WALL = 0.2  # sine of the angle at which a direction runs into a touched wall
BLOCKED = 100.0  # costs more than any turn

_ALL, _HALF, _ONE = np.uint64(2**WAYS - 1), np.uint64(WAYS // 2), np.uint64(1)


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
        bearing, width = self._shadows(rows, others, wanted, look_ahead)
        held_up = np.zeros(walkers.count, bool)
        held_up[rows[np.abs(bearing) < width]] = True
        kept = np.flatnonzero(held_up[rows] & (width > 0))
        if len(kept):
            blocked = np.zeros(walkers.count, np.uint64)
            np.bitwise_or.at(blocked, rows[kept], _ways_within(bearing[kept], width[kept]))
            turning = np.flatnonzero(held_up)
            if len(walled := turning[walkers.off_wall[turning] != 0]):
                to_wall = np.angle(-walkers.off_wall[walled] * wanted[walled].conj())
                blocked[walled] |= _ways_within(to_wall, np.arccos(INTO_WALL))
            self._turn(turning, ~blocked[turning])

    def _turn(self, rows: Ints, free: Ints) -> None:
        """Take the nearest of the free ways. With none, go straight on."""
        walkers = self._walkers
        lefts, rights = free >> _HALF, free & (_ALL >> _HALF) & ~_ONE
        left = _highest_bit(lefts & (~lefts + _ONE)) * STEP
        right = (WAYS // 2 - _highest_bit(rights)) * STEP
        recent = length(walkers.position[rows] - self._turned_at[rows]) < MEMORY * walkers.bodies.radius[rows]
        side = np.sign(self._last_turn[rows]) * recent
        goes_left = left - LOYALTY * side + BLOCKED * (lefts == 0) < right + BLOCKED * (rights == 0)
        turn = np.where(goes_left | (left == 0), left * (lefts != 0), -right * (rights != 0))
        walkers.detour[rows] = self._last_turn[rows] = turn
        self._turned_at[rows] = walkers.position[rows]

    def _firm_neighbours(self) -> tuple[Ints, Ints]:
        """Walking units, each with a neighbour that stands firm."""
        active = self._walkers.walking & self._walkers.free
        first, second = self._neighbours.first, self._neighbours.second
        mixed = np.flatnonzero(active[first] != active[second])
        first, second = first[mixed], second[mixed]
        rows, others = np.where(active[first], first, second), np.where(active[first], second, first)
        firm = stands_firm(self._walkers, others, rows) & self._walkers.bodies.solid[others]
        if self._walkers.bodies.squeezing.any():
            firm &= ~slip_past(self._walkers, rows, others)
        kept = (firm & ~self._walkers.in_reserve[rows]).nonzero()[0]
        return rows[kept], others[kept]

    def _notice_covered_aims(self, rows: Ints, others: Ints) -> None:
        walkers = self._walkers
        touch, centre = walkers.bodies.radius[rows] + walkers.bodies.radius[others], walkers.position[others]
        covered = length(walkers.aim[rows] - centre) < BERTH * touch
        walkers.aim_covered[rows[covered & (length(walkers.position[rows] - centre) < BESIDE * touch)]] = True

    def _shadows(self, rows: Ints, others: Ints, wanted: Points, look_ahead: float) -> tuple[Floats, Floats]:
        """The other's bearing from the wanted way, and how far to each side of that it is in the way."""
        walkers = self._walkers
        radius, centre = walkers.bodies.radius, walkers.position[others]
        berth = BERTH * (radius[rows] + radius[others])
        # A goal right beside the other, or under it, must still be approached.
        berth = np.minimum(berth, 0.99 * length(walkers.goal[rows] - centre))
        reach = np.minimum(length(walkers.aim[rows] - walkers.position[rows]), look_ahead * radius[rows])
        offset = (centre - walkers.position[rows]) * direction(wanted[rows]).conj()
        distance = length(offset)
        tangent = np.maximum(distance**2 - berth**2, 0)  # squared
        grazing = np.minimum(np.sqrt(tangent), reach)  # the length of the walk that just touches its berth
        return np.angle(offset), np.arccos(
            np.minimum((grazing**2 + tangent) / (2 * grazing * distance + TINY), 1)
        )


def _ways_within(bearing: Floats, width: Floats | float) -> Ints:
    """The bits of the directions that are less than the width from the bearing."""
    first = np.floor((bearing - width) * (1 / STEP)).astype(np.int64) + 1
    count = np.ceil((bearing + width) * (1 / STEP)).astype(np.int64) - first
    run, by = (_ONE << count.astype(np.uint64)) - _ONE, ((first + WAYS // 2) & (WAYS - 1)).astype(np.uint64)
    return (run << by) | (run >> _ONE >> (np.uint64(WAYS - 1) - by))


def _highest_bit(bits: Ints) -> Ints:
    return np.frexp(bits.astype(float))[1] - 1
