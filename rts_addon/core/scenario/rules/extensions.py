"""The Python that a calling program passes in with a scenario: effects, conditions and steering models.

A file can only use the names under which the caller has passed them. Nothing is ever imported for a file.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, get_args

from ...base.open_choices import further_choices
from ...base.problem import Problem
from ...movement.crowd import STEERING_MODELS
from ...movement.steering.model import SteeringModel
from .effects import EFFECT_KINDS, EffectField, InstantKind, ScaledStat, StatusKind

OwnEffects = Mapping[str, InstantKind | StatusKind]
OwnConditions = Mapping[str, Callable[..., object]]  # called with the world, and its arguments by keyword
OwnSteering = Mapping[str, type[SteeringModel]]

_AN_EFFECT = "an InstantKind, or a StatusKind that has an Effect's key as its strength and scales only speed"


@dataclass(frozen=True)
class Extensions:
    """Holds the caller's own code by name. It travels with a `Scenario`, and is never written to a file."""

    effects: OwnEffects = field(default_factory=dict)
    conditions: OwnConditions = field(default_factory=dict)
    steering_models: OwnSteering = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._keep("effects", EFFECT_KINDS, _is_effect, _AN_EFFECT)
        self._keep("conditions", (), callable, "a function that takes the world")
        self._keep("steering_models", STEERING_MODELS, _is_model, "a subclass of SteeringModel")

    def admitted(self) -> AbstractContextManager[None]:
        """Within this context, `decode` accepts these names beside the built-in ones."""
        return further_choices(vars(self))

    def _keep(self, key: str, built_in: Collection[str], fits: Callable[[Any], bool], wanted: str) -> None:
        """Check one table, and keep a copy of it."""
        table = getattr(self, key)
        if not isinstance(table, Mapping) or not all(isinstance(name, str) for name in table):
            raise Problem(key, "expected a dict by name")
        for name, value in table.items():
            if name in built_in:
                raise Problem(f"{key}.{name}", "the game needs this name", "Choose another")
            if not fits(value):
                raise Problem(f"{key}.{name}", f"expected {wanted}, found {value!r:.40}")
        object.__setattr__(self, key, dict(table))


def _is_effect(value: object) -> bool:
    if isinstance(value, StatusKind):
        is_known = value.strength in (None, *get_args(EffectField)) and value.scales in (
            None,
            *get_args(ScaledStat),
        )
        return is_known and not value.condition
    return isinstance(value, InstantKind)


def _is_model(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, SteeringModel)
