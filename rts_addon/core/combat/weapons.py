"""Swings and shots: which one a unit makes, and the blows that come of it."""

import numpy as np

from ..animation.animator import Animator
from ..arrays import Ints
from ..clock import TICK_RATE, to_ticks
from ..events import Journal
from ..units import Units
from .health import Blow, Health
from .projectiles import NO_SKILL, Projectiles

RANGES_A_SECOND = 2.0  # a projectile's speed, where the unit type gives none
CHORUS = 8  # units


class Weapons:
    def __init__(self, units: Units, animator: Animator, health: Health, journal: Journal) -> None:
        self._units, self._animator, self._health, self._journal = units, animator, health, journal
        self.projectiles = Projectiles(units)
        self.ready_at = np.zeros(len(units), int)  # [N], the tick from which it may attack again
        self._skill = np.full(len(units), NO_SKILL)  # [N], of the stroke under way
        self._skill_used: dict[tuple[int, int], int] = {}  # (row, skill) -> tick
        self.refresh()

    def refresh(self) -> None:
        units = self._units
        self._skilled = np.array([bool(unit_type.skills) for unit_type in units.types])[units.type]
        speed = units.of_types("projectile_speed")
        self._projectile_speed = np.where(np.isnan(speed), RANGES_A_SECOND * units.range, speed)

    def stagger(self, rows: Ints) -> None:
        """These have just come to their enemies. A rank that comes as one would also swing as one."""
        if len(rows) >= CHORUS:
            shoots = self._units.range[rows] > 0
            for state, members in (("attack", rows[~shoots]), ("shoot", rows[shoots])):
                from_tick = self._journal.tick + self._animator.hesitation(members, state)
                self.ready_at[members] = np.maximum(self.ready_at[members], from_tick)

    def swing(self, rows: Ints) -> None:
        """Begin a stroke: an Action Skill if one is ready, else an attack."""
        units, tick = self._units, self._journal.tick
        self.ready_at[rows] = tick + np.rint(units.cooldown[rows] * TICK_RATE)
        self._skill[rows] = NO_SKILL
        by_state: dict[str, list[int]] = {}
        for row in rows[self._skilled[rows]].tolist():
            for index, skill in enumerate(units.type_of(row).skills):
                if tick - self._skill_used.get((row, index), 0) >= to_ticks(skill.cooldown):
                    self._skill[row] = index
                    by_state.setdefault(skill.state, []).append(row)
                    break
        plain = rows[self._skill[rows] == NO_SKILL]
        shoots = units.range[plain] > 0
        groups = [("attack", plain[~shoots]), ("shoot", plain[shoots]), *by_state.items()]
        for state, members in groups:
            if len(members):
                self._animator.begin_stroke(np.asarray(members), state, tick)

    def release(self, rows: Ints, victims: Ints) -> None:
        """The stroke has reached its hit."""
        units, skills = self._units, self._skill[rows]
        shoots = units.range[rows] > 0
        if shoots.any():
            self.projectiles.fire(
                rows[shoots], victims[shoots], skills[shoots], self._projectile_speed[rows[shoots]]
            )
        for row, victim, skill, shot in zip(
            *(a.tolist() for a in (rows, victims, skills, shoots)), strict=True
        ):
            if skill != NO_SKILL:
                self._skill_used[row, skill] = self._journal.tick
            if shot:
                self._journal.note("shot", units.ids[row], detail=units.ids[victim])
            else:
                self._hit(row, victim, skill)

    def step(self) -> None:
        for source, victim, skill in self.projectiles.step():
            self._hit(source, victim, skill)

    def _hit(self, row: int, victim: int, index: int) -> None:
        units, unit_type = self._units, self._units.type_of(row)
        if not 0 <= index < len(unit_type.skills):  # an edit may have taken the skill away in mid-swing
            self._health.strike([Blow(row, victim, units.damage.item(row), 0, unit_type.effects)])
            return
        skill, victims = unit_type.skills[index], [victim]
        if skill.radius:
            near = np.abs(units.point - units.point[victim]) <= skill.radius
            victims = np.flatnonzero(near & units.alive & (units.team != units.team[row])).tolist()
        self._health.strike(Blow(row, each, skill.damage, skill.stun, skill.effects) for each in victims)
