"""Wraps a kind of effect that the calling program has passed in, so that a slip in it is named."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...base.own_code import call_own
from ...scenario.rules.effects import HealthActions, InstantKind, StatusKind


class _CheckedActions:
    """The `HealthActions` of an own effect. They refuse an amount that would spoil a unit's health."""

    def __init__(self, actions: HealthActions) -> None:
        self._actions = actions
        self.id_of, self.health_of = actions.id_of, actions.health_of
        self.full_health_of = actions.full_health_of

    def damage(self, row: int, amount: float, source: int) -> None:
        self._actions.damage(row, _checked_amount(amount), source)

    def heal(self, row: int, amount: float, source: int) -> None:
        if self.health_of(row):  # its source may have died while a shot was in the air
            self._actions.heal(row, _checked_amount(amount), source)


def checked_effect(name: str, kind: InstantKind | StatusKind) -> InstantKind | StatusKind:
    def checked(function: Callable[..., None]) -> Callable[..., None]:
        def call(actions: HealthActions, *arguments: Any) -> None:
            call_own(f"effect {name}", function, _CheckedActions(actions), *arguments)

        return call

    if isinstance(kind, InstantKind):
        return replace(kind, apply=checked(kind.apply))
    return replace(kind, pulse=checked(kind.pulse)) if kind.pulse else kind


def _checked_amount(amount: float) -> float:
    if not 0 <= amount < math.inf:
        raise ValueError(f"an amount of health has to be a number from 0, and not {amount}")
    return float(amount)
