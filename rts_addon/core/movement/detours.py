"""Walking round units that will not give way.

Sidestepping each of them alone leads into the notch between two. So a unit looks at all of them together,
takes the free direction nearest to the one it wants, and keeps to that side until it is past.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..plane import Points
from .neighbours import Neighbours
from .vectors import TINY, direction, length
from .walkers import Walkers
from .yielding import slip_past, stands_firm

TURNS = np.radians(np.arange(-175, 176, 5))  # the directions that are tried, from the wanted one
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
        bearing, width = self._shadows(rows, others, wanted, look_ahead)
        held_up = np.zeros(walkers.count, bool)
        held_up[rows[np.abs(bearing) < width]] = True
        kept = np.flatnonzero(held_up[rows] & (width > 0))
        if len(kept):
            turning = np.flatnonzero(held_up)
            blocked = _blocked_turns(
                turning.searchsorted(rows[kept]), len(turning), bearing[kept], width[kept]
            )
            self._turn(turning, blocked | self._into_wall(turning, wanted))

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
        if self._walkers.bodies.squeezing.any():
            firm &= ~slip_past(self._walkers, rows, others)
        return rows[firm], others[firm]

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

    def _into_wall(self, rows: Ints, wanted: Points) -> Bools:
        away = self._walkers.off_wall[rows] * direction(wanted[rows]).conj()
        blocked, touching = np.zeros((len(rows), len(TURNS)), bool), np.flatnonzero(away)
        blocked[touching] = (away[touching, None] * np.exp(-1j * TURNS)).real < -INTO_WALL
        return blocked


def _blocked_turns(owner: Ints, count: int, bearing: Floats, width: Floats) -> Bools:
    """[count, turns]: whether any of an owner's shadows covers each. They are summed from their two edges."""
    round_, step = len(TURNS) + 1, TURNS[1] - TURNS[0]
    first = np.floor((bearing - width - TURNS[0]) / step).astype(np.intp) + 1
    size = np.ceil((bearing + width - TURNS[0]) / step).astype(np.intp) - first
    first = first % round_ + owner * (2 * round_)  # two rounds, for the shadows that reach behind
    edges = np.bincount(first, minlength=count * 2 * round_) - np.bincount(
        first + size, minlength=count * 2 * round_
    )
    covered = edges.cumsum().reshape(count, 2, round_)
    return (covered[:, 0] + covered[:, 1] > 0)[:, :-1]
