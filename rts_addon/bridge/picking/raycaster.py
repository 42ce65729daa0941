"""Ray picking in a running game: which units, Job Factories and scenery a ray from the viewport hits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ...core.base.arrays import Bools, Floats
from ...core.base.schema import Place
from ...core.scenario.rules.job_types import ATTACK
from ...core.view import picking
from ...core.view.picking import Hit, Layer
from ..blender.hierarchy import THROWAWAY, owner_of, role_of
from ..blender.members import member_id
from ..blender.meshes import SHAPED_TYPES, mesh_of
from ..blender.surface import Surface, passes_near, shows_itself, surface_of
from ..playback.game_preview import GamePreview
from ..scatter.classification import BatchRole
from ..scene.scene_scan import SceneScan
from ..storage.click_layers import click_layer

SOLID_SHARE = 0.6  # of a unit's radius counts as its body, so that no click slips between its legs
CHUNK_REACH = 1.2  # of its size, since it is a small thing to aim at
MAX_INSTANCES, MAX_IGNORED_INSTANCES = 400, 40  # instances near a ray, which may skim a whole meadow
ON_FLOOR = 0.05  # of the smallest radius: a hit this near to a floor is on it
FAR = 1e9


@dataclass(frozen=True)
class Ray:
    """A half-line in world space."""

    origin: Vector
    direction: Vector  # of length 1


class Raycaster:
    """Casts one ray through the scene, and collects its hits.

    `hits` has all of them, and `met` those that count by the click layers, nearest first.
    """

    def __init__(self, preview: GamePreview, ray: Ray, thorough: bool = False, units: bool = True) -> None:
        """With `thorough` it also finds objects on the Ignore layer, for the click inspector.

        Without `units` it finds only scenery and Job Factories, which is quick enough for every frame.
        """
        self._preview, self.ray, self._with_units = preview, ray, units
        self.scenery: list[tuple[float, Object]] = []  # distance, and the object that is not a unit
        # By the id of each scattered entity that it met: what it is a copy of.
        self.sources: dict[str, str] = {}
        self._arrays = np.array(ray.origin), np.array(ray.direction)
        self._pickable = pickable(preview)
        self._scan = preview.props.scan
        if not self._scan.is_current:  # it may hold what has been deleted since
            self._scan = SceneScan(preview.scene, preview.view_layer)
        surfaces = [*self._object_hits(thorough), *self._instance_hits(thorough)]
        self.hits = [*surfaces, *self._body_hits(), *self._prop_hits()] if units else surfaces
        self.met = picking.trace(self.hits)

    def unit(self, tolerance: Floats) -> int | None:
        """The row that a left click selects. `tolerance` [N] is how far off a near miss may be.

        It is a building's only if there is no unit there, in front of it or behind.
        """
        units = self._preview.world.units
        if name := picking.left_click(self.met):
            return units.row[name]
        last = picking.ending(self.met)
        row = unit_near(self._preview, self.ray, tolerance, last.distance if last else FAR)
        buildings = (units.row[hit.id] for hit in self.met if hit.kind == "building")
        return next(buildings, None) if row is None else row

    def rally_target(self) -> str | Place | None:
        """What a right click makes a building's rally point: any target but a chunk, or else the ground."""
        return self._target(lambda name: name not in self._preview.world.sites.chunks)

    def order(self) -> str | Place | None:
        """What a right click targets, or where it moves to."""
        return self._target(lambda name: bool(click_jobs(self._preview, name)))

    def _target(self, accepts: Callable[[str], bool]) -> str | Place | None:
        found = picking.right_click(self.met, accepts)
        if found is None:
            return ground_point(self._preview, self.ray)
        return found if isinstance(found, str) else place_at(self._preview, self.ray, found)

    def floor_hit(self) -> Place | None:
        """Where the ray first meets the landscape or a floor of the game, passing all that stands on them."""
        land = {distance for distance, owner in self.scenery if role_of(owner) == "LANDSCAPE"}
        world = self._preview.world
        for hit in sorted(self.hits, key=lambda hit: hit.distance):
            if hit.layer is Layer.BLOCK:
                rise = hit.ground[2] - world.height_at(np.array([hit.ground[:2]]), hit.ground[2])[0]
                if hit.distance in land or abs(rise) < ON_FLOOR * self._preview.least_radius:
                    return hit.ground
        return None

    def _object_hits(self, thorough: bool) -> Iterator[Hit]:
        preview = self._preview
        for obj in _objects_near(preview.scene, *self._arrays):
            row, original_uid = preview.proxies.stands_for.get(obj.session_uid, (None, obj.session_uid))
            if row is not None and not self._with_units:
                continue
            original = preview.objects_by_uid().get(original_uid)
            if not original or THROWAWAY in original or not self._shows(obj, row):
                continue
            layer = click_layer(original)
            if layer is Layer.IGNORE and not thorough:
                continue
            if (distance := self._distance_to(obj, row is not None)) is None:
                continue
            if row is not None:
                yield self._unit_hit(row, distance, layer)
            else:
                yield self._scenery_hit(distance, layer, owner_of(original) or original, original.name)

    def _shows(self, obj: Object, row: int | None) -> bool:
        preview = self._preview
        if obj.type not in SHAPED_TYPES or (row is not None and not self._pickable[row]):
            return False
        if row is None:
            is_there = self._scan.visibility.is_drawn(obj) or preview.props.depleted_sites.stands_in_for(obj)
        else:  # a puppet may be newer than the scan
            is_there = not obj.hide_viewport
        return is_there and shows_itself(obj.evaluated_get(self._scan.depsgraph))

    def _distance_to(self, obj: Object, is_posed: bool) -> float | None:
        """`Scene.ray_cast` would stop at every blade of grass, and go through all instances each time."""
        evaluated = obj.evaluated_get(self._scan.depsgraph)
        surface = Surface(*mesh_of(evaluated)) if is_posed else surface_of(obj, self._scan.depsgraph)
        return surface.distance(*self._arrays, evaluated.matrix_world)

    def _instance_hits(self, thorough: bool) -> Iterator[Hit]:
        scatter, preview = self._scan.scatter, self._preview
        met = list(scatter.clickable.hits(*self._arrays, MAX_INSTANCES))
        met += scatter.ignored.hits(*self._arrays, MAX_IGNORED_INSTANCES) if thorough else ()
        for distance, kind, row in met:
            owner = owner_of(kind.scatterer) or kind.scatterer
            if entity := scatter.entity_at(kind, row):
                name = member_id(preview.id_by_uid.get(kind.scatterer.session_uid, ""), entity.number)
                if name not in preview.props.out_of_sight:
                    self.sources[name] = (
                        kind.tagged if kind.role is BatchRole.WHOLE else kind.source or kind.tagged
                    ).name
                    yield self._scenery_hit(distance, kind.layer, kind.scatterer, name, name)
            elif kind.role is not BatchRole.PART:
                name = f"{kind.source.name} on {kind.scatterer.name}" if kind.source else kind.scatterer.name
                yield self._scenery_hit(distance, kind.layer, kind.scatterer, name, "")
            elif preview.id_by_uid.get(owner.session_uid) not in preview.props.out_of_sight:
                yield self._scenery_hit(distance, kind.layer, owner, kind.scatterer.name)

    def _scenery_hit(
        self, distance: float, layer: Layer, owner: Object, label: str, name: str | None = None
    ) -> Hit:
        """`name` is its id, if that is not its owner's."""
        name = self._preview.id_by_uid.get(owner.session_uid, "") if name is None else name
        if layer is not Layer.IGNORE:
            self.scenery.append((distance, owner))
        units = self._preview.world.units
        if (row := units.row.get(name)) is not None and units.building[row] and units.alive[row]:
            return self._hit(distance, layer, "building", name)
        if name in self._preview.world.sites.factories:
            return self._hit(distance, layer, "factory", name)
        return self._hit(distance, layer, "scenery", label)

    def _body_hits(self) -> list[Hit]:
        preview, units = self._preview, self._preview.world.units
        gap, along = _gaps(preview, self.ray, FAR)
        # An instance has no mesh to hit.
        body = np.where(preview.proxies.instanced, 1, SOLID_SHARE) * units.radius
        rows = np.flatnonzero(self._pickable & (gap <= body)).tolist()
        return [self._unit_hit(row, float(along[row]), _layer_of(preview, row)) for row in rows]

    def _prop_hits(self) -> list[Hit]:
        """Chunks, building sites and placed buildings, which are no objects of the user's."""
        props, hits = self._preview.props, []
        if chunks := props.chunks:
            feet, size = np.array([chunk.position for chunk in chunks]), np.array([c.size for c in chunks])
            gap, along = picking.gaps_to_units(*self._arrays, FAR, feet, size)
            for index in np.flatnonzero(gap <= CHUNK_REACH * size).tolist():
                # Where it enters, above the ground.
                distance = float(along[index] - CHUNK_REACH * size[index])
                hits.append(self._hit(distance, Layer.PASS, "factory", chunks[index].id))
        placed = self._preview.staged.buildings.ghosts
        for name, ghost in (props.ghosts | placed).items():
            if (reached := ghost.surface.distance(*self._arrays)) is not None:
                hits.append(
                    self._hit(reached, ghost.layer, "building" if name in placed else "factory", name)
                )
        return hits

    def _hit(
        self,
        distance: float,
        layer: Layer,
        kind: Literal["unit", "building", "factory", "scenery"],
        name: str,
    ) -> Hit:
        point = self.ray.origin + distance * self.ray.direction
        return Hit(distance, layer, kind, name, point[:])

    def _unit_hit(self, row: int, distance: float, layer: Layer) -> Hit:
        feet = tuple(self._preview.render_state.position[row].tolist())
        return Hit(distance, layer, "unit", self._preview.world.units.ids[row], feet)


