"""When a walk ends, and when a unit that made room goes back."""

import numpy as np

from ..arrays import Bools, Ints
from ..clock import DT
from .neighbours import Pairs
from .plane import TINY, Points
from .settings import MovementSettings
from .walkers import Walkers

# Lengths are in radii, times in seconds.
EXACT = 1e-6
CLOSE_ENOUGH = 0.3  # for a unit that gets no nearer
PROGRESS = 0.25  # a smaller gain on its way does not count
BRIEF_WAIT = 0.5
PATIENCE = 150.0  # a unit gives up after the time that this way would take it
LEAST_PATIENCE = 10.0
HOPELESS = 5.0  # how much sooner, where units that will not give way shut it out
SHUT_OUT = 8.0  # that is, this near its goal
IN_TRAFFIC = 0.25  # share of the time that counts among other walkers, since a jam passes
DISPLACED = 0.1  # an idle unit that was pushed further than this goes back
CALM = 0.4  # once it has been left alone this long
CARRIED_OFF = 4.0  # or at once from this far
LONGEST_ASIDE = 3.0  # or after this long


class Arrival:
    def __init__(self, walkers: Walkers) -> None:
        self._walkers = walkers
        self._calm = np.zeros(walkers.count)  # seconds for which it has not been moved
        self._away = np.zeros(walkers.count)  # seconds for which it has been displaced
        self.busy = False  # somebody has yet to go back

    def finished(self, pairs: Pairs) -> Ints:
        """End the walks of those who are there, find their spot taken, or get nowhere."""
        walkers = self._walkers
        radius = walkers.bodies.radius
        active = walkers.walking & walkers.free
        left = np.abs(walkers.aim - walkers.position) + walkers.beyond
        gained = left < walkers.least_left - PROGRESS * radius
        np.copyto(walkers.least_left, left, where=gained)
        to_goal = np.abs(walkers.goal - walkers.position) / radius
        shut_out = (walkers.detour != 0) & (to_goal < SHUT_OUT)
        in_traffic = np.zeros(walkers.count, bool)
        in_traffic[pairs.first[active[pairs.second]]] = in_traffic[pairs.second[active[pairs.first]]] = True
        walkers.stalled += active * np.where(
            shut_out, HOPELESS * DT, np.where(in_traffic, IN_TRAFFIC * DT, DT)
        )
        walkers.stalled *= ~gained
        radius_time = radius / np.maximum(walkers.pace, TINY)
        held_up = walkers.stalled > BRIEF_WAIT + radius_time
        there = to_goal < np.where(held_up, CLOSE_ENOUGH, EXACT)
        gives_up = walkers.stalled > np.maximum(PATIENCE * radius_time, LEAST_PATIENCE)
        walkers.walking[active & there] = False
        stops = active & ~there & (gives_up | self._spot_taken(pairs, held_up))
        walkers.stand(np.flatnonzero(stops))
        return np.flatnonzero(active & (there | stops))

    def returning(self, pairs: Pairs, settings: MovementSettings) -> Ints:
        """The idle units that should now go back to their spots."""
        walkers = self._walkers
        idle = walkers.free & ~walkers.walking
        self._calm = (self._calm + DT) * (idle & (walkers.velocity == 0))
        if not idle.any():
            walkers.displaced[:] = self.busy = False
            return np.zeros(0, int)
        self._give_up_crowded_spots(pairs, settings)
        away = np.abs(walkers.goal - walkers.position) / walkers.bodies.radius
        walkers.displaced = idle & (away > np.where(walkers.stalled > BRIEF_WAIT, CLOSE_ENOUGH, DISPLACED))
        self.busy = bool(walkers.displaced.any())
        self._away = (self._away + DT) * walkers.displaced
        return np.flatnonzero(
            walkers.displaced & ((self._calm > CALM) | (away > CARRIED_OFF) | (self._away > LONGEST_ASIDE))
        )

    def _give_up_crowded_spots(self, pairs: Pairs, settings: MovementSettings) -> None:
        """Idle units whose spots are too near each other stay wherever separation takes them."""
        walkers = self._walkers
        pairs = pairs.where(~walkers.walking[pairs.first] & ~walkers.walking[pairs.second])
        spot = np.where(walkers.free, walkers.goal, walkers.position)
        crowded = np.abs(spot[pairs.first] - spot[pairs.second]) < pairs.touch * settings.separation_distance
        walkers.stand(np.concatenate([pairs.first[crowded], pairs.second[crowded]]))

    def _spot_taken(self, pairs: Pairs, held_up: Bools) -> Bools:
        """Who has come up against a unit that stands on its goal, or that was sent there too and stopped."""
        walkers = self._walkers
        taken = np.zeros(walkers.count, bool)
        active = walkers.walking & walkers.free
        settled = ~active | held_up
        pairs = pairs.where(settled[pairs.first] | settled[pairs.second]).both_ways()
        pairs = pairs.where(
            active[pairs.first] & settled[pairs.second] & (pairs.distance < 1.3 * pairs.touch)
        )
        own, other = pairs.first, pairs.second
        room = 0.95 * pairs.touch
        spot: Points = np.where(walkers.free[other], walkers.goal[other], walkers.position[other])
        same_goal = np.abs(walkers.goal[own] - spot) < room
        same_target = (np.abs(walkers.target[own] - walkers.target[other]) < room) & (
            np.abs(spot - walkers.target[own]) < np.abs(walkers.position[own] - walkers.target[own])
        )
        # A friend with nothing to do gives up its spot to one who has work there.
        team = walkers.bodies.team
        evicts = (
            walkers.at_work[own] & ~walkers.at_work[other] & walkers.free[other] & (team[own] == team[other])
        )
        taken[own[(same_goal | same_target) & ~evicts]] = True
        return taken
