"""Writes each use of Switch Camera as a camera marker for the baked scene."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import Camera, Collection, Object, Scene

from ...playback.unit_camera import EYE_HEIGHT, FIELD_OF_VIEW, GLANCE_DOWN
from ...scene.scene_unit import SceneUnit
from .context import BakeContext
from .units import UnitWriter

MARKER = "RTS: "  # begins the name of each marker that a bake made


class TimelineMarker(NamedTuple):
    """A timeline marker, as plain data."""

    name: str
    frame: int
    camera: Object | None


def add_cameras(bake: BakeContext, units: UnitWriter, collection: Collection) -> dict[int, Object | None]:
    """Create the units' cameras. Returns, by frame, the camera to cut to, or None for the scene's own."""
    samples = bake.samples
    names = dict.fromkeys(filter(None, samples.cuts.values()))
    cameras = {name: _camera(bake, units, name, collection) for name in names}
    cuts = {0: None} | samples.cuts if cameras else {}
    return {int(bake.frames[0]) + frame: cameras[name] if name else None for frame, name in cuts.items()}


def wanted_markers(
    source: Scene, targets: Mapping[Any, Any], cuts: dict[int, Object | None]
) -> list[TimelineMarker]:
    """Merge the authored markers with the cuts. While a unit's camera is in use, no other marker cuts."""
    own = sorted(source.timeline_markers, key=lambda marker: marker.frame)
    markers = []
    for marker in own:
        begun = [frame for frame in cuts if frame <= marker.frame]
        is_overridden = begun and cuts[max(begun)]
        markers.append(TimelineMarker(marker.name, marker.frame, None if is_overridden else marker.camera))
    bound = [marker for marker in own if marker.camera]
    for frame, camera in cuts.items():
        earlier = [marker for marker in bound if marker.frame <= frame] or bound[:1]
        back = earlier[-1].camera if earlier else source.camera
        markers.append(
            TimelineMarker(MARKER + ("Switch Camera" if camera else "Back"), frame, camera or back)
        )
    return [marker._replace(camera=targets.get(marker.camera, marker.camera)) for marker in markers]


def made_markers(present: list[TimelineMarker], wanted: list[TimelineMarker]) -> list[TimelineMarker]:
    """Guess which markers a bake made, in a baked scene that has no record of them."""
    places = {(marker.name, marker.frame) for marker in wanted}
    return [each for each in present if each.name.startswith(MARKER) or (each.name, each.frame) in places]


def _camera(bake: BakeContext, units: UnitWriter, name: str, collection: Collection) -> Object:
    """Returns a unit's camera. An instance has no objects, so an empty with its motion carries one."""
    row = bake.samples.slots.of[name]
    scene_unit, puppet = units.scene_unit(row), units.puppets.get(row)
    own = next((index for index, part in enumerate(scene_unit.parts) if part.obj.type == "CAMERA"), None)
    if puppet and own is not None:
        return puppet.objects[own]
    camera = bake.mark(bpy.data.objects.new(f"{name} Eyes (baked)", _lens(bake, name, scene_unit, own)))
    collection.objects.link(camera)
    camera.parent = puppet.root if puppet else bake.mark(bpy.data.objects.new(f"{name} (baked)", None))
    if not puppet:
        collection.objects.link(camera.parent)
        units.move(camera.parent, row)
    if own is None:
        ahead = bake.samples.eye_reach[name] * scene_unit.size.height / bake.samples.height[row]
        camera.location = ahead, 0, EYE_HEIGHT * scene_unit.size.height
        camera.rotation_euler = math.pi / 2 - GLANCE_DOWN, 0, -math.pi / 2
    else:
        camera.matrix_basis = (
            scene_unit.size.frame(scene_unit.unit_type).inverted() @ scene_unit.parts[own].matrix
        )
    return camera


def _lens(bake: BakeContext, name: str, scene_unit: SceneUnit, own: int | None) -> Camera:
    if own is not None:
        return scene_unit.parts[own].obj.data
    lens, height = bake.mark(bpy.data.cameras.new(f"{name} Eyes (baked)")), scene_unit.size.height
    lens.angle, lens.clip_start, lens.clip_end = FIELD_OF_VIEW, 0.02 * height, 500 * height
    return lens
