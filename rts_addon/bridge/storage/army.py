"""What a tag says of its army."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base.geometry2d import Points
from ...core.scenario.spawn_placement import formation_slots
from ..blender.meshes import placement, transformed

MOST_IN_ARMY, MOST_IN_SCENE = 100_000, 200_000
ROOM_EACH = 4.5  # radii along the side of each unit's share of an area that has no size of its own


@dataclass(frozen=True)
class Army:
    count: int
    placing: str  # FORMATION, AREA or MESH
    shape: str
    files: int
    spacing: float  # a factor on a unit's width
    area: tuple[float, float]  # width and depth; 0 follows from the count
    mesh: Any  # an object, or None
    size_variation: float
    seed: int

    def slots(self, radius: float) -> Points:
        return formation_slots(
            min(self.count, MOST_IN_ARMY), self.shape, 2 * radius * self.spacing, self.files
        )

    def sides(self, radius: float) -> tuple[float, ...]:
        """The width and depth of its area."""
        return tuple(side or ROOM_EACH * radius * (math.sqrt(self.count) + 1) for side in self.area)

    def extent(self, radius: float, feet: tuple[float, ...]) -> float:
        """How far from the tagged unit a member may stand."""
        if self.placing == "FORMATION":
            return float(np.abs(self.slots(radius)).max())
        if self.placing == "AREA" or not self.mesh:
            return math.hypot(*self.sides(radius)) / 2
        corners = transformed(np.array(self.mesh.bound_box), placement(self.mesh))
        return float(np.abs(corners - feet)[:, :2].max())


def army_of(obj: Object) -> Army | None:
    """None for a unit that is only itself. A Caravan always is."""
    tag = obj.rts
    if tag.role != "UNIT" or not tag.is_property_set("army") or not (army := tag.army).count:
        return None
    return Army(
        army.count,
        army.placing,
        army.shape.lower(),
        army.files,
        army.spacing,
        army.area[:],
        army.mesh,
        army.size_variation,
        army.seed,
    )
