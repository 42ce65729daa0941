"""Anticipate steering: go round what stands firm, sidestep what is coming, and slow for what is ahead.

Like people, units look round less often than they take a step, and ease into what they decide.
"""

import numpy as np

from ..arrays import Floats
from ..clock import DT
from ..plane import Points
from .detours import Detours
from .neighbours import Neighbours
from .pairs import Pairs
from .reserves import hold_reserves
from .settings import MovementSettings
from .sidestep import sidesteps
from .traffic import room_ahead, urge_to_keep_right
from .vectors import length, shorten
from .walkers import START_TIME, Walkers

LOOK_EVERY = 0.65  # radii that the quickest unit walks between two looks round
MOST_TICKS = 3  # between two looks
DODGE_EASE = 0.3  # share of a change that is taken up in a tick
DODGE_MOST = 2.0  # factor on the pace; more than 1 turns a unit by more than 45 degrees
VEER_EASE = 0.15
VEER = 1.3  # radians to the right, at the full urge
FAINT = 0.01  # share of the most, below which a dodge or an urge is over
GOAL_FOCUS = 2.0  # radii from its goal within which a unit dodges less and less


class Anticipation:
    """Every array is [N]."""

    def __init__(self, walkers: Walkers, neighbours: Neighbours) -> None:
        self._walkers, self._neighbours = walkers, neighbours
        self._detours = Detours(walkers, neighbours)
        self._wait = 0  # ticks until the next look
        self._was_walking = np.zeros(walkers.count, bool)
        self._sidestep = np.zeros(walkers.count, complex)  # as last decided, a second
        self._dodge = np.zeros(walkers.count, complex)  # that, eased
        self._urge = np.zeros(walkers.count)  # to keep right, eased
        self._room: Floats = np.ones(walkers.count)  # share of its speed that the unit ahead leaves it
        self._bend: Points = np.ones(walkers.count, complex)  # turns the wanted velocity

    def velocity(self, apart: Points, settings: MovementSettings) -> Points:
        """The velocity that each unit tries for in this tick. `apart` is separation, a second."""
        walkers = self._walkers
        self._drop_old_plans()
        self._wait -= 1
        if looks := self._wait <= 0:
            hold_reserves(walkers, pairs := self._neighbours.close())
        wanted = walkers.wanted_velocity()
        if looks:
            self._look_round(wanted, pairs, settings)
        self._dodge += (self._sidestep - self._dodge) * DODGE_EASE
        self._dodge *= length(self._dodge) > FAINT * walkers.pace
        speed = length(wanted)
        steered = shorten(wanted * self._bend + self._dodge, np.where(walkers.walking, speed, walkers.pace))
        if looks:
            self._room = room_ahead(walkers, steered, pairs)
        steered = steered * self._room + apart
        steered = shorten(steered, np.maximum(speed, walkers.pace))
        quickest = np.maximum(walkers.pace, walkers.bodies.speed) * (DT / START_TIME)
        return walkers.velocity + shorten(steered - walkers.velocity, quickest)

    def _drop_old_plans(self) -> None:
        walkers = self._walkers
        stopped = (self._was_walking & ~walkers.walking).nonzero()[0]
        self._was_walking = walkers.walking.copy()
        if not len(stopped):
            return
        walkers.velocity[stopped] = self._dodge[stopped] = self._sidestep[stopped] = self._urge[stopped] = 0
        self._bend[stopped] = 1

    def _look_round(self, wanted: Points, pairs: Pairs, settings: MovementSettings) -> None:
        walkers = self._walkers
        radius = walkers.bodies.radius
        stride = (walkers.pace / radius).max(initial=0, where=walkers.walking) * DT
        self._wait = int(np.clip(LOOK_EVERY / max(stride, LOOK_EVERY / MOST_TICKS) + 0.01, 1, MOST_TICKS))
        self._detours.choose(wanted, settings.look_ahead)
        urge = urge_to_keep_right(walkers, wanted, pairs, self._urge) * (walkers.detour == 0)
        self._urge += (urge - self._urge) * (1 - (1 - VEER_EASE) ** self._wait)
        self._urge *= self._urge > FAINT
        turn = (walkers.detour - VEER * self._urge).astype(np.float32)  # whose sines are far quicker
        self._bend.real, self._bend.imag = np.cos(turn), np.sin(turn)
        step = sidesteps(walkers, self._neighbours, wanted * self._bend, settings.look_ahead)
        to_goal = length(walkers.goal - walkers.position) / (GOAL_FOCUS * radius)
        self._sidestep[:] = shorten(step, DODGE_MOST * walkers.pace) * np.where(
            walkers.walking, np.minimum(to_goal, 1), 1
        )
