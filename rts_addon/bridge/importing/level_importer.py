"""Fills a new scene with all of a scenario but its orders."""

import dataclasses
from collections import defaultdict
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ...core.base.geometry2d import to_pairs, to_points
from ...core.base.schema import Place, z_of
from ...core.base.teams import team_colour
from ...core.navigation.geometry.level import Footprint, Obstacle
from ...core.navigation.ground.ground import ground_for, grounded
from ...core.navigation.layers.obstacle_layers import footprints_of
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import Factory, FactoryType, Store, Unit
from ...core.scenario.rule_registry import Rules
from ...core.scenario.rules import job_types
from ...core.scenario.scenario import Scenario
from ...core.state.units import Units
from ..authoring.preset_scale import HEIGHT
from ..blender.materials import RGB
from ..blender.members import member_ids
from ..demo.lighting import add_camera_and_lighting
from ..props.models import resource_colour
from ..rig.size import RADIUS_PER_HEIGHT, ModelSize
from ..storage import imported_values, to_properties
from ..storage.scene_rules import SceneRules
from ..takes.id_references import reference_to
from ..takes.trigger_writer import TriggerWriter
from . import placeholders
from .armies import tagged_units
from .buildings import BuildingImporter
from .edits import split_armies, with_later_entities
from .models import half_width, line_up, plain_variants
from .scene_names import SceneNames, spawned_without_a_name, types_to_come
from .settings import rule_name, store_settings
from .terrain import STONE, landscape_mesh
from .unit_types import UnitVariant, frame_rate, is_elder, make_unit_type

LEAVES: RGB = 0.2, 0.48, 0.25
TIMBER: RGB = 0.85, 0.78, 0.62
# Rings, as shares of the radius and of a unit's height.
_TREE = [(1, 0), (0.6, 0.15), (0.6, 0.6), (2, 0.6), (0.05, 2)]
_HEAP = [(1, 0), (0.8, 0.25), (0.3, 0.4)]
_HUT = [(1, 0), (1, 0.8), (1.15, 0.8), (0.05, 1.4)]


