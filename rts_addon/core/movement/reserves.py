"""The ranks behind a fight or a busy place of work wait their turn, where they would run on the spot.

A unit stops behind one of its throng who is shut in or waits already, so the halt runs back along each
file. It goes on when the ground before it is clear.
"""

import numpy as np

from ..plane import dot
from .pairs import Pairs
from .vectors import direction
from .walkers import Walkers

AHEAD = 0.6  # cosine of the angle within which another is before it


def hold_reserves(walkers: Walkers, pairs: Pairs) -> None:
    """Set `in_reserve` and `open_ahead`."""
    throng, shut_in = walkers.bodies.throng, walkers.bodies.shut_in
    if not (shut_in.any() or walkers.in_reserve.any()):
        return
    willing = (throng != 0) & walkers.walking & ~shut_in
    stopped = shut_in | (walkers.in_reserve & willing)
    way = direction(walkers.aim - walkers.position) * walkers.walking
    way[shut_in] = np.exp(1j * walkers.bodies.heading[shut_in])
    own, other, bearing, _ = pairs.facing(way, AHEAD)
    walkers.in_reserve[:], walkers.open_ahead[:] = False, shut_in
    walkers.open_ahead[own] = False
    # Two who face each other do not both wait, and one that is right behind the front looks for a gap in it.
    leads = shut_in[other] | (dot(way[other], bearing * way[own]) > 0)
    waits = leads & (stopped[own] | stopped[other]) & (throng[own] == throng[other])
    walkers.in_reserve[own[waits]] = True
    walkers.in_reserve &= willing
