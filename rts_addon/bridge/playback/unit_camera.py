"""Works out the view from a unit's eyes or from its own camera, for Switch Camera."""

import math
from dataclasses import dataclass

import bpy
from bpy.types import Object
from mathutils import Euler, Quaternion, Vector

from ..blender.change_tracker import changes
from ..rig.puppet import Puppet
from ..stage.stage import mark_throwaway
from .game_preview import GamePreview

EYE_HEIGHT = 0.95  # share of its height
GLANCE_DOWN = math.radians(10)
FIELD_OF_VIEW = math.radians(80)


@dataclass(frozen=True)
class CameraView:
    """The place, direction and field of view of a camera."""

    position: Vector
    rotation: Quaternion  # it looks along -Z, as a camera does
    angle: float  # of view, along the wider side
    size: float  # the unit's height


class UnitCamera:
    """Finds each unit's view, and keeps track of the cameras in the puppets."""

    def __init__(self, preview: GamePreview) -> None:
        self._preview = preview
        self._mounts: dict[
            Puppet, tuple[Object, Object] | None
        ] = {}  # by puppet: a camera, and what follows it

    def view_of(self, name: str) -> CameraView:
        """Return the view through the unit's first camera, or else from just ahead of its face."""
        preview = self._preview
        row = preview.world.units.row[name]
        height = float(preview.proxies.height[row])
        puppet = preview.proxies.puppets.get(row)
        if puppet and puppet not in self._mounts:
            self._mounts[puppet] = self._mount(puppet)
        if puppet and (mount := self._mounts[puppet]):
            camera, follower = mount
            position, rotation, _ = follower.matrix_world.decompose()
            return CameraView(position, rotation, camera.data.angle, height)
        heading, ahead = float(preview.render_state.heading[row]), float(preview.world.units.radius[row])
        ahead += float(abs(preview.render_state.half_axes(preview.world.units, slice(row, row + 1))[0]))
        offset = Vector((ahead * math.cos(heading), ahead * math.sin(heading), EYE_HEIGHT * height))
        rotation = Euler((math.pi / 2 - GLANCE_DOWN, 0, heading - math.pi / 2)).to_quaternion()
        return CameraView(
            Vector(preview.render_state.position[row]) + offset, rotation, FIELD_OF_VIEW, height
        )

    def _mount(self, puppet: Puppet) -> tuple[Object, Object] | None:
        """Hide the puppet's camera, whose wires would lie across the view, and add an empty that follows it.

        Blender moves a hidden camera only while something depends on it.
        """
        preview = self._preview
        camera = next((obj for obj in puppet.objects if obj.type == "CAMERA"), None)
        if not camera:
            return None
        with changes.ignoring():
            camera.hide_viewport = True
            follower = mark_throwaway(bpy.data.objects.new(f"{camera.name} View", None))
            follower.empty_display_size = 1e-4
            follower.constraints.new("COPY_TRANSFORMS").target = camera
            preview.staged.collection.objects.link(follower)
            preview.view_layer.update()
        return camera, follower
