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
from .hierarchy import THROWAWAY, owner_of
from .preview import Preview
from .scenery import mesh_of, shaped_instances

SOLID_SHARE = 0.6  # of a unit's radius counts as its body, so that no click slips between its legs
CHUNK_REACH = 1.2  # of its size, since it is a small thing to aim at
FAR = 1e9


@dataclass(frozen=True)
class Ray:
    origin: Vector
    direction: Vector  # of length 1


class Probe:
    """One ray, cast through the scene."""

    def __init__(self, preview: Preview, ray: Ray, thorough: bool = False) -> None:
        """A thorough one also finds what it ignores, for the inspector."""
        self._preview, self.ray = preview, ray
        self.scenery: list[tuple[float, Any]] = []  # distance, and the object that is not a unit
        self.hits = [*self._surface_hits(thorough), *self._body_hits(), *self._prop_hits()]
        self.met = picking.trace(self.hits)

    def unit(self, tolerance: Floats) -> int | None:
        """The row that a left click selects. `tolerance` [N] is how far off a near miss may be."""
        units = self._preview.world.units
        if name := picking.left_click(self.met):
            return units.row[name]
        last = picking.ending(self.met)
        return unit_near(self._preview, self.ray, tolerance, last.distance if last else FAR)

    def order(self) -> str | Point | None:
        """What a right click targets, or where it moves to."""
        preview = self._preview
        found = picking.right_click(
            self.met, lambda name: bool(preview.world.jobs_at(name, preview.selected_ids))
        )
        return ground_point(preview, self.ray) if found is None else found

    def _surface_hits(self, thorough: bool) -> list[Hit]:
        preview, hits = self._preview, []
        by_uid = preview.objects_by_uid()
        for instance, source in shaped_instances(preview.view_layer.depsgraph):
            row, original_uid = preview.cast.stands_for.get(source.session_uid, (None, source.session_uid))
            original = by_uid.get(original_uid)
            if (
                not original
                or THROWAWAY in original
                or (row is not None and not preview.world.units.alive[row])
            ):
                continue
            layer = click_layer(original)
            if (layer is Layer.IGNORE and not thorough) or (
                distance := _distance_to(instance, self.ray)
            ) is None:
                continue
            if row is not None:
                hits.append(self._unit_hit(row, distance, layer))
                continue
            owner = owner_of(original) or original
            if layer is not Layer.IGNORE:
                self.scenery.append((distance, owner))
            name = preview.id_by_uid.get(owner.session_uid, "")
            if name in preview.world.sites.factories:
                hits.append(self._hit(distance, layer, "factory", name))
            else:
                hits.append(self._hit(distance, layer, "scenery", original.name))
        return hits

    def _body_hits(self) -> list[Hit]:
        units = self._preview.world.units
        gap, along = _gaps(self._preview, self.ray, FAR)
        rows = np.flatnonzero(units.alive & (gap <= SOLID_SHARE * units.radius)).tolist()
        return [
            self._unit_hit(row, float(along[row]), _layer_of(self._preview, units.ids[row])) for row in rows
        ]

    def _prop_hits(self) -> list[Hit]:
        """Dropped chunks and the ghosts of building sites, which are no objects of the user's."""
        props, hits = self._preview.props, []
        if chunks := props.chunks:
            feet, size = np.array([chunk.position for chunk in chunks]), np.array([c.size for c in chunks])
            gap, along = picking.gaps_to_units(
                np.array(self.ray.origin), np.array(self.ray.direction), FAR, feet, size
            )
            for index in np.flatnonzero(gap <= CHUNK_REACH * size).tolist():
                distance = float(
                    along[index] - CHUNK_REACH * size[index]
                )  # where it enters, above the ground
                hits.append(self._hit(distance, Layer.PASS, "factory", chunks[index].id))
        for name, ghost in props.ghosts.items():
            if (distance := ghost.surface.ray_cast(self.ray.origin, self.ray.direction)[3]) is not None:
                hits.append(self._hit(distance, _layer_of(self._preview, name), "factory", name))
        return hits

    def _hit(self, distance: float, layer: Layer, kind: Any, name: str) -> Hit:
        point = self.ray.origin + distance * self.ray.direction
        return Hit(distance, layer, kind, name, (point.x, point.y))

    def _unit_hit(self, row: int, distance: float, layer: Layer) -> Hit:
        x, y = self._preview.moment.position[row, :2].tolist()
        return Hit(distance, layer, "unit", self._preview.world.units.ids[row], (x, y))


def unit_near(preview: Preview, ray: Ray, tolerance: Floats, length: float = FAR) -> int | None:
    """The selectable unit that the ray comes nearest to, within `tolerance` [N]. It looks at no mesh."""
    units = preview.world.units
    gap = _gaps(preview, ray, length)[0] - units.radius
    near = np.flatnonzero(units.alive & (gap <= tolerance))
    rows = near[gap[near].argsort(kind="stable")].tolist()
    return next((row for row in rows if _layer_of(preview, units.ids[row]) is not Layer.IGNORE), None)


def selectable(preview: Preview) -> Bools:
    units = preview.world.units
    return units.alive & [_layer_of(preview, name) is not Layer.IGNORE for name in units.ids]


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


def _layer_of(preview: Preview, name: str) -> Layer:
    obj = preview.objects_by_id().get(name)
    return click_layer(obj) if obj else Layer.IGNORE


def _gaps(preview: Preview, ray: Ray, length: float) -> tuple[Floats, Floats]:
    """To each unit's axis, which is cut short so that the capsule round it is as tall as the unit."""
    cap = np.minimum(SOLID_SHARE * preview.world.units.radius, preview.cast.height / 2)
    feet = preview.moment.position + cap[:, None] * (0, 0, 1)
    origin, direction = np.array(ray.origin), np.array(ray.direction)
    return picking.gaps_to_units(origin, direction, length, feet, preview.cast.height - 2 * cap)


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
