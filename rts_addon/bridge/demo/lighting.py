"""Creates the sun, the sky and the camera of a generated level."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene, World
from mathutils import Vector

from ..blender.materials import set_shader_input
from .art.model import placement
from .art.palette import linear_colour

SKY_STRENGTH = 0.55


def add_camera_and_lighting(scene: Scene, collection: Collection, turn: float = 0) -> Object:
    """Add a sky, and a sun and a camera that are turned by `turn` degrees. Returns the camera."""
    scene.world = _sky()
    scene.camera = camera = _camera(turn)
    sun = _sun(turn)
    collection.objects.link(camera)
    collection.objects.link(sun)
    towards_sun = sun.matrix_basis.to_3x3().transposed()[2]
    scene.display.light_direction = towards_sun.xzy * Vector((1, 1, -1))  # of Solid's shadows
    # Film-like view transforms would wash out the flat colours.
    scene.view_settings.view_transform = "Standard"  # type: ignore[assignment]  # the stubs lack OCIO's names
    return camera


def aim(camera: Object, point: Sequence[float], span: float) -> None:
    """Move the camera so that its view is `span` high at the point. Viewports read that as its focus."""
    camera.data.sensor_fit = "VERTICAL"
    distance = span * camera.data.lens / camera.data.sensor_height
    camera.location = Vector(point) + camera.rotation_euler.to_matrix() @ Vector((0, 0, distance))
    camera.data.dof.focus_distance = distance


def _sky() -> World:
    world: Any = bpy.data.worlds.new("Sky")
    world.color = Vector(linear_colour("Sky")[:3]) * SKY_STRENGTH
    set_shader_input(world, "BACKGROUND", "Color", (*world.color, 1.0))
    return world


def _sun(turn: float) -> Object:
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.color, light.angle = 1.55, (1.0, 0.92, 0.78), 0.06
    sun = bpy.data.objects.new("Sun", light)
    sun.matrix_basis = placement((0, 0, 25), (42, 0, turn - 45))
    return sun


def _camera(turn: float) -> Object:
    lens = bpy.data.cameras.new("Camera")
    lens.lens = 30
    camera = bpy.data.objects.new("Camera", lens)
    camera.matrix_basis = placement(degrees=(50, 0, turn))
    return camera