class LevelImporter:
    """Builds a scenario's level in an empty scene: settings, rules and a tagged placeholder per entity."""

    def __init__(self, scene: Scene, given: Scenario) -> None:
        """What the scenario's edits add later is built too."""
        scenario, split, to_come = with_later_entities(given), split_armies(given), types_to_come(given)
        self._scene, self._scenario = scene, scenario
        self._rules = Rules().extend(scenario)
        self._named_after_types = spawned_without_a_name(given)
        units = Units(scenario.units, self._rules.unit_types)
        rows = grounded(units.medium)
        self._land = ground_for(scenario.terrain, scenario.navigation, units.radius[rows], units.height[rows])
        self._meshes = placeholders.PlaceholderMeshes()
        self._collections: dict[str, Any] = {}
        self._unit_types: dict[UnitVariant, Any] = {}
        self._made = 0
        self.objects: dict[str, Any] = {}  # by id
        self.members: dict[str, tuple[str, ...]] = {}  # by an army's id
        entities: list[Any] = [*scenario.units, *scenario.level().sites()]
        tagged = list(tagged_units(_as_started(scenario), {entity.id for entity in entities} | split))
        self._elders = {unit.id for unit, _ in tagged if is_elder(unit, self._rules)}
        plain = (replace(unit, offers=None) if unit.id in self._elders else unit for unit, _ in tagged)
        variants = [UnitVariant.of(unit, self._rules) for unit in plain]
        self._plain = plain_variants(scenario, self._rules, variants, to_come["unit_types"])
        models = [variant for variant in self._plain if variant not in variants]
        self._height = float(np.median([variant.height for variant in (*variants, *models)] or [HEIGHT]))
        scene.render.fps = frame_rate(list(scenario.unit_types.values()))
        scene.frame_end = scene.frame_start + min(round(scenario.duration * scene.render.fps), 10**6)
        store_settings(scene, scenario)
        self._scene_rules = SceneRules(scene)
        for (unit, members), variant in zip(tagged, variants, strict=True):
            self._add_unit(unit, variant)
            if members:
                self._add_army(unit, members)
        for factory in scenario.factories:
            self._add_factory(factory)
        for store in scenario.stores:
            self._add_site("STORE", store, _HUT, team_colour(store.team)).rts.team = store.team
        for obstacle in scenario.obstacles:
            self._add_obstacle(obstacle)
        self._buildings = BuildingImporter(self._add, self._keep, self._meshes, self._height)
        for building in scenario.buildings:
            self._buildings.add_building(building, self._rules)
        for point in scenario.spawn_points:
            self._buildings.add_spawn_point(point)
        self._add_models(models, to_come["building_types"])
        self._add_landscape()
        self._add_routes([unit for unit, _ in tagged if unit.route])
        self.names = self._scene_names()
        self._store_research()
        self._store_references()
        self._add_lighting()

    def by_scene_name(self) -> tuple[dict[str, Any], dict[str, tuple[str, ...]]]:
        """Return the objects and the armies' members, by the ids that they have in the scene."""
        ids = self.names.ids
        objects = {obj.name_full: obj for obj in self._buildings.types.values()}
        objects |= {ids[key]: obj for key, obj in self.objects.items()}
        return objects, {ids[owner]: tuple(map(ids.__getitem__, own)) for owner, own in self.members.items()}

    def _scene_names(self) -> SceneNames:
        ids = {key: obj.name_full for key, obj in self.objects.items()}
        for owner, members in self.members.items():
            ids |= zip(members, member_ids(ids[owner], range(len(members))), strict=True)
        unit_types = defaultdict(list)
        for variant in sorted(self._unit_types, key=lambda variant: variant not in self._plain):
            unit_types[variant.name].append(self._unit_types[variant].name)
        building_types = {name: obj.name_full for name, obj in self._buildings.types.items()}
        return SceneNames(ids, dict(unit_types), building_types, self._named_after_types)

    def _add_models(self, variants: list[UnitVariant], building_types: dict[str, BuildingType]) -> None:
        """Line up the models of what comes into play later, beside the level."""
        radii = [variant.kind(self._rules).radius for variant in variants]
        places = line_up([*radii, *map(half_width, building_types.values())], self._land.low, self._height)
        for variant in variants:
            unit = Unit(f"{variant.name or 'Unit'} Model", next(places), variant.name)
            self._add_unit(unit, variant, is_model=True)
        for name, kind in building_types.items():
            self._buildings.add_type(name, kind, next(places))

    def _store_references(self) -> None:
        """Store the triggers, and the parts of the buildings' tags that name other things."""
        objects, members = self.by_scene_name()
        writer = TriggerWriter(self._scene, objects, members, self._buildings.area)
        for name, trigger in self._scenario.triggers.items():
            if all(hasattr(condition, "KIND") for condition in trigger.when):
                writer.add(name, self.names.record("triggers", name, trigger))
        self._buildings.fill_tags(self._scene, self.names, lambda name: reference_to(name, objects, members))

    def _store_research(self) -> None:
        names, topics = self.names.unit_types, {}
        for key, topic in self._scenario.research.items():
            upgrades = tuple(
                replace(
                    each, unit_types=tuple(new for old in each.unit_types for new in names.get(old, [old]))
                )
                for each in topic.upgrades
            )
            topics[key] = replace(
                topic,
                label=rule_name(key, topic),
                upgrades=upgrades,
                unlocks_units=tuple(self.names.rename("unit_types", name) for name in topic.unlocks_units),
                unlocks_buildings=tuple(
                    self.names.rename("building_types", name) for name in topic.unlocks_buildings
                ),
            )
        to_properties.store_research(self._scene, topics, self._scene_rules)

    def _add_unit(self, unit: Unit, variant: UnitVariant, is_model: bool = False) -> None:
        kind = variant.kind(self._rules)
        mesh = self._meshes.of(
            unit.team, placeholders.pawn(kind.radius, variant.height, kind.length), team_colour(unit.team)
        )
        obj = self._add("Models" if is_model else "Units", unit.id, mesh, unit.position, unit.heading)
        self._keep(obj, None if is_model else unit.id, imported_values.StartPose(unit.position, unit.heading))
        if variant not in self._unit_types:
            name = (unit.type or "Unit").removesuffix(f" ({unit.id})")  # as a Caravan's is exported
            fitting = max(kind.radius, RADIUS_PER_HEIGHT * variant.height)
            size = ModelSize((0, 0, 0), 0, variant.height, float(f"{fitting:.2g}"))
            fps = self._scene.render.fps
            self._unit_types[variant] = make_unit_type(name, variant, kind, size, self._scene_rules, fps)
        tag = obj.rts
        tag.role, tag.navigation_range = "CARAVAN" if kind.caravan_range else "UNIT", kind.caravan_range or 0
        tag.unit_type, tag.team, tag.is_elder = self._unit_types[variant], unit.team, unit.id in self._elders
        tag.stance, tag.health_share = (unit.stance or "type").upper(), unit.health_share or 1
        if is_model:
            tag.role, tag.is_model = "UNIT", True

    def _add_army(self, unit: Unit, members: list[Unit]) -> None:
        obj = self.objects[unit.id]
        obj.rts.army.count = len(members)
        poses = np.array(
            [(*each.position[:2], each.heading, each.scale, z_of(each.position)) for each in members]
        )
        imported_values.keep_members(obj, unit.scale, poses)
        self.members[unit.id] = tuple(member.id for member in members)
        self.objects |= dict.fromkeys(self.members[unit.id], obj)

    def _add_routes(self, units: list[Unit]) -> None:
        for unit in units:
            places = unit.route or ()
            flat, z = to_points([place[:2] for place in places]), np.array(list(map(z_of, places)))
            points = np.column_stack([to_pairs(flat), np.where(np.isnan(z), self._land.height_at(flat), z)])
            curve: Any = bpy.data.curves.new(f"{unit.id} Route", "CURVE")
            curve.dimensions, spline = "3D", curve.splines.new("POLY")
            spline.use_cyclic_u = len(points) > 3 and np.array_equal(points[0], points[-1])
            points = points[:-1] if spline.use_cyclic_u else points
            spline.points.add(len(points) - 1)
            spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel())
            self.objects[unit.id].rts.route = route = self._add("Routes", curve.name, curve)
            if self._land.layers > 1 and np.isnan(z).all():
                imported_values.mark_as_plan(route)

    def _add_factory(self, factory: Factory) -> None:
        job = self._rules.job_types[factory.job]
        profile, colour = _HUT, TIMBER
        if factory.job == "chop_wood":
            profile, colour = _TREE, LEAVES
        elif job.result not in (job_types.BUILT, job_types.REPAIRED):
            profile, colour = _HEAP, resource_colour(factory.resource or job.resource or factory.job)
        values = {field.name: getattr(factory, field.name) for field in dataclasses.fields(FactoryType)}
        tag = self._add_site("FACTORY", factory, profile, colour).rts
        to_properties.store_factory(tag, replace(FactoryType(**values), radius=None), self._scene_rules)

    def _add_site(self, role: str, site: Factory | Store, profile: Any, colour: RGB) -> Any:
        shape, parts = placeholders.lathed(site.radius, self._height, profile), None
        if site.outlines:
            shape = placeholders.prism(site.outlines, self._height * profile[-1][1])
            parts = (Footprint(site.position, outlines=site.outlines),)
        mesh = self._meshes.of(role.title(), shape, colour)
        obj = self._add("Stores" if role == "STORE" else "Job Factories", site.id, mesh, site.position)
        obj.rts.role = role
        self._keep(obj, site.id, Obstacle(site.position, radius=site.radius, parts=parts))
        return obj

    def _add_obstacle(self, obstacle: Obstacle) -> None:
        places = [
            self._on_ground((*each.position[:2], sum(each.floors) / 2) if each.floors else each.position)
            for each in footprints_of(obstacle)
        ]
        shape = placeholders.block(obstacle, [place.z - places[0].z for place in places], self._height)
        name, mesh = obstacle.id or f"Obstacle {self._made}", self._meshes.of("Obstacle", shape, STONE)
        obj = self._add("Obstacles", name, mesh, places[0][:], obstacle.angle)
        obj.rts.role = "OBSTACLE"
        self._keep(obj, obstacle.id, replace(obstacle, id=None))

    def _add_landscape(self) -> None:
        terrain = self._scenario.terrain
        obj = self._add(
            "Landscape", "Landscape", landscape_mesh(terrain, self._land, self._height, self._meshes)
        )
        obj.rts.role = "LANDSCAPE"
        if not terrain.mesh:
            self._keep(obj, None, terrain)

    def _add_lighting(self) -> None:
        add_camera_and_lighting(self._scene, self._scene.collection)
        camera, land = self._scene.camera, self._land
        assert camera
        middle = (land.low + land.high) / 2
        back = camera.rotation_euler.to_matrix() @ Vector((0, 0, 1.5 * land.extent))
        camera.location = self._on_ground((middle.real, middle.imag)) + back
        camera.data.clip_start, camera.data.clip_end = land.extent / 500, 10 * land.extent

    def _add(self, group: str, name: str, data: Any, position: Place | None = None, angle: float = 0) -> Any:
        if group not in self._collections:
            self._collections[group] = bpy.data.collections.new(group)
            self._scene.collection.children.link(self._collections[group])
        obj = bpy.data.objects.new(name, data)
        obj.location, obj.rotation_euler[2] = self._on_ground(position) if position else (0, 0, 0), angle
        self._collections[group].objects.link(obj)
        return obj

    def _keep(self, obj: Object, name: str | None, record: Any) -> None:
        self._made += 1
        imported_values.keep(obj, record, self._made)
        if name is not None:
            self.objects[name] = obj

    def _on_ground(self, place: Place) -> Vector:
        z = self._land.height_at(to_points([place[:2]]), np.array([z_of(place)]))
        return Vector((*place[:2], z.item()))


def _as_started(scenario: Scenario) -> list[Unit]:
    """Return the units at the positions that the jitter gives them, since a scene has no jitter."""
    if not scenario.jitter:
        return list(scenario.units)
    units = Units(scenario.units, Rules().extend(scenario).unit_types)
    units.scatter(scenario.jitter, np.random.default_rng([scenario.seed, 1]))
    places = zip(scenario.units, units.position.tolist(), strict=True)
    return [replace(unit, position=(x, y, *unit.position[2:])) for unit, (x, y) in places]
