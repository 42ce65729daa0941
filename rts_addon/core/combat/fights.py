"""Who attacks whom: picking an enemy by stance, closing in on it, and letting it go."""

from collections.abc import Callable

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import to_ticks
from ..events import Journal
from ..jobs.errands import REACH, Errands
from ..movement.crowd import Crowd
from ..perception import Perception
from ..plane import to_pairs
from ..units import NOBODY, Units
from .spec import STANCES
from .weapons import Weapons

LOOK_TICKS, LOOK_BATCHES = 12, 4  # each looks round once in so many ticks, in one of so many batches
FOLLOW_THROUGH = 3.0  # radii beyond its reach at which a swing still lands on a target that backs off
LEASH = 0.5  # share of its vision that a defensive unit goes from its post
GIVES_UP_TICKS = to_ticks(3)  # for which a unit that found no way to an enemy chases none

_AGGRESSIVE, _DEFENSIVE, _HOLD, _PASSIVE = range(len(STANCES))


class Fights:
    """Arrays are [N]."""

    def __init__(
        self,
        units: Units,
        perception: Perception,
        errands: Errands,
        crowd: Crowd,
        weapons: Weapons,
        journal: Journal,
    ) -> None:
        count = len(units)
        self._units, self._perception, self._errands = units, perception, errands
        self._crowd, self._weapons, self._journal = crowd, weapons, journal
        self.enemy = np.full(count, NOBODY)
        self.ordered = np.zeros(count, bool)  # to attack this very enemy, whatever its stance
        self.in_passing = np.zeros(count, bool)  # it shoots as it marches
        self._provoked = np.zeros(count, bool)  # its enemy has hit it, perhaps from out of sight
        self._engaged = np.zeros(count, bool)  # it stands at its enemy
        self._post = np.full(count, np.nan, complex)  # where a defensive unit goes back to
        self._balked_until = np.zeros(count, int)
        self._bereft = np.zeros(count, bool)  # it has just lost its enemy, and looks for the next at once
        self.refresh()

    def refresh(self) -> None:
        units = self._units
        self._reach = np.maximum(units.range, REACH * units.radius)  # from its centre to the enemy's rim
        self._fires_moving = (units.of_types("fires_on_the_move") > 0) & (units.range > 0)
        self._weapons.refresh()

    def can_attack(self, rows: Ints, enemy: int) -> Bools:
        units = self._units
        return (units.team[rows] != units.team[enemy]) & (units.damage[rows] > 0) & units.alive[enemy]

    def assign(self, rows: Ints, enemy: int) -> None:
        """A second click on its enemy does not restart a unit's swing."""
        fresh = rows[(self.enemy[rows] != enemy) | self.in_passing[rows]]
        self.dismiss(fresh)
        self._crowd.halt(fresh)
        self._take_on(fresh, np.full(len(fresh), enemy))
        self.ordered[rows], self._post[rows] = True, np.nan

    def dismiss(self, rows: Ints) -> None:
        if len(fighting := rows[self._units.fighting[rows]]):
            self._let_go(fighting)
        self._post[rows], self._bereft[rows] = np.nan, False

    def answer(self, victims: Ints, attackers: Ints, watchful: Bools) -> None:
        """Those who have nothing better to do hit back, even at what they do not see."""
        units = self._units
        keen = watchful[victims] & ~units.fighting[victims] & self._may_chase(victims)
        keen &= units.alive[attackers] & (units.team[victims] != units.team[attackers])
        keen &= self._within_leash(victims, attackers)
        if keen.any():
            rows, first = np.unique(victims[keen], return_index=True)
            self._take_on(rows, attackers[keen][first])
            self._provoked[rows] = True

    def in_reach(self, rows: Ints, enemies: Ints) -> Bools:
        near = self._gaps(rows, enemies) <= self._reach[rows]
        shoots = np.flatnonzero(near & (self._units.range[rows] > 0))
        near[shoots] = self._perception.unobstructed(rows[shoots], enemies[shoots])
        return near

    def step(self, may_fight: Callable[[], tuple[Bools, Bools]]) -> None:
        """`may_fight` tells the watchful units, and the marching ones, who at most fire in passing."""
        units, tick = self._units, self._journal.tick
        if len(units.teams) < 2:  # there has never been an enemy
            return
        self._land_strokes(tick)
        self._weapons.step()
        units.end_strokes(units.fighting, tick)
        free = ~units.stroking & ~units.reeling(tick)
        self._drop_lost_enemies(np.flatnonzero(units.fighting & free), tick)
        watchful, marching = may_fight()
        self._look_round(watchful, marching & self._fires_moving, free, tick)
        self._close_in(np.flatnonzero(units.fighting & free), tick)
        self._go_back()

    def _gaps(self, rows: Ints, enemies: Ints) -> Floats:
        return np.abs(self._units.point[enemies] - self._units.point[rows]) - self._units.radius[enemies]

    def _may_chase(self, rows: Ints) -> Bools:
        units = self._units
        able = (units.speed[rows] > 0) & (units.damage[rows] > 0) & (units.stance[rows] < _HOLD)
        return able & (self._balked_until[rows] <= self._journal.tick)

    def _within_leash(self, rows: Ints, enemies: Ints) -> Bools:
        units = self._units
        near = self._gaps(rows, enemies) <= LEASH * units.vision[rows] + self._reach[rows]
        return near | (units.stance[rows] == _AGGRESSIVE)

    def _take_on(self, rows: Ints, enemies: Ints) -> None:
        units = self._units
        self.enemy[rows], units.fighting[rows], self._bereft[rows] = enemies, True, False
        guards = rows[(units.stance[rows] == _DEFENSIVE) & np.isnan(self._post[rows])]
        self._post[guards] = units.point[guards]

    def _let_go(self, rows: Ints) -> None:
        for row in rows.tolist():
            self._errands.drop(row)
        self.enemy[rows] = NOBODY
        for flags in (self.ordered, self.in_passing, self._provoked, self._engaged):
            flags[rows] = False
        self._units.fighting[rows] = self._units.stroking[rows] = False

    def _land_strokes(self, tick: int) -> None:
        units = self._units
        if len(rows := units.strokes_landing(units.fighting, tick)):
            enemies = self.enemy[rows]
            lands = self._gaps(rows, enemies) <= self._reach[rows] + FOLLOW_THROUGH * units.radius[rows]
            lands = (lands | (units.range[rows] > 0)) & units.alive[enemies]
            self._weapons.release(rows[lands], enemies[lands])

    def _drop_lost_enemies(self, rows: Ints, tick: int) -> None:
        if not len(rows):
            return
        units, enemies = self._units, self.enemy[rows]
        gaps, failed = self._gaps(rows, enemies), self._errands.failed[rows]
        for row in rows[failed & self.ordered[rows]].tolist():
            self._journal.complain(units.ids[row], f"cannot reach {units.ids[self.enemy[row]]}")
        self._balked_until[rows[failed]] = tick + GIVES_UP_TICKS
        sight = (
            np.maximum(units.vision[rows], units.range[enemies] * self._provoked[rows]) + units.radius[rows]
        )
        strayed = np.abs(units.point[rows] - self._post[rows]) > LEASH * units.vision[rows]
        self._balked_until[rows[strayed]] = tick + GIVES_UP_TICKS
        chases = (gaps <= sight) & self._may_chase(rows) & ~self.in_passing[rows]
        keeps = (chases | (gaps <= self._reach[rows])) & (units.stance[rows] != _PASSIVE)
        keeps = (keeps | self.ordered[rows]) & ~failed & (units.damage[rows] > 0)
        keeps &= units.alive[enemies] & (units.team[enemies] != units.team[rows])
        keeps &= ~self.in_passing[rows] | self._crowd.travelling[rows]
        if len(lost := rows[~keeps]):
            self._crowd.halt(lost[~self.in_passing[lost]])
            self._let_go(lost)
            self._bereft[lost] = True

    def _look_round(self, watchful: Bools, passing: Bools, free: Bools, tick: int) -> None:
        """A unit that is still closing in takes a nearer enemy, and one that finds no room takes another."""
        units, errands = self._units, self._errands
        turn = self._bereft.copy()
        self._bereft[:] = False
        if tick % (LOOK_TICKS // LOOK_BATCHES) == 1:
            turn[tick * LOOK_BATCHES // LOOK_TICKS % LOOK_BATCHES :: LOOK_BATCHES] = True
        if not len(rows := np.flatnonzero(turn & free)):
            return
        closing = (
            errands.waiting[rows] | errands.held_up[rows] | (errands.walking[rows] & ~self.ordered[rows])
        )
        rows = rows[np.where(units.fighting[rows], closing, watchful[rows] | passing[rows])]
        rows = rows[(units.damage[rows] > 0) & (units.stance[rows] != _PASSIVE)]
        if not len(rows):
            return
        stays = errands.held_up[rows] | self._crowd.in_reserve[rows]
        stays |= ~(self._may_chase(rows) & (watchful[rows] | units.fighting[rows]))
        within = np.where(stays, self._reach[rows] * 1.01, np.inf)
        enemies = self._perception.nearest_enemies(rows, within, shunned=errands.surrounded)
        new = (enemies != NOBODY) & (enemies != self.enemy[rows])
        new &= ~(errands.waiting[rows] & errands.surrounded[enemies])
        stays = stays[new]
        rows, enemies = rows[new], enemies[new]
        passes, gaps = ~watchful[rows] & ~units.fighting[rows], self._gaps(rows, enemies)
        chases = ~stays & self._within_leash(rows, enemies)
        takes = chases | (gaps <= self._reach[rows])
        rows, enemies, passes = rows[takes], enemies[takes], passes[takes]
        self._let_go(rows[units.fighting[rows]])
        self._take_on(rows, enemies)
        self.in_passing[rows] = passes
        self._post[rows[passes]] = np.nan

    def _close_in(self, rows: Ints, tick: int) -> None:
        if not len(rows):
            return
        units, errands, enemies = self._units, self._errands, self.enemy[rows]
        there, passing = self.in_reach(rows, enemies), self.in_passing[rows]
        for row in rows[~there & ~passing & ~errands.walking[rows]].tolist():
            errands.send(row, self.enemy.item(row), self._reach.item(row), claims=not units.range[row])
        arriving = rows[there & ~passing & ~self._engaged[rows]]
        for row in arriving.tolist():
            errands.stand_at(row, self.enemy.item(row), claims=not units.range[row])
        self._engaged[rows] = stands = there & ~passing
        if len(arriving):
            self._crowd.halt(arriving, at_work=True)
            self._weapons.stagger(arriving)
        if stands.any():
            self._crowd.face(rows[stands], np.angle(units.point[enemies[stands]] - units.point[rows[stands]]))
        if len(ready := rows[there & (self._weapons.ready_at[rows] <= tick)]):
            self._weapons.swing(ready)

    def _go_back(self) -> None:
        units = self._units
        rows = np.flatnonzero(~np.isnan(self._post) & ~units.fighting)
        if len(rows):
            self._crowd.approach(rows, to_pairs(self._post[rows]))
            self._post[rows] = np.nan
