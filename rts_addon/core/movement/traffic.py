"""What a unit does when there is no room to step aside: it slows for the one ahead, and keeps right."""

import numpy as np

from ..arrays import Floats
from ..plane import Points, dot
from .pairs import Pairs
from .vectors import TINY, length
from .walkers import Walkers

AHEAD = 0.5  # cosine of the angle within which a neighbour is ahead
IN_LINE = 0.85  # it is in the way if it would be passed nearer than this share of touching
HEADWAY = 0.8  # gap to the unit ahead, as a factor on touching, that is worth full speed
CREEP = 0.45  # share of its speed that a unit keeps in a jam, so that jams loosen
CRUSH = 0.04  # overlap at which it stops pressing forward, so that no pressure builds up
OPPOSED = -0.3  # cosine of the angle beyond which two ways are head on
HELD_UP = 0.5  # share of its speed that a unit must lose to feel the whole urge
HOMING = 10.0  # radii from its goal within which a unit starts no urge, and feels less of it


def room_ahead(walkers: Walkers, velocity: Points, pairs: Pairs) -> Floats:
    """The share of its velocity that each unit can keep without running into the one ahead."""
    speed = length(velocity) + TINY
    way = velocity * (walkers.walking / speed)
    own, other, bearing, pair = pairs.facing(way, 0)
    apart = (pairs.distance / pairs.touch)[pair]
    in_line = (bearing.real > AHEAD) & (np.abs(bearing.imag) * apart < IN_LINE)
    leaving = np.maximum(dot(walkers.velocity[other], way[own]) / speed[own], 0)
    limit = np.minimum(np.where(in_line, leaving + (apart - 1) / HEADWAY + CREEP, 1), 1 + (apart - 1) / CRUSH)
    binding = (limit < 1).nonzero()[0]
    room = np.ones(walkers.count)
    np.minimum.at(room, own[binding], limit[binding])
    return np.maximum(room, 0)


def urge_to_keep_right(walkers: Walkers, wanted: Points, pairs: Pairs, urge: Floats) -> Floats:
    """From 0 to 1. It starts where crowds meet head on, and spreads back, so that they wheel past."""
    speed = length(wanted) + TINY
    way = wanted * (1 / speed)
    lost = np.clip((1 - dot(walkers.velocity, way) / speed) / HELD_UP, 0, 1)
    own, other, _, _ = pairs.facing(way * (lost > 0), AHEAD)
    to_goal = walkers.goal - walkers.position
    way_left = length(to_goal) / (HOMING * walkers.bodies.radius)
    # Those who come at one gap from both sides are bound the same way, and only have to take turns.
    meet = ((way[own] * way[other].conj()).real < OPPOSED).nonzero()[0]
    opposed = (dot(to_goal[own[meet]], to_goal[other[meet]]) < 0) & (way_left[other[meet]] > 1)
    felt = urge[other]
    felt[meet[opposed]] = 1
    some = (felt > 0).nonzero()[0]
    urge = np.zeros(walkers.count)
    np.maximum.at(urge, own[some], felt[some])
    return urge * lost * np.minimum(way_left, 1)
