"""`SceneUnit`, a tagged unit as measured in the scene, and the stats that follow from its size."""

from dataclasses import dataclass
from typing import Any

from ...core.navigation.geometry.level import Medium
from ...core.scenario.rules.stats import UNIT_STATS
from ..blender.hierarchy import Part
from ..protocols import UnitTypeProperties
from ..rig.size import ModelSize
from ..storage import from_properties
from ..storage.army import Army

RANGE_IN_VISIONS = 0.75


@dataclass(frozen=True)
class SceneUnit:
    """A tagged unit as it is in the scene: its top object, its parts, its size and its army settings."""

    obj: Any
    parts: list[Part]
    size: ModelSize
    army: Army | None = None

    @property
    def unit_type(self) -> Any:
        return self.obj.rts.unit_type

    @property
    def part_uids(self) -> tuple[int, ...]:
        return tuple(part.obj.session_uid for part in self.parts)

    @property
    def scale(self) -> float:
        """Its height, as the `scale` of a scenario's unit."""
        return float(f"{self.size.height:.4g}")

    @property
    def medium(self) -> Medium:
        locomotion = self.unit_type.locomotion if self.unit_type else ""
        return {"WATER": Medium.WATER, "AIR": Medium.AIR}.get(locomotion, Medium.LAND)

    @property
    def extent(self) -> float:
        """How far from the tagged unit a member of its army may stand."""
        if not self.army:
            return 0
        stats = self.size.stats(self.unit_type)
        return self.army.extent(max(stats["radius"], stats["length"] / 2), self.size.feet)


def stats_of(size: ModelSize, unit_type: UnitTypeProperties | None) -> dict[str, float]:
    """Return a unit's radius, speed, vision and attack range, which is 0 for melee."""
    stats = size.stats(unit_type)
    if not unit_type or unit_type.attack == "MELEE":
        return stats | {"range": 0.0}
    return stats | {"range": from_properties.typed(unit_type.range or RANGE_IN_VISIONS * stats["vision"])}


def scenario_stats(size: ModelSize, unit_type: UnitTypeProperties | None) -> dict[str, Any]:
    """Return `stats_of` as a scenario has them, where a body leaves out what it lacks."""
    stats = stats_of(size, unit_type)
    return stats | {name: None for name in stats if not stats[name] and UNIT_STATS[name].default is None}
