"""Builds the demo level in a scene. Tagging it is left to the caller."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

import bpy
from bpy.types import Action, Object, Scene

from . import characters, layout, props, terrain
from .actions import build_actions
from .gaits import FPS
from .layout import Spot
from .model import Model
from .palette import Palette
from .skeleton import build_armature
from .stage import build_stage

SEED = 7


@dataclass(frozen=True)
class Level:
    landscape: Object
    grass: list[Object]
    trees: list[Object]
    bushes: list[Object]
    minerals: list[Object]
    logs: list[Object]
    rocks: list[Object]
    walls: list[Object]
    store: Object
    workers: list[Object]  # armatures, each with a skinned child
    soldiers: list[Object]
    raiders: list[Object]
    actions: dict[str, Action]  # by animation state; each fits every character
    meeting_place: tuple[float, float]  # open ground with room for a formation


def build_level(scene: Scene) -> Level:
    """Fill a new, empty scene. Nothing outside it changes, and every call gives the same level."""
    scene.render.fps, scene.render.fps_base = FPS, 1
    armature = build_armature(scene)
    random, palette = Random(SEED), Palette()
    ground, resources, obstacles, blue, red = (
        _Group(_new_collection(scene, name), palette, random)
        for name in ("Ground", "Resources", "Obstacles", "Blue Team", "Red Team")
    )
    level = Level(
        landscape=ground.single(terrain.landscape(random)),
        grass=[ground.single(terrain.grass(random))],
        trees=resources.scatter("Tree", props.oak(random), layout.OAKS)
        + resources.scatter("Tree", props.pine(), layout.PINES),
        bushes=resources.scatter("Berry Bush", props.bush(random), layout.BUSHES),
        minerals=resources.scatter("Mineral", props.mineral(random), layout.MINERALS),
        logs=resources.scatter("Log", props.log(), layout.LOGS),
        rocks=obstacles.scatter("Rock", props.rock(random), layout.ROCKS, variety=0.3),
        walls=[obstacles.single(props.wall(random), layout.WALL_CORNER)],
        store=blue.single(props.hut(), layout.CAMP),
        workers=blue.units(characters.worker(), armature, layout.WORKERS, heading=0),
        soldiers=blue.units(characters.soldier(), armature, layout.SOLDIERS, heading=50),
        raiders=red.units(characters.raider(), armature, layout.RAIDERS, heading=-40),
        actions=build_actions(armature),
        meeting_place=layout.MEETING_PLACE,
    )
    build_stage(scene, _new_collection(scene, "Stage"))
    scene.view_layers[0].update()  # gives the objects their world matrices and the rigs their poses
    return level


def _new_collection(scene: Any, name: str) -> Any:
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    return collection


@dataclass(frozen=True)
class _Group:
    """Puts models on the ground, as objects of one collection."""

    collection: Any
    palette: Palette
    random: Random

    def single(self, model: Model, spot: Spot | None = None) -> Object:
        return self._add(model.name, model.to_mesh(self.palette), spot)

    def scatter(self, name: str, model: Model, spots: list[Spot], variety: float = 0.1) -> list[Object]:
        """Copies that share a mesh, each turned at random and scaled by up to the variety."""
        mesh = model.to_mesh(self.palette)
        copies = [self._add(name, mesh, spot) for spot in spots]
        for copy in copies:
            copy.rotation_euler.z = self.random.uniform(0, math.tau)
            copy.scale = (1 + self.random.uniform(-variety, variety),) * 3
        return copies

    def units(self, model: Model, armature: Any, spots: list[Spot], heading: float) -> list[Object]:
        """Rigs that share a mesh and face about heading degrees to the left of -Y."""
        mesh = model.to_mesh(self.palette)
        rigs = [self._add(model.name, armature, spot) for spot in spots]
        for rig in rigs:
            rig.rotation_euler.z = math.radians(heading + self.random.uniform(-20, 20))
            body = self._add(f"{model.name} Body", mesh)
            body.parent = rig
            body.modifiers.new("Armature", "ARMATURE").object = rig
        # Vertex groups are stored in the mesh, so weighting one body weights them all.
        for bone, vertices in model.vertices_by_bone.items():
            body.vertex_groups.new(name=bone).add(vertices, 1.0, "REPLACE")
        return rigs

    def _add(self, name: str, data: Any, spot: Spot | None = None) -> Any:
        obj = bpy.data.objects.new(name, data)
        if spot:
            obj.location = terrain.on_ground(spot)
        self.collection.objects.link(obj)
        return obj
