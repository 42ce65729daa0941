"""Melee swings, shots and Action Skills: which one a unit makes, its cooldown, and the resulting hits."""

import numpy as np

from ...animation.animator import Animator
from ...base.agenda import Agenda
from ...base.arrays import Ints, any_of
from ...base.clock import TICK_RATE, to_ticks
from ...base.events import EventLog
from ...base.unit_table import UnitState, by_row, per_unit
from ...state.footprints import nearest_points, to_footprints
from ...state.units import Units
from ..approach.reach import ReachTest
from .health import HealthSystem, PendingHit
from .projectiles import NO_SKILL, Projectiles

RANGES_PER_SECOND = 2.0  # a projectile's speed, where the unit type gives none
STAGGER_FROM = 8  # units that engage in the same tick


class WeaponSystem(UnitState):
    """Starts attack strokes, and turns those that land into hits or projectiles."""

    ready_at = per_unit(0)  # [N], the tick from which it may attack again
    next_attack = per_unit(0)  # [N], the same, or the end of its stroke if that is later
    _skill = per_unit(NO_SKILL)  # [N], of the stroke under way
    _skill_used: dict[int, dict[int, int]] = by_row()  # the tick, by the index of the skill
    _has_skills = per_unit(False)
    _projectile_speed = per_unit(0.0)

    def __init__(
        self, units: Units, touch: ReachTest, animator: Animator, health: HealthSystem, log: EventLog
    ) -> None:
        units.table.attach(self)
        self._units, self._animator, self._health, self._log = units, animator, health, log
        self._touch = touch
        self.projectiles = Projectiles(units)
        self.attack_ticks = Agenda()  # the values of `next_attack`
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        units = self._units
        self._has_skills = np.array([bool(unit_type.skills) for unit_type in units.types])[units.type]
        speed = units.stats["projectile_speed"]
        self._projectile_speed = np.where(np.isnan(speed), RANGES_PER_SECOND * units.range, speed)

    def spread_first_attacks(self, rows: Ints) -> None:
        """Offset the first attacks of many units that engage together, so they do not swing in unison."""
        if len(rows) >= STAGGER_FROM:
            shoots = self._units.range[rows] > 0
            for state, members in (("attack", rows[~shoots]), ("shoot", rows[shoots])):
                from_tick = self._log.tick + self._animator.stagger_ticks(members, state)
                self.ready_at[members] = np.maximum(self.ready_at[members], from_tick)
            self._note_next_attacks(rows, 0)

    def begin_attack(self, rows: Ints) -> None:
        """Begin a stroke: an Action Skill if one is ready, or else an attack."""
        units, tick = self._units, self._log.tick
        self.ready_at[rows] = tick + np.rint(units.cooldown[rows] * TICK_RATE)
        self._skill[rows] = NO_SKILL
        by_state: dict[str, list[int]] = {}
        for row in rows[self._has_skills[rows]].tolist():
            for index, skill in enumerate(units.type_of(row).skills):
                used_at = self._skill_used.get(row, {}).get(index, units.entered_at.item(row))
                if tick - used_at >= to_ticks(skill.cooldown):
                    self._skill[row] = index
                    by_state.setdefault(skill.state, []).append(row)
                    break
        plain = rows[self._skill[rows] == NO_SKILL]
        shoots = units.range[plain] > 0
        groups = [("attack", plain[~shoots]), ("shoot", plain[shoots]), *by_state.items()]
        for state, members in groups:
            if len(members):
                self._animator.begin_stroke(np.asarray(members), state, tick)
        self._note_next_attacks(rows, units.stroke_ends[rows])

    def release(self, rows: Ints, victims: Ints) -> None:
        """Hit the victims or fire at them, now that these units' strokes have reached their hit frame."""
        units, skills = self._units, self._skill[rows]
        shoots = units.range[rows] > 0
        if any_of(shoots):
            self.projectiles.fire(
                rows[shoots], victims[shoots], skills[shoots], self._projectile_speed[rows[shoots]]
            )
        attacks = zip(rows.tolist(), victims.tolist(), skills.tolist(), shoots.tolist(), strict=True)
        for row, victim, skill, shot in attacks:
            if skill != NO_SKILL:
                self._skill_used.setdefault(row, {})[skill] = self._log.tick
            if shot:
                self._log.note("shot", units.ids[row], detail=units.ids[victim])
            else:
                self._hit(row, victim, skill)

    def step(self) -> None:
        """Move the projectiles, and queue the hits of those that arrive."""
        for source, victim, skill in self.projectiles.step():
            self._hit(source, victim, skill)

    def _note_next_attacks(self, rows: Ints, earliest: Ints | int) -> None:
        self.next_attack[rows] = ticks = np.maximum(self.ready_at[rows], earliest)
        self.attack_ticks.add(ticks, self._log.tick)

    def _hit(self, row: int, victim: int, index: int) -> None:
        units, unit_type = self._units, self._units.type_of(row)
        if not 0 <= index < len(unit_type.skills):  # an edit may have taken the skill away in mid-swing
            self._health.queue_hits([PendingHit(row, victim, units.damage.item(row), 0, unit_type.effects)])
            return
        skill, victims = unit_type.skills[index], [victim]
        if skill.radius:
            struck = nearest_points(units, np.array([victim]), units.point[[row]]).repeat(len(units))
            near = (
                to_footprints(units, np.abs(units.point - struck), struck, np.arange(len(units)))
                <= skill.radius
            )
            opposed = units.hostile(slice(None), row)
            opposed[victim] = not units.friends(victim, row)  # a neutral is hit only if it is the target
            others = np.flatnonzero(near & units.alive & opposed)
            exposed = self._touch.can_touch(np.full(len(others), victim), others)
            exposed &= units.mobility.flies[others] == units.mobility.flies[victim]
            victims = others[exposed | (others == victim)].tolist()
        self._health.queue_hits(
            PendingHit(row, each, skill.damage, skill.stun, skill.effects) for each in victims
        )
