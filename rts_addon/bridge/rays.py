"""What a ray from the viewport meets in a running preview."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..core import picking
from ..core.arrays import Bools, Floats
from ..core.picking import Hit, Layer
from ..core.schema import Point
from .click_layers import click_layer
from .hierarchy import owner_of
from .preview import Preview
from .scenery import mesh_of, shaped_instances

SOLID_SHARE = 0.6  # of a unit's radius counts as its body, so that no click slips between its legs
FAR = 1e9


@dataclass(frozen=True)
class Ray:
    origin: Vector
    direction: Vector  # of length 1


class Probe:
    """One ray, cast through the scene."""

    def __init__(self, preview: Preview, ray: Ray) -> None:
        self._preview, self._ray = preview, ray
        self._by_uid = {obj.session_uid: obj for obj in preview.scene.objects}
        self._unit_layers = unit_layers(preview)
        self.scenery: list[tuple[float, Any]] = []  # distance, and the object that is not a unit
        self.met = picking.trace([*self._surface_hits(), *self._body_hits()])

    def unit(self, tolerance: Floats) -> int | None:
        """The row that a left click selects. `tolerance` [N] is how far off a near miss may be."""
        units = self._preview.world.units
        if name := picking.left_click(self.met):
            return units.row[name]
        last = picking.ending(self.met)
        gap = self._gaps(last.distance if last else FAR)[0] - units.radius
        near = np.flatnonzero(selectable(self._preview) & (gap <= tolerance))
        return int(near[gap[near].argmin()]) if len(near) else None

    def order(self) -> str | Point | None:
        """What a right click targets, or where it moves to."""
        preview = self._preview
        found = picking.right_click(
            self.met, lambda name: bool(preview.world.jobs_at(name, preview.selected_ids))
        )
        return ground_point(preview, self._ray) if found is None else found

    def _surface_hits(self) -> list[Hit]:
        preview, hits = self._preview, []
        for instance, source in shaped_instances(preview.view_layer.depsgraph):
            row, original_uid = preview.cast.stands_for.get(source.session_uid, (None, source.session_uid))
            original = self._by_uid.get(original_uid)
            if not original or (row is not None and not preview.world.units.alive[row]):
                continue
            layer = click_layer(original)
            if layer is Layer.IGNORE or (distance := _distance_to(instance, self._ray)) is None:
                continue
            if row is not None:
                hits.append(self._unit_hit(row, distance, layer))
                continue
            owner = owner_of(original) or original
            self.scenery.append((distance, owner))
            name = preview.id_by_uid.get(owner.session_uid, "")
            kind: Any = "factory" if name in preview.world.sites.factories else "scenery"
            point = self._ray.origin + distance * self._ray.direction
            hits.append(Hit(distance, layer, kind, name, (point.x, point.y)))
        return hits

    def _body_hits(self) -> list[Hit]:
        units = self._preview.world.units
        gap, along = self._gaps(FAR)
        rows = np.flatnonzero(units.alive & (gap <= SOLID_SHARE * units.radius)).tolist()
        return [self._unit_hit(row, float(along[row]), self._unit_layers[row]) for row in rows]

    def _unit_hit(self, row: int, distance: float, layer: Layer) -> Hit:
        x, y = self._preview.moment.position[row, :2].tolist()
        return Hit(distance, layer, "unit", self._preview.world.units.ids[row], (x, y))

    def _gaps(self, length: float) -> tuple[Floats, Floats]:
        """To each unit's axis, which is cut short so that the capsule round it is as tall as the unit."""
        preview, origin, direction = self._preview, np.array(self._ray.origin), np.array(self._ray.direction)
        cap = np.minimum(SOLID_SHARE * preview.world.units.radius, preview.cast.height / 2)
        feet = preview.moment.position + cap[:, None] * (0, 0, 1)
        return picking.gaps_to_units(origin, direction, length, feet, preview.cast.height - 2 * cap)


def unit_layers(preview: Preview) -> list[Layer]:
    objects = preview.objects_by_id()
    return [
        click_layer(objects[name]) if name in objects else Layer.IGNORE for name in preview.world.units.ids
    ]


def selectable(preview: Preview) -> Bools:
    return preview.world.units.alive & [layer is not Layer.IGNORE for layer in unit_layers(preview)]


def ground_point(preview: Preview, ray: Ray) -> Point | None:
    """Where the ray meets the game's ground, which is there even without a landscape, and beyond its rim."""
    if ray.direction.z > -1e-3:
        return None
    origin, direction = np.array(ray.origin), np.array(ray.direction)
    level = (float(preview.moment.position[:, 2].mean()) - origin[2]) / direction[2]
    near, far = 0.0, 4 * abs(level) + float(preview.cast.height.max())
    for _ in range(3):  # each pass narrows the first crossing down to one of its steps
        along = np.linspace(near, far, 256)
        points = origin + along[:, None] * direction
        below = np.flatnonzero(points[:, 2] <= preview.world.navigator.height_at(points[:, :2]))
        if not len(below) or not below[0]:
            return None
        near, far = along[below[0] - 1], along[below[0]]
    x, y, _ = (origin + far * direction).tolist()
    return x, y


def _distance_to(instance: Any, ray: Ray) -> float | None:
    """`Scene.ray_cast` would stop at every blade of grass, and names an instance's source, not its owner."""
    obj, matrix = instance.object, instance.matrix_world
    to_local = matrix.inverted_safe()
    origin, direction = to_local @ ray.origin, (to_local.to_3x3() @ ray.direction).normalized()
    if obj.type == "MESH" and not instance.is_instance:
        hit, point, *_ = obj.ray_cast(origin, direction) if obj.data.polygons else (False, None)
        point = point if hit else None
    elif _passes_near(obj, origin, direction):
        points, corners = mesh_of(obj)
        point = BVHTree.FromPolygons(points.tolist(), corners.tolist()).ray_cast(origin, direction)[0]
    else:
        return None
    return None if point is None else (matrix @ point - ray.origin).length


def _passes_near(obj: Any, origin: Vector, direction: Vector) -> bool:
    low, high = Vector(obj.bound_box[0]), Vector(obj.bound_box[6])
    return ((low + high) / 2 - origin).cross(direction).length <= (high - low).length / 2  # type: ignore[union-attr]
