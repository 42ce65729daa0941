"""When a walk ends, and when a unit that made room goes back."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import DT
from .neighbours import Neighbours
from .pairs import Pairs
from .settings import MovementSettings
from .vectors import TINY, length
from .walkers import Walkers

# Lengths are in radii, times in seconds.
REVIEW_TICKS = 3  # between looks at who is stuck
BESIDE = 1.35  # factor on touching within which a unit has come up against another
TIGHT = 0.95  # goals nearer than this share of touching cannot both be reached
EXACT = 1e-6
CLOSE_ENOUGH = 0.3  # for a unit that gets no nearer
ON_IT = 1.0  # this near, a unit has won a goal that others have too
PROGRESS = 0.25  # a smaller gain on its way does not count
BRIEF_WAIT = 0.5
PATIENCE = 150.0  # a unit gives up after the time that this way would take it
PATIENCE_LIMITS = (10.0, 40.0)
BEHIND_A_FIGHT = 8.0  # how much later on an attack-move, whose way opens as the fight goes on
HOPELESS = 5.0  # how much sooner, where units that will not give way shut it out
SHUT_OUT = 8.0  # that is, this near its goal
IN_TRAFFIC = 0.25  # share of the time that counts among other walkers, since a jam passes
DISPLACED = 0.1  # an idle unit that was pushed further than this goes back
CALM = 0.4  # once it has been left alone this long
CARRIED_OFF = 4.0  # or at once from this far
LONGEST_ASIDE = 3.0  # or after this long


class Arrival:
    def __init__(self, walkers: Walkers, neighbours: Neighbours) -> None:
        self._walkers, self._neighbours = walkers, neighbours
        self._calm = np.zeros(walkers.count)  # seconds for which it has not been moved
        self._away = np.zeros(walkers.count)  # seconds for which it has been displaced
        self.busy = False  # somebody has yet to go back

    def finished(self, tick: int) -> Ints:
        """End the walks of those who are there, find their spot taken, or get nowhere."""
        walkers = self._walkers
        active = walkers.walking & walkers.free
        to_goal = length(walkers.goal - walkers.position) / walkers.bodies.radius
        done = active & (to_goal < EXACT)
        if tick % REVIEW_TICKS == 1:  # as a rule that is when units look round, and the pairs are at hand
            pairs = self._neighbours.close()
            self._count_stalls(active, to_goal, pairs)
            radius_time = walkers.bodies.radius / np.maximum(walkers.pace, TINY)
            held_up = walkers.stalled > BRIEF_WAIT + radius_time
            done |= active & held_up & (to_goal < CLOSE_ENOUGH)
            patience = np.clip(PATIENCE * radius_time, *PATIENCE_LIMITS)
            patience[(walkers.bodies.throng != 0) & ~walkers.at_work] *= BEHIND_A_FIGHT
            gives_up = walkers.stalled > patience
            taken = self._spot_taken(pairs, active, settled=~active | held_up | (to_goal < ON_IT))
            taken &= (walkers.bodies.throng == 0) | (to_goal < SHUT_OUT)  # it goes on when the throng lets it
            stops = active & ~done & (gives_up | taken)
            walkers.stranded |= stops & ~taken & walkers.travelling & (to_goal > SHUT_OUT)
            walkers.stand(stops.nonzero()[0])
            done |= stops
        walkers.walking &= ~done
        return done.nonzero()[0]

    def _count_stalls(self, active: Bools, to_goal: Floats, pairs: Pairs) -> None:
        walkers = self._walkers
        left = length(walkers.aim - walkers.position) + walkers.beyond
        gained = active & (left < walkers.least_left - PROGRESS * walkers.bodies.radius)
        np.copyto(walkers.least_left, left, where=gained)
        rate = np.ones(walkers.count)
        rate[pairs.first[active[pairs.second]]] = rate[pairs.second[active[pairs.first]]] = IN_TRAFFIC
        detours = (walkers.detour != 0).nonzero()[0]
        rate[detours] = np.where(to_goal[detours] < SHUT_OUT, HOPELESS, 1)
        walkers.stalled += active * rate * (REVIEW_TICKS * DT)
        walkers.stalled *= ~(gained | walkers.in_reserve)

    def returning(self, pairs: Pairs, settings: MovementSettings) -> Ints:
        """The idle units that should now go back to their spots."""
        walkers = self._walkers
        idle = walkers.free & ~walkers.walking
        self._calm = (self._calm + DT) * (idle & (walkers.velocity == 0))
        if not idle.any():
            walkers.displaced[:] = self.busy = False
            return np.zeros(0, int)
        self._give_up_crowded_spots(pairs, settings)
        away = length(walkers.goal - walkers.position) / walkers.bodies.radius
        walkers.displaced = idle & (away > np.where(walkers.stalled > BRIEF_WAIT, CLOSE_ENOUGH, DISPLACED))
        self.busy = bool(walkers.displaced.any())
        self._away = (self._away + DT) * walkers.displaced
        return np.flatnonzero(
            walkers.displaced & ((self._calm > CALM) | (away > CARRIED_OFF) | (self._away > LONGEST_ASIDE))
        )

    def _give_up_crowded_spots(self, pairs: Pairs, settings: MovementSettings) -> None:
        """Idle units whose spots are too near each other stay wherever separation takes them."""
        walkers = self._walkers
        pairs = pairs.where(~(walkers.walking[pairs.first] | walkers.walking[pairs.second]))
        if len(pairs.first) == 0:
            return
        spot = np.where(walkers.free, walkers.goal, walkers.position)
        crowded = np.abs(spot[pairs.first] - spot[pairs.second]) < pairs.touch * settings.separation_distance
        walkers.stand(np.concatenate([pairs.first[crowded], pairs.second[crowded]]))

    def _spot_taken(self, pairs: Pairs, active: Bools, settled: Bools) -> Bools:
        """Who has come up against a unit that stands on its goal, or that was sent there too and stopped."""
        walkers = self._walkers
        taken = np.zeros(walkers.count, bool)
        pairs = pairs.where(settled[pairs.first] | settled[pairs.second])
        if len(pairs.first) == 0:
            return taken
        pairs = pairs.both_ways()
        pairs = pairs.where(
            active[pairs.first] & settled[pairs.second] & (pairs.distance < BESIDE * pairs.touch)
        )
        own, other, room = pairs.first, pairs.second, TIGHT * pairs.touch
        target = walkers.target[own]
        spot = np.where(walkers.free[other], walkers.goal[other], walkers.position[other])
        nearer = length(np.where(active[other], walkers.position[other], spot) - target) < length(
            walkers.position[own] - target
        )
        same_goal = length(walkers.goal[own] - spot) < room
        same_target = length(walkers.target[other] - target) < room
        # A friend with nothing to do gives up its spot to one who has work there.
        team = walkers.bodies.team
        evicts = (
            walkers.at_work[own] & ~walkers.at_work[other] & walkers.free[other] & (team[own] == team[other])
        )
        taken[own[(same_goal & ~active[other] | (same_goal | same_target) & nearer) & ~evicts]] = True
        return taken
