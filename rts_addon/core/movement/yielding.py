"""Who makes room for whom."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from .vectors import TINY
from .walkers import Walkers


def stands_firm(walkers: Walkers, rows: Ints, against: Ints) -> Bools:
    """Whether each of the rows leaves it wholly to the other unit to keep clear."""
    if walkers.all_give_way:
        return np.zeros(len(rows), bool)
    firm = ~walkers.free[rows]
    if walkers.anyone_leads:
        leading, team = walkers.bodies.leading, walkers.bodies.team
        firm |= leading[rows] & ~leading[against] & walkers.free[against] & (team[rows] == team[against])
    idle = (~walkers.walking[rows]).nonzero()[0]
    enemies = idle[walkers.bodies.team[rows[idle]] != walkers.bodies.team[against[idle]]]
    if len(enemies):
        own, other = rows[enemies], against[enemies]
        # Of two enemies that both stand, the one who came last keeps clear.
        newcomer = walkers.displaced | walkers.at_work
        firm[enemies] |= walkers.walking[other] | (newcomer[other] & ~newcomer[own])
    return firm


def slip_past(walkers: Walkers, first: Ints, second: Ints) -> Bools:
    """Workers in a jam pass through each other, since two-way traffic between trees would lock up."""
    bodies = walkers.bodies
    errands = bodies.errand[first] * bodies.errand[second] * (bodies.team[first] == bodies.team[second])
    squeezing = np.maximum(bodies.squeezing[first], bodies.squeezing[second])
    oncoming = (errands < 0) & walkers.free[first] & walkers.free[second]
    return (errands != 0) & (squeezing + oncoming >= 2)


def shares(walkers: Walkers, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Each side's part in making room: the small and the quick do more. Zero for both if neither can."""
    agility = walkers.pace / walkers.bodies.radius
    of_first = agility[first] * ~stands_firm(walkers, first, second)
    of_second = agility[second] * ~stands_firm(walkers, second, first)
    scale = 1 / (of_first + of_second + TINY)
    return of_first * scale, of_second * scale
