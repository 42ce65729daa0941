"""The shape of a building that is no object of the user's, for drawing it as a ghost and for picking it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.view.picking import Layer
from ..blender.surface import Surface

NOTHING = (0, 0, 0)  # the scale of what is out of use. Hiding it would make Blender rebuild its depsgraph


@dataclass(frozen=True, eq=False)
class Ghost:
    """A building as it will be once it is finished."""

    triangles: Floats  # [T, 3, 3]
    layer: Layer

    @cached_property
    def normals(self) -> Floats:
        """[T, 3]"""
        first, second, third = self.triangles.transpose(1, 0, 2)
        normals = np.cross(second - first, third - first)
        return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)

    @cached_property
    def top(self) -> tuple[float, float, float]:
        low, high = self.triangles.min(axis=(0, 1)), self.triangles.max(axis=(0, 1))
        return (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, high[2]

    @cached_property
    def surface(self) -> Surface:
        points = self.triangles.reshape(-1, 3)
        return Surface(points, np.arange(len(points)).reshape(-1, 3))


def set_risen(root: Object, share: float) -> None:
    """Scale a model that stands on its root to this share of its height."""
    scale = (1, 1, float(np.float32(share))) if share else NOTHING
    if root.scale[:] != scale:
        root.scale = scale
