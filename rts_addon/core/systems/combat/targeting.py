"""Target selection: the enemy that a unit picks by itself.

It takes the nearest that it can hit or run straight at, which is cheap to test for thousands. With none, it
answers an attack on itself or on a friend that it sees. Only then does it search for a path round walls or
to another floor, and few units may do so in one tick.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import to_ticks
from ...base.geometry2d import dot, to_points, unit
from ...navigation.navigator import Navigator
from ...state.activity import ATTACK_MOVING
from ...state.perception import Perception
from ...state.units import NOBODY, Units
from .leash import Leash
from .weapon_reach import WeaponReach

ALARM_TICKS = to_ticks(0.5)  # for which a hit is answered; longer than the time between two scans
SEARCHES, SEARCHES_PER_UNIT = 3, 0.002  # units that may search for a path to an enemy in one scan
SEARCH_PAUSE = to_ticks(2)  # before a unit that has found no way searches again
PATHS_PER_SEARCH = 2  # the nearest reachable enemies, of which one has to have a path within the leash
WARY_TICKS = to_ticks(10)  # for which it then runs straight only where its whole body fits
WARY_WIDTH = 0.9  # of its radius
CLOSING = 0.6  # cosine of the angle within which a march leads towards an enemy

_LONG_AGO = -(10**6)


class TargetSelector:
    """Chooses enemies, and remembers who was hit by whom and who has found no way. Arrays are [N]."""

    def __init__(
        self, units: Units, navigator: Navigator, perception: Perception, reach: WeaponReach, leash: Leash
    ) -> None:
        count = len(units)
        self._units, self._navigator, self._perception = units, navigator, perception
        self._reach, self._leash = reach, leash
        self._attacker = np.full(count, NOBODY)  # who has hit it last
        # The ticks at which it was last hit, last hit somebody, and last found no way to an enemy.
        self._was_hit_at, self._has_hit_at, self._thwarted_at = np.full((3, count), _LONG_AGO)

    def note_hits(self, victims: Ints, attackers: Ints, tick: int) -> None:
        self._attacker[victims], self._was_hit_at[victims], self._has_hit_at[attackers] = (
            attackers,
            tick,
            tick,
        )

    def note_no_way(self, rows: Ints, tick: int) -> None:
        self._thwarted_at[rows] = tick

    def under_fire(self, rows: Ints | slice, tick: int) -> Bools:
        return self._was_hit_at[rows] > tick - ALARM_TICKS

    def choose(
        self, rows: Ints, current: Ints, mobile: Bools, shunned: Bools, tick: int
    ) -> tuple[Ints, Floats]:
        """Return an enemy or NOBODY for each unit, and how far from its post the path goes, if it searched.

        `current` is its enemy now. One that is not `mobile` takes only what is in reach. Enemies marked
        `shunned` count as further off.
        """
        units = self._units
        may_walk, wants_armed = np.zeros((2, len(units)), bool)
        may_walk[rows] = mobile
        wants_armed[rows] = (current != NOBODY) & (self.under_fire(rows, tick) | (units.damage[current] > 0))
        walled_off: list[tuple[Ints, Ints]] = []

        def accept(seekers: Ints, others: Ints) -> Bools:
            wanted = ~wants_armed[seekers] | (units.damage[others] > 0)
            near = wanted & (self._reach.gaps(seekers, others) <= self._reach.length[seekers])
            chases = wanted & may_walk[seekers]
            chases &= self._leash.allows(seekers, others, self._is_aggressor(others, tick))
            passed = near | chases
            wary = ~near & (self._thwarted_at[seekers] > tick - WARY_TICKS)
            walks = np.flatnonzero(passed & (wary | (units.range[seekers] == 0)))
            width = (WARY_WIDTH * units.radius[seekers] * wary)[walks]
            passed[walks] = self._reach.touch.can_touch(seekers[walks], others[walks], width)
            walled_off.append((seekers[chases & ~passed], others[chases & ~passed]))
            return passed

        within = np.where(mobile, np.inf, self._reach.length[rows] * 1.01)
        found, detour = self._perception.nearest_enemies(rows, within, shunned, accept), np.zeros(len(rows))
        free = mobile & ((current == NOBODY) | (wants_armed[rows] & (units.damage[current] == 0)))
        seen = len(walled_off)
        if len(asking := np.flatnonzero(free & (found == NOBODY))):
            found[asking] = self._attackers_near(rows[asking], tick)
            if len(asking := asking[found[asking] != NOBODY]):
                found[asking[~accept(rows[asking], found[asking])]] = NOBODY
        searching = free & (found == NOBODY) & (self._thwarted_at[rows] <= tick - SEARCH_PAUSE)
        if searching.any() and any(len(seekers) for seekers, _ in walled_off):
            seekers, others = np.concatenate(walled_off, axis=1)
            unseen = np.arange(len(seekers)) >= sum(len(each) for each, _ in walled_off[:seen])
            for index in self._whose_turn(rows, searching & np.isin(rows, seekers)).tolist():
                own = seekers == rows[index]
                own[own] = unseen[own] | self._perception.unobstructed(seekers[own], others[own])
                found[index], detour[index] = self._search(rows.item(index), np.unique(others[own]), tick)
        found[self._marches_into_range(rows, found) & (current == NOBODY)] = NOBODY
        return found, detour

    def _is_aggressor(self, rows: Ints, tick: int) -> Bools:
        return self._has_hit_at[rows] > tick - ALARM_TICKS

    def _attackers_near(self, rows: Ints, tick: int) -> Ints:
        """Return who has just hit each unit, or else the nearest friend that it sees, or NOBODY."""
        units = self._units
        victims = np.flatnonzero(self.under_fire(slice(None), tick))
        attackers = self._attacker[victims]
        victims = victims[units.alive[attackers] & (units.team[attackers] != units.team[victims])]
        if not len(victims):
            return np.full(len(rows), NOBODY)
        friends = self._perception.nearest_friends(rows, victims)
        return np.where(friends == NOBODY, NOBODY, self._attacker[friends])

    def _marches_into_range(self, rows: Ints, enemies: Ints) -> Bools:
        """Whether each is a shooter whose march leads towards that enemy, so it can stay in its rank."""
        units = self._units
        velocity = to_points(units.velocity)[rows]
        closing = dot(velocity, unit(units.point[enemies] - units.point[rows])) > CLOSING * np.abs(velocity)
        out_of_range = self._reach.gaps(rows, enemies) > self._reach.length[rows]
        return closing & out_of_range & (units.range[rows] > 0) & units.doing(ATTACK_MOVING, rows)

    def _whose_turn(self, rows: Ints, wanting: Bools) -> Ints:
        """Return the indices of those who may search now: the ones whose last search is longest ago."""
        asking = np.flatnonzero(wanting)
        order = np.lexsort((self._units.lot[rows[asking]], self._thwarted_at[rows[asking]]))
        return asking[order[: SEARCHES + int(SEARCHES_PER_UNIT * len(self._units))]]

    def _search(self, row: int, enemies: Ints, tick: int) -> tuple[int, float]:
        """Return the nearest of the enemies that has a path within the leash, and that path's furthest."""
        units, navigator, rows = self._units, self._navigator, np.full(len(enemies), row)
        radius, height, z = units.radius.item(row), units.height.item(row), units.z[enemies]
        start = np.append(units.position[row], units.z[row])
        spots = navigator.nearest_walkable(units.position[enemies], radius, z, height)
        gaps = np.abs(to_points(spots) - units.point[enemies]) - units.radius[enemies]
        usable = (gaps <= self._reach.length[row]) & navigator.reachable(start, spots, radius, z, height)
        usable &= self._reach.touch.can_touch_from(
            to_points(spots), units.bodies.cylinders(rows).at(z), enemies.tolist()
        )
        post, length = self._leash.disc(rows, enemies, self._is_aggressor(enemies, tick))
        nearest = np.lexsort((units.lot[enemies], self._reach.gaps(rows, enemies)))
        for index in nearest[usable[nearest]][:PATHS_PER_SEARCH].tolist():
            path = navigator.find_path(start, np.append(spots[index], z[index]), radius, height)
            furthest = float(np.abs(to_points(path.corners[:-1]) - post[index]).max(initial=0))
            if furthest <= length[index]:
                return enemies.item(index), furthest
        self._thwarted_at[row] = tick
        return NOBODY, 0.0
