"""Decides who attacks whom: target acquisition by stance, chasing on a leash, and dropping lost targets.

A unit fights either because it was ordered to (`Activity.ATTACK`), or by itself during another activity. The
attacks themselves are made by `WeaponSystem`.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import to_ticks
from ...base.events import EventLog
from ...base.geometry2d import to_pairs
from ...movement.crowd import Crowd
from ...scenario.rules.skills import STANCES
from ...state.activity import Activity
from ...state.perception import Perception
from ...state.units import NOBODY, Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import REACH
from .weapons import WeaponSystem

SCAN_TICKS, SCAN_BATCHES = 12, 4  # each unit scans for enemies once in so many ticks, in one of the batches
FOLLOW_THROUGH = 3.0  # radii beyond its reach at which a swing still lands on a target that backs off
LEASH = 0.5  # share of its vision that a defensive unit goes from its post
NO_CHASE_TICKS = to_ticks(3)  # after a unit has found no path to its enemy, or has passed its leash

_AGGRESSIVE, _DEFENSIVE, _HOLD, _PASSIVE = range(len(STANCES))


class CombatSystem:
    """Keeps each unit's enemy, and brings the unit within reach of it. Arrays are [N]."""

    def __init__(
        self,
        units: Units,
        perception: Perception,
        approach: ApproachSystem,
        crowd: Crowd,
        weapons: WeaponSystem,
        log: EventLog,
    ) -> None:
        count = len(units)
        self._units, self._perception, self._approach = units, perception, approach
        self._crowd, self._weapons, self._log = crowd, weapons, log
        self.enemy = np.full(count, NOBODY)  # the row of its target
        self.firing_on_move = np.zeros(count, bool)  # it shoots without leaving its move
        self._provoked = np.zeros(count, bool)  # its enemy has hit it, perhaps from out of sight
        self._engaged = np.zeros(count, bool)  # it stands at its enemy
        self._guard_post = np.full(count, np.nan, complex)  # where a defensive unit goes back to
        self._no_chase_until = np.zeros(count, int)
        self._needs_target = np.zeros(
            count, bool
        )  # it has just lost its enemy, and looks for the next at once
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        units = self._units
        self._reach = np.maximum(units.range, REACH * units.radius)  # from its centre to the enemy's rim
        self._fires_moving = (units.type_stat("fires_on_the_move") > 0) & (units.range > 0)
        self._weapons.refresh()

    def can_attack(self, rows: Ints, enemy: int) -> Bools:
        units = self._units
        return (units.team[rows] != units.team[enemy]) & (units.damage[rows] > 0) & units.alive[enemy]

    def assign(self, rows: Ints, enemy: int) -> None:
        """Order units to attack an enemy. A second click on its enemy does not restart a unit's swing."""
        fresh = rows[(self.enemy[rows] != enemy) | self.firing_on_move[rows]]
        self.cancel(fresh)
        self._crowd.halt(fresh)
        self._set_enemy(fresh, np.full(len(fresh), enemy))
        self._units.activity[rows], self._guard_post[rows] = Activity.ATTACK, np.nan

    def cancel(self, rows: Ints) -> None:
        """Make these units drop their enemies, and forget their guard posts."""
        if len(fighting := rows[self._units.fighting[rows]]):
            self._clear_enemy(fighting)
        self._guard_post[rows], self._needs_target[rows] = np.nan, False

    def retaliate(self, victims: Ints, attackers: Ints, auto_attacking: Bools) -> None:
        """Let victims that may pick a fight turn on their attackers, even on those that they do not see."""
        units = self._units
        responds = auto_attacking[victims] & ~units.fighting[victims] & self._may_chase(victims)
        responds &= units.alive[attackers] & (units.team[victims] != units.team[attackers])
        responds &= self._within_leash(victims, attackers)
        if responds.any():
            rows, first = np.unique(victims[responds], return_index=True)
            self._set_enemy(rows, attackers[responds][first])
            self._provoked[rows] = True

    def in_reach(self, rows: Ints, enemies: Ints) -> Bools:
        """Return whether each unit can hit its enemy from where it stands. A shot needs a line of sight."""
        near = self._distances_to_rim(rows, enemies) <= self._reach[rows]
        shoots = np.flatnonzero(near & (self._units.range[rows] > 0))
        near[shoots] = self._perception.unobstructed(rows[shoots], enemies[shoots])
        return near

    def step(self, auto_attacking: Callable[[], Bools], may_fire_on_move: Callable[[], Bools]) -> None:
        """Land strokes, drop lost enemies, pick new ones, and close in or attack.

        The arguments tell who may pick a fight and who may fire while walking. They are functions because
        the answers change when a unit drops its enemy.
        """
        units, tick = self._units, self._log.tick
        if len(units.teams) < 2:  # there has never been an enemy
            return
        self._land_strokes(tick)
        self._weapons.step()
        units.end_strokes(units.fighting, tick)
        free = ~units.stroking & ~units.incapacitated(tick)
        self._drop_lost_enemies(np.flatnonzero(units.fighting & free), tick)
        self._acquire_targets(auto_attacking(), may_fire_on_move() & self._fires_moving, free, tick)
        self._close_in(np.flatnonzero(units.fighting & free), tick)
        self._return_to_posts()

    def _distances_to_rim(self, rows: Ints, enemies: Ints) -> Floats:
        return np.abs(self._units.point[enemies] - self._units.point[rows]) - self._units.radius[enemies]

    def _may_chase(self, rows: Ints) -> Bools:
        units = self._units
        able = (units.speed[rows] > 0) & (units.damage[rows] > 0) & (units.stance[rows] < _HOLD)
        return able & (self._no_chase_until[rows] <= self._log.tick)

    def _within_leash(self, rows: Ints, enemies: Ints) -> Bools:
        units = self._units
        near = self._distances_to_rim(rows, enemies) <= LEASH * units.vision[rows] + self._reach[rows]
        return near | (units.stance[rows] == _AGGRESSIVE)

    def _set_enemy(self, rows: Ints, enemies: Ints) -> None:
        units = self._units
        self.enemy[rows], units.fighting[rows], self._needs_target[rows] = enemies, True, False
        guards = rows[(units.stance[rows] == _DEFENSIVE) & np.isnan(self._guard_post[rows])]
        self._guard_post[guards] = units.point[guards]

    def _clear_enemy(self, rows: Ints) -> None:
        for row in rows.tolist():
            self._approach.drop(row)
        self.enemy[rows] = NOBODY
        self._units.end(Activity.ATTACK, rows)
        for flags in (self.firing_on_move, self._provoked, self._engaged):
            flags[rows] = False
        self._units.fighting[rows] = self._units.stroking[rows] = False

    def _land_strokes(self, tick: int) -> None:
        units = self._units
        if len(rows := units.strokes_landing(units.fighting, tick)):
            enemies = self.enemy[rows]
            lands = (
                self._distances_to_rim(rows, enemies)
                <= self._reach[rows] + FOLLOW_THROUGH * units.radius[rows]
            )
            lands = (lands | (units.range[rows] > 0)) & units.alive[enemies]
            self._weapons.release(rows[lands], enemies[lands])

    def _drop_lost_enemies(self, rows: Ints, tick: int) -> None:
        """Drop the enemies that are dead, out of sight, unreachable, or beyond what the stance allows."""
        if not len(rows):
            return
        units, enemies = self._units, self.enemy[rows]
        gaps, failed = self._distances_to_rim(rows, enemies), self._approach.failed[rows]
        ordered = units.doing(Activity.ATTACK, rows)
        for row in rows[failed & ordered].tolist():
            self._log.report_problem(units.ids[row], f"cannot reach {units.ids[self.enemy[row]]}")
        self._no_chase_until[rows[failed]] = tick + NO_CHASE_TICKS
        shot_from = units.range[enemies] * self._provoked[rows]
        sight = np.maximum(units.vision[rows], shot_from) + units.radius[rows]
        strayed = np.abs(units.point[rows] - self._guard_post[rows]) > LEASH * units.vision[rows]
        self._no_chase_until[rows[strayed]] = tick + NO_CHASE_TICKS
        chases = (gaps <= sight) & self._may_chase(rows) & ~self.firing_on_move[rows]
        keeps = (chases | (gaps <= self._reach[rows])) & (units.stance[rows] != _PASSIVE)
        keeps = (keeps | ordered) & ~failed & (units.damage[rows] > 0)
        keeps &= units.alive[enemies] & (units.team[enemies] != units.team[rows])
        keeps &= ~self.firing_on_move[rows] | self._crowd.travelling[rows]
        if len(lost := rows[~keeps]):
            self._crowd.halt(lost[~self.firing_on_move[lost]])
            self._clear_enemy(lost)
            self._needs_target[lost] = True

    def _acquire_targets(self, auto_attacking: Bools, firing: Bools, free: Bools, tick: int) -> None:
        """Scan for enemies.

        A unit that is still closing in takes a nearer one, and one that finds no slot takes another.
        """
        units, approach = self._units, self._approach
        scans = self._needs_target.copy()
        self._needs_target[:] = False
        if tick % (SCAN_TICKS // SCAN_BATCHES) == 1:
            scans[tick * SCAN_BATCHES // SCAN_TICKS % SCAN_BATCHES :: SCAN_BATCHES] = True
        if not len(rows := np.flatnonzero(scans & free)):
            return
        ordered = units.doing(Activity.ATTACK, rows)
        closing = approach.waiting[rows] | approach.held_up[rows] | (approach.walking[rows] & ~ordered)
        rows = rows[np.where(units.fighting[rows], closing, auto_attacking[rows] | firing[rows])]
        rows = rows[(units.damage[rows] > 0) & (units.stance[rows] != _PASSIVE)]
        if not len(rows):
            return
        # A unit that cannot or may not walk takes only an enemy within its reach.
        stays = approach.held_up[rows] | self._crowd.in_reserve[rows]
        stays |= ~(self._may_chase(rows) & (auto_attacking[rows] | units.fighting[rows]))
        within = np.where(stays, self._reach[rows] * 1.01, np.inf)
        enemies = self._perception.nearest_enemies(rows, within, shunned=approach.surrounded)
        new = (enemies != NOBODY) & (enemies != self.enemy[rows])
        new &= ~(approach.waiting[rows] & approach.surrounded[enemies])
        stays = stays[new]
        rows, enemies = rows[new], enemies[new]
        on_the_move, gaps = (
            ~auto_attacking[rows] & ~units.fighting[rows],
            self._distances_to_rim(rows, enemies),
        )
        chases = ~stays & self._within_leash(rows, enemies)
        takes = chases | (gaps <= self._reach[rows])
        rows, enemies, on_the_move = rows[takes], enemies[takes], on_the_move[takes]
        self._clear_enemy(rows[units.fighting[rows]])
        self._set_enemy(rows, enemies)
        self.firing_on_move[rows] = on_the_move
        self._guard_post[rows[on_the_move]] = np.nan

    def _close_in(self, rows: Ints, tick: int) -> None:
        """Send the units that are out of reach towards their enemies, and let the others stop and attack."""
        if not len(rows):
            return
        units, approach, enemies = self._units, self._approach, self.enemy[rows]
        in_reach, firing = self.in_reach(rows, enemies), self.firing_on_move[rows]
        for row in rows[~in_reach & ~firing & ~approach.walking[rows]].tolist():
            approach.send(row, self.enemy.item(row), self._reach.item(row), claims=not units.range[row])
        arriving = rows[in_reach & ~firing & ~self._engaged[rows]]
        for row in arriving.tolist():
            approach.stand_at(row, self.enemy.item(row), claims=not units.range[row])
        self._engaged[rows] = stands = in_reach & ~firing
        if len(arriving):
            self._crowd.halt(arriving, at_work=True)
            self._weapons.stagger(arriving)
        if stands.any():
            self._crowd.face(rows[stands], np.angle(units.point[enemies[stands]] - units.point[rows[stands]]))
        if len(ready := rows[in_reach & (self._weapons.ready_at[rows] <= tick)]):
            self._weapons.begin_attack(ready)

    def _return_to_posts(self) -> None:
        """Send defensive units whose fight is over back to where they stood."""
        units = self._units
        rows = np.flatnonzero(~np.isnan(self._guard_post) & ~units.fighting)
        if len(rows):
            self._crowd.approach(rows, to_pairs(self._guard_post[rows]))
            self._guard_post[rows] = np.nan
