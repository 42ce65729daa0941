"""Finds a scene's tagged objects and scattered entities, and measures their sizes, shapes and terrain."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import cache, cached_property, partial
from statistics import median
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.base.arrays import Floats
from ...core.base.schema import Place
from ...core.navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from ...core.navigation.ground.ground import Ground, ground_for, grounded, height_classes
from ...core.scenario.entities import DEFAULT_TEAM, Factory, Store
from ...core.view.picking import Layer
from ..blender.caches import Cache, file_cache
from ..blender.change_tracker import changes
from ..blender.hierarchy import MARKER_ROLES, UNIT_ROLES, Hierarchy, Part, is_model, role_of
from ..blender.meshes import placement
from ..blender.visibility import Unhidden, Visibility
from ..geometry.collision_shapes import UnitBuild, site_outlines
from ..geometry.landscape import Landscape, open_ground
from ..geometry.object_shapes import BuildingShape
from ..geometry.routes import route_of
from ..geometry.static_geometry import Shapes, StaticGeometry, triangles_of
from ..rig.size import HEIGHT_WITHOUT_GEOMETRY, RADIUS_PER_HEIGHT, measure, measure_at_rest
from ..scatter.classification import ENTITY_ROLES
from ..scatter.entities import ScatteredEntity, tag_holder
from ..scatter.one_or_many import are_many
from ..scatter.scatter_index import ScatterIndex
from ..stage.followers import evaluate_as_authored
from ..storage import from_properties, imported_values
from ..storage.army import army_of
from ..storage.click_layers import own_layer
from ..storage.scene_rules import SceneRules
from .scene_unit import SceneUnit

OPEN_GROUND = 100  # unit heights of flat ground round everything, where there is no landscape
SITE_JOBS = ("BUILD", "REPAIR")

_routes: Cache[int, tuple[Place, ...] | None] = file_cache(Cache())  # by session_uid


class SceneScan:
    """An index of one state of a scene, by role, from which scenarios, checks and overlays are built.

    It holds Blender's objects, so it must not be kept across an undo.
    """

    def __init__(self, scene: Scene, view_layer: ViewLayer, objects: list[Object] | None = None) -> None:
        """With `objects`, the rest of the scene is left out."""
        self.scene, self.depsgraph = scene, view_layer.depsgraph
        self._revision = changes.edit_revision
        self.visibility = Visibility(view_layer)
        self.hierarchy = Hierarchy(scene.objects if objects is None else objects)
        self.hidden: list[Object] = []  # tagged, but left out of the game
        self._by_role: dict[str, list[Any]] = {}
        tagged = sorted(self.hierarchy.tagged(), key=imported_values.rank)
        self.models = {model for obj in tagged for model in _models_of(obj)}
        # A stump, chunk, projectile or route is no part of the object that it is parented to.
        untagged = (model for model in self.models if role_of(model) == "NONE")
        extras = {member for model in untagged for member in self.hierarchy.members(model)}
        self.scatter = ScatterIndex(self.depsgraph, self.hierarchy, self.visibility, extras)
        self.static_geometry = StaticGeometry(
            self.depsgraph, self.hierarchy, self.visibility, self.scatter, extras
        )
        for obj in (obj for obj in tagged if obj not in self.scatter.replaced_by_instances):
            role = "UNIT" if obj.rts.role in UNIT_ROLES else obj.rts.role
            if is_model(obj):
                self._by_role.setdefault(f"{role}_MODEL", []).append(obj)
            elif role in MARKER_ROLES or self._shows(obj):
                self._by_role.setdefault(role, []).append(obj)
            else:
                self.hidden.append(obj)
        self.scene_units = [self.scene_unit(obj) for obj in self.with_role("UNIT")]
        self.unit_models = [self.scene_unit(obj) for obj in self.with_role("UNIT_MODEL")]
        self.building_types = self.with_role("BUILDING_MODEL")
        heights = [scene_unit.size.height for scene_unit in self.units_and_models] or [
            HEIGHT_WITHOUT_GEOMETRY
        ]
        self.unit_height = float(f"{median(heights):.2g}")
        radii, headrooms = self.ground_sizes()
        self.unit_build = UnitBuild(
            self.unit_height,
            height_classes(headrooms) or (self.unit_height,),
            self.navigation.step_height or float(min(radii, default=RADIUS_PER_HEIGHT * self.unit_height)),
        )

    @classmethod
    def now(cls, scene: Scene, view_layer: ViewLayer) -> "SceneScan":
        """Evaluate pending changes, and then scan. Drawing code must not call this."""
        evaluate_as_authored(view_layer)
        return cls(scene, view_layer)

    def of_only(self, obj: Object) -> "SceneScan":
        """Scan one piece of scenery as it is now, for the units of this scan."""
        part = SceneScan(self.scene, self.view_layer, self.hierarchy.members(obj))
        part.scene_units, part.unit_height = self.scene_units, self.unit_height
        part.unit_models = self.unit_models
        return part

    @property
    def view_layer(self) -> Any:
        return self.depsgraph.view_layer

    @property
    def is_current(self) -> bool:
        """Whether the scene is unchanged since the scan, but for its movement settings."""
        return self._revision == changes.edit_revision

    @property
    def units_and_models(self) -> list[SceneUnit]:
        return [*self.scene_units, *self.unit_models]

    @property
    def unit_types(self) -> list[Any]:
        """The unit types that a unit or a model has, but for a Caravan's, which cannot be trained."""
        units = (each for each in self.units_and_models if role_of(each.obj) == "UNIT")
        return list(dict.fromkeys(each.unit_type for each in units if each.unit_type))

    @property
    def out_of_play(self) -> list[Object]:
        """The tagged objects that a play does not show: models, spawn points and areas."""
        roles = "UNIT_MODEL", "BUILDING_MODEL", *MARKER_ROLES
        return [obj for role in roles for obj in self.with_role(role)]

    def bring_into_play(self, uids: Container[int]) -> None:
        """Have the models with these session_uids play as units, as in an audition."""
        self.scene_units += [each for each in self.unit_models if each.obj.session_uid in uids]
        self.unit_models = [each for each in self.unit_models if each.obj.session_uid not in uids]

    def with_role(self, role: str) -> list[Any]:
        """Return the visible objects that have the role. UNIT includes Caravans."""
        return self._by_role.get(role, [])

    def entities_with_role(self, role: str) -> list[Any]:
        """Return the objects and the scattered entities that have the role."""
        return [*self.with_role(role), *self.scatter.entities(role)]

    def holds_many(self, obj: Object) -> bool:
        """Whether the object's instances look like many entities, such as a forest, and not like one."""
        batches = self.scatter.batches_of(self.hierarchy.members(obj))
        batches = [each for each in batches if not each.source or own_layer(each.source) is not Layer.IGNORE]
        is_used_up = role_of(obj) == "FACTORY" and obj.rts.job not in SITE_JOBS
        return bool(batches) and are_many(
            batches, triangles_of(self.static_geometry.own_faces(obj)), is_used_up
        )

    def parts(self, obj: Object) -> list[Part]:
        if isinstance(obj, ScatteredEntity):
            return obj.parts()
        if is_model(obj) and not self._shows(obj):
            return self.hierarchy.parts(obj, Unhidden(self.hierarchy.members(obj)))
        return self.hierarchy.parts(obj, self.visibility)

    def _shows(self, obj: Object) -> bool:
        members = self.hierarchy.members(obj)
        shaped = [member for member in members if member.type != "EMPTY"] or members
        return any(map(self.visibility.shows, shaped))

    def scene_unit(self, obj: Object) -> SceneUnit:
        parts = self.parts(obj)
        if isinstance(obj, ScatteredEntity):
            return SceneUnit(obj, parts, measure_at_rest(parts))
        route = obj.rts.route if role_of(obj) in UNIT_ROLES else None
        size = measure([part for part in parts if part.obj != route or part.obj == obj])
        return SceneUnit(obj, parts, size, None if is_model(obj) else army_of(obj))

    @cached_property
    def rules(self) -> SceneRules:
        return SceneRules(self.scene)

    def routes(self, with_z: bool = False) -> dict[Any, tuple[Place, ...] | None]:
        """Return the polyline of each unit's route object, or None if that has no length or was deleted."""
        curves = {scene_unit.obj.rts.route for scene_unit in self.scene_units} - {None}
        routes = dict.fromkeys(curves)
        present = curves.intersection(self.hierarchy.objects)
        for curve in present:
            stamp = changes.stamp([curve]), placement(curve)
            line = _routes.get(curve.session_uid, stamp, partial(route_of, curve, self.depsgraph))
            has_z = with_z and not imported_values.is_plan(curve)
            routes[curve] = line if has_z or not line else tuple(point[:2] for point in line)
        _routes.keep_only(curve.session_uid for curve in present)
        return routes

    def sites(self, with_z: bool = False) -> dict[Any, Factory | Store]:
        """Return the Job Factories and stores by object or scattered entity, with names as their ids."""
        if not with_z:
            return self._sites
        return {
            obj: site
            if not isinstance(obj, ScatteredEntity) and imported_values.recall(obj, Obstacle) is not None
            else replace(site, position=(*site.position, self.static_geometry.height_range(obj)[0]))
            for obj, site in self._sites.items()
        }

    @cached_property
    def _sites(self) -> dict[Any, Factory | Store]:
        objects = [*self.with_role("FACTORY"), *self.with_role("STORE")]
        shapes = self.static_geometry.sites(
            objects, self.scatter.entities("FACTORY", "STORE"), self.unit_height
        )
        constructor = cache(_site_constructor)
        return {obj: constructor(tag_holder(obj))(obj.name_full, shape) for obj, shape in shapes.items()}

    def building_shape(self, obj: Object) -> Obstacle:
        """Return the footprint of a building or a building type, round the middle of its lower part."""
        return self._building_shapes[obj][0]

    def building_span(self, obj: Object) -> tuple[float, float]:
        """Return the heights of the base and the top of a building or a building type."""
        return self._building_shapes[obj][1]

    @cached_property
    def _building_shapes(self) -> dict[Object, BuildingShape]:
        hidden = {obj: self.parts(obj) for obj in self.building_types if not self._shows(obj)}
        objects = [*self.with_role("BUILDING"), *self.building_types]
        return self.static_geometry.buildings(objects, hidden, self.unit_height)

    def obstacles(self, land: Ground | None = None) -> Shapes:
        """Return each obstacle's footprint, or None for one that is in no unit's way.

        Without `land` the ground is taken to be level, which is rougher but quicker.
        """
        objects, entities = self.with_role("OBSTACLE"), self.scatter.entities("OBSTACLE")
        shapes = self.static_geometry.footprints(objects, entities, self.unit_build, land)
        for obj in shapes:
            if radius := obj.rts.radius:
                z = self.static_geometry.height_range(obj)[:1] if land and land.layers > 1 else ()
                shapes[obj] = Obstacle((*obj.matrix_world.translation[:2], *z), radius=radius)
        return shapes

    @property
    def has_landscape(self) -> bool:
        return bool(self.with_role("LANDSCAPE") or self.static_geometry.scattered_ground)

    @cached_property
    def navigation(self) -> NavigationSettings:
        settings = self.scene.rts
        step_height = from_properties.length(settings.step_height)
        return NavigationSettings(min(settings.slope_limit, 1.57), step_height, settings.strict_range)

    @cached_property
    def landscape(self) -> Landscape:
        objects = self.with_role("LANDSCAPE")
        members = [member for obj in objects for member in self.hierarchy.members(obj)]
        is_imported = len(members) == 1 and imported_values.is_imported(members[0])
        return Landscape(self.static_geometry.landscape_pieces(objects), members[0] if is_imported else None)

    def terrain(self) -> tuple[Terrain, Ground]:
        """Return the terrain and its ground: the landscape, or else flat open ground."""
        terrain = self.landscape.terrain() or self._open_ground()
        return terrain, self.ground_of(terrain)

    def ground_of(self, terrain: Terrain) -> Ground:
        """Return the very ground that a world of this scene gets, so that it is built only once."""
        return ground_for(terrain, self.navigation, *self.ground_sizes())

    def unit_sizes(self) -> tuple[Floats, Floats]:
        """Return the radius and the height with which each scene unit plays, and then each model."""
        stats = [each.size.stats(each.unit_type) for each in self.units_and_models]
        return np.array([each["radius"] for each in stats]), np.array([each["height"] for each in stats])

    def ground_sizes(self) -> tuple[Floats, Floats]:
        """Return those of the sizes for which the ground is built."""
        chosen = grounded(np.array([each.medium for each in self.units_and_models]))
        radii, heights = self.unit_sizes()
        return radii[chosen], heights[chosen]

    def _open_ground(self) -> Terrain:
        """Return a flat terrain with a wide margin round everything."""
        positions = [
            obj.matrix_world.translation[:2]
            for role in (*self._by_role, *ENTITY_ROLES)
            for obj in self.entities_with_role(role)
        ]
        margin = OPEN_GROUND * self.unit_height + max((each.extent for each in self.scene_units), default=0)
        level = round(
            min((scene_unit.size.feet[2] for scene_unit in self.scene_units or self.unit_models), default=0),
            4,
        )
        return open_ground(positions, margin, level)


def team_of(obj: Object) -> str:
    return obj.rts.team.strip() or DEFAULT_TEAM


def _models_of(obj: Object) -> list[Object]:
    """Return the objects that a tag refers to: its stump, rubble, chunk, route or projectile."""
    tag = obj.rts
    named = [tag.leaves, tag.chunk_object] if tag.role == "FACTORY" else []
    if tag.role == "BUILDING":
        named = [tag.leaves, tag.projectile]
    if tag.role in UNIT_ROLES:
        named = [tag.route, tag.unit_type.projectile if tag.unit_type else None]
    return [model for model in named if model and model != obj]


def _site_constructor(obj: Object) -> Callable[[str, Obstacle], Factory | Store]:
    """Return a function from an id and a measured shape to a site. A forest's tag is read only once."""
    own = obj.rts.radius
    make: Callable[..., Factory | Store] = partial(Store, team=team_of(obj))
    if obj.rts.role != "STORE":
        make = partial(Factory, **vars(from_properties.factory(obj.rts)))
    return lambda name, shape: make(
        name,
        position=shape.position,
        radius=max(own or shape.radius or 0, 1e-3),
        outlines=None if own else site_outlines(shape),
    )