def click_jobs(preview: GamePreview, name: str) -> list[str]:
    """The jobs that a right click on this target gives the selection. It never attacks a neutral."""
    world, units = preview.world, preview.world.units
    jobs = world.jobs_at(name, preview.selected_ids)
    if ATTACK in jobs and not units.hostile(np.flatnonzero(preview.selected), units.row[name]).any():
        jobs.remove(ATTACK)
    return jobs


def unit_near(preview: GamePreview, ray: Ray, tolerance: Floats, length: float = FAR) -> int | None:
    """The selectable unit that the ray comes nearest to, within `tolerance` [N]. It looks at no mesh."""
    units = preview.world.units
    gap = _gaps(preview, ray, length)[0] - units.radius
    near = np.flatnonzero(pickable(preview) & (gap <= tolerance))
    rows = near[gap[near].argsort(kind="stable")].tolist()
    return next((row for row in rows if _layer_of(preview, row) is not Layer.IGNORE), None)


def pickable(preview: GamePreview) -> Bools:
    """[N]: the living units that the fog of war does not hide."""
    return preview.world.units.solid & ~preview.hidden


def selectable(preview: GamePreview) -> Bools:
    """[N]: the pickable units that are not on the Ignore layer. Those of one look are tested once."""
    found, looks = pickable(preview), preview.member_table.scene_unit
    for row in np.unique(looks, return_index=True)[1].tolist():
        if _layer_of(preview, row) is Layer.IGNORE:
            found &= looks != looks[row]
    return found


