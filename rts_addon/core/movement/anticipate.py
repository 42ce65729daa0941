"""Anticipate steering: sidestep the collisions that are coming, and slow for the unit ahead."""

import numpy as np

from ..arrays import Floats
from ..clock import DT
from .detours import Detours
from .neighbours import Neighbours, Pairs
from .plane import TINY, Points, direction, dot, shorten, sum_by_row
from .settings import MovementSettings
from .walkers import START_TIME, Walkers
from .yielding import shares

BATCH = 16384  # pairs handled at once, so that the arrays stay in the cache
BERTH = 1.15  # the distance at which units plan to pass, as a factor on touching
KEEP_RIGHT = 0.3  # share of that distance by which oncoming units favour passing on the right
DODGE_GAIN = 3.0
DODGE_MOST = 1.0  # share of the pace
DODGE_EASE = 0.3  # share of the change that a dodge makes in a tick
DODGE_FAINT = 0.01  # share of the pace below which a dodge is over
GOAL_FOCUS = 2.0  # radii from its goal within which a unit dodges less and less
HEADWAY = 0.8  # gap to the unit ahead, as a factor on touching, that allows full pace
CREEP = 0.25  # share of its speed that a unit keeps in a jam, so that jams loosen
VEER = 1.3
CRUSH = 0.05
PRESS_CONE = 0.0
AHEAD = 0.5
OPPOSED = -0.3
FOLLOW = 1.0
HELD = 2.0
VEER_EASE = 0.15
VEER_FOCUS = 6.0


class Anticipation:
    def __init__(self, walkers: Walkers, neighbours: Neighbours) -> None:
        self._walkers, self._neighbours = walkers, neighbours
        self._detours = Detours(walkers, neighbours)
        self._dodge = np.zeros(walkers.count, complex)  # a second
        self._veer = np.zeros(walkers.count)  # from 0 to 1
        self._was_walking = np.zeros(walkers.count, bool)

    def velocity(self, apart: Points, pairs: Pairs, settings: MovementSettings) -> Points:
        """The velocity that each unit tries for in this tick."""
        walkers = self._walkers
        going_on = walkers.walking | ~self._was_walking
        self._was_walking = walkers.walking.copy()
        self._dodge *= going_on
        velocity = walkers.velocity * going_on
        wanted = self._detours.bend(walkers.wanted_velocity(), settings)
        pairs = pairs.both_ways()
        wanted = self._keep_right(wanted, pairs)
        self._ease_dodge(self._sidesteps(wanted, settings))
        speed = np.abs(wanted)
        steered = shorten(wanted + self._dodge, np.where(walkers.walking, speed, walkers.pace))
        steered = steered * _room_ahead(walkers, steered, pairs) + apart
        steered = shorten(steered, np.maximum(speed, walkers.pace))
        return velocity + shorten(steered - velocity, walkers.pace * (DT / START_TIME))

    def _keep_right(self, wanted: Points, pairs: Pairs) -> Points:
        """Where crowds meet head on, the front turns right and those behind follow, so that they wheel past."""
        walkers = self._walkers
        way = direction(wanted)
        pairs = pairs.where(dot(way[pairs.first], pairs.normal) > AHEAD)
        own, other = pairs.first, pairs.second
        to_goal = walkers.goal - walkers.position
        opposed = (dot(way[own], way[other]) < OPPOSED) & (dot(to_goal[own], to_goal[other]) < 0)
        need = np.zeros(walkers.count)
        np.maximum.at(need, own, np.where(opposed, 1, self._veer[other] * FOLLOW))
        need *= np.clip(HELD * (1 - dot(walkers.velocity, way) / (np.abs(wanted) + TINY)), 0, 1)
        need *= np.minimum(np.abs(to_goal) / (VEER_FOCUS * walkers.bodies.radius), 1)
        self._veer += (need - self._veer) * VEER_EASE
        self._veer *= (self._veer > 1e-3) & walkers.walking
        return wanted * np.exp(-1j * VEER * self._veer)

    def _ease_dodge(self, sidesteps: Points) -> None:
        walkers = self._walkers
        to_goal = np.abs(walkers.goal - walkers.position) / (GOAL_FOCUS * walkers.bodies.radius)
        focus = np.where(walkers.walking, np.minimum(to_goal, 1), 1)
        self._dodge += (shorten(sidesteps, DODGE_MOST * walkers.pace) * focus - self._dodge) * DODGE_EASE
        self._dodge *= np.abs(self._dodge) > DODGE_FAINT * walkers.pace

    def _sidesteps(self, wanted: Points, settings: MovementSettings) -> Points:
        walkers, neighbours = self._walkers, self._neighbours
        position, radius = walkers.position, walkers.bodies.radius
        course = (walkers.velocity + wanted) / 2 * walkers.walking
        left = np.where(walkers.walking, np.abs(walkers.goal - position), 0)
        rows, steps = [], []
        for start in range(0, len(neighbours.first), BATCH):
            first, second = neighbours.first[start : start + BATCH], neighbours.second[start : start + BATCH]
            closing = course[first] - course[second]
            speed = np.abs(closing)
            seen = (position[second] - position[first]) * closing.conj()
            touch = radius[first] + radius[second]
            threats = np.flatnonzero((seen.real > 0) & (np.abs(seen.imag) < BERTH * touch * speed))
            first, second, closing, touch = first[threats], second[threats], closing[threats], touch[threats]
            seen = seen[threats] / (speed[threats] * touch)
            ahead, aside = seen.real, seen.imag
            oncoming = dot(course[first], course[second]) < 0
            side = np.where(aside + KEEP_RIGHT * oncoming >= 0, 1, -1)
            urgency = np.maximum(1 - (np.abs(seen) - 1) / (settings.look_ahead / 2), 0)
            urgency *= (ahead - 0.5) * touch < left[first] + left[second]
            step = closing * (-1j * DODGE_GAIN) * ((side * BERTH - aside) * urgency / np.maximum(ahead, 1))
            of_first, of_second = shares(walkers, first, second)
            mutual = of_first * of_second > 0
            rows += [first, second]
            steps += [step * (of_first * mutual), step * -(of_second * mutual)]
        if not rows:
            return np.zeros(walkers.count, complex)
        return sum_by_row(np.concatenate(rows), np.concatenate(steps), walkers.count)


def _room_ahead(walkers: Walkers, velocity: Points, pairs: Pairs) -> Floats:
    """The share of its velocity that each unit can keep without running into the one ahead."""
    way = direction(velocity)
    bearing = way[pairs.first] * pairs.normal.conj()
    in_line = (bearing.real > 0.5) & (np.abs(bearing.imag) * pairs.distance < 0.85 * pairs.touch)
    room = np.ones(walkers.count)
    pressing = np.flatnonzero((bearing.real > PRESS_CONE) & (pairs.distance < pairs.touch))
    np.minimum.at(
        room, pairs.first[pressing], 1 - (1 - pairs.distance[pressing] / pairs.touch[pressing]) / CRUSH
    )
    pairs = pairs.where(in_line & walkers.walking[pairs.first])
    leaving = dot(walkers.velocity[pairs.second], way[pairs.first]) / (np.abs(velocity[pairs.first]) + TINY)
    np.minimum.at(
        room, pairs.first, np.maximum(leaving, 0) + (pairs.distance / pairs.touch - 1) / HEADWAY + CREEP
    )
    return np.maximum(room, 0)
