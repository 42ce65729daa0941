"""Scales a preset's lengths to and from the size of a scene's units. Presets assume a unit 1.8 tall."""

from dataclasses import replace
from typing import Any

from ...core.scenario.entities import FactoryType, UnitType
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.research import Topic
from ..rig.size import RADIUS_PER_HEIGHT, SPEED_PER_HEIGHT, ModelSize
from ..scene.scene_scan import SceneScan
from ..storage import from_properties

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
        return value and max(from_properties.typed(value * factor), from_properties.LEAST_LENGTH)

    changed: dict[str, Any] = {key: times(getattr(record, key)) for key in _LENGTHS.get(type(record), ())}
    if isinstance(record, UnitType):
        changed["skills"] = tuple(
            replace(skill, radius=times(skill.radius) or 0.0) for skill in record.skills
        )
    elif isinstance(record, Topic):
        changed["upgrades"] = tuple(
            replace(each, add=from_properties.typed(each.add * factor))
            if each.figure in _UPGRADED_LENGTHS
            else each
            for each in record.upgrades
        )
    return replace(record, **changed)


def scale_of_scene(scan: SceneScan) -> float:
    """The factor from preset lengths to this scene's, by the height of its units."""
    return scan.unit_height / HEIGHT if scan.scene_units else 1.0


def scale_of(size: ModelSize) -> float:
    """The factor from preset lengths to one unit's. A wide unit, such as a cart, goes by its width."""
    return float(f"{max(size.height, 2 * size.fitting_radius):.3g}") / HEIGHT
