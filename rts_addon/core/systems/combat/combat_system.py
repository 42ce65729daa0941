"""Runs the fights: gives units their enemies, and ends chases that are lost.

A unit fights either because it was ordered to (`Activity.ATTACK`), or by itself during another activity.
`TargetSelector` then picks its enemy, and its `Leash` limits the chase. `Engagement` closes in, and
`WeaponSystem` makes the attacks.

Units decide in every third tick, as in most games, since deciding for many costs little more than for one.
In between, only a unit whose next attack is due does, so that the rate of attacks is exact.

A unit's post is where it stood when it picked the fight. Where it matters who comes first, `Units.in_turn`
sorts units by `Units.lot`, a seeded random number each, so that their order in the scenario favours nobody.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import NO_ROWS, Bools, Ints, any_of
from ...base.clock import DECISION_TICKS
from ...base.events import EventLog
from ...base.unit_table import UnitState, per_unit
from ...movement.crowd import Crowd
from ...scenario.rules.skills import STANCES
from ...state.activity import Activity
from ...state.perception import Perception
from ...state.units import NOBODY, Units
from ...state.unreachable import UnreachableReporter
from ..approach.approach_system import ApproachSystem
from .detours import Detours
from .engagement import Engagement
from .firing_positions import FiringPositions
from .leash import Leash
from .targeting import TargetSelector
from .weapon_reach import WeaponReach
from .weapons import WeaponSystem

SCAN_TICKS = 12  # each unit scans for enemies once in so many ticks, in one of several batches
SCAN_BATCHES = SCAN_TICKS // DECISION_TICKS
SMALL_GAME = 64  # units; up to here a scan costs the same for any number, so there is one batch
FOLLOW_THROUGH = 3.0  # radii beyond its reach at which a swing still lands on a target that backs off
VANTAGES_PER_TICK = 2  # shooters that may search for a place to fire from; the others wait their turn

_PASSIVE = STANCES.index("passive")


class CombatSystem(UnitState):
    """Keeps each unit's enemy. Arrays are [N]."""

    enemy = per_unit(NOBODY)  # the row of its target
    firing_on_move = per_unit(False)  # it shoots without leaving its move
    _scans_next = per_unit(False)  # it has just lost its enemy or been hit, and scans at its next decision
    _fires_moving = per_unit(False)

    def __init__(
        self,
        units: Units,
        perception: Perception,
        approach: ApproachSystem,
        crowd: Crowd,
        weapons: WeaponSystem,
        log: EventLog,
    ) -> None:
        units.table.attach(self)
        self._units, self._approach = units, approach
        self._crowd, self._weapons, self._log = crowd, weapons, log
        self._reach = reach = WeaponReach(units, crowd.navigator, approach.reach, perception)
        self.aiming = reach.aiming
        self._leash = Leash(units, crowd, reach)
        self._selector = TargetSelector(units, crowd.navigator, perception, reach, self._leash)
        self._positions = FiringPositions(units, crowd, perception, reach)
        self._unreachable = UnreachableReporter(units, crowd.navigator, log)
        self._detours = Detours(units, crowd, approach.reach)
        self._has_new_orders = False  # those are acted on in their own tick
        self._engagement = Engagement(units, crowd, approach, reach, self._positions, self._leash, weapons)
        self.refresh()

    def on_enter(self, rows: Ints) -> None:
        self.refresh()

    def referenced_rows(self) -> list[int]:
        enemies, attackers = self.enemy[self._units.fighting], self._selector.recent_attackers(self._log.tick)
        return [*enemies.tolist(), *attackers.tolist(), *self._weapons.projectiles.referenced_rows()]

    def cease_fire(self) -> None:
        """End the fights between units that are no longer enemies, but for ordered attacks on neutrals."""
        units = self._units

        def may_go_on(rows: Ints, enemies: Ints) -> Bools:
            ordered = units.doing(Activity.ATTACK, rows) & ~units.friends(rows, enemies)
            return ordered | units.hostile(rows, enemies)

        rows = units.fighting.nonzero()[0]
        rows = rows[~may_go_on(rows, self.enemy[rows])]
        self._crowd.halt(rows[~self.firing_on_move[rows]])
        self._clear_enemy(rows)
        self._weapons.projectiles.keep(may_go_on)
        self._selector.forget_hits()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        units = self._units
        self._fires_moving = (units.type_stat("fires_on_the_move") > 0) & (units.range > 0)
        self._reach.refresh()
        self._weapons.refresh()

    def can_attack(self, rows: Ints, enemy: Ints | int) -> Bools:
        units = self._units
        armed = (units.damage[rows] > 0) & ~self._reach.is_over_head(rows, enemy)
        return ~units.friends(rows, enemy) & armed & units.alive[enemy]

    def assign(self, rows: Ints, enemies: Ints) -> None:
        """Order each unit to attack an enemy. A second click on its enemy does not restart its swing."""
        is_new = (self.enemy[rows] != enemies) | self.firing_on_move[rows]
        self.cancel(fresh := rows[is_new])
        self._crowd.halt(fresh)
        self._leash.release(rows)
        self._detours.begin(fresh, enemies[is_new])
        self.enemy[rows], self._units.fighting[rows] = enemies, True
        self._units.activity[rows], self._has_new_orders = Activity.ATTACK, True

    def cancel(self, rows: Ints) -> None:
        """Make these units drop their enemies, and forget their posts."""
        if len(fighting := rows[self._units.fighting[rows]]):
            self._clear_enemy(fighting)
        self._leash.release(rows)
        self._scans_next[rows] = False

    def raise_alarm(self, victims: Ints, attackers: Ints) -> None:
        """Let the victims and their friends nearby turn on the attackers, even on those they do not see."""
        self._selector.note_hits(victims, attackers, self._log.tick)
        self._scans_next[victims] |= ~self._units.fighting[victims] | (
            self._units.damage[self.enemy[victims]] == 0
        )

    def in_reach(self, rows: Ints, enemies: Ints) -> Bools:
        """Return whether each unit can hit its enemy from where it stands."""
        return self._reach.covers(rows, enemies)

    def step(self, auto_attacking: Callable[[], Bools], may_fire_on_move: Callable[[], Bools]) -> None:
        """Land strokes, drop lost enemies, pick new ones, and close in or attack.

        The arguments tell who may pick a fight and who may fire while walking. They are functions because
        the answers change when a unit drops its enemy.
        """
        units, tick = self._units, self._log.tick
        if len(units.teams) < 2:  # there has never been an enemy
            return
        if len(rows := units.strokes_landing(units.fighting, tick)):
            self._land_strokes(rows)
        units.end_strokes(units.fighting, tick)
        self._weapons.step()
        all_decide = tick % DECISION_TICKS == 1 or self._has_new_orders
        self._has_new_orders = False
        if not (all_decide or tick in self._weapons.attack_ticks):
            self._aim()
            return
        free = ~(units.stroking | units.incapacitated(tick))
        if not all_decide:
            free &= self._weapons.next_attack == tick
        if any_of(units.fighting):
            self._drop_lost_enemies(units.in_turn(units.fighting & free), tick)
        if len(rows := self._due_to_scan(free, tick)) and self._selector.may_find_any(rows, tick):
            picking = auto_attacking() | (self._leash.returning & (units.activity == int(Activity.IDLE)))
            self._acquire_targets(rows, picking, may_fire_on_move() & self._fires_moving, tick)
        self._detours.step(self.enemy, tick)
        self._aim()
        if any_of(units.fighting):
            rows = units.in_turn(units.fighting & free & ~self._detours.under_way)
            self._engagement.step(rows, self.enemy, self.firing_on_move, tick)
        self._leash.step(tick)

    def _aim(self) -> None:
        """Turn the turrets, and bring flyers that strike at close quarters down to their enemies' heads."""
        self.aiming.step(self.enemy)
        units, rows = self._units, self._units.mobility.flyers
        if len(rows):
            enemies = self.enemy[rows]
            dives = self._engagement.engaged[rows] & (units.range[rows] == 0)
            level = units.altitude[enemies] + units.height[enemies] * ~units.mobility.flies[enemies]
            units.mobility.diving_to[rows] = np.where(dives, level, np.inf)

    def _clear_enemy(self, rows: Ints) -> None:
        for row in rows.tolist():
            self._approach.drop(row)
        self.enemy[rows] = NOBODY
        self._units.end(Activity.ATTACK, rows)
        self._positions.cancel(rows)
        self.firing_on_move[rows] = self._detours.under_way[rows] = False
        self._engagement.engaged[rows] = self._engagement.has_moved[rows] = False
        self._units.fighting[rows] = self._units.stroking[rows] = False

    def _land_strokes(self, rows: Ints) -> None:
        units, enemies = self._units, self.enemy[rows]
        lands = units.alive[enemies]
        if len(melee := (units.range[rows] == 0).nonzero()[0]):
            slack = FOLLOW_THROUGH * units.radius[rows[melee]]
            lands[melee] &= self._reach.covers(rows[melee], enemies[melee], slack)
        self._weapons.release(rows[lands], enemies[lands])

    def _drop_lost_enemies(self, rows: Ints, tick: int) -> None:
        """Drop the enemies that are dead, unreachable, or beyond what the stance allows."""
        if not len(rows):
            return
        units, enemies, firing = self._units, self.enemy[rows], self.firing_on_move[rows]
        ordered = units.doing(Activity.ATTACK, rows)
        valid = units.alive[enemies] & ~units.friends(rows, enemies) & (units.damage[rows] > 0)
        valid &= ordered | (units.stance[rows] != _PASSIVE)
        if any_of(useless := valid & ~self._reach.can_engage(rows, enemies)):
            valid &= ~useless
            for row in rows[useless & ordered].tolist():
                self._log.report_problem(units.ids[row], f"cannot aim at {units.ids[self.enemy[row]]}")
        keeps = ordered | (self._leash.holds(rows, enemies) & ~firing)
        if len(stays := (valid & ~keeps).nonzero()[0]):
            keeps[stays] = self._reach.covers(rows[stays], enemies[stays])
        keeps &= valid & (~firing | self._crowd.travelling[rows])
        if any_of(failed := keeps & self._approach.failed[rows]):
            keeps[failed] = ~self._give_up(rows[failed], tick)
        if len(lost := rows[~keeps]):
            self._leash.recall(rows[valid & ~keeps], tick)
            self._crowd.halt(lost[~self.firing_on_move[lost]])
            self._clear_enemy(lost)
            self._scans_next[lost] = True

    def _give_up(self, rows: Ints, tick: int) -> Bools:
        """Return which of these units, that have no way to their enemies, have no place to fire from."""
        units = self._units
        gives_up = ~self._reach.covers(rows, self.enemy[rows])
        may_seek = (gives_up & (units.range[rows] > 0) & (units.speed[rows] > 0)).nonzero()[0]
        may_seek = may_seek[~self._engagement.has_moved[rows[may_seek]]]
        gives_up[may_seek] = False
        for index in may_seek[:VANTAGES_PER_TICK].tolist():
            row = rows.item(index)
            self._approach.drop(row)
            self._engagement.has_moved[row] = True
            gives_up[index] = not self._positions.seek_vantage(row, self.enemy.item(row), tick)
        self._selector.note_no_way(rows[gives_up], tick)
        for row in rows[gives_up & units.doing(Activity.ATTACK, rows)].tolist():
            enemy = self.enemy.item(row)
            self._unreachable.report_unit(row, f"cannot reach {units.ids[enemy]}", enemy)
        return gives_up

    def _due_to_scan(self, free: Bools, tick: int) -> Ints:
        units, scans = self._units, self._scans_next & free
        self._scans_next ^= scans
        if units.outlines:  # one that batters a building is never idle, so it looks round between strokes
            scans |= free & units.fighting & units.building[self.enemy] & (units.stroke_ends == tick)
        batches = SCAN_BATCHES if len(units) > SMALL_GAME else 1
        batch, phase = divmod(tick % SCAN_TICKS, SCAN_TICKS // batches)
        if phase == 1:
            scans |= free & ((units.lot * batches).astype(int) == batch)
        if not any_of(scans):
            return NO_ROWS
        return units.in_turn(scans & units.alive & (units.damage > 0) & (units.stance != _PASSIVE))

    def _acquire_targets(self, rows: Ints, picking: Bools, firing: Bools, tick: int) -> None:
        """Scan for enemies.

        A unit that is still closing in takes a nearer one, one that finds no slot takes another, and one
        that is hit while it attacks the unarmed takes an armed one. One at a building takes a unit.
        """
        units, approach = self._units, self._approach
        distracted = self._selector.under_fire(rows, tick) & (units.damage[self.enemy[rows]] == 0)
        distracted |= units.building[self.enemy[rows]]
        closing = approach.walking[rows] | self._detours.under_way[rows]
        may_retarget = (closing | distracted) & ~units.doing(Activity.ATTACK, rows)
        may_retarget = (
            (may_retarget & ~self.firing_on_move[rows]) | approach.waiting[rows] | approach.held_up[rows]
        )
        if not len(rows := rows[np.where(units.fighting[rows], may_retarget, picking[rows] | firing[rows])]):
            return
        on_the_move = ~picking[rows] & ~units.fighting[rows]
        mobile = self._leash.may_chase(rows) & ~on_the_move
        mobile &= ~approach.held_up[rows] & ~self._crowd.in_reserve[rows]
        enemies, furthest = self._selector.choose(rows, self.enemy[rows], mobile, approach.surrounded, tick)
        new = (enemies != NOBODY) & (enemies != self.enemy[rows])
        new &= ~(approach.waiting[rows] & approach.surrounded[enemies])
        if not any_of(new):
            return
        self._clear_enemy(rows[new & units.fighting[rows]])
        self.enemy[rows[new]], units.fighting[rows[new]] = enemies[new], True
        self.firing_on_move[rows[new]] = on_the_move[new]
        new &= ~on_the_move
        self._leash.attach(rows[new], enemies[new], furthest[new])
        if (searched := furthest > 0).any():
            self._detours.begin(rows[new & searched], enemies[new & searched])
