"""Blows, their Status Effects, Action Skills and death."""

from dataclasses import dataclass

import numpy as np

from .animation.animator import Animator
from .clock import to_ticks
from .events import Journal
from .pieces import Skill
from .units import Units

CORPSE_SECONDS = 3.0
POISE_SWINGS = 2  # after a flinch a unit shrugs off hits for this many swings, or it could never hit back


@dataclass(frozen=True)
class Blow:
    attacker: int
    victim: int
    damage: float
    stun: float = 0.0


class Combat:
    def __init__(self, units: Units, animator: Animator, journal: Journal) -> None:
        self._units, self.animator, self._journal = units, animator, journal
        self._blows: list[Blow] = []
        self._poised_until = np.zeros(len(units), int)
        self._skill_used: dict[tuple[int, int], int] = {}  # (row, skill) -> tick
        self._skill_under_way: dict[int, tuple[int, Skill]] = {}

    def choose_stroke(self, row: int) -> str:
        """The state of this unit's next swing: an Action Skill if one is ready, else an attack."""
        self._skill_under_way.pop(row, None)
        for index, skill in enumerate(self._units.type_of(row).skills):
            if self._journal.tick - self._skill_used.get((row, index), 0) >= to_ticks(skill.cooldown):
                self._skill_under_way[row] = index, skill
                return "skill"
        return "attack"

    def strike(self, attacker: int, victim: int) -> None:
        if attacker in self._skill_under_way:
            index, skill = self._skill_under_way.pop(attacker)
            self._skill_used[attacker, index] = self._journal.tick
            self._blows.append(Blow(attacker, victim, skill.damage, skill.stun))
        else:
            self._blows.append(Blow(attacker, victim, float(self._units.damage[attacker])))

    def land_blows(self) -> list[Blow]:
        """All of a tick's blows land together, so a unit's row gives it no edge in a duel."""
        blows, self._blows = self._blows, []
        for blow in blows:
            if self._units.alive[blow.victim]:
                self._land(blow)
        return blows

    def remove(self, row: int) -> None:
        self._fall(row)
        self._units.shown_until[row] = 0

    def _land(self, blow: Blow) -> None:
        units, row, tick = self._units, blow.victim, self._journal.tick
        lost = min(blow.damage, float(units.health[row]))
        units.health[row] -= lost
        if lost:
            self._journal.note("health", units.ids[row], -lost, units.ids[blow.attacker])
        if units.health[row] <= 0:
            self._fall(row)
            lies = (
                to_ticks(CORPSE_SECONDS) + self.animator.ticks_of(row, "death")
                if self.animator.has_clip(row, "death")
                else 0
            )
            units.shown_until[row] = tick + lies
            self._journal.note("death", units.ids[row], detail=units.ids[blow.attacker])
        elif blow.stun:
            units.stunned_until[row] = max(units.stunned_until[row], tick + to_ticks(blow.stun))
            self._interrupt(row)
        elif lost and tick >= self._poised_until[row]:
            units.flinching_until[row] = tick + self.animator.ticks_of(row, "hit")
            self._poised_until[row] = (
                units.flinching_until[row] + POISE_SWINGS * self.animator.ticks_of(row, "attack") + 1
            )
            self._interrupt(row)

    def _interrupt(self, row: int) -> None:
        units = self._units
        if units.stroking[row]:
            self._journal.note("interrupted", units.ids[row], detail=self.animator.stroke_name(row))
            units.stroking[row] = False

    def _fall(self, row: int) -> None:
        self._units.alive[row] = False
        self._units.health[row] = 0
        self._units.stroking[row] = False
