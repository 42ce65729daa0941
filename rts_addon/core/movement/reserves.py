"""The ranks behind a fight stand and wait their turn, where they would press on and run on the spot.

A unit stops behind a friend who is shut in by the fight or waits already, so the halt runs back along each
file. It goes on when the ground before it is clear.
"""

import numpy as np

from ..plane import dot
from .bodies import BOUND_FOR_BATTLE, SHUT_IN
from .neighbours import Pairs
from .vectors import direction
from .walkers import Walkers

AHEAD = 0.6  # cosine of the angle within which another is before it


def hold_reserves(walkers: Walkers, pairs: Pairs) -> None:
    """Set `in_reserve` and `open_ahead`."""
    bodies = walkers.bodies
    shut_in = bodies.battle == SHUT_IN
    if not (shut_in.any() or walkers.in_reserve.any()):
        return
    willing = (bodies.battle == BOUND_FOR_BATTLE) & walkers.walking
    stopped = shut_in | (walkers.in_reserve & willing)
    way = direction(walkers.aim - walkers.position) * walkers.walking
    way[shut_in] = np.exp(1j * bodies.heading[shut_in])
    near = (stopped[pairs.first] | stopped[pairs.second]).nonzero()[0]
    first, second, normal = pairs.first[near], pairs.second[near], pairs.normal[near]
    towards, back = dot(way[first], normal), -dot(way[second], normal)
    walkers.in_reserve[:], walkers.open_ahead[:] = False, shut_in
    for own, other, facing, faced in ((first, second, towards, back), (second, first, back, towards)):
        ahead = (facing > AHEAD).nonzero()[0]
        own, other = own[ahead], other[ahead]
        walkers.open_ahead[own] = False
        # Two who face each other do not both wait.
        leads = shut_in[other] | ((faced[ahead] <= 0) & (bodies.battle[other] > 0))
        walkers.in_reserve[own[leads & (bodies.team[own] == bodies.team[other])]] = True
    walkers.in_reserve &= willing
