"""Reads the army settings of a tag into plain data. An army is many units under one tagged object."""

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.base.geometry2d import Points
from ...core.scenario.spawn_placement import formation_slots
from ..blender.meshes import placement, transformed

MOST_IN_ARMY, MOST_IN_SCENE = 100_000, 200_000
ROOM_EACH = 4.5  # radii along the side of each unit's share of an area that has no size of its own


@dataclass(frozen=True)
class Army:
    """The size and the placing of the army that a tagged unit stands for."""

    count: int
    placing: str  # FORMATION, AREA or MESH
    shape: str
    files: int
    spacing: float  # a factor on a unit's width
    area: tuple[float, float]  # width and depth; 0 follows from the count
    mesh: Object | None
    size_variation: float
    seed: int

    def slots(self, radius: float, length: float = 0) -> Points:
        """Return the members' places in the formation, relative to the tagged unit.

        The ranks of long bodies are further apart, by as much as those are longer than wide.
        """
        room = 2 * radius * self.spacing
        slots = formation_slots(min(self.count, MOST_IN_ARMY), self.shape, room, self.files)
        return slots + slots.real * max(length - 2 * radius, 0) / room

    def sides(self, radius: float) -> tuple[float, ...]:
        """Return the width and depth of its area."""
        return tuple(side or ROOM_EACH * radius * (math.sqrt(self.count) + 1) for side in self.area)

    def extent(self, radius: float, feet: tuple[float, ...]) -> float:
        """Return how far from the tagged unit a member may stand."""
        if self.placing == "FORMATION":
            return float(np.abs(self.slots(radius)).max())
        if self.placing == "AREA" or not self.mesh:
            return math.hypot(*self.sides(radius)) / 2
        corners = transformed(np.array(self.mesh.bound_box), placement(self.mesh))
        return float(np.abs(corners - feet)[:, :2].max())


def army_of(obj: Object) -> Army | None:
    """Return the object's army, or None for a single unit. A Caravan is always single."""
    tag = obj.rts
    if tag.role != "UNIT" or not tag.is_property_set("army") or not (army := tag.army).count:
        return None
    return Army(
        army.count,
        army.placing,
        army.shape.lower(),
        army.files,
        army.spacing,
        (army.area[0], army.area[1]),
        army.mesh,
        army.size_variation,
        army.seed,
    )
