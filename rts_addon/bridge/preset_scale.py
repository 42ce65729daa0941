"""Scales a preset's lengths to and from the size of a scene's units. Presets assume a unit 1.8 tall."""

from dataclasses import replace
from typing import Any

from ..core.abilities.spec import Ability
from ..core.pieces import FactoryType, UnitType
from ..core.research.spec import Topic
from . import specs
from .size import RADIUS_PER_HEIGHT, SPEED_PER_HEIGHT, Size
from .survey import Survey

HEIGHT = 1.8
USUAL = {"radius": RADIUS_PER_HEIGHT * HEIGHT, "speed": SPEED_PER_HEIGHT * HEIGHT}
_LENGTHS: dict[type, tuple[str, ...]] = {
    UnitType: ("radius", "speed", "vision", "range", "projectile_speed", "caravan_range"),
    FactoryType: ("radius",),
    Ability: ("range", "radius"),
}
_UPGRADED_LENGTHS = ("speed", "vision", "range")


def scaled(record: Any, factor: float) -> Any:
    """A copy of a unit type, factory type, ability or research topic with its lengths multiplied."""

    def times(value: float | None) -> float | None:
        return value and max(specs.typed(value * factor), specs.LEAST_LENGTH)

    changed: dict[str, Any] = {key: times(getattr(record, key)) for key in _LENGTHS.get(type(record), ())}
    if isinstance(record, UnitType):
        changed["skills"] = tuple(
            replace(skill, radius=times(skill.radius) or 0.0) for skill in record.skills
        )
    elif isinstance(record, Topic):
        changed["upgrades"] = tuple(
            replace(each, add=specs.typed(each.add * factor)) if each.figure in _UPGRADED_LENGTHS else each
            for each in record.upgrades
        )
    return replace(record, **changed)


def scale_of_scene(survey: Survey) -> float:
    """The factor from preset lengths to this scene's, by the height of its units."""
    return survey.unit_height / HEIGHT if survey.actors else 1.0


def scale_of(size: Size) -> float:
    """The factor from preset lengths to one unit's. A wide unit, such as a cart, goes by its width."""
    return float(f"{max(size.height, 2 * size.fitting_radius):.3g}") / HEIGHT
