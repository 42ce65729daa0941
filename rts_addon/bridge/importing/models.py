"""Decides which unit types of an imported scenario need a model, and where the models stand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ...core.base.schema import Place
from ...core.scenario.buildings import DEFAULT_SIZE, BuildingType
from ...core.scenario.rule_registry import Rules
from ...core.scenario.scenario import Scenario
from .unit_types import UnitVariant


def plain_variants(
    scenario: Scenario, rules: Rules, in_play: list[UnitVariant], to_come: Iterable[str]
) -> list[UnitVariant]:
    """Return the variant that is trained or spawned of each type that is to come, or that no unit has.

    A variant in play serves if it differs only in its scale.
    """
    had = dict.fromkeys(in_play)
    used = {variant.name for variant in had}
    wanted: list[str | None] = [*to_come, *(name for name in scenario.unit_types if name not in used)]
    if any(point.waves and not point.type for point in scenario.spawn_points):
        wanted.append(None)
    found = []
    for name in dict.fromkeys(wanted):
        plain = UnitVariant.plain(name, rules)
        alike = (each for each in had if replace(each, scale=plain.scale) == plain)
        found.append(plain if plain in had else next(alike, plain))
    return found


def half_width(kind: BuildingType) -> float:
    """Return how far a building type's footprint reaches from its position, along X or Y."""
    if kind.outlines:
        return float(np.abs(np.concatenate(kind.outlines)).max())
    return max(kind.size or DEFAULT_SIZE) / 2


def line_up(half_widths: Iterable[float], corner: complex, gap: float) -> Iterator[Place]:
    """Yield a place for each model, in a row outside the level that starts at its low corner."""
    x = corner.real
    for half in half_widths:
        yield x + half, corner.imag - gap - half
        x += 2 * half + gap