def place_at(preview: GamePreview, ray: Ray, location: Place) -> Place:
    """Return the place to which a ray that ends at this location sends the selection."""
    radii = preview.world.units.radius
    radius = float(radii[preview.selected].max(initial=preview.least_radius))
    return preview.world.ground.place_of_hit(np.array(location), np.array(ray.direction), radius)


def ground_point(preview: GamePreview, ray: Ray) -> Place | None:
    """The place at which the ray meets the ground, as an order takes it."""
    location = ground_location(preview, ray)
    return location and place_at(preview, ray, location)


def ground_location(preview: GamePreview, ray: Ray) -> Place | None:
    """Where the ray meets the game's ground, which is there even without a landscape, and beyond its rim.

    Where floors overlap, the scene and its click layers decide, so a roof that lets clicks through is passed.
    """
    if preview.world.ground.has_floors and (hit := Raycaster(preview, ray, units=False).floor_hit()):
        return hit
    if ray.direction.z > -1e-3:
        return None
    origin, direction = np.array(ray.origin), np.array(ray.direction)
    feet = preview.render_state.position[preview.world.units.serial >= 0, 2]
    level = (float(feet.sum()) / max(len(feet), 1) - origin[2]) / direction[2]
    near, far = 0.0, 4 * abs(level) + float(preview.proxies.height.max(initial=preview.unit_height))
    for _ in range(3):  # each pass narrows the first crossing down to one of its steps
        along = np.linspace(near, far, 256)
        points = origin + along[:, None] * direction
        below = np.flatnonzero(points[:, 2] <= preview.world.height_at(points[:, :2]))
        if not len(below) or not below[0]:
            return None
        near, far = along[below[0] - 1], along[below[0]]
    return tuple((origin + far * direction).tolist())


def _layer_of(preview: GamePreview, row: int) -> Layer:
    obj = preview.object_of(row)
    return click_layer(obj) if obj else Layer.IGNORE


def _gaps(preview: GamePreview, ray: Ray, length: float) -> tuple[Floats, Floats]:
    """Return the ray's distance from each unit's capsule axis, and how far along the ray that is.

    The axis is cut short, so that the capsule is as tall as the unit. In a long body it stands wherever
    the ray passes nearest.
    """
    cap = np.minimum(SOLID_SHARE * preview.world.units.radius, preview.proxies.height / 2)
    feet = preview.render_state.position + cap[:, None] * (0, 0, 1)
    origin, direction = np.array(ray.origin), np.array(ray.direction)
    half_axes = preview.render_state.half_axes(preview.world.units)
    if len(rows := np.flatnonzero(half_axes)):
        ahead, rise = half_axes[rows], -np.abs(half_axes[rows]) * np.tan(preview.render_state.tilt[rows, 1])
        middles = preview.render_state.position[rows] + np.outer(preview.proxies.height[rows], (0, 0, 0.5))
        axes = np.column_stack([ahead.real, ahead.imag, rise])
        feet[rows] += picking.nearest_along_bodies(origin, direction, middles, axes)
    return picking.gaps_to_units(origin, direction, length, feet, preview.proxies.height - 2 * cap)


def _objects_near(scene: Scene, origin: Floats, direction: Floats) -> list[Object]:
    """Return the objects whose bounding spheres the ray hits."""
    objects = scene.objects
    matrix, box = np.empty((len(objects), 4, 4), np.float32), np.empty((len(objects), 8, 3), np.float32)
    objects.foreach_get("matrix_world", matrix.ravel())
    objects.foreach_get("bound_box", box.ravel())
    corners = box @ matrix[:, :3, :3] + matrix[:, None, 3, :3]  # Blender's matrices are stored by column
    low, high = corners.min(axis=1), corners.max(axis=1)
    near = passes_near(origin, direction, (low + high) / 2, np.linalg.norm(high - low, axis=1) / 2)
    listed = objects[:]  # indexing the collection itself takes linear time
    return [listed[index] for index in near.tolist()]
