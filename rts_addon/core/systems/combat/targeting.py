"""Target selection: the enemy that a unit picks by itself.

It takes the nearest that it can hit or run straight at, which is cheap to test for thousands. With none, it
answers an attack on itself or on a friend that it sees. Only then does it search for a path round walls or
to another floor, within a budget, and those next to it share what it finds. Any unit goes before a building.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.clock import to_ticks
from ...base.geometry2d import dot, to_points, unit
from ...base.unit_table import UnitState, per_unit
from ...navigation.navigator import Navigator
from ...state.activity import ATTACK_MOVING
from ...state.perception import Perception
from ...state.units import NOBODY, Units
from .leash import Leash
from .weapon_reach import WeaponReach

ALARM_TICKS = to_ticks(0.5)  # for which a hit is answered; longer than the time between two scans
# Searches have a budget for each tick, in mesh edges. What they do not use is saved for so many ticks.
WORK, WORK_PER_UNIT, SAVED_TICKS = 40, 0.04, 40
WORK_PER_SEARCH = 150  # besides its paths
SHARED_WITHIN = 12.0  # radii from a unit that has found a way, within which its friends take that way too
SEARCH_PAUSE = to_ticks(2)  # before a unit that has found no way searches again
PATHS_PER_SEARCH = 2  # the nearest reachable enemies, of which one has to have a path within the leash
WARY_TICKS = to_ticks(10)  # for which it then runs straight only where its whole body fits
WARY_WIDTH = 0.9  # of its radius
FEW_PAIRS = 4000  # of a seeker and any unit, up to which all are measured before a scan
CLOSING = 0.6  # cosine of the angle within which a march leads towards an enemy

_LONG_AGO = -(10**6)


class TargetSelector(UnitState):
    """Chooses enemies, and remembers who was hit by whom and who has found no way. Arrays are [N]."""

    _attacker = per_unit(NOBODY)  # who has hit it last
    # The ticks at which it was last hit, last hit somebody, and last found no way to an enemy.
    _was_hit_at = per_unit(_LONG_AGO)
    _has_hit_at = per_unit(_LONG_AGO)
    _thwarted_at = per_unit(_LONG_AGO)

    def __init__(
        self, units: Units, navigator: Navigator, perception: Perception, reach: WeaponReach, leash: Leash
    ) -> None:
        units.table.attach(self)
        self._units, self._navigator, self._perception = units, navigator, perception
        self._reach, self._leash = reach, leash
        self.on_grow()
        self._last_hit_at = _LONG_AGO  # on any unit
        self._paid_until = -np.inf  # the tick whose budget pays for the last search

    def on_grow(self) -> None:
        self._work = WORK + WORK_PER_UNIT * len(self._units)

    def note_hits(self, victims: Ints, attackers: Ints, tick: int) -> None:
        self._attacker[victims] = attackers
        self._was_hit_at[victims] = self._has_hit_at[attackers] = self._last_hit_at = tick

    def forget_hits(self) -> None:
        self._was_hit_at[:] = _LONG_AGO

    def recent_attackers(self, tick: int) -> Ints:
        """Return the rows of those whose hits may still be answered."""
        return self._attacker[self.under_fire(slice(None), tick)]

    def note_no_way(self, rows: Ints, tick: int) -> None:
        self._thwarted_at[rows] = tick

    def under_fire(self, rows: Ints | slice, tick: int) -> Bools:
        return self._was_hit_at[rows] > tick - ALARM_TICKS

    def may_find_any(self, rows: Ints, tick: int) -> bool:
        """A quick test for a small game. False if these units see no enemy, and nobody is under fire."""
        units = self._units
        if len(rows) * len(units) > FEW_PAIRS or self._last_hit_at > tick - ALARM_TICKS:
            return True
        gaps = np.abs(units.point - units.point[rows, None]) - (units.radius + units.half_length)
        seeker, other = ((gaps < units.vision[rows, None]) & units.alive).nonzero()
        return any_of(units.hostile(rows[seeker], other))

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
            wanted &= self._reach.can_engage(seekers, others)
            near = wanted & (self._reach.gaps(seekers, others) <= self._reach.length[seekers])
            chases = wanted & may_walk[seekers]
            chases &= self._leash.allows(seekers, others, self._is_aggressor(others, tick))
            passed = near | chases
            wary = ~near & (self._thwarted_at[seekers] > tick - WARY_TICKS)
            walks = (passed & (wary | (units.range[seekers] == 0))).nonzero()[0]
            width = (WARY_WIDTH * units.radius[seekers] * wary)[walks]
            passed[walks] = self._reach.touch.can_touch(seekers[walks], others[walks], width)
            walled_off.append((seekers[chases & ~passed], others[chases & ~passed]))
            return passed

        within = np.where(
            mobile,
            np.inf,
            self._reach.length[rows] * 1.01
            + units.half_length[rows]
            + units.radius[rows] * units.building[rows],
        )
        found, detour = self._perception.nearest_enemies(rows, within, shunned, accept), np.zeros(len(rows))
        free = mobile & ((current == NOBODY) | (wants_armed[rows] & (units.damage[current] == 0)))
        buildings = np.full(len(rows), NOBODY)
        if units.outlines:
            asking = ((found == NOBODY) & ((current == NOBODY) | units.building[current])).nonzero()[0]
            buildings[asking] = self._perception.nearest_enemies(
                rows[asking], within[asking], shunned, accept, True
            )
        seen = len(walled_off)
        if self._last_hit_at > tick - ALARM_TICKS and len(asking := (free & (found == NOBODY)).nonzero()[0]):
            found[asking] = self._attackers_near(rows[asking], tick)
            if len(asking := asking[found[asking] != NOBODY]):
                found[asking[~accept(rows[asking], found[asking])]] = NOBODY
        found = np.where(found == NOBODY, buildings, found)
        searching = free & (found == NOBODY) & (self._thwarted_at[rows] <= tick - SEARCH_PAUSE)
        if self._paid_until <= tick and any(len(each) for each, _ in walled_off) and searching.any():
            seekers, others = np.concatenate(walled_off, axis=1)
            heard = np.arange(len(seekers)) >= sum(len(each) for each, _ in walled_off[:seen])
            asking = (searching & np.isin(rows, seekers)).nonzero()[0]
            found[asking], detour[asking] = self._search_in_turn(rows[asking], seekers, others, heard, tick)
        if len(new := ((found != NOBODY) & (current == NOBODY)).nonzero()[0]):
            found[new[self._marches_into_range(rows[new], found[new])]] = NOBODY
        return found, detour

    def _is_aggressor(self, rows: Ints, tick: int) -> Bools:
        return self._has_hit_at[rows] > tick - ALARM_TICKS

    def _attackers_near(self, rows: Ints, tick: int) -> Ints:
        """Return who has just hit each unit, or else the nearest friend that it sees, or NOBODY."""
        units = self._units
        victims = self.under_fire(slice(None), tick).nonzero()[0]
        attackers = self._attacker[victims]
        victims = victims[units.alive[attackers] & ~units.friends(attackers, victims)]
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

    def _search_in_turn(
        self, rows: Ints, seekers: Ints, others: Ints, heard: Bools, tick: int
    ) -> tuple[Ints, Floats]:
        """Let units search while the budget lasts, first those whose last failure is longest ago.

        `others` are the candidates of `seekers`. Each has to be in sight, unless it was `heard` attacking.
        """
        units, found, detour = self._units, np.full(len(rows), NOBODY), np.zeros(len(rows))
        for index in np.lexsort((units.lot[rows], self._thwarted_at[rows])).tolist():
            if self._paid_until > tick or found[index] != NOBODY:
                continue
            own = seekers == (row := rows.item(index))
            own[own] = heard[own] | self._perception.unobstructed(seekers[own], others[own])
            enemy, furthest = self._search(row, np.unique(others[own]), tick)
            if enemy != NOBODY:
                sharing = (found == NOBODY) & (self._may_follow(rows, row, enemy, tick) | (rows == row))
                found[sharing] = enemy
                detour[sharing] = furthest + np.abs(units.point[rows[sharing]] - units.point[row])
        return found, detour

    def _may_follow(self, rows: Ints, leader: int, enemy: int, tick: int) -> Bools:
        """Whether the way that a friend has found to its enemy is good for each of these units too."""
        units, enemies = self._units, np.full(len(rows), enemy)
        good = np.abs(units.point[rows] - units.point[leader]) < SHARED_WITHIN * units.radius[rows]
        for stat in units.team, units.stance, units.radius, units.height, units.medium:
            good &= stat[rows] == stat[leader]
        good &= self._reach.can_engage(rows, enemies)
        good &= self._leash.allows(rows, enemies, self._is_aggressor(enemies, tick))
        rows = rows[good]
        good[good] = self._reach.touch.can_touch(
            rows, np.full(len(rows), leader), WARY_WIDTH * units.radius[rows]
        )
        return good

    def _search(self, row: int, enemies: Ints, tick: int) -> tuple[int, float]:
        """Return the nearest of the enemies that has a path within the leash, and that path's furthest."""
        navigator = self._navigator.within(self._units.medium[row])
        units, rows = self._units, np.full(len(enemies), row)
        self._paid_until = max(self._paid_until, tick - SAVED_TICKS) + WORK_PER_SEARCH / self._work
        radius, height, z = units.radius.item(row), units.height.item(row), units.z[enemies]
        start = np.append(units.position[row], units.z[row])
        spots = navigator.nearest_walkable(units.position[enemies], radius, z, height)
        gaps = np.abs(to_points(spots) - units.point[enemies]) - units.radius[enemies]
        usable = (gaps <= self._reach.length[row] + units.half_length[row]) & navigator.reachable(
            start, spots, radius, z, height
        )
        usable &= self._reach.touch.can_touch_from(
            to_points(spots), units.bodies.cylinders(rows).at(z), enemies.tolist()
        )
        post, length = self._leash.disc(rows, enemies, self._is_aggressor(enemies, tick))
        nearest = np.lexsort((units.lot[enemies], self._reach.gaps(rows, enemies)))
        for index in nearest[usable[nearest]][:PATHS_PER_SEARCH].tolist():
            before = navigator.work_done
            path = navigator.find_path(start, np.append(spots[index], z[index]), radius, height)
            self._paid_until += (navigator.work_done - before) / self._work
            furthest = float(np.abs(to_points(path.corners[:-1]) - post[index]).max(initial=0))
            if furthest <= length[index]:
                return enemies.item(index), furthest
        self._thwarted_at[row] = tick
        return NOBODY, 0.0
