"""Builds a level in a new, empty scene, tagged as a user would tag it. Nothing outside the scene changes."""

import math
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

import bpy
from bpy.types import ID, Action, Armature, Collection, Object, Scene

from ...core.scenario.orders import Command
from ..authoring.tagging import new_unit_type
from ..storage.scene_rules import SceneRules
from ..storage.to_properties import store_unit_type
from ..storage.wiring import add_missing_wires
from ..takes import takes
from . import greenery
from .art import animals, buildings, skeleton, wagon
from .art.actions import character_actions
from .art.gaits import FPS
from .art.model import MeshBuilder
from .art.palette import Palette
from .art.terrain import WATER_LEVEL, DemoTerrain, Line, Spot, rounded
from .ground import ground
from .lighting import add_camera_and_lighting, aim
from .unit_kinds import CARAVAN, HAWK, HORSE, UnitKind

SEED = 7  # every call gives the same level
_COLLECTIONS = {
    "BUILDING": "Buildings",
    "FACTORY": "Job Factories",
    "OBSTACLE": "Obstacles",
    "STORE": "Stores",
}


class LevelBuilder:
    """Adds the ground, scenery, units and take of a demo to its scene. Spots are (x, y) on the terrain."""

    def __init__(self, scene: Scene, terrain: DemoTerrain) -> None:
        scene.render.fps, scene.render.fps_base = FPS, 1
        self.scene, self.terrain, self.random = scene, terrain, Random(SEED)
        self._palette = Palette()
        self._collections: dict[str, Collection] = {}
        self._unit_types: dict[str, Any] = {}
        self._armature = skeleton.build_armature(scene, "Character", skeleton.BONES)
        self.actions = character_actions(self._armature)
        landscape, surroundings = ground(terrain, self.random)
        self._add_model(landscape, "Ground").rts.role = "LANDSCAPE"
        self._add_model(greenery.grass(terrain, self.random), "Ground")
        if terrain.surroundings:
            self._add_model(surroundings, "Ground")
            self._add_model(greenery.woods(terrain, self.random), "Ground")

    def place(
        self, model: MeshBuilder, role: str, spots: Sequence[Spot], turn: float = 0, **tag: Any
    ) -> list[Object]:
        """Add a tagged object at each spot. They share a mesh, and are turned by `turn` degrees."""
        mesh = model.to_mesh(self._palette)
        copies = [self._add(model.name, mesh, _COLLECTIONS.get(role, "Ground"), spot) for spot in spots]
        for copy in copies:
            copy.rotation_euler.z = math.radians(turn)
            for key, value in {"role": role, **tag}.items():
                setattr(copy.rts, key, value)
        return copies

    def scatter(
        self, model: MeshBuilder, role: str, spots: Sequence[Spot], size: float = 1, **tag: Any
    ) -> list[Object]:
        """Add objects as `place` does, but turn and scale each at random."""
        copies = self.place(model, role, spots, **tag)
        for copy in copies:
            copy.rotation_euler.z = self.random.uniform(0, math.tau)
            copy.scale = (size * self.random.uniform(0.88, 1.12),) * 3
        return copies

    def add_hidden(self, model: MeshBuilder) -> Object:
        """Add a hidden model for something to turn into, such as a stump."""
        obj = self._add_model(model, "Spares")
        obj.hide_render = True
        self._hide(obj)
        return obj

    def keep_as_model(self, obj: Object) -> Object:
        """Make a unit or a building the hidden model of those that come into play."""
        obj.rts.is_model = True
        for each in (obj, *obj.children):
            each.users_collection[0].objects.unlink(each)
            self._collection("Models").objects.link(each)
            each.hide_render = True
            self._hide(each)
        return obj

    def mark(self, name: str, role: str, spot: Spot, radius: float = 1, **tag: Any) -> Object:
        """Add a spawn point or a round area, as an empty."""
        marker = self._add(name, None, "Markers", spot)
        marker.empty_display_type = "SPHERE" if role == "AREA" else "PLAIN_AXES"
        marker.empty_display_size = radius
        for key, value in {"role": role, **tag}.items():
            setattr(marker.rts, key, value)
        return marker

    def wall(self, corner: Spot, *arms: Spot) -> None:
        self.place(buildings.wall(self.terrain, corner, arms, self.random), "OBSTACLE", [corner])

    def bridge(self, spot: Spot) -> None:
        for model, role in zip(buildings.bridge(), ("LANDSCAPE", "OBSTACLE"), strict=True):
            self.place(model, role, [spot])[0].location.z = WATER_LEVEL

    def add_units(self, kind: UnitKind, team: str, spots: Sequence[Spot], facing: float) -> list[Object]:
        """Add a rig at each spot. They share a mesh, and face `facing` degrees from +X towards +Y."""
        return self._rigs(kind, team, spots, facing, self._armature, self.actions)

    def caravan(self, team: str, route: Line) -> Object:
        """Add a Caravan at the start of its route."""
        armature = skeleton.build_armature(self.scene, "Caravan", wagon.BONES)
        rig = self._on_route(CARAVAN, team, route, armature, wagon.wagon_actions(armature))
        assert rig.pose and rig.rts.unit_type
        for bone in rig.pose.bones:
            bone.rotation_mode = "XYZ"
        rig.rts.unit_type.wiring["walk"].stride_speed = wagon.SPEED
        rig.rts.role = "CARAVAN"
        return rig

    def horse(self, team: str, route: Line) -> Object:
        """Add a horse that trots along a route, and round and round if its ends meet."""
        armature = skeleton.build_armature(self.scene, "Horse", animals.HORSE_BONES)
        return self._on_route(HORSE, team, route, armature, animals.horse_actions(armature))

    def hawk(self, team: str, route: Line) -> Object:
        armature = skeleton.build_armature(self.scene, "Hawk", animals.HAWK_BONES)
        return self._on_route(HAWK, team, route, armature, animals.hawk_actions(armature))

    def mount_camera(self, unit: Object, at: tuple[float, float, float], tilt: float) -> None:
        """Give a unit a camera for Switch Camera. It looks ahead, `tilt` degrees up from straight down."""
        name = f"{unit.name} Camera"
        camera = self._add(name, bpy.data.cameras.new(name), f"{unit.rts.team.title()} Team")
        camera.data.lens, camera.data.display_size = 24, 0.01
        camera.parent, camera.location, camera.rotation_euler = unit, at, (math.radians(tilt), 0, math.pi)

    def frame_view(self, spot: Spot, span: float, turn: float = 0) -> None:
        """Light the level, and aim a camera that shows `span` metres at the spot, turned by some degrees."""
        collection = self._collection("Stage")
        camera = add_camera_and_lighting(self.scene, collection, turn)
        aim(camera, self.terrain.on_ground(spot), span)
        for obj in collection.objects:  # their wires would lie across the game
            self._hide(obj)

    def finish(self, name: str, seconds: float, commands: Iterable[Command]) -> None:
        """Remove the unused actions, and add a take of these orders."""
        bpy.data.batch_remove([action for action in self.actions.values() if not action.users])
        take = takes.new_take(self.scene, name)
        take.duration = seconds
        objects = {obj.name: obj for obj in self.scene.objects}
        for command in sorted(commands, key=lambda command: command.time):
            takes.write_order(take, command, objects)
        self.scene.view_layers[0].update()  # gives the objects their world matrices and the rigs their poses

    def _on_route(
        self, kind: UnitKind, team: str, route: Line, armature: Armature, actions: dict[str, Action]
    ) -> Object:
        points = rounded(route)
        facing = math.degrees(math.atan2((ahead := points[1] - points[0]).imag, ahead.real))
        (rig,) = self._rigs(kind, team, route[:1], facing, armature, actions)
        curve: Any = bpy.data.curves.new("Route", "CURVE")
        curve.dimensions, line = "3D", curve.splines.new("POLY").points
        line.add(len(points) - 1)
        for vertex, point, z in zip(line, points, self.terrain.height(points), strict=True):
            vertex.co = point.real, point.imag, z, 1
        rig.rts.route = self._add("Route", curve, f"{team.title()} Team")
        self._hide(rig.rts.route)  # which also gives the rig a pose
        return rig

    def _rigs(
        self,
        kind: UnitKind,
        team: str,
        spots: Sequence[Spot],
        facing: float,
        armature: Armature,
        actions: dict[str, Action],
    ) -> list[Object]:
        home = f"{team.title()} Team"
        model = kind.outfit(home)
        if model.name not in self._unit_types:
            self._unit_types[model.name] = self._unit_type(model.name, kind, actions)
        mesh = model.to_mesh(self._palette)
        rigs = [self._add(model.name, armature, home, spot) for spot in spots]
        for rig in rigs:
            rig.rotation_euler.z, rig.scale = math.radians(facing + 90), (kind.scale,) * 3
            rig.rts.role, rig.rts.team, rig.rts.unit_type = "UNIT", team, self._unit_types[model.name]
            body = self._add(f"{model.name} Body", mesh, home)
            body.parent = rig
            body.modifiers.new("Armature", "ARMATURE").object = rig
        # Vertex groups are stored in the mesh, so weighting one body weights them all.
        for bone, vertices in model.vertices_by_bone.items():
            body.vertex_groups.new(name=bone).add(vertices, 1.0, "REPLACE")
        return rigs

    def _unit_type(self, name: str, kind: UnitKind, actions: dict[str, Action]) -> Any:
        unit_type = new_unit_type(name)
        store_unit_type(unit_type, kind.stats, SceneRules(self.scene))
        add_missing_wires(unit_type)
        for state in actions.keys() - kind.unused_states():
            unit_type.wiring[state].action = actions[state]
        return unit_type

    def _hide(self, obj: Object) -> None:
        layer = self.scene.view_layers[0]
        layer.update()
        obj.hide_set(True, view_layer=layer)

    def _add_model(self, model: MeshBuilder, collection: str) -> Object:
        return self._add(model.name, model.to_mesh(self._palette), collection)

    def _add(self, name: str, data: ID | None, collection: str, spot: Spot | None = None) -> Object:
        obj = bpy.data.objects.new(name, data)
        if spot:
            obj.location = self.terrain.on_ground(spot)
        self._collection(collection).objects.link(obj)
        return obj

    def _collection(self, name: str) -> Collection:
        if name not in self._collections:
            self._collections[name] = bpy.data.collections.new(
                f"{self.scene.name.removeprefix('RTS ')} {name}"
            )
            self.scene.collection.children.link(self._collections[name])
        return self._collections[name]


def ids(*groups: Sequence[Object]) -> tuple[str, ...]:
    """Returns the ids by which orders name these objects. A name that the file already had has a number."""
    return tuple(obj.name for group in groups for obj in group)


def ranks(middle: Spot, across: int, along: int, gap: float = 1.6) -> list[Spot]:
    """Returns a grid of spots: `across` along X by `along` along Y."""
    x, y = middle[0] - gap * (across - 1) / 2, middle[1] - gap * (along - 1) / 2
    return [(x + gap * column, y + gap * row) for column in range(across) for row in range(along)]
