"""Applies hits to units: damage, healing, Status Effects, flinching and death.

Attacks and abilities queue their hits during a tick, and all of them are resolved together near its end, so a
unit's row gives it no edge in a duel. What each kind of effect does is declared in `EFFECT_KINDS`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...animation.animator import Animator
from ...base.clock import to_ticks
from ...base.events import EventLog
from ...base.unit_table import UnitState, per_unit
from ...scenario.rules.effects import EFFECT_KINDS, Effect, EffectKind, InstantKind, StatusKind
from ...state.units import Units
from .own_effects import checked_effect

POISE_SWINGS = 2  # after a flinch a unit shrugs off hits for this many swings, or it could never hit back


class PendingHit(NamedTuple):
    """An attack, skill or ability that has reached its victim in this tick. Both units are given by row."""

    source: int
    victim: int
    damage: float = 0.0
    stun: float = 0.0  # seconds
    effects: tuple[Effect, ...] = ()


class HealthSystem(UnitState):
    """Changes units' health and statuses, and logs an event for each change."""

    _poised_until = per_unit(0)  # [N], the tick before which it does not flinch again

    def __init__(self, units: Units, animator: Animator, log: EventLog) -> None:
        units.table.attach(self)
        self._units, self._animator, self._log = units, animator, log
        self._own_kinds: dict[str, EffectKind] = {}
        self._hits: list[PendingHit] = []
        self.newly_dead: list[int] = []  # rows; the game takes them out of the other systems, and clears this

    def add_effect(self, name: str, kind: InstantKind | StatusKind) -> None:
        """Let hits have a kind of effect of the calling program's."""
        self._own_kinds[name] = kind = checked_effect(name, kind)
        if isinstance(kind, StatusKind):
            self._units.statuses.add_kind(name, kind)

    def queue_hits(self, hits: Iterable[PendingHit]) -> None:
        self._hits += hits

    def resolve_hits(self) -> list[PendingHit]:
        """Apply the statuses' pulses and then the queued hits, and return those that call for an answer.

        Help comes before harm, and otherwise the sources' lots give the order.
        """
        units = self._units
        for name, row, amount, source in units.statuses.step(self._log.tick):
            pulse = units.statuses.kinds[name].pulse
            assert pulse
            pulse(self, row, amount, source)
        if not self._hits:
            return []
        hits, self._hits = self._hits, []
        hits.sort(key=lambda hit: (self._harms(hit), units.lot.item(hit.source)))
        for hit in hits:
            if units.alive[hit.victim]:
                self._resolve(hit)
        return [hit for hit in hits if self._harms(hit) and not units.friends(hit.source, hit.victim)]

    def id_of(self, row: int) -> str:
        return self._units.ids[row]

    def health_of(self, row: int) -> float:
        return float(self._units.health[row])

    def full_health_of(self, row: int) -> float:
        return float(self._units.full_health[row])

    def is_wounded(self, row: int) -> bool:
        return bool(0 < self._units.health[row] < self._units.full_health[row])

    def damage(self, row: int, amount: float, source: int) -> None:
        """Take health from a unit, and kill it if none is left. The event has the amount really lost."""
        units = self._units
        health = units.health.item(row)
        if not (lost := min(amount, health)):
            return
        units.health[row] = health - lost
        self._log.note("health", units.ids[row], -lost, units.ids[source])
        if lost == health:
            self._kill(row)
            lies_for = to_ticks(units.stats["corpse_time"].item(row))
            corpse_ticks = self._animator.ticks_of(row, "death") + lies_for
            units.shown_until[row] = self._log.tick + corpse_ticks * self._animator.has_clip(row, "death")
            self._log.note("death", units.ids[row], detail=units.ids[source])

    def heal(self, row: int, amount: float, source: int) -> None:
        """Give a unit health, up to its full health. The event has the amount really gained."""
        units = self._units
        before = units.health.item(row)
        units.health[row] = after = min(before + amount, units.full_health.item(row))
        if after > before:
            self._log.note("health", units.ids[row], after - before, units.ids[source])

    def remove(self, row: int) -> None:
        """Take a unit out of the game for an edit, with no death event and no corpse."""
        self._kill(row)
        self._units.shown_until[row] = min(self._units.shown_until[row], self._log.tick)

    def _kind_of(self, effect: Effect) -> EffectKind:
        return EFFECT_KINDS.get(effect.kind) or self._own_kinds[effect.kind]

    def _harms(self, hit: PendingHit) -> bool:
        intents = (self._kind_of(effect).intent for effect in hit.effects)
        return bool(hit.damage or hit.stun) or "harm" in intents

    def _resolve(self, hit: PendingHit) -> None:
        """Apply one hit. A stun comes last and only to a survivor, which then does not also flinch."""
        units, row = self._units, hit.victim
        self.damage(row, hit.damage, hit.source)
        if units.building[row]:  # it takes damage, and is neither healed, stunned nor staggered
            for effect in hit.effects:
                if isinstance(kind := EFFECT_KINDS[effect.kind], InstantKind) and kind.intent == "harm":
                    kind.apply(self, row, effect, hit.source)
            return
        hurt = hit.damage > 0
        stuns = {"stun": Effect("stun", seconds=hit.stun)} if hit.stun else {}  # the longest of each kind
        for effect in hit.effects:
            if not units.alive[row]:
                break
            kind = self._kind_of(effect)
            if isinstance(kind, InstantKind):
                before = units.health.item(row)
                kind.apply(self, row, effect, hit.source)
                hurt |= units.health.item(row) < before
            elif not isinstance(kind, StatusKind):
                raise NotImplementedError(f"a hit cannot apply the effect {effect.kind!r}")
            elif not kind.incapacitates:
                self._start_status(row, effect, hit.source)
            elif effect.seconds > (stuns[effect.kind].seconds if effect.kind in stuns else 0):
                stuns[effect.kind] = effect
        if not units.alive[row]:
            return
        if stuns:
            for effect in stuns.values():
                self._start_status(row, effect, hit.source)
            self._interrupt(row)
        elif hurt and self._log.tick >= self._poised_until[row]:
            self._flinch(row)

    def _start_status(self, row: int, effect: Effect, source: int) -> None:
        self._units.statuses.start(row, effect, source, self._log.tick)
        self._log.note("status", self._units.ids[row], effect.seconds, effect.kind)

    def _flinch(self, row: int) -> None:
        """Stagger a unit. A reaction that leaves the legs alone plays to its end, however short that is."""
        units, tick = self._units, self._log.tick
        reaction, seconds = self._animator.ticks_of(row, "hit"), units.type_of(row).stagger
        usual = 0 if units.mobility.is_vehicle[row] else reaction  # a hull does not flinch
        stagger = usual if seconds is None else to_ticks(seconds)
        units.flinching_until[row] = end = tick + stagger
        units.reacting_until[row] = tick + reaction * self._animator.is_overlay(row, "hit")
        if not stagger:
            self._poised_until[row] = tick + reaction + 1
            return
        swing = self._animator.ticks_of(row, "shoot" if units.range[row] else "attack")
        self._poised_until[row] = end + POISE_SWINGS * swing + 1
        self._interrupt(row)

    def _interrupt(self, row: int) -> None:
        if self._units.stroking[row]:
            self._log.note("interrupted", self._units.ids[row], detail=self._animator.stroke_name(row))
            self._units.stroking[row] = False

    def _kill(self, row: int) -> None:
        units = self._units
        units.alive[row] = units.solid[row] = units.stroking[row] = False
        units.health[row] = 0
        units.statuses.end_on_death(row)
        self.newly_dead.append(row)
