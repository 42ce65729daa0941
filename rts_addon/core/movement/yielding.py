"""Who makes room for whom."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from .plane import TINY
from .walkers import Walkers

IDLE_READINESS = 3.0  # how much sooner an idle unit gives way than a walking one of its size


def stands_firm(walkers: Walkers, rows: Ints, against: Ints) -> Bools:
    """Whether each of the rows leaves it wholly to the other unit to keep clear."""
    team = walkers.bodies.team
    return ~walkers.free[rows] | (
        walkers.walking[against] & ~walkers.walking[rows] & (team[rows] != team[against])
    )


def shares(walkers: Walkers, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Each side's part in making room: the small and the idle do more. Zero for both if neither can."""
    readiness = np.where(walkers.walking, 1, IDLE_READINESS) / walkers.bodies.radius
    of_first = readiness[first] * ~stands_firm(walkers, first, second)
    of_second = readiness[second] * ~stands_firm(walkers, second, first)
    scale = 1 / (of_first + of_second + TINY)
    return of_first * scale, of_second * scale
