"""Scales a preset's lengths to and from the size of a scene's units. Presets assume a unit 1.8 tall."""

from dataclasses import replace
from typing import Any

from ...core.movement.formations.shapes import FormationType
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import FactoryType, UnitType
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.job_types import JobType
from ...core.scenario.rules.research import Topic, Upgrade
from ...core.scenario.rules.skills import Skill
from ...core.scenario.rules.stats import UNIT_STATS
from ..rig.size import RADIUS_PER_HEIGHT, SPEED_PER_HEIGHT, ModelSize
from ..scene.scene_scan import SceneScan
from ..storage import from_properties

HEIGHT = 1.8
USUAL = {"radius": RADIUS_PER_HEIGHT * HEIGHT, "speed": SPEED_PER_HEIGHT * HEIGHT}
_SPATIAL_STATS = tuple(name for name, stat in UNIT_STATS.items() if stat.is_spatial)
_LENGTHS: dict[type, tuple[str, ...]] = {
    UnitType: (*_SPATIAL_STATS, "caravan_range"),
    Skill: ("radius",),
    FactoryType: ("radius",),
    Ability: ("range", "radius"),
    BuildingType: ("height", "range", "projectile_speed", "vision"),
    Topic: (),
    JobType: (),
    FormationType: (),
}


def scaled(record: Any, factor: float) -> Any:
    """Return a copy of a preset's record with its lengths multiplied. Those that are 0 or None stay so."""
    changed: dict[str, Any] = {
        key: max(from_properties.typed(value * factor), from_properties.LEAST_LENGTH)
        for key in _LENGTHS[type(record)]
        if (value := getattr(record, key))
    }
    if isinstance(record, UnitType):
        changed["skills"] = tuple(scaled(skill, factor) for skill in record.skills)
    elif isinstance(record, BuildingType):
        changed["size"], changed["outlines"] = _times(record.size, factor), _times(record.outlines, factor)
    elif isinstance(record, Topic):
        changed["upgrades"] = tuple(_scaled_upgrade(upgrade, factor) for upgrade in record.upgrades)
    return replace(record, **changed)


def _times(value: Any, factor: float) -> Any:
    """Multiply a number, or nested tuples of numbers. None stays None."""
    if isinstance(value, tuple):
        return tuple(_times(each, factor) for each in value)
    return value and from_properties.typed(value * factor)


def _scaled_upgrade(upgrade: Upgrade, factor: float) -> Upgrade:
    if not UNIT_STATS[upgrade.figure].is_spatial:
        return upgrade
    return replace(upgrade, add=from_properties.typed(upgrade.add * factor))


def scale_of_scene(scan: SceneScan) -> float:
    """Return the factor from preset lengths to this scene's, by the height of its units."""
    return scan.unit_height / HEIGHT if scan.units_and_models else 1.0


def scale_of(size: ModelSize) -> float:
    """Return the factor from preset lengths to one unit's. A wide unit, such as a cart, goes by its width."""
    return float(f"{max(size.height, 2 * size.fitting_radius):.3g}") / HEIGHT
