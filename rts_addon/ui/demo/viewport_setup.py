"""Sets the viewports up for a demo. Their earlier settings are stored in its scene, to outlast a save."""

import json
from collections.abc import Callable
from copy import copy
from functools import partial
from operator import attrgetter
from typing import Any

import bpy
from bpy.types import Area, Object, Screen, SpaceView3D, Window
from mathutils import Vector

from ..common.viewport import Viewport
from ..play.camera import VIEWPORT_SENSOR

WIDER = 1.15  # what matters in a demo is about this much wider than it is high
GAME_LOOK = {
    "shading.show_object_outline": False,
    "shading.show_shadows": True,
    "shading.shadow_intensity": 0.4,
    "overlay.show_cursor": False,
    "overlay.show_bones": False,
    "overlay.show_relationship_lines": False,
}


def frame(window: Window, camera: Object) -> str:
    """Show what the camera does, clear of the sidebar. Returns the old settings, for `restore`."""
    return _change(window, partial(_view_like, camera))


def give_game_look(window: Window) -> str:
    """Switch on shadows, and switch off outlines. Returns the old settings, for `restore`."""
    return _change(window, lambda _viewport: GAME_LOOK)


def restore(kept: str) -> None:
    """Put the old settings back, even if the user has gone on to another workspace."""
    for name, settings in json.loads(kept or "{}").items():
        if screen := bpy.data.screens.get(name):
            for area, values in zip(_areas(screen), settings, strict=False):
                _write(area.spaces.active, values)


def _view_like(camera: Object, viewport: Viewport) -> dict[str, Any]:
    rotation, lens, region = camera.rotation_euler.to_quaternion(), camera.data, viewport.region
    left, _, right, top = viewport.uncovered()
    room = max(min((right - left) / WIDER, top), region.height / 2, 1)
    pixel = lens.dof.focus_distance * lens.sensor_height / lens.lens / room
    aside = pixel * (region.width - left - right) / 2
    distance = pixel * max(region.width, region.height, 1) * viewport.space.lens / VIEWPORT_SENSOR
    return {
        "region_3d.view_perspective": "PERSP",
        "region_3d.view_rotation": rotation,
        "region_3d.view_location": camera.location + rotation @ Vector((aside, 0, -lens.dof.focus_distance)),
        "region_3d.view_distance": distance,
    }


def _change(window: Window, values_for: Callable[[Viewport], dict[str, Any]]) -> str:
    before = []
    for area in _areas(window.screen):
        viewport = Viewport(area, next(region for region in area.regions if region.type == "WINDOW"))
        values = values_for(viewport)
        before.append({path: copy(attrgetter(path)(viewport.space)) for path in values})
        _write(viewport.space, values)
    return json.dumps({window.screen.name: before}, default=tuple)


def _areas(screen: Screen) -> list[Area]:
    return [area for area in screen.areas if area.type == "VIEW_3D"]


def _write(space: SpaceView3D, values: dict[str, Any]) -> None:
    for path, value in values.items():
        owner, key = path.split(".")
        setattr(getattr(space, owner), key, value)
