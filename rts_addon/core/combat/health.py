"""What blows and abilities do to a unit: damage, healing, Status Effects and death."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..animation.animator import Animator
from ..clock import TICK_RATE, to_ticks
from ..events import Journal
from ..units import Units
from .spec import Effect

CORPSE_SECONDS = 3.0
POISE_SWINGS = 2  # after a flinch a unit shrugs off hits for this many swings, or it could never hit back


class PendingHit(NamedTuple):
    source: int
    victim: int
    damage: float = 0.0
    stun: float = 0.0  # seconds
    effects: tuple[Effect, ...] = ()


class HealthSystem:
    """Arrays are [N]."""

    def __init__(self, units: Units, animator: Animator, log: Journal) -> None:
        self._units, self._animator, self._log = units, animator, log
        self._hits: list[PendingHit] = []
        self.newly_dead: list[int] = []  # since this was last cleared
        self._poised_until = np.zeros(len(units), int)
        self._slowed_to = np.ones(len(units))
        self._hurt_rate = np.zeros(len(units))  # a second
        self._hurt_since = np.zeros(len(units), int)  # the tick up to which it has been dealt
        self._hurt_by = np.zeros(len(units), int)

    def queue_hits(self, hits: Iterable[PendingHit]) -> None:
        self._hits += hits

    def resolve_hits(self) -> list[PendingHit]:
        """All of a tick's blows land together, so a unit's row gives it no edge in a duel."""
        self._deal_damage_over_time()
        hits, self._hits = self._hits, []
        for hit in hits:
            if self._units.alive[hit.victim]:
                self._land(hit)
        return hits

    def speed_factors(self) -> np.ndarray:
        return np.where(self._units.slowed_until > self._log.tick, self._slowed_to, 1)

    def is_wounded(self, row: int) -> bool:
        return bool(0 < self._units.health[row] < self._units.full_health[row])

    def heal(self, row: int, amount: float, source: int) -> None:
        units = self._units
        before = units.health.item(row)
        units.health[row] = after = min(before + amount, units.full_health.item(row))
        if after > before:
            self._log.note("health", units.ids[row], after - before, units.ids[source])

    def remove(self, row: int) -> None:
        self._fall(row)
        self._units.shown_until[row] = 0

    def _land(self, hit: PendingHit) -> None:
        units, row, tick = self._units, hit.victim, self._log.tick
        lost, stun = self._damage(row, hit.damage, hit.source), hit.stun
        for effect in hit.effects:
            if not units.alive[row]:
                break
            if effect.kind == "damage":
                lost += self._damage(row, effect.amount, hit.source)
            elif effect.kind == "heal":
                self.heal(row, effect.amount, hit.source)
            elif effect.kind == "stun":
                stun = max(stun, effect.seconds)
            elif effect.kind == "slow":
                self._slow(row, effect)
            elif effect.kind == "damage_over_time":
                self._hurt(row, effect, hit.source)
        if not units.alive[row]:
            return
        if stun:
            units.stunned_until[row] = max(units.stunned_until[row], tick + to_ticks(stun))
            self._log.note("status", units.ids[row], stun, "stun")
            self._interrupt(row)
        elif lost and tick >= self._poised_until[row]:
            units.flinching_until[row] = over = tick + self._animator.ticks_of(row, "hit")
            swing = self._animator.ticks_of(row, "shoot" if units.range[row] else "attack")
            self._poised_until[row] = over + POISE_SWINGS * swing + 1
            self._interrupt(row)

    def _damage(self, row: int, amount: float, source: int) -> float:
        units = self._units
        health = units.health.item(row)
        if not (lost := min(amount, health)):
            return 0
        units.health[row] = health - lost
        self._log.note("health", units.ids[row], -lost, units.ids[source])
        if lost == health:
            self._fall(row)
            lies = to_ticks(CORPSE_SECONDS) + self._animator.ticks_of(row, "death")
            units.shown_until[row] = self._log.tick + lies * self._animator.has_clip(row, "death")
            self._log.note("death", units.ids[row], detail=units.ids[source])
        return lost

    def _slow(self, row: int, effect: Effect) -> None:
        """Neither this nor damage over time stacks: the stronger holds, for the longer of the two times."""
        units, tick = self._units, self._log.tick
        running = units.slowed_until[row] > tick
        self._slowed_to[row] = min(effect.factor, self._slowed_to[row] if running else 1)
        units.slowed_until[row] = max(units.slowed_until[row], tick + to_ticks(effect.seconds))
        self._log.note("status", units.ids[row], effect.seconds, effect.kind)

    def _hurt(self, row: int, effect: Effect, source: int) -> None:
        units, tick = self._units, self._log.tick
        if units.hurting_until[row] <= tick:
            self._hurt_rate[row], self._hurt_since[row] = 0, tick
        self._hurt_rate[row], self._hurt_by[row] = max(effect.amount, self._hurt_rate[row]), source
        units.hurting_until[row] = max(units.hurting_until[row], tick + to_ticks(effect.seconds))
        self._log.note("status", units.ids[row], effect.seconds, effect.kind)

    def _deal_damage_over_time(self) -> None:
        """Once a second, so that the numbers can be read, and the rest when it ends."""
        units, tick = self._units, self._log.tick
        rows = np.flatnonzero(units.hurting_until >= tick)
        if len(rows):
            owed = tick - self._hurt_since[rows]
            due = units.alive[rows] & ((owed >= TICK_RATE) | (units.hurting_until[rows] == tick))
            for row, ticks in zip(rows[due].tolist(), owed[due].tolist(), strict=True):
                self._hurt_since[row] = tick
                self._damage(row, self._hurt_rate.item(row) * ticks / TICK_RATE, self._hurt_by.item(row))

    def _interrupt(self, row: int) -> None:
        if self._units.stroking[row]:
            self._log.note("interrupted", self._units.ids[row], detail=self._animator.stroke_name(row))
            self._units.stroking[row] = False

    def _fall(self, row: int) -> None:
        units = self._units
        units.alive[row] = units.stroking[row] = False
        units.health[row] = units.slowed_until[row] = units.hurting_until[row] = 0
        self.newly_dead.append(row)
