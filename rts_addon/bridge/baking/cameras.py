"""Switch Camera, as camera markers in the scene that shows the bake."""

import math
from typing import Any

import bpy

from ..eyes import EYE_HEIGHT, FIELD_OF_VIEW, GLANCE_DOWN
from ..puppet import Puppet
from .studio import Studio

MARKER = "RTS: "  # begins the name of each marker that a bake made


def add_cameras(studio: Studio, puppets: dict[str, Puppet], collection: Any) -> dict[int, Any]:
    """By the scene's frame: the camera to cut to, or None for the scene's own."""
    film = studio.film
    names = dict.fromkeys(filter(None, film.cuts.values()))
    cameras = {name: _camera(studio, name, puppets[name], collection) for name in names}
    cuts = {0: None} | film.cuts if cameras else {}
    return {int(studio.frames[0]) + frame: name and cameras[name] for frame, name in cuts.items()}


def remove_markers(scene: Any) -> None:
    """And give the scene its own camera back, which the markers have been switching."""
    for marker in [marker for marker in scene.timeline_markers if marker.name.startswith(MARKER)]:
        if marker.name == f"{MARKER}Back" and marker.camera:
            scene.camera = marker.camera
        scene.timeline_markers.remove(marker)


def add_markers(scene: Any, cuts: dict[int, Any]) -> None:
    own = scene.camera
    for frame, camera in cuts.items():
        name = MARKER + ("Switch Camera" if camera else "Back")
        scene.timeline_markers.new(name, frame=frame).camera = camera or own


def _camera(studio: Studio, name: str, puppet: Puppet, collection: Any) -> Any:
    if own := next((obj for obj in puppet.objects if obj.type == "CAMERA"), None):
        return own
    units = studio.film.world.units
    height = studio.film.height[units.row[name]]
    data = studio.mark(bpy.data.cameras.new(f"{name} Eyes (baked)"))
    data.angle, data.clip_start, data.clip_end = FIELD_OF_VIEW, 0.02 * height, 500 * height
    camera = studio.mark(bpy.data.objects.new(data.name, data))
    camera.parent, camera.location = puppet.root, (units.radius[units.row[name]], 0, EYE_HEIGHT * height)
    camera.rotation_euler = math.pi / 2 - GLANCE_DOWN, 0, -math.pi / 2
    collection.objects.link(camera)
    return camera
